import os
import subprocess
from pathlib import Path

import pytest
from hypothesis import settings
from loopback_only import network_guard
from servers import pgbouncer, postgres
from support import GRACE, LEAN, new_job

from pressonce import Publisher
from pressonce.destinations.wordpress.companion.packaging import plugin_source
from pressonce.testing import Proxy, ThrowawayWordPress, debian, wordpress

settings.register_profile("quick", derandomize=True, max_examples=200, deadline=None, database=None)
settings.load_profile("quick")

SERVER_FIXTURES = {
    "need",  # every fixture or test that starts a real server asks for this one
    "forem",  # the stand-in for dev.to
    "example_adapter_env",  # installs a package, whose own suite races real processes
}
CLOSE_REST = """add_filter('rest_authentication_errors',
    fn() => new WP_Error('closed', 'No.', ['status' => 403]));"""


def pytest_addoption(parser):
    parser.addoption(
        "--servers", action="store_true", help="set up missing servers; a skipped test fails"
    )
    parser.addoption("--rounds", type=int, default=1, help="rounds of each race")
    parser.addoption("--jobs", type=int, default=24, help="jobs in the test of many workers")
    parser.addoption("--record", action="store_true", help="record the cassettes again")


def needs_server(item):
    if SERVER_FIXTURES.intersection(item.fixturenames):
        return True
    # This fixture asks for its database only as it runs, so the list above does not show it.
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    return parameters.get("ledger_location") in ("postgresql", "pgbouncer")


@pytest.hookimpl(tryfirst=True)  # before `-m` selects by marker
def pytest_collection_modifyitems(config, items):
    rounds = config.getoption("--rounds")
    for item in items:
        if needs_server(item):
            item.add_marker(pytest.mark.server)
        if rounds > 1:
            item.add_marker(pytest.mark.timeout(400 * rounds))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--servers"):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session")
def need(request):
    """`need(cache)` skips the test unless that server is set up, or may be set up now."""

    def need(cache):
        if not (request.config.getoption("--servers") or debian.is_built(cache)):
            pytest.skip(f"needs {cache}: pass --servers once to set it up")

    return need


@pytest.fixture(scope="session", autouse=True)
def refused_hosts(tmp_path_factory):
    """Guards this process and its Python children. Returns the file that lists what they tried."""
    log = tmp_path_factory.mktemp("network") / "refused"
    log.touch()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(network_guard.LOG_VARIABLE, str(log))
        folder = str(Path(network_guard.__file__).parent)
        patch.setenv("PYTHONPATH", folder, prepend=os.pathsep)
        patch.syspath_prepend(folder)  # the canary's workers take their path from here
        network_guard.install()
        yield log


@pytest.fixture(autouse=True)
def _only_loopback(refused_hosts):
    yield
    hosts = sorted(set(refused_hosts.read_text().splitlines()))
    if hosts:
        refused_hosts.write_text("")
        pytest.fail(f"The test tried to reach {', '.join(hosts)}. Only loopback is allowed.")


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path):
    for name in list(os.environ):
        if name.startswith("PRESSONCE_") and "_TEST_" not in name:
            monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


@pytest.fixture(scope="session")
def shared_site(need):
    need(wordpress.CACHE)
    with ThrowawayWordPress(plugins=[LEAN]) as site:
        yield site


@pytest.fixture
def site(shared_site):
    """It keeps a few posts of earlier tests, as a real site would. More would slow every sweep."""
    shared_site.sql("DELETE FROM wp_posts WHERE ID + 60 < (SELECT MAX(ID) FROM wp_posts)")
    for table, column in (("wp_postmeta", "post_id"), ("wp_term_relationships", "object_id")):
        shared_site.sql(f"DELETE FROM {table} WHERE {column} NOT IN (SELECT ID FROM wp_posts)")
    return shared_site


@pytest.fixture
def proxy(site):
    with Proxy(site.port) as proxy:
        yield proxy


@pytest.fixture
def job():
    return new_job()


@pytest.fixture
def publisher(site, proxy, tmp_path):
    """Makes publishers behind the proxy. Each `ledger` name is a separate ledger."""
    made = []

    def make(ledger="ledger", user="editor", destination=None, **options):
        destination = destination or site.destination(user, url=proxy.url)
        options.setdefault("grace", GRACE)
        publisher = Publisher(destination, ledger=tmp_path / ledger, **options)
        made.append(publisher)
        return publisher

    yield make
    for each in made:
        each.close()


@pytest.fixture(params=["rest", "xmlrpc", "companion"])
def way(request, site):
    """The shared suite: a test that uses this runs once for each way of reaching the site."""
    plugins = {"rest": "", "xmlrpc": CLOSE_REST, "companion": plugin_source()}
    with site.plugin(plugins[request.param]):
        yield request.param


@pytest.fixture
def connect(site, way):
    """Makes destinations that reach the site in the current `way`."""

    def connect(url, user="editor", **options):
        return site.destination(user, url=url, xmlrpc=way == "xmlrpc", **options)

    return connect


@pytest.fixture(scope="session")
def database(need):
    need(postgres.CACHE)
    with postgres.ThrowawayPostgres() as server:
        yield server


@pytest.fixture(scope="session")
def pooler(need, database):
    """PgBouncer in transaction mode, with two server connections for each database."""
    need(pgbouncer.CACHE)
    with pgbouncer.ThrowawayPgBouncer(database.port, server_idle_timeout=5) as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql", "git"])
def ledger_location(request, monkeypatch, tmp_path):
    if request.param == "postgresql":
        return request.getfixturevalue("database").new_database()
    if request.param == "pgbouncer":  # only for the tests that ask for it
        direct_url = request.getfixturevalue("database").new_database()
        return request.getfixturevalue("pooler").url(direct_url)
    if request.param == "git":
        monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)  # so there is no identity
        repository = tmp_path / "ledger.git"
        subprocess.run(["git", "init", "--quiet", "--bare", repository], check=True)
        return f"git+{repository.as_uri()}"
    return str(tmp_path / "shared ledger.sqlite3")


@pytest.fixture
def env(site, proxy, tmp_path):
    """The environment for the command."""
    return {
        "PRESSONCE_URL": proxy.url,
        "PRESSONCE_USER": "editor",
        "PRESSONCE_PASSWORD": site.passwords["editor"],
        "PRESSONCE_LEDGER": str(tmp_path / "ledger"),
    }

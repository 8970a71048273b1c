"""What a site supports is remembered, and a refused login is not tried again."""

import pickle
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import GRACE, Worker, assert_one_post, new_job, publish

from pressonce import Failed, LoginRefused, Publisher, WordPress, WordPressXmlRpc
from pressonce.canary import run_canary
from pressonce.errors import Unanswered
from pressonce.testing import Reply

DISCOVERY = (
    "rest_route=%2F&",
    "%2Ftypes",
    "%2Fusers%2Fme",
    "OPTIONS",
    "mt.supportedMethods",
    "wp.getPostTypes",
    "wp.getOptions",
)
COUNT_REFUSALS = """add_action('wp_login_failed', function () {
    file_put_contents(WP_CONTENT_DIR . '/refusals', 'x', FILE_APPEND); });"""
ONLY_FOR_REST = """add_filter('application_password_is_api_request',
    fn($is) => $is && !defined('XMLRPC_REQUEST'));"""
NO_PADDING = """add_filter('authenticate', fn($user, $name, $password) =>
    strlen($password) > 100 ? new WP_Error('long', 'No.') : $user, 99, 3);"""
BOOKS = """add_action('init', fn() => register_post_type('book',
    ['public' => true, 'show_in_rest' => true, 'supports' => ['title', 'editor']]));"""
NO_BOOK_LIST = """add_filter('rest_endpoints',
    fn($routes) => array_diff_key($routes, ['/wp/v2/book' => 1]));"""


@pytest.fixture
def refusals(site):
    """Returns how many logins the site has refused, as a lockout plugin counts them."""
    file = site.folder / "wp-content/refusals"
    file.write_text("")
    with site.plugin(COUNT_REFUSALS):
        yield lambda: len(file.read_text())


def discoveries(proxy):
    texts = [request.target + request.body.decode() for request in proxy.requests]
    return [sign for text in texts for sign in DISCOVERY if sign in text]


def test_a_new_process_on_a_known_site_discovers_nothing(site, proxy, connect, publisher, job):
    publish(publisher(destination=connect(proxy.url)), new_job())
    assert discoveries(proxy)
    proxy.requests.clear()
    assert_one_post(site, job, publish(publisher(destination=connect(proxy.url)), job))
    assert discoveries(proxy) == []


def test_what_is_remembered_never_stands_in_for_the_search(site, publisher, job):
    publish(publisher(), new_job())
    made = publish(publisher("other"), job)
    site.sql(
        "UPDATE wp_posts SET post_status = 'held', post_name = 'x' WHERE ID = %s", made.post_id
    )
    with site.plugin("add_action('init', fn() => register_post_status('held'));"):
        adopted = publish(publisher(), job)
    assert (adopted.post_id, site.creates(job.job_id)) == (made.post_id, 1)


def test_a_companion_that_was_removed_costs_no_job(site, proxy, publisher, job):
    with site.companion():
        publish(publisher(), new_job())
        made = publish(publisher("other"), job)
    assert_one_post(site, job, made, publish(publisher(), job))
    assert site.creates(job.job_id) == 1
    proxy.requests.clear()
    publish(publisher(), new_job())
    assert not [request for request in proxy.requests if "pressonce%2Fv" in request.target]


def test_a_new_process_starts_at_the_pace_that_the_site_bears(proxy, publisher, monkeypatch):
    too_fast = Reply(503, b"<title>503 Service Temporarily Unavailable</title>")
    refusals = iter([too_fast, None, too_fast])
    proxy.rule = lambda request: next(refusals, None) or request.forward()
    first = publisher()
    with first.destination.memory.saving():
        first.destination.site.connect()
    second = publisher()
    paces = []
    monkeypatch.setattr(second.destination.site.http, "keep_pace", paces.append)
    second.destination.site.connect()
    assert paces == [pytest.approx(first.destination.site.http.learned_pace, abs=0.01)]
    assert paces[0] > 0


def test_doctor_refreshes_what_is_remembered(site, proxy, publisher):
    publish(publisher(), new_job())
    with site.companion():
        list(publisher().destination.diagnose())
        proxy.requests.clear()
        publish(publisher(), new_job())
    assert [request for request in proxy.requests if "pressonce%2Fv" in request.target]


@pytest.mark.parametrize("xmlrpc", [False, True])
def test_a_post_type_that_comes_and_goes_is_noticed(site, publisher, job, xmlrpc):
    def worker(ledger="ledger"):
        return publisher(ledger, destination=site.destination(xmlrpc=xmlrpc))

    publish(worker(), new_job())
    book = new_job(post_type="book")
    with site.plugin(BOOKS):
        made = publish(worker("other"), book)
        assert worker().find(book.job_id).post_id == made.post_id
        assert publish(worker(), book).post_id == made.post_id
    receipt = publish(worker(), job)
    assert_one_post(site, job, receipt)
    assert "metadata" in receipt.stamps


def test_a_question_about_a_post_type_that_has_gone_fails_and_names_it(site):
    known = site.destination().site
    with site.plugin(BOOKS):
        assert "book" in known.connect()
    known.memory.drop()  # as one thread of a lookup does, while another still holds the name
    for ask in (
        known.api.posts,
        known.api.is_hierarchical,
        known.terms.taxonomies,
        lambda name: known.api.get(name, 1),
        lambda name: known.api.can(name, "edit_posts"),
        lambda name: known.api.native_fields(name, ["publication_key"]),
        lambda name: known.api.watch(name, [], []),
    ):
        with pytest.raises(Failed, match="no longer has a post type 'book'"):
            ask("book")


def test_a_role_that_was_raised_is_not_held_against_the_user(site, publisher, job):
    publish(publisher(user="contributor"), new_job(status="pending"))
    set_role = "get_user_by('login', 'contributor')->set_role('{}');"
    site.php(set_role.format("author"))
    try:
        assert_one_post(site, job, publish(publisher(user="contributor"), job))
    finally:
        site.php(set_role.format("contributor"))


def test_find_creates_no_ledger_and_needs_no_sound_one(site, publisher, job, tmp_path):
    made = publish(publisher(), job)
    (tmp_path / "broken").write_text("This is no database. " * 100)
    for ledger in ("none", "broken"):
        assert publisher(ledger).find(job.job_id).post_id == made.post_id
        assert publisher(ledger).find("no such job") is None
    assert not (tmp_path / "none").exists()


@pytest.mark.parametrize("ledger_location", ["git"], indirect=True)
def test_a_git_ledger_is_not_pushed_to_for_each_fact(site, ledger_location, tmp_path):
    def commits_after_a_job():
        with Publisher(site.destination(), ledger=ledger_location) as worker:
            publish(worker, new_job())
        count = ["git", "-C", tmp_path / "ledger.git", "rev-list", "--all", "--count"]
        return int(subprocess.check_output(count))

    first = commits_after_a_job()
    for_a_job = commits_after_a_job() - first
    assert first - for_a_job <= 3  # the claim to try XML-RPC, its outcome, and all the facts


def test_racing_processes_have_xmlrpc_refuse_one_login(site, refusals, publisher, tmp_path):
    batches = [[new_job() for _ in range(6)] for _ in range(3)]
    with site.plugin(ONLY_FOR_REST):
        workers = [
            Worker(site.destination(), jobs, ledger=tmp_path / "ledger", grace=5 * GRACE)
            for jobs in batches
        ]
        for jobs, worker in zip(batches, workers, strict=True):
            for job, receipt in zip(jobs, worker.results(), strict=True):
                assert_one_post(site, job, receipt)
        assert publisher(destination=site.destination()).find("no such job") is None
    assert refusals() == 1


def test_racing_threads_send_a_wrong_password_once_and_the_right_one_at_once(
    site, proxy, refusals, publisher, job, tmp_path
):
    def worker(password):
        return publisher(destination=WordPressXmlRpc(proxy.url, user="editor", password=password))

    with ThreadPoolExecutor(4) as pool:
        workers = [worker("mistyped-login") for _ in range(2)] * 2
        results = pool.map(lambda each: each.publish_many([new_job()])[0], workers)
        assert [type(result) for result in results] == [LoginRefused] * 4
    with pytest.raises(LoginRefused, match="pressonce doctor"):
        worker("mistyped-login").find(job.job_id)
    assert sum(request.body.count(b"mistyped-login") for request in proxy.requests) == 1
    assert_one_post(site, job, publish(worker("editor"), job))
    assert refusals() == 1
    assert not any(b"mistyped-login" in file.read_bytes() for file in tmp_path.glob("ledger*"))


def test_a_refused_padding_is_sent_once(site, proxy, refusals, publisher):
    with site.plugin(NO_PADDING):
        for _ in range(2):
            receipts = publisher(grace=5 * GRACE).publish_many([new_job() for _ in range(6)])
            assert all("metadata" in receipt.stamps for receipt in receipts)
    assert sum(request.body.count(b" " * 4096) for request in proxy.requests) == 1
    assert refusals() == 1


@pytest.mark.parametrize("count", [1, 6])
def test_a_site_that_starts_to_refuse_the_padding_still_gets_the_key_field(
    site, refusals, publisher, count
):
    publish(publisher(), new_job())
    with site.plugin(NO_PADDING):
        receipts = publisher(grace=5 * GRACE).publish_many([new_job() for _ in range(count)])
    assert all(site.meta(receipt.post_id) == [receipt.key] for receipt in receipts)
    assert refusals() == 1


@pytest.mark.parametrize("count", [1, 6])
def test_a_firewall_that_starts_to_block_the_padding_costs_no_key_field(
    site, proxy, publisher, count
):
    def block_padding(request):
        return Reply(403, b"Forbidden") if b" " * 4096 in request.body else request.forward()

    publish(publisher(), new_job())
    proxy.rule = block_padding
    receipts = publisher(grace=5 * GRACE).publish_many([new_job() for _ in range(count)])
    assert all(site.meta(receipt.post_id) == [receipt.key] for receipt in receipts)


def test_a_pickled_destination_knows_of_a_refusal_and_doctor_tries_again(site, refusals, publisher):
    worker = publisher()
    with site.plugin(ONLY_FOR_REST):
        publish(worker, new_job())
        travelled = pickle.loads(pickle.dumps(worker.destination))
        publish(publisher("another", destination=travelled), new_job())
    assert refusals() == 1
    list(publisher().destination.diagnose())
    assert "metadata" in publish(publisher(), new_job()).stamps


def test_a_canary_has_xmlrpc_refuse_one_login(site, refusals, publisher):
    with site.plugin(ONLY_FOR_REST):
        report = run_canary(publisher(destination=site.destination()))
    assert (report.passed, refusals()) == (True, 1), report.summary


def test_xmlrpc_can_be_left_alone(site, proxy, publisher, job):
    def worker(password):
        adapter = WordPress(proxy.url, user="editor", password=password, xmlrpc=False)
        return publisher(destination=adapter)

    right = worker(site.passwords["editor"])
    assert_one_post(site, job, publish(right, job))
    assert right.find("no such job") is None
    list(right.destination.diagnose())
    with pytest.raises(LoginRefused):
        publish(worker("w" * 24), new_job())
    assert not [request for request in proxy.requests if "xmlrpc" in request.target]


def test_a_revoked_password_is_a_refused_login(site, proxy, way, refusals, publisher):
    password, about = site.php(
        "return WP_Application_Passwords::create_new_application_password(2, ['name' => uniqid()]);"
    )
    adapter = WordPressXmlRpc if way == "xmlrpc" else WordPress

    def worker():
        return publisher(destination=adapter(proxy.url, user="editor", password=password))

    running = worker()
    publish(running, new_job())
    site.php(f"WP_Application_Passwords::delete_application_password(2, '{about['uuid']}');")
    for each in (worker(), running):
        with pytest.raises(LoginRefused):
            publish(each, new_job())
        with pytest.raises(LoginRefused):
            each.find("no such job")


def test_a_post_type_with_no_list_route_fails_only_its_own_jobs(site, publisher, job):
    book = new_job(post_type="book")
    with site.plugin(BOOKS + NO_BOOK_LIST):
        assert_one_post(site, job, publish(publisher(), job), publish(publisher("lost"), job))
        with pytest.raises(Failed, match="'book'"):
            publish(publisher(), book)
        assert publisher().reap() == []
        findings = list(publisher().destination.diagnose())
    assert any("book has no list route" in finding.detail for finding in findings)
    assert site.creates(book.job_id) == 0


def test_a_post_type_whose_list_fails_is_named_and_is_not_taken_for_empty(site, publisher, job):
    closed = """add_filter('rest_pre_dispatch', fn($said, $server, $request) =>
        '/wp/v2/book' === $request->get_route() && 'GET' === $request->get_method()
            ? new WP_Error('no', 'No.', ['status' => 403]) : $said, 10, 3);"""
    with site.plugin(BOOKS + closed), pytest.raises(Failed, match="post type 'book'"):
        publish(publisher(), job)
    assert site.creates(job.job_id) == 0


@pytest.mark.parametrize("xmlrpc", [False, True])
def test_a_crash_is_recognised_in_any_language(site, xmlrpc):
    crash = """add_filter('gettext', fn($text) => str_replace('critical error', 'Fehler', $text));
        add_action('save_post', fn() => no_such_function());"""
    with site.destination(xmlrpc=xmlrpc) as destination, site.plugin(crash):
        [answer] = destination.site.api.create([("post", {"title": "Absturz", "status": "draft"})])
    assert isinstance(answer, Unanswered)
    assert "Fehler" in str(answer)

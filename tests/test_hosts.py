"""Hosts as they are in the wild: one post, or a clear refusal with nothing public."""

import json
import re
import ssl
import threading
import time
from datetime import UTC, datetime, timedelta, timezone

import httpx
import pytest
import trustme
from support import assert_one_post, edit_post, new_job, publish, run_command, step_of

from pressonce import (
    Blocked,
    Deferred,
    Failed,
    Held,
    InvalidInput,
    LoginRefused,
    WordPress,
    WordPressXmlRpc,
)
from pressonce.testing import Proxy, Reply, Request, ThrowawayWordPress

HTML = [("Content-Type", "text/html"), ("Server", "cloudflare")]
FIREWALL = Reply(406, b"<html><title>Not Acceptable</title>Mod_Security</html>", HTML)
CHALLENGE = Reply(
    202, b'<html><title>Just a moment...</title><script>x={"a":[]}</script></html>', HTML
)


def refusing(condition, reply=FIREWALL):
    return lambda request: reply if condition(request) else request.forward()


def noisy(request):
    reply = request.forward()
    notice = b"\xef\xbb\xbf<br />\n<b>Notice</b>: Undefined index [0] in <b>plugin.php</b><br />\n"
    reply.body = notice + reply.body + b"\n<!-- Cached by a plugin -->"
    return reply


def caching():
    cache = {}
    return lambda r: cache.setdefault(r.target, r.forward()) if r.method == "GET" else r.forward()


def limiting(status):
    count = iter(range(10**6))
    return refusing(
        lambda request: next(count) % 9 == 4, Reply(status, b"Slow down", [("Retry-After", "1")])
    )


def on_query(code):
    return f"add_filter('rest_post_query', function ($query) {{ {code} return $query; }});"


def on_save(code):
    return f"add_filter('wp_insert_post_data', function ($post) {{ {code} return $post; }});"


WORKS = {
    "blocks /users": refusing(lambda r: "users" in r.target),
    "blocks all but GET, HEAD and POST": refusing(
        lambda r: r.method not in ("GET", "HEAD", "POST")
    ),
    "blocks xmlrpc.php": refusing(lambda r: "xmlrpc" in r.target),
    "blocks ?rest_route": refusing(lambda r: "rest_route" in r.target),
    "prints around its replies": noisy,
    "caches logged-in reads": caching(),
    "answers 429": limiting(429),
    "answers 503": limiting(503),
    "has plain permalinks and no Link header": """
        add_filter('pre_option_permalink_structure', '__return_empty_string');
        remove_action('template_redirect', 'rest_output_link_header', 11);""",
    "shows REST only when logged in": """add_filter('rest_authentication_errors', fn($said) =>
        is_user_logged_in() ? $said
            : new WP_Error('members', 'Log in.', ['status' => 401]), 200);""",
    "search answers nothing": on_query("if (!empty($query['s'])) { $query['post__in'] = [0]; }"),
    "search ignores the filter": on_query("unset($query['s']);"),
    "search hides live posts": on_query(
        "if (!empty($query['s'])) { $query['post_status'] = ['draft']; }"
    ),
    "search hides drafts": on_query(
        "if (!empty($query['s'])) { $query['post_status'] = ['publish']; }"
    ),
    "a language plugin hides live posts": on_query("$query['post_status'] = ['draft'];"),
    "makes slugs from titles": on_save("$post['post_name'] = sanitize_title($post['post_title']);"),
    "rewrites bodies": on_save(
        "$post['post_content'] = str_replace('Opening', 'First', $post['post_content']) . 'Ad';"
    ),
    "sends drafts for review": on_save(
        "if ('draft' === $post['post_status']) { $post['post_status'] = 'pending'; }"
    ),
    "crashes in a publish hook": "add_action('publish_post', fn() => no_such_function());",
    "is far from UTC": "add_filter('pre_option_timezone_string', fn() => 'Pacific/Kiritimati');",
}
REFUSES = {
    "drops Authorization": (
        lambda r: (r.headers.pop("authorization", None) and r.forward()) or r.forward(),
        LoginRefused,
        "drops the Authorization header. XML-RPC answers",
    ),
    "has no application passwords": (
        "add_filter('wp_is_application_passwords_available', '__return_false');",
        LoginRefused,
        "switched off.*wordpress-xmlrpc",
    ),
    "closes REST": (
        "add_filter('rest_authentication_errors', "
        "fn() => new WP_Error('off', 'Closed.', ['status' => 403]));",
        Failed,
        "Closed.*wordpress-xmlrpc",
    ),
    "has a firewall": (lambda r: FIREWALL, Blocked, "firewall.*406, Not Acceptable"),
    "has a firewall for writes": (refusing(lambda r: r.is_write), Blocked, "firewall"),
    "has a bot challenge": (lambda r: CHALLENGE, Blocked, "challenge.*cloudflare"),
    "challenges the promote": (
        refusing(lambda r: step_of(r) == "promote", CHALLENGE),
        Blocked,
        "challenge",
    ),
    "redirects to another site": (
        lambda r: Reply(301, headers=[("Location", "https://other.invalid/")]),
        Failed,
        "redirects to https://other.invalid",
    ),
    "hides every post from lists": (
        on_query("$query['post__in'] = [0];"),
        Failed,
        "stale or filtered",
    ),
    "clears passwords": (on_save("$post['post_password'] = '';"), Held, "or a plugin changed"),
    "asks for a long pause": (
        lambda r: Reply(429, headers=[("Retry-After", "3600")]),
        Deferred,
        "3600 s",
    ),
}


def losing_replies(rule):
    """The host's own behaviour, and the first reply to each kind of write is lost as well."""
    lost = set()

    def lossy(request):
        reply, step = rule(request), step_of(request)
        if (
            step in ("stage", "promote")
            and step not in lost
            and reply.status < 400
            and reply is not CHALLENGE
        ):
            return lost.add(step)
        return reply

    return lossy


@pytest.fixture
def host(site, proxy):
    def become(behaviour):
        proxy.rule = losing_replies(behaviour if callable(behaviour) else Request.forward)
        return site.plugin("" if callable(behaviour) else behaviour)

    return become


@pytest.mark.parametrize("name", WORKS)
def test_one_post_through_lost_replies_and_a_lost_ledger_on_a_host_that(
    site, host, publisher, job, name
):
    publish(publisher("earlier"), new_job())
    with host(WORKS[name]):
        receipts = [
            publish(publisher(ledger, grace=9), job) for ledger in ("ledger", "ledger", "lost")
        ]
        receipts.append(publisher("none").find(job.job_id))
    assert_one_post(site, job, *receipts)
    assert site.creates(job.job_id) == 1


@pytest.mark.parametrize("name", REFUSES)
def test_a_clear_refusal_and_nothing_public_on_a_host_that(site, host, publisher, job, name):
    behaviour, error, words = REFUSES[name]
    with host(behaviour):
        for ledger in ("ledger", "lost"):
            with pytest.raises(error, match=words):
                publish(publisher(ledger, grace=2), job)
    assert site.publish_hooks(job.job_id) == []


@pytest.mark.parametrize("count", [1, 8])
@pytest.mark.parametrize(
    "name", ["search answers nothing", "search ignores the filter", "search hides live posts"]
)
def test_old_posts_are_adopted_by_their_marker_with_no_ledger_on_a_host_where(
    site, host, publisher, monkeypatch, name, count
):
    monkeypatch.setattr("pressonce.destinations.wordpress.lookup.newest._NEWEST", 1)
    jobs = [new_job() for _ in range(count)]
    ids = [receipt.post_id for receipt in publisher().publish_many(jobs)]
    site.sql(f"UPDATE wp_posts SET post_name = ID, post_title = ID WHERE ID IN ({','.join(ids)})")
    site.sql(f"DELETE FROM wp_postmeta WHERE post_id IN ({','.join(ids)})")
    publish(publisher(), new_job())
    with host(WORKS[name]):
        assert [receipt.post_id for receipt in publisher("lost").publish_many(jobs)] == ids


@pytest.mark.parametrize("blocked", [b"batch%2Fv1", b"system.multicall"])
def test_single_requests_are_used_where_batches_are_blocked(site, proxy, publisher, blocked):
    proxy.rule, jobs = (
        refusing(lambda r: blocked in r.target.encode() + r.body),
        [new_job() for _ in range(9)],
    )
    for job, receipt in zip(jobs, publisher().publish_many(jobs), strict=True):
        assert_one_post(site, job, receipt)
        assert "metadata" in receipt.stamps


def test_a_batch_gets_through_a_plugin_that_crashes_in_every_publish_hook(site, publisher):
    jobs = [new_job() for _ in range(16)]
    with site.plugin(WORKS["crashes in a publish hook"]):
        results = publisher(grace=9).publish_many(jobs)
    for job, receipt in zip(jobs, results, strict=True):
        assert_one_post(site, job, receipt)


@pytest.mark.parametrize("status", [502, 504, 524])
def test_a_gateway_error_while_the_write_goes_on_makes_one_post(
    site, proxy, publisher, job, status
):
    def give_up_early(request):
        threading.Timer(1, request.forward).start()
        return Reply(status)

    proxy.rule = lambda request: give_up_early(request) if request.is_write else request.forward()
    assert_one_post(
        site, job, *(publish(publisher(ledger, grace=30), job) for ledger in ("ledger", "lost"))
    )


@pytest.mark.parametrize(("adapter", "logins"), [(WordPress, 2), (WordPressXmlRpc, 1)])
def test_a_wrong_password_is_named_and_sent_once_on_each_route(proxy, publisher, adapter, logins):
    worker = publisher(destination=adapter(proxy.url, user="editor", password="w" * 24))
    for _ in range(3):
        [result, _] = worker.publish_many([new_job(), new_job()])
        assert isinstance(result, LoginRefused)
        assert re.search("password is wrong|Incorrect username or password", str(result))
    assert sum("authorization" in r.headers or b"wwww" in r.body for r in proxy.requests) == logins


def test_doctor_points_to_xmlrpc_where_rest_is_closed_and_that_then_works(site, env):
    with site.plugin(REFUSES["closes REST"][0]):
        assert "PRESSONCE_ADAPTER=wordpress-xmlrpc" in run_command("doctor", env=env).stdout
        login = {"PRESSONCE_ADAPTER": "wordpress-xmlrpc", "PRESSONCE_PASSWORD": "editor"}
        assert run_command("doctor", env=env | login).returncode == 0


@pytest.mark.parametrize(
    "tail", ["/", "/wp-admin/", "/wp-admin/edit.php?x=1", "/wp-json", "/xmlrpc.php"]
)
def test_any_pasted_address_is_the_same_destination(site, publisher, job, tail):
    first = publish(publisher(destination=site.destination()), job)
    pasted = publisher(destination=site.destination(url=site.url.removeprefix("http://") + tail))
    assert pasted.receipt(job.job_id) == first
    assert_one_post(site, job, publish(pasted, job))


class ToLoopback(httpx.HTTPTransport):
    """Stands in for DNS: any name leads to the proxy for its scheme."""

    def __init__(self, ports, **options):
        super().__init__(**options)
        self.ports = ports

    def handle_request(self, request):
        url = request.url.copy_with(host="127.0.0.1", port=self.ports[request.url.scheme])
        return super().handle_request(
            httpx.Request(request.method, url, headers=request.headers, stream=request.stream)
        )


@pytest.fixture
def secure(site, tmp_path):
    """The site behind TLS from a private CA."""
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")

    def terminate(request):
        request.headers["x-forwarded-proto"] = "https"
        return request.forward()

    with Proxy(site.port, losing_replies(terminate), tls=context) as proxy:
        yield proxy


def test_a_private_ca_must_be_named(site, secure, publisher, job, tmp_path):
    with pytest.raises(Failed, match=r"not trusted.*ca_file"):
        publish(publisher(destination=site.destination(url=secure.url)), job)
    trusting = site.destination(url=secure.url, ca_file=tmp_path / "ca.pem")
    assert_one_post(
        site, job, *(publish(publisher(ledger, destination=trusting), job) for ledger in "ab")
    )


@pytest.mark.parametrize("xmlrpc", [False, True])
def test_a_move_to_https_and_www_is_settled_before_the_login_is_sent(
    site, proxy, secure, publisher, job, tmp_path, xmlrpc
):
    proxy.rule = lambda request: Reply(
        301, headers=[("Location", f"https://www.blog.test{request.target}")]
    )
    for ledger in "ab":
        verify = ssl.create_default_context(cafile=tmp_path / "ca.pem")
        transport = ToLoopback({"http": proxy.port, "https": secure.port}, verify=verify)
        destination = site.destination(
            url="http://blog.test", allow_http=True, transport=transport, xmlrpc=xmlrpc
        )
        receipt = publish(publisher(ledger, destination=destination), job)
        assert_one_post(site, job, receipt)
    assert receipt.url.startswith("https://www.blog.test/")
    assert not [r for r in proxy.requests if "authorization" in r.headers or b"editor" in r.body]


def test_an_api_root_a_bearer_token_and_extra_headers(site, proxy, publisher, job):
    login = httpx.BasicAuth("editor", site.passwords["editor"])._auth_header

    def gateway(request):
        """The shape of WordPress.com's API, in front of the real site."""
        if request.headers.get("x-access") != "let-me-in":
            return FIREWALL
        if request.headers.pop("authorization", None) == "Bearer secret-token":
            request.headers["authorization"] = login
        request.target = request.target.replace("/wp/v2/sites/blog.test", "/wp-json/wp/v2")
        return request.forward()

    proxy.rule = losing_replies(gateway)
    options = {
        "api_root": f"{proxy.url}/wp/v2/sites/blog.test/",
        "headers": {"X-Access": "let-me-in"},
    }
    for ledger in "ab":
        destination = WordPress(proxy.url, token="secret-token", **options)
        assert_one_post(site, job, publish(publisher(ledger, destination=destination), job))
    assert "secret-token" not in repr(destination)


@pytest.mark.parametrize("xmlrpc", [False, True])
def test_a_site_in_a_subdirectory(site, publisher, job, xmlrpc):
    with (
        ThrowawayWordPress(path="/blog") as blog,
        Proxy(blog.port, losing_replies(Request.forward)) as proxy,
    ):
        destination = blog.destination(url=f"{proxy.url}/blog/wp-admin/", xmlrpc=xmlrpc)
        receipts = [publish(publisher(ledger, destination=destination), job) for ledger in "ab"]
        assert_one_post(blog, job, *receipts)
        next_door = f"{proxy.url}/blog2/?p={receipts[0].post_id}"
        with pytest.raises(InvalidInput, match="nor an address on"):
            publisher(destination=destination).settle("other job", post=next_door)
    assert "/blog/" in receipts[0].url


def test_a_subsite_gets_its_post_and_a_mistyped_one_is_refused(site, publisher, job):
    with (
        ThrowawayWordPress() as network,
        Proxy(network.port, losing_replies(Request.forward)) as proxy,
    ):
        network.php("""require_once ABSPATH . 'wp-admin/includes/upgrade.php';
            foreach ($wpdb->tables('ms_global') as $name => $table) { $wpdb->$name = $table; }
            install_network();
            populate_network(1, 'blog.test', 'administrator@example.test',
                'Network', '/', false);""")
        constants = {
            "MULTISITE": True,
            "SUBDOMAIN_INSTALL": False,
            "DOMAIN_CURRENT_SITE": "blog.test",
        }
        constants |= {
            "PATH_CURRENT_SITE": "/",
            "SITE_ID_CURRENT_SITE": 1,
            "BLOG_ID_CURRENT_SITE": 1,
        }
        defines = "".join(
            f"define('{name}', {json.dumps(value)});" for name, value in constants.items()
        )
        (network.folder / "network.php").write_text(
            f"<?php {defines} $_SERVER['HTTP_HOST'] = 'blog.test';"
        )
        network.sql(
            "UPDATE wp_options SET option_value = 'http://blog.test' "
            "WHERE option_name IN ('home', 'siteurl')"
        )
        network.php("""update_site_option('using_application_passwords', 1);
            add_user_to_blog(wpmu_create_blog('blog.test', '/shop/', 'Shop', 1), 2, 'editor');""")

        def to(path, ledger):
            transport = ToLoopback({"http": proxy.port})
            destination = network.destination(
                url=f"http://blog.test{path}", allow_http=True, transport=transport
            )
            return publish(publisher(ledger, destination=destination), job)

        with pytest.raises(Failed, match=r"calls itself http://blog.test"):
            to("/shpo", "a")
        first, again = to("/shop", "a"), to("/shop", "b")
        titled = "SELECT ID FROM {} WHERE post_title = %s AND post_type = 'post'"
        [post] = network.sql(titled.format("wp_2_posts"), job.article.title)
        assert (first.post_id, again.post_id, first.stamps) == (
            str(post["ID"]),
            first.post_id,
            ("marker", "metadata"),
        )
        assert network.sql(titled.format("wp_posts"), job.article.title) == []


def test_a_scheduled_post_keeps_its_instant_far_from_utc_and_is_flagged_when_missed(
    site, connect, publisher
):
    date = (datetime.now(timezone(timedelta(hours=-7))) + timedelta(hours=3)).replace(microsecond=0)
    job, worker = new_job(date=date), publisher(destination=connect(site.url))
    with site.plugin(WORKS["is far from UTC"]):
        receipt = publish(worker, job)
    [post] = site.posts(job.job_id)
    assert (post["post_status"], post["post_date_gmt"].replace(tzinfo=UTC)) == ("future", date)
    assert (receipt.date, receipt.warnings) == (date, ())
    site.sql(
        "UPDATE wp_posts SET post_date_gmt = '2020-01-01', post_date = '2020-01-01' WHERE ID = %s",
        post["ID"],
    )
    missed = publish(worker, job)
    assert (missed.is_live, "missed" in missed.warnings[0]) == (False, True)


def test_a_three_byte_database_is_named_as_the_cause(site, publisher):
    with ThrowawayWordPress() as old:
        old.sql("ALTER TABLE wp_posts CONVERT TO CHARACTER SET utf8mb3")
        for xmlrpc in (False, True):
            worker, job = (
                publisher(destination=old.destination(xmlrpc=xmlrpc)),
                new_job(html="<p>Größe 日本</p>"),
            )
            assert_one_post(old, job, publish(worker, job))
            with pytest.raises(Failed, match="utf8mb4"):
                publish(worker, new_job(html="<p>𠮷野家 🚀</p>"))


def test_a_reply_that_is_too_large_or_too_slow_is_cut_off(site, proxy, publisher, job, monkeypatch):
    monkeypatch.setattr("pressonce.destinations.http.MAX_REPLY", 2**20)
    proxy.rule = lambda request: Reply(200, b" " * 2**21)
    with pytest.raises(Failed, match="over 1 MB"):
        publish(publisher(), job)
    proxy.rule = lambda request: time.sleep(600)
    with pytest.raises(Deferred):
        publish(publisher(timeout=1), job)


def test_an_xmlrpc_reply_cannot_define_entities_and_a_dropped_call_is_not_resent(
    site, proxy, publisher, job
):
    bomb = (
        b'<!DOCTYPE x [<!ENTITY a "aaaa">]>'
        b"<methodResponse><params><param><value>&a;</value></param></params>"
    )
    proxy.rule = lambda request: Reply(200, bomb + b"</methodResponse>")
    with pytest.raises(Failed, match="other than its API"):
        publish(publisher(destination=site.destination(url=proxy.url, xmlrpc=True)), job)
    proxy.rule = losing_replies(Request.forward)
    assert_one_post(
        site, job, publish(publisher(destination=site.destination(url=proxy.url, xmlrpc=True)), job)
    )
    assert site.creates(job.job_id) == 1


def test_a_post_is_adopted_through_the_other_transport_after_an_editor_changed_it(site, publisher):
    for first, second in ((False, True), (True, False)):
        job = new_job()
        made = publish(publisher("a", destination=site.destination(xmlrpc=first)), job)
        edit_post(site, made.post_id, post_name=f"moved-{made.post_id}", post_title="Edited")
        adopted = publish(publisher("b", destination=site.destination(xmlrpc=second)), job)
        assert (adopted.post_id, adopted.stamps) == (made.post_id, ("marker", "metadata"))
        assert (adopted.url.endswith(f"/moved-{made.post_id}/"), site.creates(job.job_id)) == (
            True,
            1,
        )


def test_a_neighbour_that_a_migration_broke_stops_nothing(site, connect, publisher, job):
    """Its image, author and terms are gone, and its dates are zero."""
    old = site.php("return wp_insert_post(['post_content' => 'pk1', 'post_status' => 'publish']);")
    site.sql(
        "INSERT INTO wp_postmeta (post_id, meta_key, meta_value) "
        "VALUES (%s, '_thumbnail_id', 999999)",
        old,
    )
    site.sql("UPDATE wp_term_relationships SET term_taxonomy_id = 999999 WHERE object_id = %s", old)
    zeroes = ", ".join(
        f"post_{name} = 0" for name in ("date", "date_gmt", "modified", "modified_gmt")
    )
    site.sql(f"UPDATE wp_posts SET post_author = 999999, {zeroes} WHERE ID = %s", old)
    worker, jobs = publisher(destination=connect(site.url)), [job, new_job(), new_job()]
    for each, receipt in zip(jobs, worker.publish_many(jobs), strict=True):
        assert_one_post(site, each, receipt)
    assert str(old) in [post.id for post in worker.destination.open(writing=False).recent()]
    site.php(f"wp_delete_post({old}, true);")


def test_a_look_that_the_deadline_cut_short_does_not_hide_the_sites_own_error(
    proxy, publisher, job
):
    def crash_and_then_hang(request):
        if request.is_write:
            return Reply(500, b'{"code": "internal_server_error", "message": "The disk is full."}')
        if proxy.writes:
            time.sleep(5)
        return request.forward()

    proxy.rule = crash_and_then_hang
    with pytest.raises(Deferred, match="The disk is full"):
        publish(publisher(timeout=5), job)

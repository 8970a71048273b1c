"""Sites that limit requests: nothing is lost to a limit, and a rerun adds what was lost."""

import math
import threading
import time

import pytest
from support import assert_one_post, changed, new_job, publish, side_by_side, step_of

from pressonce import Staged
from pressonce.destinations.http import Http
from pressonce.errors import Unanswered
from pressonce.testing import Proxy, Reply, Request

NGINX_503 = Reply(
    503,
    b"<html>\r\n<head><title>503 Service Temporarily Unavailable</title></head>\r\n<body>\r\n"
    b"<center><h1>503 Service Temporarily Unavailable</h1></center>\r\n"
    b"<hr><center>nginx/1.22.1</center>\r\n</body>\r\n</html>\r\n",
)
FIELDS = {"colour": "red", "size": "large"}


def one_a_second(refusal, path=""):
    lock = threading.Lock()
    last_served = -math.inf

    def rule(request):
        nonlocal last_served
        if path in request.target:
            with lock:
                if time.monotonic() - last_served < 1:
                    return refusal
                last_served = time.monotonic()
        return request.forward()

    return rule


def refusing_fields(refusal, times=math.inf):
    def rule(request):
        nonlocal times
        if step_of(request) == "stamp" and times > 0:
            times -= 1
            return refusal
        return request.forward()

    return rule


def closing_xmlrpc(request):
    return Reply(403) if "xmlrpc.php" in request.target else request.forward()


def fields_of(site, receipt):
    return {name: site.meta(receipt.post_id, name) for name in (*FIELDS, "publication_key")}


def assert_whole(site, job, receipt):
    assert_one_post(site, job, receipt)
    wanted = {"colour": ["red"], "size": ["large"], "publication_key": [receipt.key]}
    assert (fields_of(site, receipt), receipt.warnings) == (wanted, ())
    assert site.creates(job.job_id) == 1


def test_one_request_a_second_only_slows_a_publish_down(site, publisher):
    def scenario(case):
        refusal, path, count = case
        jobs = [new_job(custom_fields=FIELDS) for _ in range(count)]
        with Proxy(site.port, one_a_second(refusal, path)) as proxy:
            destination = site.destination(url=proxy.url)
            slowed = publisher(f"ledger-{proxy.port}", destination=destination, grace=90)
            receipts = slowed.publish_many(jobs)
        for job, receipt in zip(jobs, receipts, strict=True):
            assert_whole(site, job, receipt)

    cases = [
        (NGINX_503, "xmlrpc.php", 12),
        (NGINX_503, "", 12),
        (Reply(503), "", 1),
        (Reply(429), "", 1),
        (Reply(429, headers=[("Retry-After", "1")]), "", 1),
    ]
    side_by_side(scenario, cases)


@pytest.mark.parametrize(("reply", "is_in_doubt"), [(NGINX_503, False), (Reply(503), True)])
def test_only_nginxs_own_503_proves_that_a_write_was_not_done(proxy, reply, is_in_doubt):
    proxy.rule = lambda request: reply
    with pytest.raises(Exception, match="503") as raised:
        Http().write("POST", proxy.url)
    assert isinstance(raised.value, Unanswered) == is_in_doubt


def test_a_learned_pace_spares_the_next_client_every_refusal(proxy):
    limit = one_a_second(Reply(503), "")
    statuses = []

    def rule(request):
        reply = limit(request)
        statuses.append(reply.status)
        return reply

    proxy.rule = rule
    http = Http()
    http.keep_pace(1.0)
    side_by_side(lambda _: http.read("GET", f"{proxy.url}/license.txt"), range(3))
    assert len(statuses) == 3
    assert 503 not in statuses


def test_a_delayed_field_delays_the_post(site, proxy, publisher, monkeypatch):
    monkeypatch.setattr("pressonce.destinations.wordpress.xmlrpc.custom_fields._LATE_WRITE", 0)
    job = new_job(custom_fields=FIELDS)
    proxy.rule = refusing_fields(Reply(502))
    with pytest.raises(Staged, match="waits for its custom fields"):
        publish(publisher(grace=90), job)
    assert [post["post_status"] for post in site.posts(job.job_id)] == ["draft"]

    proxy.rule = Request.forward
    assert_whole(site, job, publish(publisher(grace=90), job))


def test_a_field_whose_edit_was_lost_is_sent_again(site, proxy, publisher, monkeypatch):
    monkeypatch.setattr("pressonce.destinations.wordpress.xmlrpc.custom_fields._LATE_WRITE", 0.3)
    job = new_job(custom_fields=FIELDS)
    proxy.rule = refusing_fields(Reply(502), times=2)
    assert_whole(site, job, publish(publisher(grace=3600), job))


def test_a_delayed_field_delays_an_update(site, proxy, publisher):
    job = new_job(custom_fields=FIELDS)
    receipt = publish(publisher(), job)
    blue = changed(job, custom_fields=FIELDS | {"colour": "blue"})
    proxy.rule = refusing_fields(NGINX_503, times=2)
    assert publish(publisher(grace=90), blue, if_changed="update").warnings == ()
    assert site.meta(receipt.post_id, "colour") == ["blue"]


@pytest.mark.parametrize("ledger", ["ledger", "lost"])
def test_publishing_again_adds_the_fields_that_the_post_never_had(site, proxy, publisher, ledger):
    job = new_job(custom_fields=FIELDS)
    proxy.rule = closing_xmlrpc
    first = publish(publisher(), job)
    assert len(first.warnings) == 2
    assert publish(publisher(), job).warnings == first.warnings
    [before] = site.posts(job.job_id)

    proxy.rule = Request.forward
    # A new login, as the old one's ledger may remember that XML-RPC is closed.
    assert_whole(site, job, publish(publisher(ledger, "administrator"), job))
    assert site.posts(job.job_id) == [before]

    site.sql("DELETE FROM wp_postmeta WHERE post_id = %s", first.post_id)
    proxy.requests.clear()
    assert publish(publisher(ledger, "administrator"), job).warnings == ()
    assert [request for request in proxy.requests if "xmlrpc" in request.target] == []
    assert not any(fields_of(site, first).values())


def test_completing_keeps_a_persons_value_and_gives_up_on_a_refused_field(site, proxy, publisher):
    job = new_job(custom_fields=FIELDS | {"_protected": "no"})
    proxy.rule = closing_xmlrpc
    first = publish(publisher(), job)
    site.php(f"add_post_meta({first.post_id}, 'colour', 'green');")

    proxy.rule = Request.forward
    [warning] = publish(publisher(user="administrator"), job).warnings
    assert "'_protected'" in warning
    wanted = {"colour": ["green"], "size": ["large"], "publication_key": [first.key]}
    assert fields_of(site, first) == wanted

    proxy.requests.clear()
    assert publish(publisher(user="administrator"), job).warnings == (warning,)
    assert [request for request in proxy.requests if "xmlrpc" in request.target] == []

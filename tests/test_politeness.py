"""What a batch costs the site, counted in requests. Time is the benchmark's business."""

import secrets
import threading

import pytest
from support import new_job, publish


def test_at_most_four_requests_are_in_flight_and_a_rerun_only_reads(proxy, publisher):
    lock, flying, most = threading.Lock(), [], []

    def count(request):
        with lock:
            flying.append(request)
            most.append(len(flying))
        reply = request.forward()
        with lock:
            flying.pop()
        return reply

    proxy.rule, jobs = count, [new_job() for _ in range(120)]
    assert {result.outcome for result in publisher(grace=30).publish_many(jobs)} == {"created"}
    assert (max(most), len(proxy.writes) < len(jobs) / 2) == (4, True)
    proxy.requests.clear()
    assert {result.outcome for result in publisher().publish_many(jobs)} == {"adopted"}
    assert (len(proxy.requests) <= 8, proxy.writes) == (True, [])


def test_where_a_search_is_slow_a_job_makes_only_one(proxy, publisher, job, monkeypatch):
    monkeypatch.setattr("pressonce.destinations.wordpress.lookup.key_index._CHEAP_SEARCH", 0)
    publish(publisher(), job)
    searches = [
        r.target for r in proxy.requests if "%2Fposts" in r.target and "search=" in r.target
    ]
    assert len([target for target in searches if "include=" not in target]) == 1


@pytest.mark.parametrize("refuses_padding", [False, True])
def test_stamping_a_batch_spares_the_site_a_password_hash_for_each_post(
    site, publisher, refuses_padding
):
    log = f"hashes_{secrets.token_hex(4)}"
    plugin = f"""add_filter('authenticate', function ($user, $name, $password) {{
        $is_padded = strlen($password) > 4096;
        add_user_meta(1, '{log}', $is_padded ? 'padded' : 'plain');
        return $is_padded && {refuses_padding:d} ? new WP_Error('long', 'Too long.') : $user;
    }}, 99, 3);"""
    with site.plugin(plugin):
        receipts = publisher(grace=30).publish_many([new_job() for _ in range(30)])
    assert [site.meta(receipt.post_id) for receipt in receipts] == [
        [receipt.key] for receipt in receipts
    ]
    logins = [
        row["meta_value"] for row in site.sql("SELECT * FROM wp_usermeta WHERE meta_key = %s", log)
    ]
    assert logins.count("padded" if refuses_padding else "plain") <= 4


@pytest.mark.parametrize(("server", "reuses"), [("Apache/2.4.62 (Debian)", False), ("nginx", True)])
def test_no_idle_connection_holds_one_of_apaches_workers(proxy, publisher, job, server, reuses):
    def rule(request):
        workers.append(threading.current_thread())  # the proxy has one for each connection
        reply = request.forward()
        reply.headers.append(("Server", server))
        return reply

    workers = []
    proxy.rule = rule
    publish(publisher(), job)
    assert (len(set(workers)) < len(workers)) == reuses
    if not reuses:
        for worker in workers:
            worker.join(2)
            assert not worker.is_alive()

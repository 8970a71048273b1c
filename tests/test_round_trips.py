"""What one article costs on a stock site that the ledger has met, counted at the proxy."""

import time

import pytest
from support import assert_one_post, new_job, publish

LOOKUP = "pressonce.destinations.wordpress.lookup"


@pytest.fixture
def known(publisher, proxy):
    """Makes a new publisher on a ledger that has met the site, and starts the proxy's count."""

    def forward_late(request):
        time.sleep(0.4)  # so that requests which were sent together are seen to overlap
        return request.forward()

    def make():
        for _ in range(2):  # the first may find no live post to test the search on
            publish(publisher(), new_job())
        proxy.rule = forward_late
        proxy.requests.clear()
        return publisher(grace=30)

    return make


def test_one_article_takes_four_round_trips_and_its_rerun_one_request(
    site, proxy, publisher, known, job
):
    receipt = publish(known(), job)
    assert (proxy.round_trips, len(proxy.requests)) == (4, 8)
    assert_one_post(site, job, receipt)
    assert site.meta(receipt.post_id) == [receipt.key]

    proxy.requests.clear()
    assert publish(publisher(), job).outcome == "adopted"
    assert len(proxy.requests) == 1


def test_one_article_costs_the_site_no_hash_of_a_login_password(site, publisher, job):
    publish(publisher(), new_job())
    log = site.folder / "wp-content/passwords"
    note_length = f"""add_filter('wp_authenticate_user', function ($user, $password) {{
        file_put_contents('{log}', strlen($password) . ' ', FILE_APPEND);
        return $user;
    }}, 10, 2);"""
    with site.plugin(note_length):
        publish(publisher(), job)
    lengths = [int(length) for length in log.read_text().split()]
    assert min(lengths) > 4096  # WordPress hashes no longer one


def test_a_site_with_too_many_posts_to_list_takes_one_round_trip_more(
    site, proxy, known, job, monkeypatch
):
    site.sql("DELETE FROM wp_posts WHERE post_type = 'page'")
    monkeypatch.setattr(f"{LOOKUP}.newest._NEWEST", 11)
    site.php("foreach (range(1, 12) as $n) wp_insert_post(['post_title' => \"Old $n\"]);")
    receipt = publish(known(), job)
    assert (proxy.round_trips, len(proxy.requests)) == (5, 12)
    assert_one_post(site, job, receipt)


def test_a_look_that_waited_long_for_the_stamp_is_made_again(site, proxy, publisher, job):
    def trash_during_a_slow_stamp(request):
        reply = request.forward()
        if b"wp.editPost" in request.body:
            time.sleep(1)
            site.php(f"wp_trash_post({site.posts(job.job_id)[0]['ID']});")
            time.sleep(1.5)
        return reply

    proxy.rule = trash_during_a_slow_stamp
    [result] = publisher(grace=30).publish_many([job])
    assert result.outcome != "created"
    assert site.publish_hooks(job.job_id) == []


@pytest.mark.parametrize("count", [1, 6])
def test_a_password_that_was_revoked_since_is_refused_fewer_times_than_lock_an_address_out(
    site, proxy, publisher, count
):
    publish(publisher(), new_job())
    proxy.requests.clear()
    revoked = "add_filter('wp_is_application_passwords_available', '__return_false');"
    with site.plugin(revoked):
        results = publisher().publish_many([new_job() for _ in range(count)])
    logins = [
        each for each in proxy.requests if "authorization" in each.headers or b">wp." in each.body
    ]
    assert {result.outcome for result in results} == {"failed"}
    assert len(logins) <= 3

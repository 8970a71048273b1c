"""Unknown is not absent, and an id proves nothing: lookups on the real site."""

from dataclasses import replace
from datetime import datetime

import pytest
from support import assert_one_post, at, changed, edit_post, new_job, publish

from pressonce import Deferred, Failed, InvalidInput, Receipt, Removed, key_for
from pressonce.destinations.protocol import Query, Submission
from pressonce.destinations.simple import Post, SimpleSession
from pressonce.destinations.wordpress.companion.packaging import plugin_source
from pressonce.testing import Reply, Request

LOOKUP = "pressonce.destinations.wordpress.lookup"
METADATA = f"{LOOKUP}.metadata"
NO_XMLRPC = "add_filter('xmlrpc_enabled', '__return_false');"
REGISTERED = (
    "register_post_meta('', 'publication_key', ['show_in_rest' => true, 'single' => true]);"
)


def strip_marker(site, post_id, **fields):
    edit_post(site, post_id, post_content="Rewritten.", post_name=f"moved-{post_id}", **fields)


def give_id_to_a_stranger(site, post_id, status):
    """As after a restore, with no hook fired."""
    site.sql("DELETE FROM wp_postmeta WHERE post_id = %s", post_id)
    site.sql(
        "UPDATE wp_posts SET post_title = 'Theirs', post_content = 'Their words', "
        "post_name = CONCAT('theirs-', ID), post_status = %s WHERE ID = %s",
        status,
        post_id,
    )


def absent_ids(count):
    return [new_job().job_id for _ in range(count)]


def submission_of(job):
    return Submission(key_for(job.job_id), job.article, "fingerprint", "Ref", token="token")


@pytest.mark.parametrize(
    "reply", [Reply(502), Reply(200, b"<methodResponse><params>")], ids=["502", "cut short"]
)
def test_a_passing_failure_of_xmlrpc_is_not_taken_for_no_metadata(site, proxy, publisher, reply):
    job = new_job(status="private")
    post_id = publish(publisher(), job).post_id
    strip_marker(site, post_id)
    proxy.rule = lambda request: reply if "xmlrpc" in request.target else request.forward()
    worker = publisher("lost", timeout=4)
    with pytest.raises(Deferred):
        worker.find(job.job_id)
    with pytest.raises(Deferred):
        publish(worker, job)
    proxy.rule = Request.forward
    assert publish(worker, job).post_id == post_id
    assert site.creates(job.job_id) == 1


def test_metadata_finds_any_post_alone_and_among_many(site, connect, publisher):
    jobs = [new_job(), new_job(post_type="page"), new_job(status="private")]
    ids = [r.post_id for r in publisher(destination=connect(site.url)).publish_many(jobs)]
    for post_id in ids:
        strip_marker(site, post_id, post_title="Retitled")
    lost = publisher("lost", destination=connect(site.url))
    assert [lost.find(job.job_id).post_id for job in jobs] == ids
    among_many = lost.find_many([job.job_id for job in jobs] + absent_ids(4))
    assert [result.post_id for result in among_many[:3]] == ids
    results = lost.publish_many(jobs + [new_job() for _ in range(4)])
    assert [result.post_id for result in results[:3]] == ids
    assert [site.creates(job.job_id) for job in jobs] == [1, 1, 1]


def test_metadata_that_is_registered_for_rest_needs_no_xmlrpc(site, publisher):
    job = new_job(post_type="page")
    with site.plugin(REGISTERED + NO_XMLRPC):
        post_id = publish(publisher(), job).post_id
        strip_marker(site, post_id, post_title="Retitled")
        assert publisher("lost").find(job.job_id).post_id == post_id


@pytest.mark.parametrize("xmlrpc", [False, True])
@pytest.mark.parametrize("others", [0, 11], ids=["by search", "by listing"])
def test_a_publish_on_a_large_site_reads_the_metadata_of_its_namesakes(
    site, publisher, monkeypatch, xmlrpc, others
):
    monkeypatch.setattr(f"{LOOKUP}.field_pages.XMLRPC_PAGE", 25)
    monkeypatch.setattr(f"{LOOKUP}.newest._NEWEST", 1)
    job = new_job(status="private")
    job = changed(job, title=f"Q&A - {job.article.title}")
    post_id = publish(publisher(), job).post_id
    site.php("foreach (range(1, 40) as $n) wp_insert_post(['post_title' => \"Later $n\"]);")
    strip_marker(site, post_id)
    queries = [Query(key_for(j.job_id), j.article) for j in [job] + [new_job()] * others]
    with site.destination(xmlrpc=xmlrpc) as destination:
        session = destination.open(writing=True)
        session.expect([key_for(name) for name in absent_ids(others + 1)])
        look = session.look(queries[:2])[0]
    assert ([copy.id for copy in look.copies], look.doubt) == ([post_id], None)


def test_a_listing_that_a_deletion_made_skip_a_post_does_not_count_as_whole(
    site, proxy, publisher, monkeypatch
):
    def delete_between_pages(request):
        if "offset=3&" in request.target and "%2Fposts" in request.target:
            site.sql("DELETE FROM wp_posts WHERE post_title = 'Passing 1'")
        return request.forward()

    monkeypatch.setattr(f"{LOOKUP}.field_pages.PAGE", 3)
    job = new_job(status="private")
    with site.plugin(REGISTERED):
        post_id = publish(publisher(), job).post_id
        strip_marker(site, post_id)
        site.php("foreach (range(1, 3) as $n) wp_insert_post(['post_title' => \"Passing $n\"]);")
        proxy.rule = delete_between_pages
        assert publish(publisher("lost"), job).post_id == post_id
    assert not site.sql("SELECT ID FROM wp_posts WHERE post_title = 'Passing 1'")
    assert site.creates(job.job_id) == 1


def test_a_long_call_asks_for_namesakes_that_came_after_its_listing(site, publisher, monkeypatch):
    monkeypatch.setattr(f"{LOOKUP}.newest.STAYS_RECENT", 0)
    early, late = new_job(), new_job(status="private")
    with site.destination() as destination:
        session = destination.open(writing=True)
        session.expect([key_for(early.job_id), key_for(late.job_id)])
        session.look([Query(key_for(early.job_id), early.article)])
        post_id = publish(publisher(), late).post_id
        strip_marker(site, post_id)
        [look] = session.look([Query(key_for(late.job_id), late.article)])
    assert [copy.id for copy in look.copies] == [post_id]


def test_search_is_tested_although_the_reply_to_the_create_was_lost(
    site, proxy, publisher, monkeypatch, job
):
    def lose_the_race_and_the_reply(request):
        post_id = publish(publisher("rival", destination=site.destination()), job).post_id
        site.sql("UPDATE wp_posts SET post_name = CONCAT('moved-', ID) WHERE ID = %s", post_id)
        request.forward()

    monkeypatch.setattr(f"{LOOKUP}.key_index._CHEAP_SEARCH", 60)
    proxy.rule = at("stage", lose_the_race_and_the_reply)
    with site.plugin("add_filter('posts_search', fn($search) => $search ? ' AND 0 ' : '');"):
        receipt = publish(publisher(), job)
    assert_one_post(site, job, receipt)


@pytest.mark.parametrize("xmlrpc", [False, True])
def test_a_user_who_may_edit_only_pages_publishes_one(site, publisher, xmlrpc):
    job = new_job(post_type="page")
    only_pages = "add_filter('user_has_cap', fn($caps) => ['edit_posts' => false] + $caps);"
    with site.plugin(only_pages):
        receipt = publish(publisher(destination=site.destination(xmlrpc=xmlrpc)), job)
    assert (receipt.outcome, site.creates(job.job_id)) == ("created", 1)


@pytest.mark.parametrize("xmlrpc", [False, True])
def test_past_the_stated_size_find_names_it_and_publish_goes_on(
    site, publisher, job, monkeypatch, xmlrpc
):
    publisher().publish_many([new_job() for _ in range(14)])
    monkeypatch.setattr(f"{METADATA}.MOST_LISTED", 12)
    worker = publisher(destination=site.destination(xmlrpc=xmlrpc))
    with pytest.raises(Failed, match=r"over 12 posts.*companion"):
        worker.find(job.job_id)
    assert_one_post(site, job, publish(worker, job), worker.find(job.job_id))


def test_with_no_metadata_the_old_slug_finds_a_post_among_many(site, proxy, publisher, job):
    with site.plugin(NO_XMLRPC):
        post_id = publish(publisher(), job).post_id
        strip_marker(site, post_id)
        assert publisher("lost").find_many([*absent_ids(6), job.job_id])[-1].post_id == post_id
        proxy.requests.clear()
        results = publisher("lost").publish_many([job, *(new_job() for _ in range(6))])
    assert (results[0].post_id, site.creates(job.job_id)) == (post_id, 1)
    assert sum("name=" in request.target for request in proxy.requests) <= 3


@pytest.mark.parametrize("status", ["draft", "publish"])
def test_a_strangers_post_under_our_old_id_is_not_adopted(site, connect, publisher, status):
    job = new_job(status=status)
    worker = publisher(destination=connect(site.url))
    post_id = publish(worker, job).post_id
    give_id_to_a_stranger(site, post_id, status)
    with pytest.raises(Removed):
        publish(worker, job)
    with pytest.raises(Removed):
        publish(worker, changed(job, html="<p>New</p>"), if_changed="force")
    [post] = site.sql("SELECT * FROM wp_posts WHERE ID = %s", post_id)
    assert post["post_content"] == "Their words"


def test_the_client_does_not_trust_a_companion_that_goes_by_ids(site, publisher, job):
    trusting = plugin_source().replace(", 'checked' => true", "")
    trusting = trusting.replace("! carries_key( $row->ID, $row->publication_key )", "false")
    with site.plugin(trusting):
        give_id_to_a_stranger(site, publish(publisher(), job).post_id, "publish")
        for ledger in ("ledger", "lost"):
            with pytest.raises(Removed):
                publish(publisher(ledger), job)


def test_a_stale_row_of_the_companion_does_not_keep_the_key_off_the_real_post(site, publisher, job):
    with site.companion():
        worker = publisher()
        stranger = publish(worker, job).post_id
        give_id_to_a_stranger(site, stranger, "publish")
        real = site.php("return wp_insert_post(['post_title' => 'A', 'post_status' => 'publish']);")
        receipt = worker.settle(job.job_id, post=str(real))
        edit_post(site, stranger, post_title="Saved again")
        assert receipt.stamps == ("marker", "metadata")
        assert publisher("lost").find(job.job_id).post_id == str(real)
    assert site.meta(stranger) == []


@pytest.mark.parametrize("xmlrpc", [False, True])
def test_a_draft_has_no_age_and_is_known_to_be_there_or_gone(site, job, xmlrpc):
    submission = submission_of(job)
    with site.destination(xmlrpc=xmlrpc) as destination:
        session = destination.open(writing=True)
        session.connect()
        session.prepare([submission])
        [draft] = session.stage([submission])
        site.sql("UPDATE wp_posts SET post_modified_gmt = '2020-01-01' WHERE ID = %s", draft.id)
        [look] = session.look([Query(submission.key, job.article)])
        assert [copy.age for copy in look.copies] == [0]
        assert session.still_has(draft) is True
        session.discard([draft])
        assert session.still_has(draft) is False


def test_a_slow_batch_of_the_companion_starts_no_more_posts(site):
    jobs = [new_job() for _ in range(3)]
    submissions = [submission_of(job) for job in jobs]
    hasty = plugin_source().replace("WORK_SECONDS = 5;", "WORK_SECONDS = 0;")
    with site.plugin(hasty), site.destination(max_in_flight=1) as destination:
        session = destination.open(writing=True)
        session.connect()
        session.prepare(submissions)
        first, *rest = session.stage(submissions)
    assert (first.state, [type(answer) for answer in rest]) == ("final", [Deferred, Deferred])
    assert [site.creates(job.job_id) for job in jobs] == [1, 0, 0]


def test_settle_refuses_the_address_of_a_site_in_another_folder(site, connect, publisher, job):
    post_id = site.php("return wp_insert_post(['post_title' => 'B', 'post_status' => 'publish']);")
    worker = publisher(destination=connect(site.url))
    with pytest.raises(InvalidInput, match="neither a post id nor an address"):
        worker.settle(job.job_id, post=f"{site.url}/blog2/?p={post_id}")
    assert site.meta(post_id) == []
    assert worker.settle(job.job_id, post=f"{site.url}/?p={post_id}").post_id == str(post_id)


def test_doctor_notices_that_the_old_slug_redirect_is_off(site, connect, publisher, job):
    def state():
        with connect(site.url) as destination:
            return next(d.state for d in destination.diagnose() if d.topic == "Other routes")

    publish(publisher(destination=connect(site.url)), job)
    assert state() == "ok"
    with site.plugin("remove_action('template_redirect', 'wp_old_slug_redirect');"):
        assert state() == "warning"


class Shelf(SimpleSession):
    """The smallest adapter: posts in a dict."""

    def __init__(self):
        super().__init__()
        self.posts = {}

    def listing(self):
        return list(self.posts.values())

    def search(self, keys):
        return self.listing()

    def get(self, post_id):
        return self.posts.get(post_id)

    def save(self, post, changes):
        post = post or Post(id="1", rank=1, status="draft", title="Ours", body=changes.body)
        self.posts["1"] = replace(post, note=changes.note, modified=datetime(2020, 1, 1))
        return self.posts["1"]

    def delete(self, post):
        del self.posts[post.id]


def test_a_simple_session_trusts_neither_an_id_nor_a_clock(job):
    shelf = Shelf()
    [draft] = shelf.stage([submission_of(job)])
    assert (draft.age, shelf.still_has(draft)) == (0, True)
    shelf.posts["1"] = Post(id="1", rank=1, status="publish", title="Theirs", body="Their words")
    [look] = shelf.look([Query(draft.key, receipt=Receipt.model_construct(post_id="1"))])
    assert (look.copies, look.under_recorded_id.title) == ((), "Theirs")
    assert shelf.still_has(draft) is False

"""Who can see an uploaded image: no stranger before its post is live, and everyone after."""

import re
import secrets
from datetime import UTC, datetime

import httpx
import pytest
from support import changed, edit_post, new_job, picture, publish

from pressonce import Failed
from pressonce.destinations.wordpress.library.media import word_for
from pressonce.testing import Reply

SOON = datetime(2040, 1, 1, tzinfo=UTC)
LATER = datetime(2041, 1, 1, tzinfo=UTC)
# The `way` fixture closes REST for XML-RPC. A stranger's view must still be asked for.
OPEN_TO_STRANGERS = """add_filter('rest_authentication_errors',
    fn($error) => isset($_GET['stranger']) ? null : $error, 999);"""

# One client, as making one loads every certificate authority.
STRANGER = httpx.Client(limits=httpx.Limits(max_keepalive_connections=0))


@pytest.fixture(autouse=True)
def _rest_for_strangers(site):
    with site.plugin(OPEN_TO_STRANGERS):
        yield


@pytest.fixture
def worker(site, connect, publisher):
    return publisher(destination=connect(site.url))


@pytest.fixture
def illustrated(tmp_path):
    """Makes jobs that all show one image in the body and feature another."""
    plan, cover = (picture(tmp_path / f"secret-{secrets.token_hex(4)}.png") for _ in range(2))
    html = f'<p>Look.</p><img src="{plan.name}" alt="The secret">'

    def make(**fields):
        return new_job(html=html, featured_image=cover.name, folder=tmp_path, **fields)

    return make


def attachment_ids(site, job):
    query = "SELECT ID FROM wp_posts WHERE post_type = 'attachment' AND post_name LIKE %s"
    words = [word_for(image) for image in job.article.files]
    return [row["ID"] for word in words for row in site.sql(query, f"{word}%")]


def as_stranger(site, route, **query):
    return STRANGER.get(site.url, params={"rest_route": route, "stranger": 1, **query})


def leaks(site, job):
    """The routes on which a stranger learns of the job's images."""
    found = []
    listing = as_stranger(site, "/wp/v2/media", per_page=100, _fields="id")
    listed = [item["id"] for item in listing.json()]
    for media_id in attachment_ids(site, job):
        if media_id in listed:
            found.append("list")
        if as_stranger(site, f"/wp/v2/media/{media_id}").is_success:
            found.append("item")
    return found


def assert_hidden(site, job):
    assert not leaks(site, job)
    ids = attachment_ids(site, job)
    assert len(ids) == len(job.article.files)
    for media_id in ids:
        [row] = site.sql("SELECT post_name FROM wp_posts WHERE ID = %s", media_id)
        queries = [{"attachment_id": media_id}, {"p": media_id}, {"attachment": row["post_name"]}]
        for query in queries:
            page = STRANGER.get(site.url, params=query)
            assert page.status_code == 404, (query, page.headers)
            assert "The secret" not in page.text
            assert not any(image.stem in page.text for image in job.article.files)
        address = f"{site.url}/?attachment_id={media_id}"
        assert as_stranger(site, "/oembed/1.0/embed", url=address).status_code == 404
    for image in job.article.files:
        assert as_stranger(site, "/wp/v2/search", search=image.stem).json() == []
        assert as_stranger(site, "/wp/v2/media", search=image.stem).json() == []


def assert_shown(site, job):
    [row] = site.posts(job.job_id)
    post = as_stranger(site, f"/wp/v2/posts/{row['ID']}", _embed=1).json()
    [cover] = post["_embedded"]["wp:featuredmedia"]
    urls = [*re.findall('src="(.*?)"', row["post_content"]), cover["source_url"]]
    served = [STRANGER.get(site.url + httpx.URL(url).path).content for url in urls]
    assert served == [image.read() for image in job.article.files]
    assert leaks(site, job) == ["list", "item"] * len(job.article.files)


@pytest.mark.parametrize(
    ("fields", "going_live"),
    [
        ({"status": "draft"}, "wp_update_post(['ID' => %s, 'post_status' => 'publish']);"),
        ({"status": "private"}, "wp_update_post(['ID' => %s, 'post_status' => 'publish']);"),
        ({"date": SOON}, "wp_publish_post(%s);"),  # what cron calls
    ],
    ids=["draft", "private", "scheduled"],
)
def test_images_are_hidden_until_the_site_publishes_their_post(
    site, worker, illustrated, fields, going_live
):
    job = illustrated(**fields)
    receipt = publish(worker, job)
    assert_hidden(site, job)
    site.php(going_live % receipt.post_id)
    assert_shown(site, job)


def test_a_crash_after_any_write_would_leave_a_drafts_images_hidden(
    site, proxy, connect, publisher, illustrated
):
    job = illustrated(status="draft")
    seen = []

    def look_after_each_write(request):
        reply = request.forward()
        if request.is_write:
            seen.append(leaks(site, job))
        return reply

    proxy.rule = look_after_each_write
    publish(publisher(destination=connect(proxy.url, "author")), job)
    assert len(seen) >= 3  # two uploads, and with the companion one write for all the rest
    assert not any(seen)
    assert_hidden(site, job)


def test_discarding_a_draft_leaves_its_images_hidden(site, proxy, connect, publisher, illustrated):
    job = illustrated()
    attached = set()

    def refuse_the_promote(request):
        # A staged draft's memo also names the status, in quotes that XML leaves as they are.
        status = b"<string>publish<" if "xmlrpc.php" in request.target else b'"publish"'
        if status not in request.body or not request.is_write:
            return request.forward()
        [draft] = site.posts(job.job_id)
        children = site.sql("SELECT ID FROM wp_posts WHERE post_parent = %s", draft["ID"])
        attached.update(child["ID"] for child in children)
        return Reply(403, b"Forbidden")

    proxy.rule = refuse_the_promote
    with pytest.raises(Failed):
        publish(publisher(destination=connect(proxy.url)), job)
    assert attached >= set(attachment_ids(site, job))
    assert site.posts(job.job_id) == []
    assert_hidden(site, job)


def test_a_shared_image_stays_public_while_any_post_with_it_is_live(site, worker, illustrated):
    draft, live, second_draft = (
        illustrated(status="draft"),
        illustrated(),
        illustrated(status="draft"),
    )
    publish(worker, draft)
    receipt = publish(worker, live)
    assert_shown(site, live)
    publish(worker, second_draft)
    assert_shown(site, live)
    other = illustrated()
    publish(worker, other)
    edit_post(site, receipt.post_id, post_status="draft")
    assert_shown(site, other)


def test_an_image_shared_within_a_batch_outlives_either_post(site, worker, illustrated):
    first, second = illustrated(), illustrated()
    receipts = worker.publish_many([first, second])
    edit_post(site, receipts[0].post_id, post_status="draft")
    assert_shown(site, second)
    edit_post(site, receipts[0].post_id, post_status="publish")
    edit_post(site, receipts[1].post_id, post_status="draft")
    assert_shown(site, first)


def test_a_shared_image_follows_the_post_that_is_due_first(site, worker, illustrated):
    jobs = [illustrated(date=LATER), illustrated(date=SOON), illustrated(status="draft")]
    receipts = [publish(worker, job) for job in jobs]
    assert not leaks(site, jobs[0])
    site.php(f"wp_publish_post({receipts[1].post_id});")
    assert_shown(site, jobs[1])


@pytest.mark.parametrize("status", ["publish", "draft"])
def test_an_image_that_an_update_adds_is_as_visible_as_its_post(site, worker, illustrated, status):
    job = illustrated(status=status)
    publish(worker, changed(job, html="<p>Look.</p>", featured_image=None, images={}))
    publish(worker, job, if_changed="update")
    if status == "publish":
        assert_shown(site, job)
    else:
        assert_hidden(site, job)


def test_an_author_uploads_once_an_image_that_only_anothers_draft_has(
    site, connect, worker, publisher, illustrated
):
    publish(worker, illustrated(status="draft"))
    for ledger in ("first", "second"):
        job = illustrated()
        publish(publisher(ledger, destination=connect(site.url, "author")), job)
        [post] = site.posts(job.job_id)
        [cover_id] = site.meta(post["ID"], "_thumbnail_id")
        assert as_stranger(site, f"/wp/v2/media/{cover_id}").is_success
        assert len(attachment_ids(site, job)) == 4


def test_a_draft_does_not_hide_an_image_that_has_no_parent(site, worker, illustrated):
    live = illustrated()
    publish(worker, live)
    for media_id in attachment_ids(site, live):  # as the first release left them
        edit_post(site, media_id, post_parent=0)
    publish(worker, illustrated(status="draft"))
    assert_shown(site, live)

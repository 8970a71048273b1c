"""What terms and images add to one article's requests, and that no remembered id is trusted."""

import secrets
import threading
import time

import pytest
from support import assert_one_post, at, crash, new_job, picture, publish, step_of

from pressonce.testing import Reply

TERM_READS = ("%2Ftags", "%2Fcategories", "type=term", "wp.getTerm")


@pytest.fixture
def names():
    word = secrets.token_hex(4)
    return {"tags": [f"One {word}", f"R&D {word}"], "categories": [f"News {word}"]}


@pytest.fixture(params=["rest", "xmlrpc"])
def new_worker(request, site, proxy, publisher):
    """Makes publishers that share nothing but their ledger."""
    is_xmlrpc = request.param == "xmlrpc"
    return lambda: publisher(destination=site.destination(url=proxy.url, xmlrpc=is_xmlrpc))


def term_reads(proxy):
    texts = [each.target + each.body.decode(errors="replace") for each in proxy.requests]
    return [text for text in texts if any(sign in text for sign in TERM_READS)]


def terms_when_published(site, job):
    [hook] = site.publish_hooks(job.job_id)
    return sorted(name.replace("&amp;", "&") for name in hook["terms"])


def all_of(names):
    return sorted(names["tags"] + names["categories"])


def term_id(site, name):
    [row] = site.sql("SELECT term_id FROM wp_terms WHERE name = %s", name)
    return row["term_id"]


def in_step(proxy):
    """A rule that answers requests together, however long each takes, so that trips count true."""
    working = []
    released = []
    gate = threading.Lock()

    def rule(request):
        working.append(request)
        reply = request.forward()
        working.remove(request)
        with gate:
            if request not in released:
                while working or time.monotonic() < proxy.requests[-1].started + 0.4:
                    time.sleep(0.01)
                released[:] = proxy.requests
        return reply

    return rule


def cost_of(proxy, worker, job):
    """Return the round trips and the requests that publishing the job takes."""
    proxy.requests.clear()
    proxy.rule = in_step(proxy)
    publish(worker, job)
    return proxy.round_trips, len(proxy.requests)


def test_known_terms_cost_one_request_and_no_round_trip(site, proxy, publisher, names):
    publish(publisher(), new_job(**names))
    plain_trips, plain_requests = cost_of(proxy, publisher(), new_job())
    job = new_job(**names)
    assert cost_of(proxy, publisher(), job) == (plain_trips, plain_requests + 1)
    assert terms_when_published(site, job) == all_of(names)


def test_known_terms_are_confirmed_in_one_request(proxy, new_worker, names):
    publish(new_worker(), new_job(**names))
    proxy.requests.clear()
    publish(new_worker(), new_job(**names))
    assert len(term_reads(proxy)) == 1


@pytest.mark.parametrize(
    "change",
    [
        "wp_delete_term($tag, 'post_tag'); wp_delete_term($category, 'category');",
        "wp_update_term($tag, 'post_tag', ['name' => uniqid(), 'slug' => uniqid()]);",
        # After a restore, the id may be that of a namesake in another taxonomy.
        "global $wpdb; $wpdb->update($wpdb->term_taxonomy, "
        "['taxonomy' => 'category'], ['term_id' => $tag]);",
    ],
    ids=["deleted", "renamed", "reused"],
)
def test_a_remembered_id_is_not_used_once_its_term_has_changed(site, new_worker, names, change):
    publish(new_worker(), new_job(**names))
    tag = term_id(site, names["tags"][0])
    category = term_id(site, names["categories"][0])
    site.php(f"$tag = {tag}; $category = {category}; {change}")
    job = new_job(**names)
    receipt = publish(new_worker(), job)
    assert terms_when_published(site, job) == all_of(names)
    assert not receipt.warnings


def test_a_category_that_was_moved_down_gives_way_to_a_top_level_namesake(site, new_worker, names):
    publish(new_worker(), new_job(**names))
    [name] = names["categories"]
    top_level = site.php(
        f"wp_update_term({term_id(site, name)}, 'category', ['parent' => 1]);"
        f"return wp_insert_term('{name}', 'category')['term_id'];"
    )
    receipt = publish(new_worker(), new_job(**names))
    assert site.php(f"return wp_get_post_categories({receipt.post_id});") == [top_level]


@pytest.mark.parametrize(
    "refusal",
    [Reply(403, b"Forbidden"), Reply(401, b'{"code": "no", "message": "Log in."}')],
    ids=["firewall", "members only"],
)
def test_a_site_that_closes_the_search_route_is_asked_there_once(
    site, proxy, publisher, names, refusal
):
    publish(publisher(), new_job(**names))
    proxy.rule = lambda request: refusal if "type=term" in request.target else request.forward()
    for _ in range(2):
        job = new_job(**names)
        publish(publisher(), job)
        assert terms_when_published(site, job) == all_of(names)
    assert sum("type=term" in request.target for request in proxy.requests) == 1


def test_a_job_that_has_its_post_makes_no_term_and_uploads_nothing(
    site, proxy, publisher, names, tmp_path
):
    job = new_job(featured_image=picture(tmp_path / "a.png"), folder=tmp_path, **names)
    made = publish(publisher("lost"), job)
    [cover] = site.meta(made.post_id, "_thumbnail_id")
    tag = term_id(site, names["tags"][0])
    site.php(f"wp_delete_attachment({cover}, true); wp_delete_term({tag}, 'post_tag');")
    proxy.requests.clear()
    assert publish(publisher(), job).outcome == "adopted"
    assert "library" not in map(step_of, proxy.requests)


def test_terms_that_are_slow_to_read_are_read_once(site, proxy, publisher, names):
    publish(publisher(), new_job(**names))

    def delay_the_terms(request):
        if "type=term" in request.target:
            time.sleep(2)
        return request.forward()

    proxy.rule = delay_the_terms
    proxy.requests.clear()
    job = new_job(**names)
    publish(publisher(), job)
    assert terms_when_published(site, job) == all_of(names)
    assert len(term_reads(proxy)) == 1


def test_with_one_request_at_a_time_an_adopted_job_reads_no_terms(site, proxy, publisher, names):
    job = new_job(**names)
    publish(publisher("lost"), job)
    proxy.requests.clear()
    one_at_a_time = site.destination(url=proxy.url, max_in_flight=1)
    assert publish(publisher(destination=one_at_a_time), job).outcome == "adopted"
    assert term_reads(proxy) == []


def test_terms_that_were_read_before_a_wait_are_read_again(site, proxy, publisher, names, tmp_path):
    job = new_job(**names)
    crash(site.destination(url=proxy.url), proxy, job, "stage", ledger=tmp_path / "rival", grace=3)
    tag = term_id(site, names["tags"][0])
    waits = []

    def rename_the_tag(event):
        if event.step == "wait" and not waits:
            waits.append(event)
            site.php(
                f"wp_update_term({tag}, 'post_tag', ['name' => uniqid(), 'slug' => uniqid()]);"
            )

    publish(publisher(on_event=rename_the_tag, grace=3), job)
    assert waits
    assert terms_when_published(site, job) == all_of(names)


def test_an_image_that_another_post_took_meanwhile_stays_public(site, proxy, publisher, tmp_path):
    cover = {"featured_image": picture(tmp_path / "a.png"), "folder": tmp_path}
    live = []

    def publish_another_first(request):
        other = publisher("other", destination=site.destination())
        live.append(publish(other, new_job(**cover)))
        return request.forward()

    proxy.rule = at("stage", publish_another_first)
    draft = publish(publisher(), new_job(status="draft", **cover))
    [cover_id] = site.meta(live[0].post_id, "_thumbnail_id")
    assert site.meta(draft.post_id, "_thumbnail_id") == [cover_id]
    assert site.php(f"return get_post_status({cover_id});") == "publish"


def test_new_images_and_terms_add_few_round_trips(site, proxy, publisher, tmp_path, names):
    publish(publisher(), new_job())
    plain_trips, plain_requests = cost_of(proxy, publisher(), new_job())
    files = ("a.png", "b.png", "c.png")
    html = "".join(f'<img src="{picture(tmp_path / file).name}">' for file in files)
    job = new_job(html=f"<p>{tmp_path.name}</p>{html}", folder=tmp_path, **names)
    trips, requests = cost_of(proxy, publisher(), job)
    assert_one_post(site, job)
    assert terms_when_published(site, job) == all_of(names)
    # The reads beside the look may need one. Then creating, the check for twins, and attaching.
    assert trips <= plain_trips + 4
    # 3 reads, 3 uploads, 1 batch of terms, 3 checks for twins, 1 read and 3 writes to attach.
    assert requests <= plain_requests + 14

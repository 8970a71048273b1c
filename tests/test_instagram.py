"""Instagram, against a stand-in. Posts are counted in the stand-in's own list."""

import itertools
import logging
import os
import re
import subprocess
import sys
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from servers.instagram import ACCOUNT, TOKEN, InstagramStandIn, error
from support import (
    changed,
    picture,
    publish,
    publish_with_a_fault,
    run_command,
    side_by_side,
)

from pressonce import (
    Article,
    Conflict,
    Deferred,
    Failed,
    Held,
    Instagram,
    InvalidInput,
    Job,
    LoginRefused,
    Publisher,
    Refused,
    Removed,
    RepeatGuard,
    key_for,
    slot_id,
)
from pressonce.testing import Reply
from pressonce.testing.one_shot_conformance import OneShotSuite, Subject

IMAGE = "https://images.example.com/basil.jpg"
OPENING = "Water the basil before the sun is up."
MONDAY = datetime.fromisoformat("2027-03-22T09:00+01:00")
TUESDAY = MONDAY + timedelta(days=1)
MARKERS = ["visible", "hidden"]
REQUESTS = ["feed", "quota", "container", "status", "last look", "publish", "link"]


def tip(job_id="tip", text=OPENING, **fields):
    defaults = {"title": "", "html": f"<p>{text}</p>", "featured_image": IMAGE}
    return Job(job_id, Article(**defaults | fields))


JOB = tip()


def is_publish(request):
    return request.target.endswith("/media_publish")


def on_publish(instagram, act):
    """`act` answers each publish in the stand-in's place."""
    instagram.rule = lambda request: (act if is_publish(request) else instagram.answer)(request)


def lose_publish_replies(instagram):
    def lose(request):
        instagram.answer(request)

    on_publish(instagram, lose)


def captions(instagram):
    return [post.caption for post in instagram.posts]


@pytest.fixture
def instagram():
    with InstagramStandIn() as instagram:
        yield instagram


@pytest.fixture
def worker(instagram, tmp_path):
    def make(ledger="ledger", **options):
        return Publisher(instagram.destination(), ledger=tmp_path / ledger, **options)

    return make


@pytest.fixture
def no_waiting(monkeypatch):
    """For a feed that will not catch up, however long the adapter waits."""
    monkeypatch.setattr("pressonce.destinations.instagram.session._PAUSES", ())


class TestInstagram(OneShotSuite):
    @pytest.fixture
    def subject(self, instagram):
        return Subject(
            instagram.destination(),
            public_ids=lambda word: [post.id for post in instagram.posts if word in post.caption],
            delete=instagram.delete,
            stored_body=lambda post_id: {p.id: p.caption for p in instagram.posts}[post_id],
            grace=1.5,
            can_recheck=True,
            required_fields=lambda word: {"featured_image": IMAGE},
        )


# Crashes and lost replies.


@pytest.mark.parametrize(
    ("fault", "marker"),
    [
        ("killed before", "visible"),
        *itertools.product(["killed after", "reply lost"], MARKERS),
    ],
)
def test_a_fault_at_any_request_never_leads_to_a_second_publish(tmp_path, fault, marker):
    def scenario(name):
        options = {"ledger": tmp_path / name, "grace": 2, "marker": marker}
        with InstagramStandIn() as instagram:
            first = publish_with_a_fault(
                instagram,
                REQUESTS.index(name),
                instagram.destination(),
                [JOB],
                arrives=fault != "killed before",
                kills=fault != "reply lost",
                **options,
            )
            assert (first is None) == (fault != "reply lost"), name
            with Publisher(instagram.destination(), **options) as publisher:
                [result] = publisher.publish_many([JOB])
            assert sum(map(is_publish, instagram.requests)) <= 1, name
            links = [post.url for post in instagram.posts]
            assert links == ([] if result.outcome == "held" else [result.url]), name
            return result.outcome

    # The marker bears only on a publish that arrived.
    names = REQUESTS if marker == "visible" else ["publish", "link"]
    outcomes = dict(zip(names, side_by_side(scenario, names, threads=7), strict=True))
    # Once the ledger has noted the publish, nothing shows that it will never arrive.
    in_doubt = {"killed before": ["last look", "publish"], "killed after": ["last look"]}
    held = {name for name in names if outcomes[name] == "held"}
    assert held == set(in_doubt.get(fault, [])).intersection(names)


def test_a_post_takes_seven_requests_and_its_container_is_in_the_ledger_first(instagram, worker):
    noted = []

    def note(request):
        [record] = worker().ledger.records([key_for("tip")]).values()
        noted.append(record.intent.unread_send)
        return instagram.answer(request)

    on_publish(instagram, note)
    receipt = publish(worker(), JOB)
    [container_id] = instagram.containers
    assert container_id in noted[0]
    assert len(instagram.requests) == len(REQUESTS)
    assert is_publish(instagram.requests[REQUESTS.index("publish")])
    assert captions(instagram) == [f"{OPENING}\n\nRef: {receipt.key}"]
    assert (receipt.stamps, receipt.warnings) == (("marker",), ())


@pytest.mark.parametrize(
    "reply",
    [
        error(4, 2207051, status=403),
        error(-1, 2207001),
        error(9007, 2207027),
        error(2, status=500),
        Reply(429, headers=[("Retry-After", "0")]),
        Reply(403, b"<html>Forbidden</html>"),
        Reply(200, b"{}"),
    ],
    ids=["spam", "fault", "not ready", "500", "429", "firewall", "empty"],
)
def test_an_error_after_a_publish_that_happened_adopts_the_post(instagram, worker, reply):
    on_publish(instagram, lambda request: instagram.answer(request) and reply)
    results = [publish(worker(marker="hidden"), JOB) for _ in range(2)]
    assert [result.url for result in results] == 2 * [post.url for post in instagram.posts]


@pytest.mark.parametrize(
    "reply", [error(-1, 2207001), Reply(503, headers=[("Retry-After", "0")])], ids=["fault", "503"]
)
def test_an_error_that_allows_for_a_post_holds_the_job_until_it_lands(instagram, worker, reply):
    on_publish(instagram, lambda request: reply)
    for _ in range(2):
        with pytest.raises(Held):
            publish(worker(), JOB)
    [late] = filter(is_publish, instagram.requests)
    instagram.answer(late)
    assert [result.url for result in worker().recover()] == [instagram.posts[0].url]
    assert worker().held() == []


def test_a_refusal_that_the_container_cannot_confirm_allows_no_second_publish(instagram, worker):
    def limit(request):
        instagram.answer(request)
        instagram.rule = lambda request: error(4)
        return Reply(429, headers=[("Retry-After", "0")])

    instagram.lag = 3600
    on_publish(instagram, limit)
    with pytest.raises(Held):
        publish(worker(), JOB)
    instagram.rule = instagram.answer
    instagram.catch_up()
    assert [publish(worker(), JOB).url] == [post.url for post in instagram.posts]


def test_a_publish_that_was_surely_refused_may_be_tried_again(instagram, worker):
    on_publish(instagram, lambda request: error(9007, 2207027, "Not ready."))
    with pytest.raises(Deferred, match="Not ready"):
        publish(worker(), JOB)
    instagram.rule = instagram.answer
    assert (publish(worker(), JOB).outcome, len(instagram.posts)) == ("created", 1)


def test_a_post_that_the_feed_is_slow_to_list_gets_its_link_later(instagram, worker, no_waiting):
    instagram.lag = 3600
    lose_publish_replies(instagram)
    receipt = publish(worker(), JOB)
    assert (receipt.outcome, receipt.url, len(receipt.warnings)) == ("adopted", None, 1)
    assert (publish(worker(), JOB).url, worker().find("tip").url) == (None, None)
    instagram.catch_up()
    assert [each.url for each in worker().receipts(refresh=True)] == [instagram.posts[0].url]
    assert len(instagram.posts) == 1


@pytest.mark.parametrize("twin", ["older", "unlisted", "same moment"])
def test_with_a_hidden_marker_a_twin_means_no_link(instagram, worker, no_waiting, twin):
    def lose(request):
        instagram.answer(request)
        if twin == "same moment":
            instagram.add_post(OPENING)
        instagram.posts[0].listed_at = 0

    if twin != "same moment":
        instagram.lag = 3600
        instagram.add_post(OPENING, lag=3600 if twin == "unlisted" else 0)
    else:
        instagram.lag = 0
    on_publish(instagram, lose)
    publisher = worker(marker="hidden")
    receipt = publish(publisher, JOB, allow_repeat=twin != "same moment")
    assert (receipt.outcome, receipt.post_id, receipt.url) == ("adopted", "", None)
    assert captions(instagram) == [OPENING, OPENING]


def test_a_post_whose_link_cannot_be_read_keeps_its_id(instagram, worker):
    instagram.rule = lambda request: error(10) if instagram.posts else instagram.answer(request)
    receipt = publish(worker(), JOB)
    assert (receipt.outcome, receipt.post_id) == ("created", instagram.posts[0].id)
    assert (receipt.url, len(receipt.warnings)) == (None, 1)


# Three ways in which an unattended account repeats itself, all under the default settings.


@pytest.mark.parametrize("ledger", ["ledger", "another"])
def test_a_slot_that_a_late_run_took_gets_no_second_post(instagram, worker, ledger):
    late_run = tip(slot_id("daily", TUESDAY))  # Monday's, which read the clock
    own_run = tip(slot_id("daily", TUESDAY), "Pinch the flowers off the mint.")
    first = publish(worker(), late_run)
    instagram.catch_up()
    [second] = worker(ledger).publish_many([own_run])
    assert second.outcome == ("conflict" if ledger == "ledger" else "adopted")
    assert [post.id for post in instagram.posts] == [first.post_id] == [second.post_id]


@pytest.mark.parametrize(
    ("first", "again"),
    [
        ({"source_id": "basil"}, {"source_id": "basil", "title": "New", "text": "Other words."}),
        ({"title": "Basil"}, {"title": "Basil", "text": f"{OPENING} It likes that."}),
        ({}, {"text": f"{OPENING} It likes that."}),
    ],
    ids=["source id", "title and opening", "opening"],
)
def test_a_deleted_post_does_not_make_its_topic_eligible_again(instagram, worker, first, again):
    receipt = publish(worker(), tip(slot_id("daily", MONDAY), **first))
    instagram.delete(receipt.post_id)
    worker().reconcile()
    assert [each.status for each in worker().receipts(refresh=True)] == ["deleted"]
    with pytest.raises(Refused, match="repeat guard"):
        publish(worker(), tip(slot_id("daily", TUESDAY), **again))
    assert (instagram.posts, len(instagram.containers)) == ([], 1)


@pytest.mark.parametrize("marker", MARKERS)
def test_a_post_that_the_ledger_lost_is_not_repeated(instagram, worker, marker):
    monday = tip(slot_id("daily", MONDAY), title="Basil")
    tuesday = tip(slot_id("daily", TUESDAY), f"{OPENING} It likes that.", title="On watering")
    receipt = publish(worker("lost", marker=marker), monday)
    instagram.catch_up()
    for number in range(110):  # more than the repeat guard's newest posts, and several pages
        instagram.add_post(f"Holiday picture number {number}")
    publisher = worker(marker=marker)
    assert publisher.preview([tuesday])[0].outcome == "refused"
    results = publisher.publish_many([tuesday, monday])
    same_job = "adopted" if marker == "visible" else "refused"
    assert [result.outcome for result in results] == ["refused", same_job]
    assert ({result.url for result in results}, len(instagram.containers)) == ({receipt.url}, 1)


@pytest.mark.parametrize(
    ("caption", "allow_repeat", "outcome"),
    [
        (f"Other words.\n\nRef: {key_for('tip')}", True, "adopted"),
        (f"{OPENING.upper()} By hand.", False, "refused"),
        (f"{OPENING.upper()} By hand.", True, "created"),
        ("Something else altogether.", False, "created"),
    ],
)
def test_the_last_look_sees_a_post_made_meanwhile(
    instagram, worker, caption, allow_repeat, outcome
):
    def rule(request):
        if instagram.containers and not instagram.posts:
            instagram.add_post(caption)
        return instagram.answer(request)

    instagram.rule = rule
    [result] = worker().publish_many([JOB], allow_repeat=allow_repeat)
    assert (result.outcome, len(instagram.posts)) == (outcome, 1 + (outcome == "created"))
    assert worker().held() == []


def test_a_batch_does_not_repeat_itself_while_the_feed_lags(instagram, worker):
    instagram.lag = 3600
    results = worker().publish_many([tip("a", title="One"), tip("b", title="Two")])
    assert [result.outcome for result in results] == ["created", "refused"]


def test_a_similar_opening_is_refused_only_under_that_policy(instagram, worker):
    instagram.add_post("Water your basil before the sun is up!")
    policies = [RepeatGuard(policy=name) for name in ("opening", "title", "title-and-opening")]
    outcomes = [worker(repeats=policy).preview([JOB])[0].outcome for policy in policies]
    assert outcomes == ["refused", "would-create", "would-create"]


def test_nothing_is_written_while_the_feed_cannot_be_read(instagram, worker):
    instagram.rule = lambda request: error(4, message="Request limit reached.")
    with pytest.raises(Deferred, match="limit reached"):
        publish(worker(), JOB)
    assert instagram.writes == []


# Upkeep.


def test_the_feed_serves_find_reconcile_calibrate_and_settle(instagram, worker):
    receipt = publish(worker("lost"), JOB)
    instagram.catch_up()
    by_hand = instagram.add_post(f"{OPENING} See {key_for('other')} for more.")
    instagram.add_post("")
    publisher = worker()
    assert (publisher.find("tip").url, publisher.find("other")) == (receipt.url, None)
    assert tuple(publisher.reconcile()) == (1, 1, 0)
    calibration = publisher.calibrate()
    assert (calibration.posts, calibration.pairs[0][0]) == (3, 1.0)

    with pytest.raises(Conflict, match="another job"):
        publisher.settle("other", post=receipt.post_id)
    with pytest.raises(Failed, match="no post"):
        publisher.settle("other", post="123")
    assert publisher.settle("other", post=f"{by_hand.url}?igsh=x").post_id == by_hand.id
    assert publisher.find("other").url == by_hand.url

    instagram.delete(receipt.post_id)
    with pytest.raises(Removed):
        publisher.find("tip")


def test_reap_lists_a_duplicate_and_cannot_remove_it(instagram, worker):
    publish(worker(), JOB)
    instagram.catch_up()
    instagram.add_post(instagram.posts[0].caption).made_at += 5
    assert len(worker().reap()) == 1
    [duplicate] = worker().reap(apply=True)
    assert "cannot remove" in str(duplicate.error)


# What is posted.


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"text": "a" * 2165}, "2,201 characters"),
        ({"text": "🌿" * 1101}, "2,202 characters"),
        ({"text": "#a" * 31}, "31 hashtags"),
        ({"text": "@a " * 21}, "21 mentions"),
        ({"featured_image": None}, "needs an image"),
        ({"html": f'<img src="{IMAGE}" alt="{"a" * 1001}">'}, "alt text"),
        ({"date": "2099-01-01T00:00Z"}, "cannot schedule"),
    ],
)
def test_what_instagram_would_refuse_is_refused_before_any_write(instagram, worker, fields, cause):
    with pytest.raises(Failed, match=cause):
        publish(worker(), tip(**fields))
    assert instagram.writes == []


def test_a_local_image_is_refused(instagram, worker, tmp_path):
    picture(tmp_path / "basil.jpg")
    with pytest.raises(Failed, match="takes no upload"):
        publish(worker(), tip(featured_image="basil.jpg", folder=tmp_path))
    assert instagram.writes == []


def test_a_caption_at_every_limit_is_posted(instagram, worker):
    publish(worker(), tip(text=("#a " * 30 + "@b " * 20).ljust(2164, "c")))
    assert len(instagram.posts[0].caption) == 2200


def test_a_spent_quota_defers_the_job_before_any_write(instagram, worker):
    instagram.quota_usage = instagram.quota_total - 1
    first, second = worker().publish_many([JOB, tip("next", "Pinch the flowers off the mint.")])
    assert (first.outcome, second.outcome, second.retry_after) == ("created", "deferred", 3600)
    assert ("quota of 50" in str(second), len(instagram.containers)) == (True, 1)


@pytest.mark.parametrize(
    ("name", "cause"), [("a.png", "format"), ("tall.jpg", "ratio"), ("damaged.jpg", "ERROR")]
)
def test_an_unusable_image_fails_and_may_be_replaced(instagram, worker, name, cause):
    with pytest.raises(Failed, match=cause):
        publish(worker(), changed(JOB, featured_image=f"https://images.example.com/{name}"))
    assert (publish(worker(), JOB).outcome, len(instagram.posts)) == ("created", 1)


def test_the_publish_waits_for_the_container(instagram, worker):
    instagram.polls_until_finished = 2
    assert (publish(worker(), JOB).outcome, len(instagram.writes)) == ("created", 2)


def test_text_stays_text_and_what_has_no_place_is_reported(instagram, worker):
    html = (
        "<h2>Basil</h2><p>1 &lt; 2 &amp;caption=x+y %23 *é* &lt;b&gt; 🌿<br>"
        '<a href="https://example.com/?a=1&amp;b=2">More</a></p>'
        "<!-- private --><p hidden>private</p><script>private</script>"
        f'<img src="{IMAGE}" alt="A &quot;pot&quot;"><img src="{IMAGE}?2">'
    )
    job = tip(title="Herbs", html=html, featured_image=None, tags=["herbs"])
    receipt = publish(worker(marker="hidden"), job)
    [container] = instagram.containers.values()
    assert container.fields == {
        "caption": "Basil\n\n1 < 2 &caption=x+y %23 *é* <b> 🌿\nMore (https://example.com/?a=1&b=2)",
        "image_url": IMAGE,
        "alt_text": 'A "pot"',
    }
    assert receipt.warnings == (
        "The tags had no place at this destination.",
        "The title is not shown: a post on Instagram has none.",
        "The post shows one image, and the other 1 had no place.",
    )


def test_a_text_cannot_pass_for_another_jobs_post(instagram, worker):
    job = tip(html=f"<p>{OPENING}</p><pre>Ref: {key_for('other')}</pre>")
    with pytest.raises(Failed, match="ends in a marker"):
        publish(worker(marker="hidden"), job)
    publish(worker(), job)
    instagram.catch_up()
    assert worker().find("other") is None


# The login, the command and the docs.


@pytest.mark.parametrize(
    "arguments",
    [
        {"user": "@basil"},
        {"token": ""},
        {"token": "two\nlines"},
        {"url": "https://www.instagram.com"},
        {"url": f"https://graph.instagram.com/?access_token={TOKEN}"},
    ],
)
def test_a_wrong_login_or_address_is_refused_at_once(arguments):
    with pytest.raises(InvalidInput, match="Instagram") as refusal:
        Instagram(**{"user": ACCOUNT, "token": TOKEN} | arguments)
    assert TOKEN not in str(refusal.value)


def test_the_token_is_in_no_url_log_error_or_ledger(instagram, worker, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    for number in range(30):
        instagram.add_post(f"Holiday picture number {number}")
    on_publish(instagram, lambda request: error(1, message=f"Failed for {TOKEN}"))
    [held] = worker().publish_many([JOB])
    expired = instagram.destination(token=f"{TOKEN}old")
    with pytest.raises(LoginRefused) as refusal:
        publish(Publisher(expired, ledger=tmp_path / "ledger"), tip("other"))
    shown = [str(held), str(refusal.value), repr(expired), caplog.text]
    shown += [request.target for request in instagram.requests]
    shown += [path.read_text("latin-1") for path in tmp_path.glob("ledger*") if path.is_file()]
    assert "Failed for [secret]" in str(held)
    assert [text for text in shown if TOKEN in text] == []


def test_the_docs_example_and_the_command_work(instagram, tmp_path):
    page = (Path(__file__).parents[1] / "docs/instagram.md").read_text()
    [example] = re.findall(r"```python file=\S+\n(.*?)```", page, re.S)
    example, replaced = re.subn(r"https://graph\.instagram\.com", instagram.url, example)
    assert replaced == 1
    env = {"PRESSONCE_URL": instagram.url, "PRESSONCE_USER": ACCOUNT, "PRESSONCE_TOKEN": TOKEN}
    done = subprocess.run(
        [sys.executable, "-c", example], env=os.environ | env, cwd=tmp_path, capture_output=True
    )
    assert done.stdout.decode().split() == ["created", instagram.posts[0].url], done.stderr

    (tmp_path / "mint.md").write_text(f"---\ntitle: Mint\n---\nPinch it.\n\n![A pot]({IMAGE})\n")
    arguments = ("publish", "mint.md", "--job-id", "mint", "--adapter", "instagram", "--json")
    [line] = run_command(*arguments, env=env, cwd=tmp_path).lines
    assert line["outcome"] == "created", line
    assert line["url"] == instagram.posts[1].url


def test_a_deleted_posts_opening_line_is_refused_under_another_title(instagram, worker):
    instagram.delete(publish(worker(), tip("monday", title="Basil")).post_id)
    with pytest.raises(Refused, match="opening line"):
        publish(worker(), tip("tuesday", title="On watering"))
    assert instagram.posts == []


def test_with_a_hidden_marker_and_no_ledger_a_job_is_not_called_absent(instagram, worker):
    publish(worker(marker="hidden"), JOB)
    with pytest.raises(Failed, match="only the ledger knows"):
        worker("lost", marker="hidden").find(JOB.job_id)


def test_a_rerun_keeps_the_receipts_date_and_stamps(instagram, worker):
    first, again = [publish(worker(), JOB) for _ in range(2)]
    assert first.date
    assert (again.date, again.stamps) == (first.date, ("marker",))

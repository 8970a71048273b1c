"""The Hacker News check, on a stand-in whose own records count the stories."""

import itertools
import os
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

import pytest
from servers.hackernews import USER, HackerNews, submit
from support import new_job, publish, publish_with_a_fault, side_by_side

from pressonce import (
    Deferred,
    Failed,
    Held,
    InvalidInput,
    OneShot,
    Presence,
    Publisher,
    Removed,
    Sought,
    key_for,
)
from pressonce.destinations.hackernews import HackerNewsCheck
from pressonce.testing import Reply
from pressonce.testing.one_shot_conformance import OneShotSuite, Subject

EXAMPLE = Path(__file__).parents[1] / "examples/hacker_news.py"
GRACE = 1.5
DAY = 86400
LINK = "https://example.com/café/?id=1&page=2"
LINK_JOB = Sought(key_for("job"), "Tom & Jerry", LINK)
TEXT_JOB = Sought(key_for("job"), "Ask HN: Why?")


@pytest.fixture
def hn():
    with HackerNews() as stand_in:
        yield stand_in


def check_of(hn, user=USER, **options):
    return HackerNewsCheck(user, api_root=hn.api_root, **options)


def destination_of(hn, **options):
    return OneShot("hn", partial(submit, hn.url), check=check_of(hn, **options))


def publisher_of(hn, ledger, **options):
    return Publisher(destination_of(hn, **options), ledger=ledger, grace=GRACE)


def lose_submit_replies(hn):
    def rule(request):
        reply = hn.answer(request)
        return None if request.is_write else reply

    hn.rule = rule


class TestHackerNews(OneShotSuite):
    @pytest.fixture
    def subject(self, hn):
        return Subject(
            destination_of(hn),
            public_ids=hn.stories,
            delete=hn.delete,
            stored_body=lambda item_id: hn.items[item_id]["text"],
            required_fields=lambda word: {"canonical_url": f"https://example.com/{word}/"},
            can_recheck=True,
            grace=GRACE,
        )


def test_a_kill_or_a_lost_reply_at_any_request_leaves_at_most_one_story(tmp_path):
    job = new_job(canonical_url="https://example.com/news/?utm_source=hn")
    with HackerNews() as hn:
        publish(publisher_of(hn, tmp_path / "count"), job)
    steps = [request.method for request in hn.requests]
    assert steps == ["GET", "GET", "POST"]

    def scenario(case):
        nth, fault, arrives = case
        ledger = tmp_path / "-".join(map(str, case))
        with HackerNews() as hn:
            first = publish_with_a_fault(
                hn,
                nth,
                destination_of(hn),
                [job],
                arrives=arrives,
                kills=fault == "kill",
                ledger=ledger,
                grace=GRACE,
            )
            assert (first is None) == (fault == "kill")
            [result] = publisher_of(hn, ledger).publish_many([job])
        if steps[nth] == "POST" and not arrives:
            assert (result.outcome, hn.stories()) == ("held", []), case
        else:
            assert (result.is_live, hn.stories()) == (True, [result.post_id]), case

    cases = itertools.product(range(len(steps)), ["kill", "lose"], [False, True])
    side_by_side(scenario, cases, threads=12)


@pytest.mark.parametrize("link", [LINK, None], ids=["link", "text"])
def test_a_story_is_adopted_with_no_ledger_though_its_title_was_edited(hn, tmp_path, link):
    job = new_job(canonical_url=link)
    first = publish(publisher_of(hn, tmp_path / "first"), job)
    hn.items[first.post_id]["title"] = "What a moderator preferred"
    again = publish(publisher_of(hn, tmp_path / "lost"), job)
    assert (again.outcome, hn.stories()) == ("adopted", [again.post_id])
    assert again.url == f"https://news.ycombinator.com/item?id={first.post_id}"


def test_an_unread_send_is_held_while_the_api_lags(hn, tmp_path):
    job = new_job(canonical_url=LINK)
    publisher = publisher_of(hn, tmp_path / "ledger")
    hn.lags = True
    lose_submit_replies(hn)
    with pytest.raises(Held):
        publish(publisher, job)
    hn.null, hn.unlisted = hn.unlisted, set()
    with pytest.raises(Held):
        publish(publisher, job)
    hn.null.clear()
    assert [result.post_id for result in publisher.recover()] == hn.stories()
    assert len(hn.writes) == 1


@pytest.mark.parametrize(
    "fields",
    [
        {"url": "http://WWW.Example.com:80/caf%C3%A9?page=2&id=1"},
        {"url": "https://example.com/café/index.html?id=1&page=2&utm_source=hn&fbclid=x"},
        {"url": LINK, "dead": True},
    ],
)
def test_a_story_is_found_in_any_form_of_its_link_and_when_dead(hn, fields):
    story_id = hn.add(title="Edited", **fields)
    hn.null.add(hn.add())  # a doubt about a newer item does not hide it
    assert check_of(hn)(LINK_JOB).post_id == story_id


@pytest.mark.parametrize(
    ("sought", "fields"),
    [
        (LINK_JOB, {"title": "Other", "url": "https://example.com/café/?id=2&page=2"}),
        (LINK_JOB, {"title": "Other", "url": "https://example.com/Café/?id=1&page=2"}),
        (LINK_JOB, {"title": "Other", "url": "https://example.org/café/?id=1&page=2"}),
        (LINK_JOB, {"title": "Other", "url": "https://[not-an-address/"}),
        (LINK_JOB, {"title": "Ask HN: Other?", "text": "Words."}),
        (LINK_JOB, {"type": "comment", "text": f"{LINK} {LINK_JOB.key}"}),
        (LINK_JOB, {"deleted": True, "type": None}),
        (LINK_JOB._replace(canonical_url=f"{LINK}#v2"), {"title": "v1", "url": f"{LINK}#v1"}),
        (TEXT_JOB, {"title": "Other", "url": LINK}),
        (TEXT_JOB, {"title": TEXT_JOB.title, "text": key_for("last month's")}),
    ],
)
def test_an_item_that_is_not_the_job_s_leaves_it_absent(hn, sought, fields):
    hn.add(**fields)
    assert check_of(hn)(sought) is Presence.ABSENT


@pytest.mark.parametrize(
    ("sought", "fields", "reason"),
    [
        (LINK_JOB, {"dead": True}, "does not show all"),
        (LINK_JOB, {"dead": True, "title": "[dead]"}, "does not show all"),
        (LINK_JOB, {"type": None}, "does not show all"),
        (LINK_JOB, {"title": "tom &amp; jerry", "url": "https://example.org/"}, "same title"),
        (LINK_JOB, {"title": "Other", "url": f"{LINK}#top"}, "after the #"),
        (TEXT_JOB, {"title": "Ask HN: Edited?", "text": "Words."}, "with no key"),
    ],
)
def test_an_item_that_may_be_the_job_s_is_a_doubt_until_since_passes_it(hn, sought, fields, reason):
    item_id = hn.add(age=2 * DAY, **fields)
    with pytest.raises(Failed, match=f"id={item_id} may be .*{reason}"):
        check_of(hn)(sought)
    yesterday = datetime.now(UTC) - timedelta(days=1)
    assert check_of(hn, since=yesterday)(sought) is Presence.ABSENT


def test_a_doubt_stops_the_send_until_a_person_settles_it(hn, tmp_path):
    job = new_job(canonical_url=LINK)
    story_id = hn.add(dead=True)
    publisher = publisher_of(hn, tmp_path / "ledger")
    with pytest.raises(Failed, match="settle the job"):
        publish(publisher, job)
    publisher.settle(job.job_id, post=story_id)
    assert (publish(publisher, job).post_id, hn.writes) == (story_id, [])


def test_a_null_item_is_not_absent(hn):
    hn.null.add(hn.add(title="Other", url="https://example.org/"))
    with pytest.raises(Deferred, match="does not show item"):
        check_of(hn)(LINK_JOB)


@pytest.mark.parametrize("reply", [Reply(401, b'{"error": "Denied"}'), Reply(200, b"[]")])
def test_an_answer_that_is_not_an_account_is_not_absent(hn, reply):
    hn.rule = lambda request: reply
    with pytest.raises(Deferred, match=f"answered user/{USER} with {reply.status}"):
        check_of(hn)(LINK_JOB)


def test_nothing_is_sent_for_an_unknown_user(hn, tmp_path):
    with pytest.raises(Failed, match="no user 'Ada'"):
        publish(publisher_of(hn, tmp_path / "ledger", user="Ada"), new_job(canonical_url=LINK))
    assert [request.method for request in hn.requests] == ["GET"]


def test_an_account_with_thousands_of_comments_costs_a_bounded_number_of_requests(hn, tmp_path):
    for age in [9 * DAY] * 5000 + [0] * 10:
        hn.add(type="comment", age=age)
    job = new_job(canonical_url=LINK)
    with pytest.raises(Failed, match="newest 40 of the 5011 items"):
        publish(publisher_of(hn, tmp_path / "ledger", max_items=40), job)
    assert (len(hn.requests), hn.writes) == (41, [])

    hn.requests.clear()
    yesterday = datetime.now(UTC) - timedelta(days=1)
    publisher = publisher_of(hn, tmp_path / "ledger", since=yesterday)
    assert publish(publisher, job).outcome == "created"
    assert len(hn.requests) == 1 + 16 + 1  # the account, two batches of items, the send

    hn.requests.clear()
    publish(publisher, new_job(canonical_url="https://example.com/next/"))
    assert len(hn.requests) <= 4  # no comment is read twice


def test_find_asks_for_the_recorded_story(hn, tmp_path):
    job = new_job(canonical_url=LINK)
    publisher = publisher_of(hn, tmp_path / "ledger")
    with pytest.raises(Failed, match="could not tell"):
        publisher.find(job.job_id)
    story_id = publish(publisher, job).post_id
    assert publisher.find(job.job_id).url.endswith(f"item?id={story_id}")
    hn.delete(story_id)
    with pytest.raises(Removed):
        publisher.find(job.job_id)


@pytest.mark.parametrize(
    "options",
    [
        {"user": "../item/1"},
        {"user": ""},
        {"since": datetime(2027, 1, 1)},
        {"since": "2027-01-01"},
        {"max_items": 0},
        {"max_itmes": 5},
    ],
)
def test_a_bad_argument_is_refused_at_once(hn, options):
    with pytest.raises(InvalidInput):
        check_of(hn, **options)


def test_the_example_submits_once_though_the_reply_was_lost(hn, tmp_path):
    (tmp_path / "mine.py").write_text(
        "import httpx\n"
        "def submit(title, url):\n"
        "    form = {'title': title, 'url': url, 'text': None}\n"
        f"    return httpx.post('{hn.url}/submit', json=form).text\n"
    )
    env = os.environ | {"HN_USER": USER, "HN_API_ROOT": hn.api_root, "PRESSONCE_GRACE": str(GRACE)}
    env["PYTHONPATH"] += f"{os.pathsep}{tmp_path}"
    lose_submit_replies(hn)
    for title in ("A title", "A better title"):
        command = [sys.executable, EXAMPLE, "mine:submit", title, LINK]
        done = subprocess.run(command, env=env, cwd=tmp_path, capture_output=True, text=True)
        [story_id] = hn.stories()
        assert done.stdout == f"adopted https://news.ycombinator.com/item?id={story_id}\n", done

"""LinkedIn, against a stand-in. Posts are counted there."""

import json
import logging
import re
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from servers.linkedin import ORGANISATION, PERSON, RESERVED, TOKEN, LinkedInStandIn, shown
from support import changed, new_job, publish_with_a_fault, run_command, side_by_side

from pressonce import (
    Article,
    Failed,
    InvalidInput,
    Job,
    LinkedIn,
    LoginRefused,
    Publisher,
    Removed,
    RepeatGuard,
)
from pressonce.destinations.linkedin.content import Content
from pressonce.testing.one_shot_conformance import OneShotSuite, Subject
from pressonce.testing.proxy import Reply

pytestmark = pytest.mark.server

LINK = "https://example.com/news/"
JOB = Job("news", Article(title="News", html="<p>Read it (now).</p>", canonical_url=LINK))
SAME_TEXT = Job("other", changed(JOB, title="Other", canonical_url=f"{LINK}other/").article)
NO_GUARD = RepeatGuard(policy="off")
either_token = pytest.mark.parametrize("may_read", [True, False], ids=["may-list", "may-not-list"])


@pytest.fixture
def linkedin():
    with LinkedInStandIn() as stand_in:
        yield stand_in


@pytest.fixture
def run(linkedin, tmp_path):
    """Publishes a job with a new publisher, and returns its receipt or its error."""

    def run(job=JOB, ledger="ledger", destination=None, **options):
        destination = destination or linkedin.destination()
        with Publisher(destination, ledger=tmp_path / ledger, timeout=2, **options) as publisher:
            [result] = publisher.publish_many([job])
        return result

    return run


def answer_sends(linkedin, reply=None, *, arrives=True):
    """From now on each send gets this reply, or none."""

    def rule(request):
        if not request.is_write:
            return linkedin.answer(request)
        if arrives:
            linkedin.answer(request)
        return reply

    linkedin.rule = rule


def urns(linkedin):
    return [post["id"] for post in linkedin.posts]


class TestLinkedIn(OneShotSuite):
    @pytest.fixture
    def subject(self, linkedin):
        def post(urn):
            return linkedin.posts[urns(linkedin).index(urn)]

        return Subject(
            linkedin.destination(),
            public_ids=lambda word: [
                post["id"] for post in linkedin.posts if word in shown(post["commentary"])
            ],
            delete=lambda urn: linkedin.posts.remove(post(urn)),
            stored_body=lambda urn: shown(post(urn)["commentary"]),
            grace=1.5,
            can_recheck=True,
            required_fields=lambda word: {"canonical_url": f"https://example.com/{word}"},
        )

    def test_eight_writers_that_may_not_list_make_one_post(self, linkedin, subject, job, tmp_path):
        linkedin.may_read = False
        self.test_eight_writers_on_one_ledger_make_one_post(subject, job, tmp_path)


# What is posted.


@pytest.mark.parametrize("author", [PERSON, ORGANISATION])
def test_a_post_has_its_text_and_its_card(linkedin, run, author):
    html = '<p>A_b &amp; <a href="https://example.com/a">this</a></p><p hidden>No</p><p>#2</p>'
    job = changed(JOB, html=html, title="News (*new*)", excerpt="In short")
    receipt = run(job, destination=linkedin.destination(author))
    [post] = linkedin.posts
    assert (post["author"], receipt.outcome, receipt.warnings) == (author, "created", ())
    assert shown(post["commentary"]) == "A_b & this (https://example.com/a)\n\n#2"
    card = {"source": LINK, "title": "News (*new*)", "description": "In short"}
    assert post["content"] == {"article": card}
    assert receipt.url == f"https://www.linkedin.com/feed/update/{post['id']}/"


@pytest.mark.parametrize("html", ["<p>Text</p>", "<h1>News</h1><p>Text</p>"])
def test_with_no_card_the_title_is_the_first_line(linkedin, run, html):
    run(changed(JOB, html=html, canonical_url=None))
    [post] = linkedin.posts
    assert (shown(post["commentary"]), "content" in post) == ("News\n\nText", False)


def test_a_list_keeps_its_numbers_and_bullets():
    article = Article(title="T", markdown="3. a\n4. b\n\nThen\n\n- c\n- d", canonical_url=LINK)
    lines = Content.from_article(article).text.splitlines()
    assert list(filter(None, lines)) == ["3. a", "4. b", "Then", "• c", "• d"]


@given(st.text(st.sampled_from(RESERVED) | st.characters(exclude_categories=["Cs"])))
@example(RESERVED)
@example(r"@[Ann](urn:li:person:1) {hashtag|\#|x} \\( C:\dir")
def test_text_stays_text(text):
    fields = Content(text).as_fields()
    assert shown(fields["commentary"]) == Content.from_fields(fields).text == text


def test_what_has_no_place_is_reported_even_after_a_lost_reply(linkedin, run):
    html = '<p>Text</p><img src="https://example.com/a.png">'
    answer_sends(linkedin)
    receipt = run(changed(JOB, html=html, tags=["x"], excerpt="Short", canonical_url=None))
    assert [warning.split()[1] for warning in receipt.warnings] == ["excerpt", "tags", "body's"]


@pytest.mark.parametrize(
    ("field", "longest"),
    [
        ("html", "a" * 3000),
        ("html", "#" * 1500),
        ("html", "😀" * 1500),
        ("title", "a" * 399),
        ("excerpt", "a" * 4085),
    ],
    ids=["text", "reserved", "emoji", "title", "excerpt"],
)
def test_limits_are_checked_before_any_request(linkedin, run, field, longest):
    error = run(changed(JOB, **{field: f"{longest}a"}))
    assert (type(error), "Shorten it" in str(error), linkedin.requests) == (Failed, True, [])
    assert run(changed(JOB, **{field: longest})).outcome == "created"


def test_a_post_for_later_is_not_sent_now(linkedin, run):
    error = run(changed(JOB, date="2999-01-01T00:00:00Z"))
    assert ("no scheduling" in str(error), linkedin.requests) == (True, [])


# Crashes and lost replies.


@either_token
@pytest.mark.parametrize("fault", ["kill-before", "kill-after", "lose-reply"])
def test_a_fault_at_any_request_leaves_one_post_or_a_held_job(tmp_path, may_read, fault):
    requests = 3 if may_read else 2  # two pages or a refusal, and then the send

    def scenario(nth):
        options = {"ledger": tmp_path / str(nth), "grace": 1}
        with LinkedInStandIn() as linkedin:
            older = [linkedin.add("One", age=90), linkedin.add("Two", age=60)]
            linkedin.may_read = may_read
            first = publish_with_a_fault(
                linkedin,
                nth,
                linkedin.destination(),
                [JOB],
                arrives=fault != "kill-before",
                kills=fault != "lose-reply",
                **options,
            )
            assert (first is None) == (fault != "lose-reply")
            with Publisher(linkedin.destination(), **options) as publisher:
                [result] = publisher.publish_many([JOB])
            made = urns(linkedin)[len(older) :]
            assert (len(linkedin.writes), linkedin.requests[nth].is_write) == (
                1,
                nth == requests - 1,
            )
            return result, made

    *at_reads, (result, made) = side_by_side(scenario, range(requests))
    for receipt, posts in at_reads:
        assert [receipt.post_id] == posts
    if fault == "kill-before":
        assert (result.outcome, made) == ("held", [])
    elif may_read:
        assert (result.outcome, [result.post_id]) == ("adopted", made)
    else:
        assert (result.outcome, result.url, len(made)) == ("held", None, 1)


@either_token
@pytest.mark.parametrize(
    "reply",
    [
        Reply(500, b'{"status": 500}'),
        Reply(503, headers=[("Retry-After", "0")]),
        Reply(504),
        Reply(409, b'{"status": 409}'),
        Reply(201),
    ],
    ids=lambda reply: str(reply.status),
)
def test_an_answer_that_may_follow_a_post_allows_no_second_send(linkedin, run, reply, may_read):
    linkedin.may_read = may_read
    answer_sends(linkedin, reply)
    outcomes = {run().outcome for _ in range(2)}
    assert (outcomes, len(linkedin.writes)) == ({"adopted" if may_read else "held"}, 1)


def test_a_send_that_was_rate_limited_may_be_tried_again(linkedin, run):
    answer_sends(linkedin, Reply(429, b'{"status": 429}', [("Retry-After", "0")]), arrives=False)
    assert run().outcome == "deferred"
    linkedin.rule = linkedin.answer
    assert (run().outcome, len(linkedin.posts)) == ("created", 1)


def test_nothing_is_sent_while_the_list_fails(linkedin, run):
    linkedin.rule = lambda request: Reply(200, b'{"unexpected": true}')
    assert (run().outcome, linkedin.writes) == ("failed", [])


@pytest.mark.parametrize("clock_offset", [-7200, 7200])
def test_a_job_is_held_while_the_list_lags_and_then_found(linkedin, run, tmp_path, clock_offset):
    linkedin.clock_offset = clock_offset
    linkedin.lags = True
    answer_sends(linkedin)
    assert [run().outcome, run().outcome] == ["held", "held"]
    linkedin.catch_up()
    for number in range(120):
        linkedin.add(f"A later post, {number}", age=-1)
    with Publisher(linkedin.destination(), ledger=tmp_path / "ledger") as publisher:
        assert [result.post_id for result in publisher.recover()] == urns(linkedin)[:1]
    assert (run().outcome, len(linkedin.writes)) == ("adopted", 1)


def test_a_lost_reply_to_the_recheck_is_asked_for_again(linkedin, run):
    def rule(request):
        reply = linkedin.answer(request)
        return None if len(linkedin.requests) in (2, 3) else reply

    linkedin.rule = rule
    assert [run().post_id] == urns(linkedin)


# Whose post it is.


@pytest.mark.parametrize(
    "others",
    [
        [{"age": 60}],
        [{"age": -3600}],
        [{}, {}],
        [{"author": PERSON}],
        [{"lifecycleState": "DRAFT"}],
        [{"content": {"article": {"source": f"{LINK}other/", "title": "News"}}}],
    ],
    ids=["earlier", "much-later", "two", "other-author", "draft", "other-link"],
)
def test_a_send_that_never_arrived_takes_no_other_post(linkedin, run, others):
    answer_sends(linkedin, arrives=False)
    run()
    for fields in others:
        linkedin.add(**json.loads(linkedin.writes[0].body) | fields)
    held = run()
    assert (held.outcome, held.url, len(linkedin.writes)) == ("held", None, 1)


@pytest.mark.parametrize("link", [LINK, None])
def test_a_post_that_is_listed_before_the_send_is_a_repeat(linkedin, run, link):
    job = changed(JOB, canonical_url=link)
    first = run(job)
    linkedin.add("A later post", age=-1)
    refused = run(job, ledger="lost")
    assert (refused.outcome, len(linkedin.writes)) == ("refused", 1)
    assert first.url in str(refused)


def test_an_allowed_repeat_never_gets_the_first_jobs_post(linkedin, run):
    run()
    linkedin.catches_duplicates = True
    twin = Job("twin", JOB.article)
    assert run(twin, repeats=NO_GUARD).outcome == "refused"
    answer_sends(linkedin, arrives=False)
    held = run(twin, repeats=NO_GUARD)
    assert (held.outcome, held.url) == ("held", None)


@pytest.mark.parametrize(
    ("may_read", "fields"),
    [(True, {}), (False, {"canonical_url": None}), (False, {"html": "<p>News</p><p>Text</p>"})],
    ids=["read", "no-card", "title-in-text"],
)
def test_a_duplicate_answer_is_taken_as_the_post(linkedin, run, may_read, fields):
    linkedin.catches_duplicates = linkedin.lags = True
    linkedin.may_read = may_read
    job = changed(JOB, **fields)
    first = run(job)
    second = run(job, ledger="lost")
    assert (second.outcome, second.url, len(linkedin.posts)) == ("adopted", first.url, 1)
    assert "already had" in second.warnings[0]
    assert (run(job, ledger="lost").url, len(linkedin.writes)) == (first.url, 2)


@either_token
def test_a_duplicate_with_another_card_is_not_taken(linkedin, run, may_read):
    linkedin.catches_duplicates = True
    linkedin.may_read = may_read
    first = run()
    error = run(SAME_TEXT)
    assert (error.outcome, error.url) == ("refused" if may_read else "held", None)
    assert first.url in str(error)
    assert run(SAME_TEXT).url is None


def test_a_held_job_is_settled_by_its_url_and_then_found(linkedin, run, tmp_path):
    linkedin.lags = True
    answer_sends(linkedin)
    run()
    [urn] = urns(linkedin)
    with Publisher(linkedin.destination(), ledger=tmp_path / "ledger") as publisher:
        publisher.settle(JOB.job_id, post=f"https://www.linkedin.com/feed/update/{urn}/?x=1")
        assert publisher.find(JOB.job_id).post_id == urn
        linkedin.posts.clear()
        with pytest.raises(Removed):
            publisher.find(JOB.job_id)


# Settings.


@pytest.mark.parametrize("repeats", [RepeatGuard(), NO_GUARD], ids=["at-the-list", "at-the-send"])
def test_a_retired_version_is_named_and_can_be_replaced(linkedin, run, repeats):
    linkedin.versions = {"202801"}
    error = run(repeats=repeats)
    assert (type(error), linkedin.posts) == (Failed, [])
    assert re.search(r'does not serve version 202611 .* version="YYYYMM"', str(error))
    assert run(destination=linkedin.destination(version=202801)).outcome == "created"


def test_a_token_that_may_not_post_is_told_what_it_needs(linkedin, run):
    error = run(destination=linkedin.destination("urn:li:organization:1"))
    assert (type(error), "w_organization_social" in str(error)) == (Failed, True)


@pytest.mark.parametrize(
    "wrong", [{"user": "acme"}, {"token": ""}, {"token": "two\nlines"}, {"version": "2026-11"}]
)
def test_a_wrong_setting_is_refused(wrong):
    with pytest.raises(InvalidInput, match=next(iter(wrong))):
        LinkedIn("http://127.0.0.1", **{"user": PERSON, "token": TOKEN} | wrong)


def test_the_token_is_in_no_error_log_repr_or_ledger(linkedin, run, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    expired = linkedin.destination(token=f"{TOKEN}expired")
    refused = run(destination=expired)
    answer_sends(linkedin, Reply(400, json.dumps({"message": TOKEN}).encode()), arrives=False)
    failed = run()
    answer_sends(linkedin, arrives=False)
    held = run(new_job())
    assert (type(refused), failed.outcome, held.outcome) == (LoginRefused, "failed", "held")
    stored = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    assert TOKEN not in repr([refused, failed, held, expired, caplog.text, stored])


@either_token
def test_the_doctor_says_whether_the_token_may_list(linkedin, may_read):
    linkedin.may_read = may_read
    [diagnosis] = linkedin.destination().diagnose()
    assert (diagnosis.state, linkedin.writes) == ("ok" if may_read else "warning", [])


def test_the_examples_in_the_docs_work(linkedin, tmp_path, monkeypatch, capsys):
    page = (Path(__file__).parents[1] / "docs/linkedin.md").read_text()
    page = page.replace("https://api.linkedin.com", linkedin.url)
    blocks = dict(re.findall(r"^```(\w+)\n(.*?)^```", page, re.S | re.M))
    assert all(linkedin.url in block for block in blocks.values())
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PRESSONCE_TOKEN", TOKEN)
    exec(blocks["py"], {})
    assert urns(linkedin)[0] in capsys.readouterr().out

    (tmp_path / "pressonce.toml").write_text(blocks["toml"])
    (tmp_path / "post.md").write_text("---\ntitle: From a file\n---\nText")
    command = re.search(r"`pressonce (publish .*?)`", page)[1]
    done = run_command(*command.split(), "--json", env={"PRESSONCE_PAGE_TOKEN": TOKEN})
    assert [line["post_id"] for line in done.lines] == urns(linkedin)[1:]

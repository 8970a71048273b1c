"""The incidents that pressonce must prevent, and for each guard a case that only it catches."""

import secrets
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import httpx
import pytest
from support import (
    Worker,
    assert_one_post,
    changed,
    crash,
    edit_post,
    new_job,
    publish,
    run_command,
    side_by_side,
)
from test_publishing import SANITIZER
from test_races import race

from pressonce import (
    Conflict,
    Deferred,
    Held,
    InvalidInput,
    Job,
    NotSent,
    OneShot,
    Refused,
    RepeatGuard,
    Sent,
    slot_id,
)
from pressonce.content.similarity import grams, opening_line, similarity
from pressonce.testing import Reply


def again(job, **fields):
    """The same content under a new job id."""
    return Job(new_job().job_id, changed(job, **fields).article)


def by_hand(site, job, status="publish"):
    post = (
        f"'post_title' => '{job.article.title}', 'post_content' => '{job.article.html}', "
        f"'post_status' => '{status}'"
    )
    return str(site.php(f"return wp_insert_post([{post}]);"))


def refusal(publisher, job, **options):
    with pytest.raises(Refused) as refused:
        publish(publisher, job, **options)
    return refused.value


def test_incident_a_a_worker_dies_before_its_receipt_on_a_site_that_strips_comments(
    site, proxy, publisher, job, tmp_path
):
    with site.plugin(SANITIZER):
        crash(site.destination(url=proxy.url), proxy, job, "promote", ledger=tmp_path / "ledger")
        assert_one_post(site, job, publish(publisher(), job), publish(publisher("lost"), job))


def test_incident_b_a_laptop_and_a_late_cron_share_no_ledger(site, job, tmp_path):
    assert_one_post(
        site, job, *race(site, [lambda url: site.destination(url=url)] * 2, job, tmp_path)
    )


def test_only_the_writer_guard_stops_a_laptop_with_new_content(
    proxy, publisher, job, tmp_path, monkeypatch
):
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)
    laptop = publisher(only_when="GITHUB_ACTIONS=true")
    assert refusal(laptop, job).guard == "writer"
    for write in (
        laptop.recover,
        laptop.reconcile,
        lambda: laptop.reap(apply=True),
        lambda: laptop.settle("x", drop=True),
    ):
        with pytest.raises(Refused, match="Start the job there"):
            write()
    assert (proxy.requests, (tmp_path / "ledger").exists()) == ([], False)
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    assert publish(laptop, job).outcome == "created"


def test_incident_c1_only_the_slot_stops_a_late_run_that_wrote_something_else(site, publisher):
    name, due = (
        secrets.token_hex(4),
        datetime(2027, 10, 31, 1, 30, tzinfo=ZoneInfo("Europe/Berlin")),
    )
    on_time = Job(slot_id(name, due), new_job().article)
    late = Job(slot_id(name, due.astimezone(ZoneInfo("America/New_York"))), new_job().article)
    first = publish(publisher(), on_time)
    with pytest.raises(Conflict):
        publish(publisher("lost"), late)
    assert_one_post(site, on_time, first, publish(publisher("lost"), late, if_changed="adopt"))


def test_the_hour_that_the_clocks_repeat_has_two_slots_and_a_naive_time_none():
    twice = datetime(2027, 10, 31, 2, 30, tzinfo=ZoneInfo("Europe/Berlin"))
    assert [slot_id("hourly", twice.replace(fold=n)) for n in (0, 1)] == [
        "hourly@2027-10-31T00:30:00Z",
        "hourly@2027-10-31T01:30:00Z",
    ]
    with pytest.raises(InvalidInput, match="offset"):
        slot_id("hourly", datetime(2027, 10, 31, 2, 30))


def test_incident_c2_only_the_source_id_stops_a_deleted_topic_in_new_words(site, publisher):
    job = new_job(source_id=f"https://feed.example/{secrets.token_hex(4)}")
    post_id = publish(publisher(), job).post_id
    reworded = new_job(source_id=job.article.source_id)
    assert "source id" in str(refusal(publisher("lost"), reworded))
    site.php(f"wp_delete_post({post_id}, true);")
    publisher().reconcile()
    refused = refusal(publisher(), reworded)
    assert (refused.guard, refused.post_id, site.creates(reworded.job_id)) == ("repeat", post_id, 0)


def test_only_the_ledger_stops_the_opening_line_of_a_deleted_post(site, publisher, job):
    site.php(f"wp_delete_post({publish(publisher(), job).post_id}, true);")
    assert job.job_id in str(
        refusal(publisher(), again(job, html=job.article.html.replace("More words", "Other text")))
    )


def test_a_repeat_is_seen_when_its_title_looks_like_markup(connect, site, publisher):
    job = new_job(title=f"Why &amp; is not <b> {secrets.token_hex(4)}")
    post_id = publish(publisher(destination=connect(site.url)), job).post_id
    assert refusal(publisher("lost", destination=connect(site.url)), again(job)).post_id == post_id


@pytest.mark.parametrize("status", ["publish", "draft"])
def test_incident_c3_only_the_look_at_the_site_stops_a_repeat_that_no_ledger_knows(
    site, connect, publisher, job, status
):
    post_id, worker = by_hand(site, job, status), publisher(destination=connect(site.url))
    assert refusal(worker, changed(job, title=job.article.title.upper() + "!")).post_id == post_id
    assert publish(worker, job, allow_repeat=True).post_id != post_id


@pytest.mark.parametrize("user", ["editor", "author"])
@pytest.mark.parametrize("has_companion", [False, True])
def test_a_first_run_over_old_posts_finds_them_by_their_slugs(site, publisher, user, has_companion):
    jobs = [new_job() for _ in range(7)]
    ids = [by_hand(site, job) for job in jobs]
    site.php(
        "foreach (range(1, 101) as $n) { wp_insert_post(['post_title' => 'Filler', "
        "'post_status' => 'publish']); }"
    )
    with site.companion() if has_companion else site.plugin(""):
        results = publisher(user=user).publish_many(jobs)
    site.sql("DELETE FROM wp_posts WHERE post_title = 'Filler'")
    assert [(result.outcome, result.post_id) for result in results] == [
        ("refused", post_id) for post_id in ids
    ]


def test_a_repeat_within_a_batch_or_between_workers_on_one_ledger_is_refused(publisher, job):
    assert [result.outcome for result in publisher().publish_many([job, again(job)])] == [
        "created",
        "refused",
    ]
    twins = [again(job := new_job()), again(job), again(job)]
    results = side_by_side(lambda twin: publisher().publish_many([twin])[0].outcome, twins)
    assert sorted(results) == ["created", "refused", "refused"]


def test_a_fixed_title_or_a_fixed_intro_still_publishes_unless_the_policy_is_stricter(publisher):
    job = new_job(
        html=f"<h2>Intro</h2><p>Hi all. {secrets.token_hex(12)} opens this week's column.</p>"
    )
    publish(publisher(), job)
    column, intro = (
        again(job, html=new_job().article.html),
        again(job, title=new_job().article.title),
    )
    reworded = changed(intro, html=job.article.html.replace("this week's", "the weekly"))
    assert "the title of" in str(refusal(publisher(repeats=RepeatGuard(policy="title")), column))
    assert "% like" in str(
        refusal(publisher("lost", repeats=RepeatGuard(policy="opening", threshold=0.7)), reworded)
    )
    assert [result.outcome for result in publisher().publish_many([column, intro])] == [
        "created"
    ] * 2


def test_opening_lines_are_compared_in_text_without_spaces():
    texts = (
        "東京の桜が今年も満開になりました。人出は多い。",
        "東京の桜が今年もついに満開になりました。",
        "円相場は朝から大きく下落しています。",
    )
    first, reworded, other = (grams(opening_line(f"<p>{text}</p>")) for text in texts)
    assert opening_line(texts[0]) == "東京の桜が今年も満開になりました"
    assert similarity(first, reworded) > 0.7 > 0.1 > similarity(first, other)


def test_calibrate_scores_the_sites_own_posts(site, env, job):
    ids = {by_hand(site, job), by_hand(site, job)}
    *pairs, total = run_command("calibrate", "--json", env=env).lines
    assert (pairs[0]["similarity"], total["same_title_and_opening"] > 0) == (1, True)
    assert ids in [set(pair["post_ids"]) for pair in pairs]


def test_a_dry_run_says_what_would_happen_and_writes_nothing(site, proxy, publisher, tmp_path):
    same, edited, touched, staged, new = (new_job() for _ in range(5))
    receipts = publisher().publish_many([same, edited, touched])
    edit_post(site, receipts[2].post_id, post_excerpt="Theirs")
    crash(site.destination(url=proxy.url), proxy, staged, "stage", ledger=tmp_path / "ledger")
    before, _ = (tmp_path / "ledger").read_bytes(), proxy.requests.clear()
    jobs = [
        same,
        *(changed(job, excerpt="New") for job in (edited, touched)),
        staged,
        changed(new, tags=["x"]),
        again(new),
    ]
    results = publisher().preview([*jobs, new_job(post_type="nonesuch")], if_changed="update")
    expected = "adopted would-update conflict would-finish would-create refused failed"
    assert [result.outcome for result in results] == expected.split()
    assert (proxy.writes, (tmp_path / "ledger").read_bytes()) == ([], before)


def test_the_command_takes_a_slot_a_dry_run_and_a_repeat(site, env, job, tmp_path):
    (tmp_path / "a.md").write_text(f"# {job.article.title}\nText {job.job_id}.")

    def outcome(*flags):
        return run_command("publish", tmp_path / "a.md", "--json", *flags, env=env).lines[0][
            "outcome"
        ]

    slot = ("--slot", job.job_id, "--scheduled-at", "2027-03-01T09:00+01:00")
    assert (outcome(*slot, "--dry-run"), (tmp_path / "ledger").exists()) == ("would-create", False)
    assert [outcome(*slot), outcome(), outcome("--allow-repeat")] == [
        "created",
        "refused",
        "created",
    ]
    assert (
        len(
            site.posts(
                slot_id(job.job_id, datetime(2027, 3, 1, 9, tzinfo=UTC) - timedelta(hours=1))
            )
        )
        == 1
    )


class Hook:
    """A webhook with no lookup, in front of the real site."""

    def __init__(self, url, password):
        self.url, self.password = url, password

    def __call__(self, article, key):
        post = {"title": article.title, "content": f"<p>Ref: {key}</p>", "status": "publish"}
        try:
            reply = httpx.post(
                f"{self.url}/wp-json/wp/v2/posts", json=post, auth=("editor", self.password)
            )
        except httpx.ConnectError as error:
            raise NotSent("no connection") from error
        if reply.status_code == 429:
            raise NotSent("rate limited")
        return Sent(reply.json()["id"], reply.json()["link"])


@pytest.fixture
def hook(site, proxy):
    return OneShot("hook", Hook(proxy.url, site.passwords["editor"]))


def test_a_one_shot_is_sent_once_and_again_only_after_an_explicit_not_sent(
    site, proxy, publisher, hook, job
):
    proxy.rule = lambda request: Reply(429)
    with pytest.raises(Deferred, match="rate limited"):
        publish(publisher(destination=hook), job)
    assert len(proxy.requests) == 1
    proxy.rule = lambda request: request.forward()
    results = side_by_side(lambda _: publish(publisher(destination=hook), job), range(4))
    assert_one_post(site, job, *results)


@pytest.mark.parametrize("fault", ["error", "crash"])
def test_incident_d_a_send_whose_outcome_was_not_read_is_held_until_settled(
    site, proxy, publisher, hook, job, env, tmp_path, caplog, fault
):
    proxy.rule = lambda request: request.forward() and (worker.kill() if fault == "crash" else None)
    worker = Worker(hook, [job], ledger=tmp_path / "ledger", grace=1)
    worker.results()
    later, proxy.rule = publisher(destination=hook, grace=1), lambda request: request.forward()
    for _ in range(2):
        with pytest.raises(Held) as held:
            publish(later, job)
    assert (held.value.url, later.receipt(job.job_id), job.job_id in caplog.text) == (
        None,
        None,
        True,
    )
    name = ("--adapter", "one-shot", "--url", "hook")
    assert run_command("status", *name, env=env).returncode == 3
    post = assert_one_post(site, job)
    assert run_command("settle", job.job_id, "--post", post["guid"], *name, env=env).returncode == 0
    assert (publish(later, job).url, later.held(), site.creates(job.job_id)) == (
        post["guid"],
        [],
        1,
    )


def test_a_one_shot_records_no_url_that_it_did_not_read(publisher, job):
    assert (
        publish(publisher(destination=OneShot("mail", lambda article, key: None)), job).url is None
    )

"""Against a stand-in. None of this was tried on the real service."""

import time
from datetime import UTC, datetime, timedelta

import pytest
from forem import KEY, Forem, QuickDevTo
from support import changed, new_job, publish, side_by_side

from pressonce import Deferred, DevTo, Failed, LoginRefused, Publisher
from pressonce.canary.faults import Faulty
from pressonce.canary.worker import Order, run_worker
from pressonce.testing import Proxy
from pressonce.testing.conformance import DestinationSuite, Subject

ORIGINAL = "https://example.com/original"


def years_ahead(years):
    return datetime.now(UTC).replace(microsecond=0) + timedelta(days=round(years * 365.25))


@pytest.fixture
def forem():
    with Proxy(0, forem := Forem()) as proxy:
        forem.url = proxy.url
        forem.proxy = proxy
        yield forem


@pytest.fixture
def worker(forem, tmp_path):
    def worker(ledger="ledger", adapter=QuickDevTo, **options):
        destination = adapter(forem.url, user="bot", password=KEY)
        return Publisher(destination, ledger=tmp_path / ledger, **options)

    return worker


class TestDevTo(DestinationSuite):
    @pytest.fixture
    def subject(self, forem):
        return Subject(
            QuickDevTo(forem.url, user="bot", password=KEY),
            public_ids=lambda word: [
                str(a["id"]) for a in forem.live() if word in a["body_markdown"]
            ],
            delete=lambda post_id: forem.articles.pop(int(post_id)),
            stored_body=lambda post_id: forem.articles[int(post_id)]["body_markdown"],
        )


def test_front_matter_in_a_body_does_not_publish_a_draft(forem, worker):
    publish(worker(), new_job(html="", markdown="---\npublished: true\n---\nText", status="draft"))
    assert (len(forem.articles), forem.live()) == (1, [])


def test_a_comment_in_markdown_from_python_is_not_sent(forem, worker):
    publish(worker(), new_job(html="", markdown="Shown. %%The client pays late.%%"))
    [article] = forem.live()
    assert "Shown." in article["body_markdown"]
    assert "pays late" not in article["body_markdown"]


def test_a_scheduled_post_is_adopted_from_the_second_page_of_a_long_list(forem, worker):
    job = new_job(date=datetime.now(UTC) + timedelta(days=1), slug="unused")
    first = publish(worker(), job)
    filler = forem.articles[1] | {
        "title": "Other",
        "body_markdown": "x",
        "published": False,
        "published_at": None,
    }
    forem.articles |= {n: filler | {"id": n} for n in range(2, 1100)}
    adopted = publish(worker("lost"), job)
    assert (adopted.post_id, adopted.status, forem.live()) == (first.post_id, "future", [])
    assert first.warnings == ("The slug had no place at this destination.",)


def test_at_the_real_pace_a_lone_writer_is_never_refused_and_racers_wait_as_told(forem, worker):
    forem.time_scale = 1
    forem.is_throttling = True
    results = worker(adapter=DevTo).publish_many([new_job(), new_job()])
    assert [result.outcome for result in results] == ["created", "created"]
    assert not forem.refusals

    job = new_job()
    receipts = side_by_side(lambda n: publish(worker(str(n), DevTo), job), range(3))
    assert len({receipt.post_id for receipt in receipts}) == 1
    assert forem.refusals[429] > 0
    assert len(forem.live()) == 3


def test_reads_keep_within_thirty_a_minute(forem, worker):
    forem.is_throttling = True
    publisher = worker()
    for _ in range(62):  # enough to fill one of the site's minutes, wherever they begin
        assert publisher.find("absent") is None
    assert not forem.refusals


def test_a_batch_waits_out_the_limit_on_new_articles(forem, worker):
    publish(worker(), new_job())
    # Made so lately that they count for two seconds from now.
    recent = forem.articles[1] | {"body_markdown": "x", "created": time.time() + 0.5}
    forem.articles = {n: recent | {"id": n} for n in range(1, 11)}
    results = worker("other").publish_many([new_job() for _ in range(3)])
    assert [result.outcome for result in results] == ["created"] * 3
    assert (forem.refusals, len(forem.articles)) == ({429: 1}, 13)


def test_a_new_account_is_told_why_it_must_wait_and_can_still_take_a_post_down(forem, worker):
    forem.is_new_account = True
    forem.time_scale = 1
    publisher = worker()
    first = new_job()
    publish(publisher, first)
    publish(publisher, new_job())
    for _ in range(2):
        with pytest.raises(Deferred, match="under three days old"):
            publish(publisher, new_job())
    assert (forem.refusals, len(forem.articles)) == ({429: 1}, 2)
    publisher.set_status(first.job_id, "draft")
    assert len(forem.live()) == 1


def test_a_title_that_another_job_just_used_is_sent_once_and_named_as_the_cause(forem, worker):
    forem.time_scale = 1
    publisher = worker(adapter=DevTo)
    publish(publisher, new_job(title="Weekly notes"))
    second = new_job(title="Weekly notes")
    with pytest.raises(Deferred, match="title that the account has used") as deferred:
        publish(publisher, second)
    assert (deferred.value.retry_after, "slow" in str(deferred.value)) == (300, False)
    assert (forem.refusals, len(forem.articles)) == ({422: 1}, 1)

    forem.articles[1]["created"] -= 300
    assert publish(worker(), second).outcome == "created"


def test_a_title_that_a_rival_for_the_same_job_just_used_leads_to_its_post(forem, worker, tmp_path):
    job = new_job()
    rival = {"before_stage": lambda: publish(worker("rival"), job)}
    faulty = Faulty(QuickDevTo(forem.url, user="bot", password=KEY), rival)
    receipt = publish(Publisher(faulty, ledger=tmp_path / "ledger", timeout=10), job)
    assert (receipt.outcome, forem.refusals, len(forem.articles)) == ("adopted", {422: 1}, 1)


def test_no_change_moves_a_scheduled_post_over_five_years_ahead(forem, worker):
    publisher = worker()
    job = new_job(date=years_ahead(4.99))
    assert publish(publisher, job).status == "future"
    writes = len(forem.proxy.writes)
    with pytest.raises(Failed, match="five years"):
        publisher.set_status(job.job_id, "future", date=years_ahead(5.01))
    with pytest.raises(Failed, match="five years"):
        publish(publisher, changed(job, date=years_ahead(5.01)), if_changed="update")
    assert (len(forem.proxy.writes), forem.live()) == (writes, [])


def test_tags_outlast_the_promote_and_a_change_of_status(forem, worker):
    job = new_job(tags=["python", "testing"])
    publish(worker(), job)
    assert forem.articles[1]["tags"] == ["python", "testing"]
    forem.articles[1]["tags"] = ["python", "added"]
    worker().set_status(job.job_id, "draft")
    assert forem.articles[1]["tags"] == ["python", "added"]


def test_a_live_post_keeps_its_date(forem, worker):
    job = new_job()
    publish(worker(), job)
    with pytest.raises(Failed, match="cannot be changed"):
        worker().set_status(job.job_id, "future", date=years_ahead(1))
    assert len(forem.live()) == 1


def test_a_canonical_url_of_another_of_our_posts_is_refused_before_any_write(forem, worker):
    job = new_job(canonical_url=ORIGINAL)
    first = publish(worker(), job)
    with pytest.raises(Failed, match=f"canonical URL once, and {first.url} has"):
        publish(worker(), new_job(canonical_url=ORIGINAL))
    assert len(forem.articles) == 1

    assert publish(worker(), new_job(canonical_url=ORIGINAL, status="draft")).status == "draft"
    assert publish(worker(), changed(job, html="<p>New</p>"), if_changed="update").is_live


def test_a_canonical_url_of_a_strangers_post_fails_in_the_sites_words(forem, worker):
    forem.canonical_urls_of_others.add(ORIGINAL)
    with pytest.raises(Failed, match="Canonical url has already been taken"):
        publish(worker(), new_job(canonical_url=ORIGINAL))
    assert (forem.refusals, forem.live()) == ({422: 1}, [])


def test_only_the_site_can_tell_how_many_mentions_a_body_has(forem, worker):
    with pytest.raises(Failed, match="more than 7"):
        publish(worker(), new_job(html="", markdown="@ada " * 8))
    assert (forem.refusals, forem.articles) == ({422: 1}, {})
    assert publish(worker(), new_job(html="", markdown="@ada " * 7 + "@media `@ada`")).is_live


def test_the_largest_body_fits_with_its_stamps(worker):
    assert publish(worker(), new_job(html=f"<p>{'x' * (798 * 1024 - 7)}</p>")).is_live


def test_the_receipt_says_what_the_site_took_out_of_a_title(worker):
    receipt = publish(worker(), new_job(title="Python → Rust"))
    assert receipt.warnings == (
        "dev.to takes some symbols out of a title. It is now 'Python Rust'.",
    )


def test_a_retry_finishes_a_draft_whose_title_the_site_changed(forem, worker, tmp_path):
    job = new_job(title="Python → Rust")
    destination = QuickDevTo(forem.url, user="bot", password=KEY)
    order = Order(destination, job, {"ledger": tmp_path / "ledger"}, die_at="after_stage")
    assert run_worker(order) is None
    assert publish(worker(), job).is_live
    assert len(forem.articles) == 1


def test_a_draft_that_lost_a_race_loses_its_marker(forem, worker, job, tmp_path):
    def slip_past_the_title_check():
        forem.articles[0] = forem.articles[1] | {"id": 0, "title": job.article.title}

    faulty = Faulty(
        QuickDevTo(forem.url, user="bot", password=KEY), {"after_stage": slip_past_the_title_check}
    )
    receipt = publish(Publisher(faulty, ledger=tmp_path / "ledger"), job)
    assert [
        str(n) for n, article in forem.articles.items() if receipt.key in article["body_markdown"]
    ] == [receipt.post_id]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"tags": ["two words"]}, "four tags"),
        ({"tags": list("abcde")}, "four tags"),
        ({"tags": ["x" * 31]}, "30 characters"),
        ({"title": "x" * 129}, "128 characters"),
        ({"html": "é" * 400 * 1024}, "798 KB"),
        ({"date": years_ahead(5.01)}, "five years"),
        ({"date": years_ahead(5.01), "status": "draft"}, "five years"),
    ],
)
def test_what_devto_cannot_take_is_refused_before_any_write(forem, worker, fields, cause):
    with pytest.raises(Failed, match=cause):
        publish(worker(), new_job(**fields))
    assert forem.proxy.writes == []


def test_the_key_of_another_account_is_refused(forem):
    with pytest.raises(LoginRefused, match="belongs to bot"):
        Publisher(QuickDevTo(forem.url, user="someone", password=KEY)).find("x")
    assert forem.articles == {}

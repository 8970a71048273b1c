"""Against a stand-in. None of this was tried on the real service."""

from datetime import UTC, datetime, timedelta

import pytest
from forem import KEY, Forem
from support import new_job, publish, side_by_side

from pressonce import DevTo, Failed, LoginRefused, Publisher
from pressonce.canary.faults import Faulty
from pressonce.testing import Proxy
from pressonce.testing.conformance import DestinationSuite, Subject


@pytest.fixture
def forem():
    with Proxy(0, forem := Forem()) as proxy:
        forem.url = proxy.url
        yield forem


@pytest.fixture
def worker(forem, tmp_path):
    return lambda ledger="ledger": Publisher(
        DevTo(forem.url, user="bot", password=KEY), ledger=tmp_path / ledger
    )


class TestDevTo(DestinationSuite):
    @pytest.fixture
    def subject(self, forem):
        return Subject(
            DevTo(forem.url, user="bot", password=KEY),
            public_ids=lambda word: [
                str(a["id"]) for a in forem.live() if word in a["body_markdown"]
            ],
            delete=lambda post_id: forem.articles.pop(int(post_id)),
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


def test_a_lone_writer_stays_within_the_rate_limits_and_racers_wait_as_told(forem, worker):
    forem.is_throttling = True
    assert {result.outcome for result in worker().publish_many([new_job(), new_job()])} == {
        "created"
    }
    assert forem.throttled == 0
    job = new_job()
    assert (
        len(
            {
                receipt.post_id
                for receipt in side_by_side(lambda n: publish(worker(str(n)), job), range(3))
            }
        )
        == 1
    )
    assert (forem.throttled > 0, len(forem.live())) == (True, 3)


def test_a_draft_that_lost_a_race_loses_its_marker(forem, worker, job, tmp_path):
    def slip_past_the_title_check():
        forem.articles[0] = forem.articles[1] | {"id": 0, "title": job.article.title}

    faulty = Faulty(
        DevTo(forem.url, user="bot", password=KEY), {"after_stage": slip_past_the_title_check}
    )
    receipt = publish(Publisher(faulty, ledger=tmp_path / "ledger"), job)
    assert [
        str(n) for n, article in forem.articles.items() if receipt.key in article["body_markdown"]
    ] == [receipt.post_id]


def test_what_devto_cannot_take_is_refused_before_any_write(forem, worker):
    with pytest.raises(Failed, match="four tags"):
        publish(worker(), new_job(tags=["two words"]))
    with pytest.raises(LoginRefused, match="belongs to bot"):
        Publisher(DevTo(forem.url, user="someone", password=KEY)).find("x")
    assert forem.articles == {}

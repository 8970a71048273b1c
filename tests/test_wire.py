"""The wire format, replayed from a real server's answers. These need no PHP.

`pytest tests/test_wire.py --record` records them again.
"""

import re
from contextlib import contextmanager
from pathlib import Path

import pytest
import vcr

from pressonce import Article, LoginRefused, Publisher, WordPress
from pressonce.testing import ThrowawayWordPress

CASSETTES = Path(__file__).parents[1] / "cassettes"
URL, PASSWORD = "http://127.0.0.1:8080", "x" * 24
ARTICLE = Article(title="Hello & welcome", html="<p>Première ligne.</p>")


def steady(text):
    """Less what differs from run to run: the cache-buster, and the time in a draft's seal."""
    return re.sub(r"_pressonce=\w+|\.\d{10}\.", "", text)


def same_request(sent, recorded):
    for part in (
        lambda r: r.method,
        lambda r: steady(r.uri),
        lambda r: steady((r.body or b"").decode()),
    ):
        assert part(sent) == part(recorded)


@pytest.fixture
def replay(request, monkeypatch, tmp_path):
    monkeypatch.setattr("secrets.token_hex", lambda size: "7" * size * 2)
    # vcrpy is not safe across threads, and a look's second form depends on how fast the first was.
    monkeypatch.setattr("pressonce._util.concurrency._THREADS", 1)
    monkeypatch.setattr("pressonce.destinations.wordpress.lookup.key_index._CHEAP_SEARCH", 0)
    recorder = vcr.VCR(
        filter_headers=["authorization", "host", "content-length"], match_on=["same_request"]
    )
    recorder.register_matcher("same_request", same_request)
    path = CASSETTES / f"{request.node.name.removeprefix('test_')}.yaml"

    @contextmanager
    def play(url, password, mode):
        def publisher(ledger="ledger", password=password):
            destination = WordPress(url, user="editor", password=password, max_in_flight=1)
            return Publisher(destination, ledger=tmp_path / ledger)

        with recorder.use_cassette(path, record_mode=mode) as cassette:
            yield publisher
            assert mode == "all" or cassette.all_played

    if request.config.getoption("--record"):
        path.unlink(missing_ok=True)
        with (
            ThrowawayWordPress() as site,
            play(site.url, site.passwords["editor"], "all") as publisher,
        ):
            yield publisher
        cassette = vcr.serializers.yamlserializer.deserialize(path.read_text())
        path.write_text(vcr.serializers.yamlserializer.serialize(scrubbed(cassette, site)))
    else:
        with play(URL, PASSWORD, "none") as publisher:
            yield publisher


def scrubbed(value, site):
    if isinstance(value, dict):
        return {
            name: scrubbed(item, site) for name, item in value.items() if name != "Content-Length"
        }
    if isinstance(value, list):
        return [scrubbed(item, site) for item in value]
    if isinstance(value, bytes):
        return scrubbed(value.decode(), site)
    if isinstance(value, str):
        return re.sub(rf"(:|%3A){site.port}\b", r"\g<1>8080", value).replace(
            site.passwords["editor"], PASSWORD
        )
    return value


def test_publish_and_adopt(replay):
    created = replay().publish(ARTICLE, job_id="order-521")
    assert (created.outcome, created.stamps) == ("created", ("marker", "metadata"))
    assert created.url.endswith("/hello-welcome/")
    for ledger in ("ledger", "lost"):
        adopted = replay(ledger).publish(ARTICLE, job_id="order-521")
        assert adopted == created.model_copy(update={"outcome": "adopted"})


def test_batch_and_find(replay):
    publisher = replay()
    receipts = publisher.publish_many(
        {f"row-{n}": Article(title=f"Row {n}", html=f"Text {n}") for n in range(3)}
    )
    assert [receipt.url.split("/")[-2] for receipt in receipts] == ["row-0", "row-1", "row-2"]
    assert (publisher.find("row-1").post_id, publisher.find("row-10")) == (
        receipts[1].post_id,
        None,
    )


def test_wrong_password(replay):
    with pytest.raises(LoginRefused):
        replay(password="y" * 24).publish(ARTICLE, job_id="order-521")

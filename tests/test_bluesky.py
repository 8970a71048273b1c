import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from servers import bluesky as throwaway
from support import assert_one_post, changed, new_job, picture, publish, step_of

from pressonce import Bluesky, Failed, InvalidInput, LoginRefused, Publisher, Removed
from pressonce.canary import run_canary
from pressonce.testing import Proxy, Request
from pressonce.testing.conformance import DestinationSuite, Subject

POSTS = "app.bsky.feed.post"


@pytest.fixture(scope="module")
def pds(need):
    need(throwaway.CACHE)
    with throwaway.ThrowawayBluesky() as server:
        yield server


@pytest.fixture
def worker(pds, tmp_path):
    return lambda ledger="ledger": Publisher(pds.destination(), ledger=tmp_path / ledger)


def delete(pds, rkey):
    pds.api.post(
        "com.atproto.repo.deleteRecord", json={"repo": pds.did, "collection": POSTS, "rkey": rkey}
    ).raise_for_status()


def record(pds, receipt):
    params = {"repo": pds.did, "collection": POSTS, "rkey": receipt.post_id}
    return pds.api.get("com.atproto.repo.getRecord", params=params).json()["value"]


class TestBluesky(DestinationSuite):
    @pytest.fixture
    def subject(self, pds):
        return Subject(
            pds.destination(), public_ids=pds.records, delete=lambda rkey: delete(pds, rkey)
        )


def test_a_deleted_post_does_not_rearm_even_with_no_ledger_until_a_person_says_so(pds, worker, job):
    delete(pds, publish(worker(), job).post_id)
    with pytest.raises(Removed):
        publish(worker("lost"), job)
    worker().settle(job.job_id, retry=True)
    assert [publish(worker(), job).post_id] == pds.records(job.article.title)


def test_links_a_card_and_an_image_spend_nothing_of_the_text(pds, worker, tmp_path):
    html = '<p>Größe 🚀 <a href="https://a.example/x">read it</a></p><p>Or https://b.example/y.</p>'
    card = {
        "canonical_url": "https://a.example/x",
        "excerpt": "Short",
        "featured_image": picture(tmp_path / "a.png"),
    }
    receipt = publish(worker(), new_job(html=html, tags=["x"], folder=tmp_path, **card))
    post = record(pds, receipt)
    assert post["text"] == "Größe 🚀 read it\n\nOr https://b.example/y."
    spans = [
        post["text"].encode()[f["index"]["byteStart"] : f["index"]["byteEnd"]]
        for f in post["facets"]
    ]
    assert spans == [b"read it", b"https://b.example/y"]
    assert (post["embed"]["external"]["uri"], post["embed"]["external"]["thumb"]["mimeType"]) == (
        card["canonical_url"],
        "image/png",
    )
    assert receipt.warnings == ("The tags had no place at this destination.",)
    pictured = publish(
        worker(),
        new_job(
            html='<p>Look</p><img src="a.png" srcset="./a.png 2x" alt="Noise">', folder=tmp_path
        ),
    )
    assert [image["alt"] for image in record(pds, pictured)["embed"]["images"]] == ["Noise"]


def test_the_length_is_counted_as_bluesky_does_before_anything_is_sent(pds, worker):
    job = new_job(html="👍🏽" * 301)
    with pytest.raises(Failed, match="limit of 300"):
        publish(worker(), job)
    assert len(record(pds, publish(worker(), changed(job, html="👍🏽" * 300)))["text"]) == 600


def test_a_wrong_password_and_a_private_canary_are_refused(pds, worker):
    with pytest.raises(LoginRefused):
        Publisher(Bluesky(pds.url, user=pds.handle, password="wrong")).find("x")
    with pytest.raises(InvalidInput, match="--live"):
        run_canary(worker())


def test_the_announcing_example_is_safe_to_kill_at_each_write(site, pds, proxy, env, job, tmp_path):
    (tmp_path / "a.md").write_text(
        f"---\ntitle: {job.article.title}\njob_id: {job.job_id}\n---\nText."
    )
    started, kills = threading.Event(), 0

    def kill_after_a_write(request):
        reply = request.forward()
        if request.is_write and "createSession" not in request.target:
            started.wait()
            run.kill()
        return reply

    with Proxy(pds.port, kill_after_a_write) as to_pds:
        proxy.rule = kill_after_a_write
        env |= {
            "BLUESKY_URL": to_pds.url,
            "BLUESKY_HANDLE": pds.handle,
            "BLUESKY_PASSWORD": pds.password,
        }
        while kills < 4:
            script = Path(__file__).parents[1] / "examples/announce.py"
            run = subprocess.Popen(
                [sys.executable, script, tmp_path / "a.md"],
                env=os.environ | env | {"PRESSONCE_GRACE": "6"},
            )
            started.set()
            if run.wait() == 0:
                break
            kills += 1
            # Each takeover is a write too, so from here on only the public writes are fatal.
            proxy.rule = lambda r: (
                kill_after_a_write(r) if step_of(r) == "promote" else Request.forward(r)
            )
    assert (kills, run.returncode) == (3, 0)
    assert len(pds.records(f"/{assert_one_post(site, job)['post_name']}/")) == 1

import json
import os
import secrets
import subprocess
import sys
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
from filelock import FileLock
from servers import bluesky as throwaway
from support import Worker, assert_one_post, changed, new_job, picture, publish, step_of

from pressonce import Bluesky, Deferred, Failed, InvalidInput, LoginRefused, Publisher, Removed
from pressonce._util import ttl_cache
from pressonce.canary import run_canary
from pressonce.destinations.bluesky import token_file
from pressonce.destinations.http import Http
from pressonce.testing import Proxy, Reply, Request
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


@pytest.fixture
def front(pds):
    """A proxy before the PDS, which sees every login."""
    with Proxy(pds.port) as proxy:
        yield proxy


@pytest.fixture
def new_run(pds, front, tmp_path):
    """Makes publishers that share only the disk, as the runs of a cron job do."""

    def new_run(url=front.url, **options):
        destination = pds.destination(url=url, **options)
        return Publisher(destination, ledger=tmp_path / "ledger", timeout=30)

    return new_run


@pytest.fixture
def app_password(pds):
    name = secrets.token_hex(4)
    made = pds.api.post("com.atproto.server.createAppPassword", json={"name": name}).json()

    def revoke():
        pds.api.post("com.atproto.server.revokeAppPassword", json={"name": name}).raise_for_status()

    return SimpleNamespace(text=made["password"], revoke=revoke)


@pytest.fixture
def move_clock(monkeypatch):
    """`move_clock(seconds)` puts what the adapter remembers that far in the past."""

    def move_clock(seconds):
        later = SimpleNamespace(monotonic=lambda: time.monotonic() + seconds)
        monkeypatch.setattr(ttl_cache, "time", later)

    return move_clock


def calls(proxy, name):
    return [request for request in proxy.requests if name in request.target]


def logins(proxy):
    return len(calls(proxy, "createSession"))


def saved_login(tmp_path):
    (path,) = (tmp_path / "state/pressonce/bluesky").glob("*.token")
    return path


def assert_publishes(pds, publisher, **fields):
    job = new_job(**fields)
    assert [publish(publisher, job).post_id] == pds.records(job.article.title)


def picture_of(size, path):
    """An image file of exactly this many bytes."""
    path.write_bytes(picture(path).read_bytes().ljust(size, b"\0"))
    return path


def delete(pds, rkey):
    pds.api.post(
        "com.atproto.repo.deleteRecord", json={"repo": pds.did, "collection": POSTS, "rkey": rkey}
    ).raise_for_status()


def record(pds, rkey):
    params = {"repo": pds.did, "collection": POSTS, "rkey": rkey}
    return pds.api.get("com.atproto.repo.getRecord", params=params).json()["value"]


class TestBluesky(DestinationSuite):
    @pytest.fixture
    def subject(self, pds):
        return Subject(
            pds.destination(),
            public_ids=pds.records,
            delete=lambda rkey: delete(pds, rkey),
            stored_body=lambda rkey: record(pds, rkey)["text"],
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
    post = record(pds, receipt.post_id)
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
    assert [image["alt"] for image in record(pds, pictured.post_id)["embed"]["images"]] == ["Noise"]


def test_the_length_is_counted_as_bluesky_does_before_anything_is_sent(pds, worker):
    job = new_job(html="👍🏽" * 301)
    with pytest.raises(Failed, match="limit of 300"):
        publish(worker(), job)
    receipt = publish(worker(), changed(job, html="👍🏽" * 300))
    assert len(record(pds, receipt.post_id)["text"]) == 600


def test_a_wrong_password_and_a_private_canary_are_refused(pds, worker):
    with pytest.raises(LoginRefused):
        Publisher(Bluesky(pds.url, user=pds.handle, password="wrong")).find("x")
    with pytest.raises(InvalidInput, match="--live"):
        run_canary(worker())


@pytest.mark.parametrize(
    ("limit", "card"), [(2_000_000, {}), (1_000_000, {"canonical_url": "https://a.example/x"})]
)
def test_an_image_may_be_as_large_as_the_server_allows(pds, front, new_run, tmp_path, limit, card):
    fields = {"folder": tmp_path, **card}
    too_large = new_job(featured_image=picture_of(limit + 1, tmp_path / "big.png"), **fields)
    with pytest.raises(Failed, match=f"big.* has {limit + 1:,} bytes.* takes {limit:,}"):
        publish(new_run(), too_large)
    assert not calls(front, "uploadBlob")
    assert_publishes(pds, new_run(), featured_image=picture_of(limit, tmp_path / "a.png"), **fields)


def test_runs_share_one_login_that_only_the_user_can_read(pds, front, new_run, tmp_path):
    for _ in range(3):
        assert_publishes(pds, new_run())
    assert logins(front) == 1

    saved = saved_login(tmp_path)
    assert (saved.stat().st_mode & 0o777, saved.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    sent = {request.headers.get("authorization", "") for request in front.requests} - {""}
    hidden = [pds.password, saved.read_text(), *(header.split()[1] for header in sent)]
    for path in tmp_path.rglob("*"):
        if path.is_file():
            found = [secret for secret in hidden if secret.encode() in path.read_bytes()]
            assert found == ([saved.read_text()] if path == saved else [])


def test_processes_that_start_together_log_in_once_and_use_no_token_twice(pds, front, tmp_path):
    def slow_refresh(request):
        if "refreshSession" in request.target:
            time.sleep(0.2)
        return request.forward()

    front.rule = slow_refresh
    jobs = [new_job() for _ in range(3)]
    destination = pds.destination(url=front.url)
    workers = [Worker(destination, [job], ledger=tmp_path / job.job_id) for job in jobs]
    for each, job in zip(workers, jobs, strict=True):
        (receipt,) = each.results()
        assert [receipt.post_id] == pds.records(job.article.title)
    tokens = [request.headers["authorization"] for request in calls(front, "refreshSession")]
    assert (logins(front), len(tokens), len(set(tokens))) == (1, 2, 2)


def test_a_frozen_process_does_not_keep_others_from_the_login(
    pds, front, new_run, tmp_path, monkeypatch
):
    monkeypatch.setattr(token_file, "_LONGEST_WAIT", 0.1)
    assert_publishes(pds, new_run())
    with FileLock(saved_login(tmp_path).with_suffix(".lock")):
        assert_publishes(pds, new_run())
    assert logins(front) == 1


def test_a_saved_login_serves_no_other_server_or_password(pds, front, new_run, app_password):
    assert_publishes(pds, new_run())
    with Proxy(pds.port) as other_server:
        assert_publishes(pds, new_run(other_server.url))
    assert (logins(other_server), calls(other_server, "refreshSession")) == (1, [])

    with pytest.raises(LoginRefused):
        publish(new_run(password="wrong"), new_job())
    assert_publishes(pds, new_run(password=app_password.text))
    assert (logins(front), calls(front, "refreshSession")) == (3, [])

    assert_publishes(pds, new_run())
    assert logins(front) == 3


def test_a_revoked_password_stops_the_next_run_and_soon_a_running_one(
    pds, new_run, app_password, move_clock, job
):
    running = new_run(password=app_password.text)
    assert_publishes(pds, running)
    app_password.revoke()
    with pytest.raises(LoginRefused, match="app password"):
        publish(new_run(password=app_password.text), job)
    move_clock(601)
    with pytest.raises(LoginRefused, match="app password"):
        publish(running, job)
    assert pds.records(job.article.title) == []


def test_a_saved_login_that_is_no_good_costs_one_login(pds, front, new_run, tmp_path):
    assert_publishes(pds, new_run())
    saved = saved_login(tmp_path)
    revoked = saved.read_text()
    as_saved = {"Authorization": f"Bearer {revoked}"}
    pds.api.post("com.atproto.server.deleteSession", headers=as_saved).raise_for_status()

    for content in (revoked.encode(), b"two\nlines", b"\xff\0"):
        front.requests.clear()
        saved.write_bytes(content)
        assert_publishes(pds, new_run())
        assert logins(front) == 1
    assert_publishes(pds, new_run())
    assert logins(front) == 1


def test_an_outage_costs_no_login(pds, front, new_run):
    assert_publishes(pds, new_run())
    front.rule = lambda request: Reply(503, headers=[("Retry-After", "3600")])
    with pytest.raises(Deferred):
        publish(new_run(), new_job())
    front.rule = Request.forward
    assert_publishes(pds, new_run())
    assert logins(front) == 1


def test_with_an_unwritable_home_a_worker_warns_and_still_logs_in_once(
    pds, front, new_run, tmp_path, move_clock, job
):
    (tmp_path / "state").write_text("Not even root can make a folder in a file.")
    running = new_run()
    assert "login cannot be saved in" in publish(running, job).warnings[-1]
    move_clock(601)
    assert_publishes(pds, running)
    assert (logins(front), len(calls(front, "refreshSession"))) == (1, 1)


@pytest.mark.parametrize("fault", ["expired", "invalid"])
def test_a_token_that_stops_working_is_refreshed_for_the_write(pds, front, new_run, fault):
    def spoil_first_token(request):
        reply = request.forward()
        if "createSession" in request.target:
            session = json.loads(reply.body)
            token = session["accessJwt"]
            session["accessJwt"] = pds.expired(token) if fault == "expired" else token[:-8]
            reply.body = json.dumps(session).encode()
        return reply

    front.rule = spoil_first_token
    assert_publishes(pds, new_run())
    assert (logins(front), len(calls(front, "applyWrites"))) == (1, 2)


def test_a_refused_login_is_tried_again_after_ten_minutes(pds, front, new_run, move_clock):
    def spoil_password(request):
        request.body = request.body.replace(pds.password.encode(), b"wrong")
        return request.forward()

    running = new_run()
    front.rule = spoil_password
    with pytest.raises(LoginRefused):
        publish(running, new_job())
    front.rule = Request.forward
    move_clock(540)
    with pytest.raises(LoginRefused):
        publish(running, new_job())
    assert logins(front) == 1
    move_clock(601)
    assert_publishes(pds, running)


def test_a_limit_on_logins_defers_the_job_until_its_reset(pds, front, new_run, job):
    limited_client = {"x-forwarded-for": "192.0.2.1"}
    # Too long a password is refused at once, and counts as a login.
    login = {"identifier": pds.handle, "password": "x" * 600}
    for _ in range(30):
        pds.api.post("com.atproto.server.createSession", json=login, headers=limited_client)

    def as_an_older_pds(request):
        request.headers |= limited_client
        reply = request.forward()
        reply.headers = [pair for pair in reply.headers if pair[0].lower() != "retry-after"]
        return reply

    front.rule = as_an_older_pds
    with pytest.raises(Deferred, match="limiting requests") as deferred:
        publish(new_run(), job)
    assert 240 < deferred.value.retry_after < 303
    assert (logins(front), pds.records(job.article.title)) == (1, [])


@pytest.mark.parametrize(
    ("status", "headers", "wait"),
    [
        (429, {"RateLimit-Reset": "1000000060"}, 60.5),
        (429, {"RateLimit-Reset": "1000000060", "Retry-After": "7"}, 7),
        (429, {"RateLimit-Reset": "45"}, 45),
        (429, {"RateLimit-Reset": "0"}, 1),
        (429, {"RateLimit-Reset": "soon"}, 2),
        (503, {"RateLimit-Reset": "1000000060"}, None),
    ],
)
def test_a_reset_is_read_by_the_servers_clock(status, headers, wait):
    at_one_billion = {"Date": "Sun, 09 Sep 2001 01:46:40 GMT"}
    reply = httpx.Response(status, headers=headers | at_one_billion)
    http = Http(transport=httpx.MockTransport(lambda request: reply))
    with pytest.raises(Deferred) as deferred:
        http.write("POST", "https://pds.example/")
    assert deferred.value.retry_after == pytest.approx(wait, abs=0.4)


def test_the_announcing_example_is_safe_to_kill_at_each_write(site, pds, proxy, env, job, tmp_path):
    (tmp_path / "a.md").write_text(
        f"---\ntitle: {job.article.title}\njob_id: {job.job_id}\n---\nText."
    )
    started, kills = threading.Event(), 0

    def kill_after_a_write(request):
        reply = request.forward()
        if request.is_write and "Session" not in request.target:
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

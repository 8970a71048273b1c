"""A Ghost whose Admin API is on another host than its pages, as on Ghost(Pro)."""

import httpx
import pytest
from bs4 import BeautifulSoup
from servers import ghost as throwaway
from support import new_job, picture, publish

from pressonce import Failed, Publisher
from pressonce.sources import read_jobs


@pytest.fixture(scope="module")
def ghost(need):
    need(throwaway.CACHE)
    with throwaway.ThrowawayGhost(has_admin_host=True) as server:
        yield server


class Recorder(httpx.HTTPTransport):
    def __init__(self):
        super().__init__()
        self.requests = []

    def handle_request(self, request):
        self.requests.append(request)
        return super().handle_request(request)


def test_the_public_address_names_the_admin_address_and_sends_it_nothing(ghost, tmp_path, job):
    wire = Recorder()
    publisher = Publisher(ghost.destination(url=ghost.url, transport=wire), ledger=tmp_path / "a")
    with pytest.raises(Failed, match=f"Admin API is at {ghost.admin_url}/,"):
        publish(publisher, job)
    assert {request.url.host for request in wire.requests} == {"127.0.0.1"}


def test_an_image_is_uploaded_once_and_the_public_host_gets_no_secret(ghost, tmp_path):
    wire = Recorder()
    picture(tmp_path / "a.png")
    for ledger in "ab":
        destination = ghost.destination(transport=wire, headers={"X-Access": "a secret"})
        job = new_job(html='<img src="a.png" alt="A">', folder=tmp_path)
        assert publish(Publisher(destination, ledger=tmp_path / ledger), job).is_live
    uploads = (ghost.folder / "content/images").rglob("*.png")
    [name] = [path.name for path in uploads if not path.stem.endswith("_o")]
    assert len(ghost.sql("SELECT id FROM posts WHERE instr(html, ?)", name)) == 2
    public = [request.headers for request in wire.requests if request.url.host == "127.0.0.1"]
    assert public
    assert not any("x-access" in headers or "authorization" in headers for headers in public)


def test_posts_that_link_in_a_circle_get_public_addresses_that_work(ghost, tmp_path):
    folder = tmp_path / "posts"
    folder.mkdir()
    (folder / "a.md").write_text("# Circle: one!\n\nTo [the second](b.md).")
    (folder / "b.md").write_text("# Circle, two?\n\nBack to [the first](a.md).")
    publisher = Publisher(ghost.destination(), ledger=tmp_path / "ledger")
    receipts = publisher.publish_many(read_jobs([folder]))
    assert [receipt.warnings for receipt in receipts] == [(), ()]
    for receipt, other in zip(receipts, reversed(receipts), strict=True):
        [post] = ghost.sql("SELECT html FROM posts WHERE id = ?", receipt.post_id)
        link = BeautifulSoup(post["html"], "html.parser").a["href"]
        assert link.replace("__GHOST_URL__", ghost.url) == other.url
        assert httpx.head(other.url, timeout=60).status_code == 200

    # Ghost would give each of these another slug.
    jobs = [new_job(title="Circle one"), new_job(slug="rss"), new_job(slug="free")]
    assert ghost.destination().urls_in_advance(jobs) == [None, None, f"{ghost.url}/free/"]

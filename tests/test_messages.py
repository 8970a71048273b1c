"""An article on a queue."""

import asyncio
import json

import pytest
from pydantic import ValidationError
from support import picture
from temporalio.exceptions import ApplicationError
from temporalio.testing import ActivityEnvironment

from pressonce import Article, AsyncPublisher, Image, InvalidInput
from pressonce.temporal import publish_activity
from pressonce.testing import MemoryDestination


@pytest.fixture
def article(tmp_path):
    """One with every kind of field, whose files are in its folder."""
    picture(tmp_path / "a.png")
    picture(tmp_path / "cover.png", (32, 32))
    (tmp_path / "menu.pdf").write_bytes(b"%PDF-1.4\n%%EOF\n")
    return Article(
        title="Whole",
        markdown="![An A](a.png)\n\n[Menu](menu.pdf)",
        folder=tmp_path,
        featured_image=Image.from_bytes((tmp_path / "cover.png").read_bytes(), caption="Cover"),
        date="2020-01-02T03:04:05+01:00",
        author="12",
        tags=["7", 7],
        terms={"genre": ["Jazz", 3]},
        parent="9",
        menu_order=0,
        sticky=False,
        custom_fields={"price": 5.0, "rooms": [1, {"free": True, "note": None}], "zip": "007"},
        extra={"acf": {"rating": 4}},
        revision=3,
    )


@pytest.mark.parametrize("read", [Article.from_json, Article.model_validate_json])
def test_an_article_arrives_whole_where_its_files_are_not(article, tmp_path, read):
    message = article.model_dump_json()
    contents = [file.read() for file in article.files]
    for name in ("a.png", "cover.png", "menu.pdf"):
        (tmp_path / name).unlink()
    arrived = read(message)
    assert (arrived, arrived.fingerprint) == (article, article.fingerprint)
    assert [file.read() for file in arrived.files] == contents
    assert len(contents) == 3
    assert str(tmp_path) not in message


def test_markdown_is_rendered_by_the_worker_whatever_release_sent_it(article):
    assert json.loads(article.model_dump_json())["html"] == ""


@pytest.mark.parametrize(
    "fields",
    [
        {"featured_image": "a.png"},
        {"html": '<img src="a.png">', "folder": "."},
        {"html": '<img src="a.png">'},
        {"images": {"a.png": {"path": "a.png"}}},
        {"featured_image": {"path": "a.png"}},
        {"fetch_images_from": []},
    ],
)
def test_a_message_cannot_name_a_local_file(tmp_path, monkeypatch, fields):
    monkeypatch.chdir(tmp_path)
    picture(tmp_path / "a.png")
    message = json.dumps({"title": "Hello"} | fields)
    with pytest.raises(InvalidInput):
        Article.from_json(message)
    with pytest.raises(ValidationError):
        Article.model_validate_json(message)


def test_a_worker_may_offer_one_folder_and_no_more(tmp_path):
    folder = tmp_path / "offered"
    folder.mkdir()
    picture(folder / "in.png")
    picture(tmp_path / "out.png")
    assert Article.from_json({"title": "A", "featured_image": "in.png"}, folder=folder).files
    with pytest.raises(InvalidInput, match="outside the project"):
        Article.from_json({"title": "A", "featured_image": "../out.png"}, folder=folder)


@pytest.mark.parametrize("message", ["{", "[]", b"\xff", "{}", None])
def test_a_message_that_is_no_article_is_invalid_input(message):
    with pytest.raises(InvalidInput):
        Article.from_json(message)


def test_the_temporal_activity_takes_a_whole_article_and_no_path(article, tmp_path):
    site = MemoryDestination()

    async def run(fields):
        async with AsyncPublisher(site, ledger=":memory:") as publisher:
            return await ActivityEnvironment().run(publish_activity(publisher), fields)

    receipt = asyncio.run(run({"job_id": "whole", **article.model_dump(mode="json")}))
    assert receipt["fingerprint"] == article.fingerprint
    assert [post.raw for post in site.live] == [article]
    with pytest.raises(ApplicationError, match="cannot set folder"):
        asyncio.run(run({"job_id": "other", "title": "A", "folder": str(tmp_path)}))

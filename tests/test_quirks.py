"""What quirks.py relies on, asked of a real WordPress. Other tests cover the rest of its list."""

import re
import secrets
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from xmlrpc.client import Fault, dumps, loads

import httpx
import pytest
from support import edit_post, new_job, publish, step_of

from pressonce import Held
from pressonce.destinations.wordpress import quirks


def call(site, method, *arguments, user="editor", padding=""):
    """One call, past our own client and its fallbacks. A fault is raised."""
    body = dumps((0, user, site.passwords[user] + padding, *arguments), method)
    reply = httpx.post(f"{site.url}/xmlrpc.php", content=body, timeout=30).text
    [result], _ = loads(reply[reply.index("<methodResponse>") :])
    return result


def new_draft(site, title="A draft"):
    return int(call(site, "wp.newPost", {"post_title": title, "post_status": "draft"}))


def stored(site, post_id):
    return site.sql("SELECT * FROM wp_posts WHERE ID = %s", post_id)[0]


def test_each_test_that_a_quirk_names_exists():
    named = set(re.findall(r"\btest_\w+", Path(quirks.__file__).read_text()))
    sources = "".join(path.read_text() for path in Path(__file__).parent.rglob("test_*.py"))
    assert named
    assert named - set(re.findall(r"def (test_\w+)", sources)) == set()


def test_a_padded_application_password_logs_in(site):
    assert call(site, "wp.getProfile", padding=quirks.PASSWORD_PADDING)["username"] == "editor"


def test_an_unknown_status_lists_every_status(site):
    word = secrets.token_hex(6)
    ids = set()
    for status in ("draft", "pending", "publish", "private", "future", "trash", "in-review"):
        post_id = new_draft(site, word)
        site.sql("UPDATE wp_posts SET post_status = %s WHERE ID = %s", status, post_id)
        ids.add(post_id)
    listed = call(site, "wp.getPosts", {"post_status": quirks.EVERY_STATUS, "s": word})
    assert {int(post["post_id"]) for post in listed} == ids


def test_a_fields_only_edit_saves_the_fields_and_not_the_post(site):
    post_id = new_draft(site)
    backdate = "UPDATE wp_posts SET post_modified = '2020-01-01', post_password = 'x' WHERE ID = %s"
    site.sql(backdate, post_id)
    before = stored(site, post_id)
    with pytest.raises(Fault):
        call(site, "wp.editPost", post_id, quirks.fields_only_edit([{"key": "a", "value": "b"}]))
    assert site.meta(post_id, "a") == ["b"]
    assert stored(site, post_id) == before


def test_a_fields_only_edit_that_misses_its_fault_keeps_a_persons_password(site):
    post_id = new_draft(site)
    site.sql("UPDATE wp_posts SET post_password = 'theirs' WHERE ID = %s", post_id)
    edit = quirks.fields_only_edit([{"key": "a", "value": "b"}])
    del edit["terms"]
    assert call(site, "wp.editPost", post_id, edit) is True
    assert stored(site, post_id)["post_password"] == "theirs"


def test_a_missing_fault_is_reported_and_ends_such_edits(site, proxy, publisher):
    def without_the_fault(request):
        if step_of(request) == "stamp":
            edits.append(request)
            request.body = request.body.replace(b"<name>terms</name>", b"<name>other</name>")
        return request.forward()

    edits = []
    proxy.rule = without_the_fault
    one_process = publisher()
    with suppress(Held):  # on WordPress 6 the save dates the draft, as a person's would
        assert "saves the whole post" in publish(one_process, new_job()).warnings[0]
    assert "saves the whole post" in publish(one_process, new_job()).warnings[0]
    assert len(edits) == 1


def test_a_contributors_draft_gets_its_fields(site, publisher):
    job = new_job(status="pending", custom_fields={"colour": "red"})
    receipt = publish(publisher(user="contributor"), job)
    assert site.meta(receipt.post_id, "colour") == ["red"]


def test_a_drafts_date_floats_until_it_is_published(site):
    post_id = new_draft(site)

    def date_moves():
        site.sql("UPDATE wp_posts SET post_date = '2020-01-01' WHERE ID = %s", post_id)
        edit_post(site, post_id, post_title=secrets.token_hex(4))
        return stored(site, post_id)["post_date"].year != 2020

    assert date_moves()
    call(site, "wp.editPost", post_id, {"post_title": "Claimed"} | quirks.KEEP_UNDATED)
    assert date_moves()
    edit_post(site, post_id, post_status="publish")
    edit_post(site, post_id, post_status="draft")
    assert not date_moves()


def test_a_promoted_post_takes_its_slug_from_its_title(site, connect, publisher):
    word = secrets.token_hex(4)
    receipt = publish(publisher(destination=connect(site.url)), new_job(title=f"Hello {word}"))
    assert stored(site, receipt.post_id)["post_name"] == f"hello-{word}"


def test_xmlrpc_tells_a_scheduled_post_from_a_live_one(site, publisher):
    job = new_job(date=datetime(2040, 1, 1, tzinfo=UTC))
    receipt = publish(publisher(destination=site.destination(xmlrpc=True)), job)
    assert receipt.status == stored(site, receipt.post_id)["post_status"] == "future"


def test_xmlrpc_shows_that_another_authors_draft_is_hidden(site):
    word = secrets.token_hex(6)
    new_draft(site, word)
    own = call(site, "wp.newPost", {"post_title": word, "post_status": "draft"}, user="author")
    query = {"post_status": "draft", "s": word, "orderby": "ID", "number": 1}
    [newest] = call(site, "wp.getPosts", query | {"order": "DESC"}, user="author")
    assert newest["post_id"] == own
    assert call(site, "wp.getPosts", query | {"order": "ASC"}, user="author") == []


def test_a_crash_in_a_hook_is_no_refusal(site):
    post_id = new_draft(site)
    crash = """add_action('save_post', fn() => no_such_function());
        add_filter('gettext', fn($text) => str_replace('critical error', 'Fehler', $text));"""
    with site.plugin(crash), pytest.raises(Fault, match="Fehler") as raised:
        call(site, "wp.editPost", post_id, {"post_title": "Saved"})
    assert raised.value.faultCode == 500
    assert quirks.is_crash(raised.value.faultString)
    assert stored(site, post_id)["post_title"] == "Saved"

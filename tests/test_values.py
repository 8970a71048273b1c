"""Key, marker, fingerprint and errors."""

import json
import pickle
import re
from datetime import UTC, datetime, timedelta, timezone

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

import pressonce
from pressonce import Article, InvalidInput, PressonceError, key_for
from pressonce.content.marker import add_marker, check_label, read_markers, strip_markers
from pressonce.model.key import field_digest

KEY = key_for("order-521")
SCRAPS = [
    "<p>",
    "</p>",
    "<div hidden>",
    "<!--",
    "-->",
    "<script>",
    "</script>",
    '<a href="',
    "<img alt='",
    '"',
    "<",
    ">",
]
SCRAPS += [
    "<pre>",
    "<code>",
    "</code>",
    "<textarea>",
    "<b ",
    "=",
    "text",
    "\n\n",
    "&amp;",
    "<!x",
    "<!-- wp:group -->",
]


def test_stored_formats_never_change():
    # printf order-521 | sha256sum | xxd -r -p | base32
    assert KEY == "pk1cplu2zl5j7fbpwtb2aw3pf5ft3"
    assert Article(title="Hello", html="<p>Hi</p>").fingerprint == "43lixgj5pmhn42iw"
    assert add_marker("<p>Hi</p>", KEY, facts={"input": "abc"}) == (
        f'<p>Hi</p>\n\n<p class="pk-r pk-i-a-b-c">[caption]<sub>Ref: {KEY}</sub><br>[/caption]</p>'
    )


def test_facts_are_read_from_markers_of_every_release():
    facts = {"input": "abc", "as": "publish", "sent": "ds_a2", "source": "h"}
    classes = " ".join(f"pressonce-{name}-{value}" for name, value in facts.items())
    first = f'<p class="pressonce-ref {classes}"><small>Ref: {KEY}</small></p>'
    for body in (first, add_marker("", KEY, facts=facts, hidden=True)):
        [marker] = read_markers(body)
        assert {name: marker.fact(name) for name in facts} == facts
        assert strip_markers(body) == ""


@pytest.mark.parametrize(
    ("form", "is_shielded"),
    [
        ("<p>{}</p>", False),
        ("<!-- wp:separator /--><!-- wp:paragraph --><p>{}</p><!-- /wp:paragraph -->", False),
        ("<!-- wp:code --><pre>{}</pre><!-- /wp:code -->", True),
        ("<!-- wp:cover --><!-- wp:paragraph -->{}<!-- /wp:paragraph --><!-- /wp:cover -->", True),
        ("[box]{}[/box]", True),
        ("<style>{}</style>", True),
    ],
)
def test_only_words_that_an_excerpt_takes_make_a_body_long(form, is_shielded):
    assert ("[caption]" in add_marker(form.format("word " * 200), KEY)) == is_shielded


def test_a_job_id_has_one_key_however_its_accents_are_encoded():
    assert key_for("caf\u00e9") == key_for("cafe\u0301") != key_for("cafe")


@pytest.mark.parametrize("job_id", ["", "  ", None, 521, "a\0b", "x" * 1001])
def test_a_job_id_must_be_text(job_id):
    with pytest.raises(InvalidInput, match="job id"):
        key_for(job_id)


@given(st.lists(st.sampled_from(SCRAPS), max_size=8).map("".join))
def test_no_body_swallows_the_marker(body):
    marked = add_marker(body, KEY)
    assert marked.startswith(body)
    assert [marker.key for marker in read_markers(marked)] == [KEY]
    paragraph = BeautifulSoup(marked, "html5lib").find("p", class_="pk-r")
    assert paragraph.get_text() == f"[caption]Ref: {KEY}[/caption]"
    assert not paragraph.find_parent(["div", "pre", "code", "textarea", "script", "a"])


@pytest.mark.parametrize(
    "body",
    ["<p>Hi &amp; bye</p>\n", "<!-- wp:paragraph -->\n<p>Hi</p>\n<!-- /wp:paragraph -->", "Hi"],
)
def test_a_marker_in_the_input_is_removed(body):
    assert Article(title="T", html=add_marker(body, KEY)).html.strip() == body.strip()
    assert strip_markers(body) == body


def test_a_classic_body_gets_no_block_comment_as_that_would_turn_off_its_paragraphs():
    assert "wp:" not in add_marker("One\n\nTwo", KEY)
    assert "<!-- /wp:paragraph -->" in add_marker("<!-- wp:separator /-->", KEY)


@pytest.mark.parametrize(
    "form",
    [
        "<p>Ref: {}</p>",
        "Text\n\nRef: {}",
        "<P>Réf.&nbsp;: <em>{}</em></P><p>More</p>",
        "<div>Article id: {}</div>",
    ],
)
def test_a_marker_is_known_by_its_text_alone(form):
    assert [marker.key for marker in read_markers(form.format(KEY))] == [KEY]


@pytest.mark.parametrize(
    "form",
    [
        "<p>The key we gave it was: {}</p>",
        "<p>Ref: {} is how it looks.</p>",
        "<pre>\n\nRef: {}\n\n</pre>",
        "<p>Ref: {}x</p>",
        '<p><a href="/?name={}">See</a></p>',
    ],
)
def test_a_quoted_key_is_no_marker(form):
    assert read_markers(form.format(KEY)) == []


@pytest.mark.parametrize("label", ["", "this is a whole sentence", "<b>", "a: b"])
def test_a_label_that_could_not_be_recognised_is_refused(label):
    with pytest.raises(InvalidInput, match="label"):
        check_label(label)


def test_the_fingerprint_covers_the_status_and_not_the_time_zone():
    def fingerprint(**fields):
        return Article(title="T", html="x", **fields).fingerprint

    noon = datetime(2030, 1, 1, 12, tzinfo=UTC)
    assert fingerprint() != fingerprint(status="draft")
    assert fingerprint(date=noon) == fingerprint(date=noon.astimezone(timezone(timedelta(hours=9))))


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"status": "live"}, "status"),
        ({"status": "future"}, "needs a date"),
        ({"date": datetime(2030, 1, 1)}, "timezone"),
        ({"html": "a\x0bb"}, "U+000B"),
        ({"html": "x" * 10_000_001}, "at most"),
        ({"title": "", "html": " "}, "neither"),
        ({"body": "x"}, "body"),
    ],
)
def test_a_bad_article_names_the_cause(fields, cause):
    with pytest.raises(InvalidInput, match=re.escape(cause)):
        Article(**{"title": "T", "html": "x"} | fields)


@pytest.mark.parametrize("name", pressonce.__all__)
def test_every_public_name_loads_and_every_error_survives_pickling(name):
    thing = getattr(pressonce, name)
    if isinstance(thing, type) and issubclass(thing, PressonceError):
        twin = pickle.loads(pickle.dumps(thing("No.", post_id="7", url="https://example.com/7")))
        assert (type(twin), str(twin), twin.post_id, twin.url) == (
            thing,
            "No.",
            "7",
            "https://example.com/7",
        )
        assert twin.retryable == (twin.exit_code == 75)


@pytest.mark.parametrize(
    "extra",
    [
        *({name: "x"} for name in ("status", "post_status", "Status", "content", "slug", "ID")),
        *({name: "x"} for name in ("password", "date_gmt", "featured_media", "lang", "_method")),
        *({name: "x"} for name in ("sticky", "menuOrder", "meta[publication_key]", "meta.x")),
        {"meta": {"colour": "red"}},
        {"pressonce_fields": {}},
        {"acf": {"rows": [{"Publication_Key": "x"}]}},
        {"acf": {"_pressonce_state": "x"}},
    ],
)
def test_extra_cannot_set_what_is_ours_or_has_a_name(extra):
    with pytest.raises(InvalidInput, match="extra: "):
        Article(title="A", extra=extra)


@pytest.mark.parametrize(
    "fields",
    [
        {"tags": [True]},
        {"tags": [0]},
        {"parent": ""},
        {"menu_order": 2**31},
        {"terms": {"genre": "Jazz"}},
        {"terms": {"post_tag": ["a"]}},
        {"custom_fields": {"a": None}},
        {"custom_fields": {"a": [float("nan")]}},
        {"custom_fields": {"a": {1: 2}}},
        {"custom_fields": {"a": ["\0"]}},
        {"custom_fields": {"a": b"x"}},
        {"custom_fields": {"a": json.loads("[" * 30 + "]" * 30)}},
    ],
)
def test_a_wrong_value_is_refused_by_its_fields_name(fields):
    with pytest.raises(InvalidInput, match=next(iter(fields))):
        Article(title="A", **fields)


def test_unset_false_zero_and_text_are_different_inputs():
    inputs = [{}, {"sticky": False}, {"menu_order": 0}, {"tags": [7]}, {"tags": ["7"]}]
    assert len({Article(title="A", **fields).fingerprint for fields in inputs}) == len(inputs)


def test_custom_fields_are_compared_by_value():
    assert field_digest({"a": 5.0, "b": ["x\r\ny"]}) == field_digest({"b": ["x\ny"], "a": "5"})
    different = [[1, 2], [2, 1], "[1, 2]", True, "true", False, 0, "", []]
    assert len(set(map(field_digest, different))) == len(different)

"""Ids, typed values and the site's own fields, as files spell them."""

import pytest

from pressonce import InvalidInput
from pressonce.sources import read_jobs


@pytest.fixture
def read(tmp_path):
    def read(text, name="post.md"):
        (tmp_path / name).write_text(text)
        [job] = read_jobs([tmp_path / name])
        return job.article

    return read


def matter(lines):
    return f"---\ntitle: Hello\n{lines}\n---\nText."


@pytest.mark.parametrize(
    ("lines", "field", "value"),
    [
        ("tags: [7, '7', 2024, 007, soup]", "tags", (7, "7", "2024", "007", "soup")),
        ("category: 12", "categories", (12,)),
        (
            "terms: {genre: [Jazz, 3], mood: calm}",
            "terms",
            {"genre": ("Jazz", 3), "mood": ("calm",)},
        ),
        ("parent: 12", "parent", 12),
        ("parent: '12'", "parent", "12"),
        ("parent: 0", "parent", None),
        ("menu_order: 0", "menu_order", 0),
        ("sticky: no", "sticky", False),
        ("comment_status: Closed", "comment_status", "closed"),
        ("template: wide.php", "template", "wide.php"),
        ("lang: no", "language", "no"),
        ("seoTitle: 1984", "seo_title", "1984"),
        ("extra: {acf: {stars: 4}}", "extra", {"acf": {"stars": 4}}),
        (
            "meta: {a: 5, b: '5', c: 1.10, d: [true, ~, 0.5], e: no, f: ~}",
            "custom_fields",
            {"a": 5, "b": "5", "c": "1.10", "d": [True, None, 0.5], "e": "no"},
        ),
    ],
)
def test_front_matter_gives_each_field(read, lines, field, value):
    assert repr(getattr(read(matter(lines)), field)) == repr(value)


def test_a_json_number_is_an_id_and_json_text_is_a_name(read):
    row = '{"job_id":1,"title":"A","html":"x","tags":[2024,"7"],"meta:n":0,"meta:x":1.5}'
    article = read(row, "queue.jsonl")
    assert (article.tags, article.custom_fields) == ((2024, "7"), {"n": 0, "x": 1.5})


def test_a_spreadsheet_gives_terms_and_a_parent_by_job_id(read):
    queue = "job_id,title,html,tags,terms:my_genre,parent,meta:zip\n2,A,x,7|'404',Jazz|3,1,12345\n"
    article = read(queue, "queue.csv")
    assert (article.tags, article.terms) == ((7, "404"), {"my_genre": ("Jazz", 3)})
    assert (article.parent, article.custom_fields) == ("1", {"zip": "12345"})


@pytest.mark.parametrize(
    "text",
    [
        matter("layout: post\nweight: 3"),
        '+++\ntitle = "Hello"\ntemplate = "page.html"\n[extra]\nauthor = "Ada"\n+++\nText.',
        matter("template: blog-post\nsticky: 100\njob_ignore: [template, sticky]"),
    ],
)
def test_a_generators_own_settings_are_passed_over(read, text):
    assert read(text).given == {"title", "html", "markdown", "former_fingerprint"}


@pytest.mark.parametrize("line", ["sticky: 100", "parent: [a]", "terms: net 30", "extra: x"])
def test_a_value_that_cannot_be_ours_is_refused_with_a_way_out(read, line):
    with pytest.raises(InvalidInput, match=f"post.md:3: .*job_ignore: {line.split(':')[0]}"):
        read(matter(line))

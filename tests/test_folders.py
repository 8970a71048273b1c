"""Folders as site generators and note apps keep them."""

import re
import tracemalloc
from datetime import datetime
from pathlib import Path

import pytest
from support import picture

from pressonce import InvalidInput
from pressonce.sources import read_jobs
from pressonce.sources.documents import read_document
from pressonce.sources.entry import Origin
from pressonce.sources.fields import read_fields
from pressonce.sources.folders import find_inputs
from pressonce.sources.passed_over import passed_over

NOWHERE = Origin("standard input", None)


def page(matter="", body="Text."):
    return f"---\ntitle: Hello\n{matter}\n---\n{body}\n"


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(files):
        for name, text in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            if name.endswith(".png"):
                picture(tmp_path / name)
            else:
                Path(name).write_text(text)

    return write


@pytest.fixture
def article(write):
    def article(text, name="post.md", beside=()):
        write({name: text, **dict.fromkeys(beside, "")})
        [job] = read_jobs([name])
        return job.article

    return article


def job_ids(*paths):
    return [job.job_id for job in read_jobs(paths)]


def skipped():
    return dict(find_inputs([Path()]).skipped)


def test_skipped_files_are_named_with_the_reason(write):
    names = ("a.md", "CHANGELOG.md", "_notes/b.md", ".github/c.md", "themes/x/d.md", "f.mdx")
    write({**dict.fromkeys(names, page()), "hugo.toml": "", "e.md": page("skip_file: Yes")})
    assert job_ids(".") == ["a.md"]
    assert skipped() == {
        "CHANGELOG.md": "a repository's own file",
        "_notes": "its name starts with _",
        "e.md": "skip_file",
        "f.mdx": "a format that is not read",
        "themes": "the generator's own folder",
    }


def test_skip_file_holds_for_a_named_file_and_a_doubtful_value_is_refused(write):
    write({f"{word}.md": page(f"skip_file: {word}") for word in ("yes", "no", "later")})
    assert job_ids("yes.md", "no.md") == ["no.md"]
    with pytest.raises(InvalidInput, match="says to skip it"):
        read_jobs(["later.md"])


@pytest.mark.parametrize(
    ("sign", "root"), [("hugo.yaml", "x"), ("x/_index.md", "x"), ("a.txt", "content")]
)
def test_side_files_of_a_bundle_get_no_post(write, sign, root):
    names = ("index.md", "index.fr.md", "notes.md", "old/index.md")
    write({sign: "", **{f"{root}/walk/{name}": page() for name in names}})
    assert job_ids(".") == ["index.fr.md", "index.md"]
    assert job_ids(*(f"{root}/walk/{name}" for name in names)) == ["index.md", "index.fr.md"]
    assert "bundle" in skipped()[f"{root}/walk/notes.md"]


@pytest.mark.parametrize(("sign", "root"), [("a.txt", "x"), ("astro.config.mjs", "src/content")])
def test_elsewhere_the_files_beside_an_index_are_pages(write, sign, root):
    write({sign: "", f"{root}/guide/index.md": page(), f"{root}/guide/setup.md": page()})
    assert job_ids(".") == ["index.md", "setup.md"]


def test_bundles_outside_a_project_get_longer_ids_only_where_they_would_clash(write):
    write({"blog/one/index.md": page(), "blog/plain.md": page()})
    assert job_ids("blog") == ["plain.md", "index.md"]
    write({"blog/two/index.md": page()})
    assert job_ids("blog") == job_ids(".") == ["plain.md", "one/index.md", "two/index.md"]


def test_an_index_that_is_alone_in_having_no_job_id_keeps_its_name_as_one(write):
    write({"one/index.md": page("Job-ID: first"), "two/index.md": page()})
    assert job_ids(".") == ["first", "index.md"]


def test_an_author_may_be_a_table_with_a_name(article):
    assert article(page("author: {name: editor, picture: a.png}")).author == "editor"


@pytest.mark.parametrize("project", [[".git/HEAD"], []])
@pytest.mark.parametrize(
    ("name", "settings", "served"),
    [
        ("www/_posts/a.md", "www/_config.yml", "www/i/c.png"),
        ("www/content/a.md", "www/hugo.toml", "www/static/i/c.png"),
        ("www/src/pages/a.md", "www/astro.config.ts", "www/public/i/c.png"),
        ("www/source/_posts/a.md", "www/_config.yml", "www/source/i/c.png"),
    ],
)
def test_images_are_found_from_the_sites_root(article, project, name, settings, served):
    read = article(page(body="![](/i/c.png)"), name, [settings, served, *project])
    assert read.images["/i/c.png"].path == Path(served).resolve()


def test_a_site_below_the_repository_keeps_job_ids_from_the_repository(write):
    write({".git/HEAD": "", "www/_config.yml": "", "www/_posts/2021-05-06-a.md": page()})
    assert job_ids("www") == ["www/_posts/2021-05-06-a.md"]


@pytest.mark.parametrize("name", ["a.md", "_posts/a.md", "a.html"])
@pytest.mark.parametrize(
    "comment",
    ["{% comment %}secret {{ a.b }}{% endcomment %}", "{::comment}secret{:/}", "{# secret #}"],
)
def test_comments_reach_no_destination(article, name, comment):
    read = article(page(body=f"Before {comment} after."), name)
    assert "secret" not in f"{read.html}{read.markdown}"
    assert "after." in read.html


def test_a_comment_does_not_get_into_the_title_and_an_open_one_is_refused(article):
    read = article("%%\nsecret\n%%\n# Prices %%secret%%\nText.")
    assert (read.title, read.markdown) == ("Prices", "Text.")
    with pytest.raises(InvalidInput, match=r":6: .*never closed"):
        article(page(body="Text.\n%% secret"))


@pytest.mark.parametrize("name", ["a.md", "_posts/a.md", "a.html"])
@pytest.mark.parametrize(
    "tag", ["{% vimeo 12 %}", '{{ map(city="Oslo") }}', "{{< tweet 1 >}}", "{{ site.title }}"]
)
def test_a_template_tag_is_refused_in_every_folder(article, name, tag):
    with pytest.raises(InvalidInput, match=f":6: .*{re.escape(tag)}"):
        article(page(body=f"Text.\n{tag}"), name)


def test_devto_keeps_its_own_tags_but_not_a_generators():
    def markdown(body):
        entry = read_document(page(body=body), NOWHERE, is_html=False, runs_liquid=True)
        return entry.values["markdown"]

    assert markdown("{% vimeo 12 %}{% comment %}secret{% endcomment %}") == "{% vimeo 12 %}\n"
    for tag in ("{% include a.html %}", "{{< tweet 1 >}}"):
        with pytest.raises(InvalidInput, match="template tag"):
            markdown(tag)


def test_braces_are_prose_unless_the_generator_would_fill_them_in(article):
    body = "Dear {{ name }}, take {a, b}."
    assert body in article(page(body=body)).html
    assert body in article(page("render_with_liquid: false", body), "_posts/a.md").html
    with pytest.raises(InvalidInput, match="template tag"):
        article(page(body=body), "_posts/a.md")


@pytest.mark.parametrize("name", ["_posts/a.md", "a.html"])
def test_raw_tags_are_taken_off(article, name):
    html = article(page(body="Type {% raw %}{{ page.url }}{% endraw %} there."), name).html
    assert "Type {{ page.url }} there." in html


def test_a_wrapped_paragraph_in_an_html_file_is_one_line(article):
    assert "<p>One two.</p>" in article(page(body="<p>One\ntwo.</p>"), "a.html").html


@pytest.mark.parametrize(
    ("text", "categories", "tags", "terms"),
    [
        (
            page("tags: [a]\ntaxonomy:\n  category: [News]\n  post_tag: [b]\n  genre: Jazz"),
            ("News",),
            ("a", "b"),
            {"genre": ("Jazz",)},
        ),
        (
            '+++\n[taxonomies]\ncategories = ["News"]\ntags = ["b"]\nseries = ["c"]\n+++\nText',
            ("News",),
            ("b",),
            {},
        ),
        (page("categories:\n- [Sport, Judo]\n- News"), ("Sport/Judo", "News"), (), {}),
    ],
)
def test_nested_taxonomies_are_read(article, text, categories, tags, terms):
    read = article(text)
    assert (read.categories, read.tags, read.terms) == (categories, tags, terms)


@pytest.mark.parametrize(
    ("matter", "alt"),
    [
        ("image: c.png", ""),
        ("thumbnail: c.png", ""),
        ("images: [c.png, d.png]", ""),
        ("banner: '[[c.png]]'", ""),
        ("heroImage: ./c.png\nheroImageAlt: A cat", "A cat"),
        ("feature_image: c.png\nfeature_image_alt: A cat", "A cat"),
        ("cover: {image: c.png, alt: A cat}", "A cat"),
        ("image: {path: /c.png, alt: A cat}", "A cat"),
        ("header: {overlay_image: c.png, image_description: A cat}", "A cat"),
        ("params: {cover: {src: c.png, alt: A cat}}", "A cat"),
    ],
)
def test_a_cover_is_found_under_its_usual_names(article, matter, alt):
    cover = article(page(matter), beside=["c.png"]).featured_image
    assert (cover.name, cover.alt) == ("c.png", alt)


def test_a_missing_cover_is_an_error_only_under_our_own_names(article):
    assert article(page("image: gone.png")).featured_image is None
    with pytest.raises(InvalidInput, match="does not exist"):
        article(page("cover: gone.png"))


@pytest.mark.parametrize(
    ("name", "matter"),
    [
        ("a.md", "published: 2021-05-06"),
        ("a.md", "published: May 6, 2021"),
        ("2021-05-06-a.md", ""),
        ("2021-05-06-a/index.md", ""),
        ("2021/05/06/a.md", ""),
        ("a.md", "path: 2021/05/06/a"),
        ("2019-01-01-a.md", "date: 2021-05-06"),
    ],
)
def test_a_date_is_found_where_generators_keep_it(article, name, matter):
    assert article(page(matter), name, ["pressonce.toml"]).local_date == datetime(2021, 5, 6)


def test_published_as_a_date_does_not_publish_a_draft(article):
    assert article(page("published: 2021-05-06\ndraft: true")).status == "draft"


@pytest.mark.parametrize(
    ("name", "beside", "matter", "slug"),
    [
        ("_posts/2021-05-06-rye.md", [], "", "rye"),
        ("_posts/2021-05-06-rye.md", [], "permalink: /:year/:title/", "rye"),
        ("_posts/2021-05-06-rye.md", [], "permalink: /bread/oat.html", "oat"),
        ("source/_posts/rye.md", ["_config.yml"], "", "rye"),
        ("content/rye/index.md", ["hugo.toml"], "", "rye"),
        ("content/Dark Rye.md", ["hugo.toml"], "", "dark-rye"),
        ("content/rye.md", ["hugo.toml"], "url: /oat/\nslug: own", "own"),
        ("src/rye.md", [".eleventy.js"], "permalink: oat/index.html", "oat"),
        ("rye.md", [], "slug: /bread/oat/", "oat"),
        ("rye.md", [], "url: https://example.com/oat", None),
    ],
)
def test_a_post_keeps_the_slug_that_its_generator_gave_it(article, name, beside, matter, slug):
    assert article(page(matter), name, beside).slug == slug


@pytest.mark.parametrize(
    "name", ["Dark rye.md", "dark-rye.md", "2021-05-06-dark_rye.md", "dark-rye/index.md"]
)
def test_the_files_name_is_the_title_of_last_resort(article, name):
    assert article("Text.", name).title == "Dark rye"


def test_a_piece_of_markup_is_not_given_a_title(article):
    with pytest.raises(InvalidInput, match="no title"):
        article("<footer>Text</footer>", "footer.html")


def test_the_names_that_nothing_read_are_listed_as_typed():
    matter = (
        "Reading Time: 3\nempty:\ntype: page\nheroImage: gone.png\npermalink: /a/\n"
        "taxonomies: {tags: [a], series: [b]}\nlayout: post\njob_ignore: layout\n"
        "image: mdi:home\nDate: git Created"
    )
    entry = read_document(page(matter), NOWHERE, is_html=False)
    read_fields(entry, NOWHERE, None)
    assert passed_over(entry) == ["Reading Time", "heroImage", "taxonomies.series", "image", "Date"]


def test_yaml_aliases_and_merges_are_read_whole(article):
    read = article(page("tags: &both [a, b]\ncategories: *both\n<<: {draft: true, title: Other}"))
    assert (read.categories, read.status, read.title) == (("a", "b"), "draft", "Hello")


def multiplied(first, each):
    lines = [f"a{n + 1}: &a{n + 1} " + each.format(f"*a{n}, " * 9) for n in range(12)]
    return "\n".join([f"a0: &a0 {first}", *lines])


@pytest.mark.parametrize(
    "matter",
    [
        multiplied("[]", "[{}]"),
        multiplied("{b: c}", "{{<<: [{}]}}"),
        f"a: &a {'x' * 50_000}\nb: [{'*a, ' * 1000}]",
        "a: &a [*a]",
        "a: " + "[" * 200 + "]" * 200,
    ],
    ids=["lists", "merges", "text", "circle", "depth"],
)
def test_yaml_that_stands_for_too_much_is_refused_in_little_memory(matter):
    tracemalloc.start()
    try:
        with pytest.raises(InvalidInput, match="front matter is refused"):
            read_document(page(matter), NOWHERE, is_html=False)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 50 * 2**20


def test_so_is_such_yaml_in_a_sites_settings(article, write):
    write({"_config.yml": multiplied("{published: false}", "{{<<: [{}]}}")})
    with pytest.raises(InvalidInput, match="cannot be read"):
        article(page(), "_posts/a.md")

import re
import tracemalloc
from itertools import count
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from pressonce import Article, InvalidInput
from pressonce.content.blocks import split_heading, to_blocks
from pressonce.content.dialects import template_tags, without_comments, without_raw_tags
from pressonce.content.unrendered import unrendered
from pressonce.content.wrapping import with_lines_joined
from pressonce.destinations.bluesky.text import _flatten


def page(markdown):
    return BeautifulSoup(to_blocks(markdown), "html.parser")


def shown(markdown):
    return page(markdown).get_text().strip()


def test_headings_get_githubs_anchors_or_their_own():
    made = page("# Oil & `wax`!\n## Tyres\n### Tyres\n###### Über uns\n## Bell {#ring}")
    headings = made.select(".wp-block-heading")
    assert [each["id"] for each in headings] == ["oil--wax", "tyres", "tyres-1", "über-uns", "ring"]
    assert headings[-1].text == "Bell"


def test_tasks_get_boxes():
    assert [item.text for item in page("- [x] map\n- [ ] *rope*").select("li")] == [
        "☑ map",
        "☐ rope",
    ]


def test_bare_addresses_become_links_unless_wordpress_would_embed_them():
    made = page("See https://a.example/x_y_z, www.b.example.\n\nhttps://youtu.be/a_b_c")
    assert [link["href"] for link in made.select("a")] == [
        "https://a.example/x_y_z",
        "http://www.b.example",
    ]
    assert "<p>https://youtu.be/a_b_c</p>" in str(made)


@pytest.mark.parametrize(
    ("markdown", "title"),
    [
        ("> [!TIP]\n> Go.", "Tip"),
        ("> [!TIP]\n>\n> Go.", "Tip"),
        ("> [!tip]- Early\n> Go.", "Tip: Early"),
        (":::tip\nGo.\n:::", "Tip"),
        (":::tip[Early]\nGo.\n:::", "Tip: Early"),
    ],
)
def test_an_alert_is_a_quote_under_its_title(markdown, title):
    assert [each.text for each in page(markdown).select(".markdown-alert-tip p")] == [title, "Go."]


@pytest.mark.parametrize(
    ("info", "name"),
    [
        ("c++", "cpp"),
        ("C#", "csharp"),
        ("objective-c", "objective-c"),
        ("rust,ignore", "rust"),
        ("{r echo=FALSE}", "r"),
        ('js"><b>', "js"),
    ],
)
def test_code_keeps_its_language(info, name):
    assert page(f"```{info}\nx\n```").pre["class"] == ["wp-block-code", f"language-{name}"]


def test_emoji_names_become_emoji():
    assert shown("Done :tada: at 1:100:2 :nonesuch: `:tada:`") == (
        "Done 🎉 at 1:100:2 :nonesuch: :tada:"
    )


@pytest.mark.parametrize(
    "tex",
    [
        r"So $p*q*r$, $2*a*b$ and $\{u\}_1 < \{v\}_2$.",
        r"So \(k^2\), \(x\) and \[a_1 = b_1 \, c\].",
        "$$\na & b \\\\\n- c \\, g'(t)\n$$",
        "Thus\n$$a \\\\ *b*$$ holds.",
        "\\begin{align}\na \\\\ *b*\n\\end{align}",
    ],
)
def test_tex_is_kept_as_typed(tex):
    assert shown(tex) == tex


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        ("From $5 *to* $10.", "From $5 to $10."),
        ("$5 *or* 6$ each", "$5 or 6$ each"),
        ("Pay $5, see `$HOME`.", "Pay $5, see $HOME."),
        ("**$5**/**$6**", "$5/$6"),
        (r"See \[1\] \(and more\), \$x\$", "See [1] (and more), $x$"),
    ],
)
def test_prices_and_escaped_brackets_are_not_tex(markdown, text):
    assert shown(markdown) == text


@pytest.mark.parametrize(
    "shortcode",
    [
        '[video src="https://a.example/_a_.mp4" loop="on"]',
        '[caption width="20" caption="A *b* c"]Text[/caption]',
        "[embed]https://a.example/v[/embed]",
        "[youtube https://a.example/v]",
    ],
)
def test_a_shortcode_is_stored_as_typed(shortcode):
    assert f"<p>{shortcode}</p>" in to_blocks(shortcode)


def test_a_link_or_code_that_looks_like_a_shortcode_is_not_one():
    assert page('[set a="b"](https://a.example)').a.text == 'set a="b"'
    assert "[" not in to_blocks('- a\n\n  ```\n  [video src="a"]\n  ```')


@pytest.mark.parametrize(
    ("html", "joined"),
    [
        ("<p>a\n  <b>b</b>\r\nc</p>\n<p>d<br>\ne</p>", "<p>a <b>b</b> c</p>\n<p>d<br> e</p>"),
        ("<div><pre>a\n<b>b\n</b></pre><script>a\nb</script></div>", None),
        ("Classic editor\n\nline\nbreak", None),
    ],
)
def test_wrapped_lines_are_joined_only_where_they_flow(html, joined):
    assert with_lines_joined(html) == (joined or html)
    assert Article(title="A", html=html).html == html


COMMENTS = [
    ("%%", "%%"),
    ("{::comment}", "{:/comment}"),
    ("{::comment}", "{:/}"),
    ("{% comment %}", "{% endcomment %}"),
    ("{%- comment -%}{% comment %}{% endcomment %}", "{%- endcomment -%}"),
    ("{% # ", "%}"),
    ("{# ", " #}"),
    ("{#", "#}"),
    ("{{/* ", " */}}"),
    ("{{< comment >}}", "{{< /comment >}}"),
    ("{{!-- ", " --}}"),
    ("{/* ", " */}"),
    ("<!--", "-->"),
]


@pytest.mark.parametrize(("opening", "closing"), COMMENTS)
def test_comments_are_taken_out_except_in_code(opening, closing):
    comment = f"{opening}secret{closing}"
    with_fence = f"{opening}\n\nsecret\n```\n{closing}"
    source = f"{with_fence}\n# Title {comment}\n\n- a `\n- b {comment} `\n\n<div>{comment}</div>"
    assert "secret" not in without_comments(source) + to_blocks(source)
    assert split_heading(source)[0] == "Title"

    code = f"`` {comment} ``\n\n    {comment}\n\n> - ~~~\n>   {comment}\n\n<pre>{comment}</pre>"
    assert without_comments(code) == code


@pytest.mark.parametrize("opening", [opening for opening, _ in COMMENTS])
def test_an_unclosed_comment_is_refused(opening):
    with pytest.raises(InvalidInput, match=r"Line 3 of the body: .* never closed"):
        Article(title="A", markdown=f"One\n\nTwo {opening}secret")


def test_comments_that_wordpress_reads_stay():
    html = '<!-- wp:x {"a":1} --><p>%%NAME%%<!-- secret --></p><!-- /wp:x --><!--more-->'
    assert without_comments(html, is_html=True) == html.replace("<!-- secret -->", "")


def test_a_comment_on_its_own_line_leaves_the_structure_alone():
    assert len(page("|a|\n|-|\n|b|\n%% c %%\n|d|").select("td")) == 2
    assert len(page("a\n<!-- b -->\nc").select("p")) == 2


def test_raw_tags_are_taken_off_and_what_they_hold_is_text():
    source = "{% raw %}\n```\n{{ a.b }}\n```\n{# c #}\n{% endraw %}\n`{% raw %}{{ d }}{% endraw %}`"
    assert without_raw_tags(source) == "```\n{{ a.b }}\n```\n{# c #}\n`{{ d }}`"
    assert "{# c #}" in shown(source)
    assert template_tags(source) == []
    assert shown("`{% raw %}` and `{% endraw %}`") == "{% raw %} and {% endraw %}"


@pytest.mark.parametrize(
    ("tag", "kind"),
    [
        ("{% vimeo 12 %}", "liquid"),
        ('{{< figure src="a" >}}', "shortcode"),
        ('{{ plot(of="b") }}', "expression"),
        ("{{ site.url }}", "expression"),
        ("<% tp.date.now() %>", "script"),
        ("{{ name }}", "variable"),
    ],
)
def test_template_tags_are_found_with_their_line(tag, kind):
    assert template_tags(f"%%\n{tag}\n%%\n`{tag}`\n\nSee {tag}") == [(tag, 6, kind)]


def test_a_highlight_is_marked_and_a_comparison_is_not():
    marked = page("An ==*early* frost==, if a==b or c == d, and `==code==`.").select("mark")
    assert [str(each) for each in marked] == ["<mark><em>early</em> frost</mark>"]


def test_a_block_of_c_in_prose_is_no_comment():
    assert shown("Write { /* empty */ } there.").count("empty") == 1


def test_a_fence_in_a_comment_hides_no_tag():
    assert template_tags("%%\n```\n%%\n\n{{ a.b }}") == [("{{ a.b }}", 5, "expression")]


def test_a_backslash_escapes_a_comment_only_in_markdown():
    assert shown(r"50\%% and \<!-- a -->") == "50%% and <!-- a -->"
    assert without_comments(r"C:\<!-- secret -->", is_html=True) == "C:\\"


def test_hidden_text_is_not_sent_to_bluesky():
    article = Article(title="A", markdown="Open %%secret%% now. <!-- secret -->")
    assert _flatten(article.html) == "Open now."


def test_how_markdown_is_rendered_is_no_part_of_the_fingerprint(monkeypatch):
    before = Article(title="A", markdown="## B")
    monkeypatch.setattr("pressonce.model.article.to_blocks", lambda source: "<p>Other</p>")
    after = Article(title="A", markdown="## B")
    assert after.html != before.html
    assert after.fingerprint == before.fingerprint


def test_braces_in_prose_are_text():
    prose = r"Sets {{1, 2}, {3}}, {a}, {% of all}, {# of cats}, {{ and }so on, $x^{{a.b}}$."
    assert template_tags(prose) == []
    assert shown(prose) == prose


def test_markup_that_nothing_draws_is_quoted():
    assert unrendered("```mermaid\na\n```\n\nText\n{: .wide}\n\n`{:toc}` {a}") == [
        "The ```mermaid block is published as code, and is not drawn.",
        "{: .wide} is published as text.",
    ]


def nested_list(depth):
    return "".join(f"{'  ' * level}- item{level}\n" for level in range(depth)) + "\nEnd"


def test_forty_levels_are_read_whole():
    assert re.findall(r"item\d+|End", shown(nested_list(40)))[-2:] == ["item39", "End"]


@pytest.mark.parametrize(
    ("markdown", "said"),
    [
        (nested_list(60), "Line 42 of the body: .* too deeply"),
        (">" * 500 + " a", "too deeply"),
        ("[" * 50_000, "too deeply"),
        ("*a " * 400 + "b" + " c*" * 400, "too deeply"),
        ("![" + "*a " * 400 + "b" + " c*" * 400 + "](https://a.example)", "too deeply"),
        (f"[a]: https://a.example/{'x' * 50_000}\n\n" + "[a] " * 2000, "over 10 MB"),
    ],
    ids=["list", "quote", "brackets", "emphasis", "alt", "references"],
)
def test_too_much_is_refused_in_little_memory(markdown, said):
    tracemalloc.start()
    try:
        with pytest.raises(InvalidInput, match=said):
            Article(title="A", markdown=markdown)
        assert tracemalloc.get_traced_memory()[1] < 30_000_000
    finally:
        tracemalloc.stop()


# In these forms W stands for a word that readers see, and H for one that they must not.
SPANS = [
    "W",
    "*W*",
    "**W",
    "W_",
    "~~W~~",
    "`W`",
    "$W$",
    "$5 W",
    "\\(W^2\\)",
    "\\[W\\]",
    "[W]",
    "[W](https://a.example)",
    "{W}",
    "<b>W</b>",
    '[W a="W"]',
    "![W `W` $W$](https://a.example/i.png)",
    "https://a.example/W",
    "W | W",
    "W &amp; W",
    "^[W]",
    "W %%H%%",
    "W <!-- H -->",
    "W {# H #}",
    "{% raw %}W{% endraw %}",
]
LINES = [
    "@",
    "# @",
    "## @ {#id}",
    "@\n===",
    "- @",
    "1. @",
    "- [x] @",
    "- [ ] @",
    "> @",
    "> [!NOTE]\n> @",
    "> [!info] @",
    ":::tip @\n@\n:::",
    "|@|\n|-|",
    "|W|W|\n|-|-|\n|@|@|@|",
    "$$\nW\n$$",
    "$$ W",
    "```\nW\n```",
    "<div>\n\n@\n\n</div>",
    "---",
    "\\begin{align}W\\end{align} W",
    "$$W$$ W",
]
spans = st.lists(st.sampled_from(SPANS), min_size=1, max_size=4).map(" ".join)
blocks = st.tuples(st.sampled_from(LINES), spans, st.sampled_from(["", "> ", "- ", "> - > "]))


@given(st.lists(blocks, min_size=1, max_size=5), st.sampled_from(["\n", "\n\n"]))
def test_no_visible_word_is_lost_and_no_hidden_one_shown(parts, between):
    chunks = []
    for form, text, prefix in parts:
        following = "\n" + prefix.replace("-", " ")
        chunks.append(prefix + form.replace("@", text).replace("\n", following))
    numbers = count()
    source = re.sub("W", lambda _: f"word{next(numbers)}x", between.join(chunks))

    made = page(source.replace("H", "secret"))
    text = made.get_text() + "".join(image["alt"] for image in made.select("img"))
    assert set(re.findall(r"word\d+x", text)) == set(re.findall(r"word\d+x", source))
    assert "secret" not in str(made)


def test_the_table_in_the_docs_is_true():
    docs = Path(__file__).parents[1].joinpath("docs/markdown.md").read_text()
    comments = docs.split("## Comments")[1].split("\n## ")[0]
    examples = re.findall(r"`([^`]*note[^`]*)`", comments)
    assert len(examples) > 10
    assert [shown(example) for example in examples] == [""] * len(examples)

"""What counts as a change to a body, and what is only an editor's way of writing it."""

import pytest

from pressonce.content.marker import add_marker
from pressonce.content.shown import shown_digest


def block(inner, name="paragraph"):
    return f"<!-- wp:{name} -->\n{inner}\n<!-- /wp:{name} -->"


REWRITES = [
    ("<p>One</p>\n<p>Two<br />\nthree</p>", "One\r\n\r\nTwo\r\nthree"),
    ("One\n\nTwo", block("<p>One</p>") + "\n\n" + block("<p>Two</p>")),
    (block("<p>&quot;A&quot;\nb &#91;</p>"), block('<p>"A" b [</p>')),
    (block("<p>a<br />\nb</p>"), block("<p>a<br>b</p>")),
    ("<b><i>a</i></b><b> b</b>", "<em><strong>a</strong></em> <strong>b</strong>"),
    ("<ul><li>a<li>b</ul>", '<ul class="wp-block-list">\n<li>a</li>\n\n<li>b</li>\n</ul>'),
    ("<table><tr><td>a</td></tr></table>", "<table><tbody><tr><td>a</td></tr></tbody></table>"),
    ("<img src=a.png>", '<img alt="" src="a.png" />'),
    ('<a href="/?a&b">a</a>', "<a rel='noreferrer noopener' href='/?a&amp;b'>a</a>"),
    ('<p style="color: red;">a</p>', '<p style="color:red">a</p>'),
    ("<blockquote>a</blockquote>", "<blockquote>\n<p>a</p>\n</blockquote>"),
    ("<div><b>Open", add_marker("<div><b>Open", "pk1" + "a" * 26)),
    # The Classic block sets a short post's marker apart from its paragraph.
    ("a", f'a\n<p class="pk-r">\n\n[caption]Ref: pk1{"a" * 26}<br />[/caption]\n\n</p>'),
]
EDITS = [
    ("Its fine", "It's fine"),
    ("paris", "Paris"),
    ("a part", "apart"),
    ("10 km", "10&nbsp;km"),
    ("a b", "a\nb"),
    ("a\nb", "a\n\nb"),
    (block("<p>a b</p>"), block("<p>a<br>b</p>")),
    ("<em>a</em> b", "<em>a b</em>"),
    ("<em>a</em>", "<strong>a</strong>"),
    ("<em>a</em>", "&lt;em&gt;a&lt;/em&gt;"),
    ('<a href="/a">a</a>', '<a href="/b">a</a>'),
    ('<a href="/a">a</a>', '<a href="/a" rel="nofollow">a</a>'),
    ('<img src="a" alt="Cat">', '<img src="a" alt="Dog">'),
    ('<img src="a">', '<img src="b">'),
    ('<iframe src="a"></iframe>', '<iframe src="b"></iframe>'),
    ("<h2>a</h2>", "<h3>a</h3>"),
    ("<ul><li>a</li></ul>", "<ol><li>a</li></ol>"),
    ("<blockquote>a</blockquote>b", "<blockquote>a\n\nb</blockquote>"),
    ("<p>a</p>", '<p class="has-text-align-center">a</p>'),
    ("<pre>if a:\n  b</pre>", "<pre>if a:\nb</pre>"),
    ("a\n\nb", "a\n\n<!--more-->\n\nb"),
    ('<!-- wp:block {"ref":1} /-->', '<!-- wp:block {"ref":2} /-->'),
]


@pytest.mark.parametrize(("before", "after"), REWRITES)
def test_rewritten_markup_has_the_same_digest(before, after):
    assert shown_digest(before) == shown_digest(after)


@pytest.mark.parametrize(("before", "after"), EDITS)
def test_an_edit_changes_the_digest(before, after):
    assert shown_digest(before) != shown_digest(after)


def test_a_body_that_shows_nothing_has_an_empty_digest():
    assert shown_digest(block("<p></p>")) == ""

"""What worked in the tool that an article was written for, and does not in its post."""

from urllib.parse import unquote

from pressonce.content.addresses import attributes_of, references
from pressonce.content.markup import HTML_TOKEN
from pressonce.model.article import Article
lazy from pressonce.content.unrendered import unrendered


def leftovers(article: Article) -> list[str]:
    """Return a warning that quotes each piece of stray markup, and each link to a missing anchor.

    It reads the body again, so it is worth calling only for a post that is written.
    """
    warnings = []
    if article.markdown:
        warnings += unrendered(article.markdown)
    for href in _dead_anchors(article.html):
        warnings.append(f"The link {href!r} matches no heading or id in the post.")
    return warnings


def _dead_anchors(body: str) -> list[str]:
    hrefs = [found.address for found in references(body) if found.role == "link"]
    anchors = [href for href in dict.fromkeys(hrefs) if href.startswith("#")]
    if not anchors:
        return []
    targets = {"#", "#top"}  # browsers take both for the top of the page
    for token in HTML_TOKEN.finditer(body):
        attributes = attributes_of(token[0]) if token["name"] else {}
        targets.update(f"#{attributes[name]}" for name in ("id", "name") if name in attributes)
    return [href for href in anchors if targets.isdisjoint([href, unquote(href)])]

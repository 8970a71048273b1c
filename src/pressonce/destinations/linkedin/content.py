"""What a post shows: from an article, and to and from LinkedIn's fields."""

import json
import re
from typing import Any, NamedTuple, Self

from pressonce._util.digest import digest
from pressonce.content.markup import elements_in
from pressonce.content.plain_text import plain_text
from pressonce.destinations.protocol import left_out
from pressonce.errors import Failed
from pressonce.model.article import Article

# Unescaped, these make mentions and hashtags, or cut the text off.
_RESERVED = re.compile(r"[|{}@\[\]()<>#\\*_~]")
_ESCAPED = re.compile(rf"\\({_RESERVED.pattern})")
_NOT_TEXT = {"img", "video", "audio", "iframe"}


class Content(NamedTuple):
    """A post's plain text and, if it has a `link`, its card."""

    text: str
    link: str = ""
    title: str = ""
    description: str = ""

    @classmethod
    def from_article(cls, article: Article) -> Self:
        """The title goes on the card or, with no card, on the first line."""
        text = plain_text(article.linked_html)
        title = " ".join(article.title.split())
        if article.canonical_url:
            return cls(text or title, article.canonical_url, title, article.excerpt)
        if text.partition("\n")[0] != title:
            text = f"{title}\n\n{text}".strip()
        return cls(text)

    @classmethod
    def from_fields(cls, post: dict[str, Any]) -> Self:
        card = post.get("content", {}).get("article", {})
        return cls(
            _ESCAPED.sub(r"\1", post.get("commentary", "")),
            card.get("source", ""),
            card.get("title", ""),
            card.get("description", ""),
        )

    def as_fields(self) -> dict[str, Any]:
        if not self.link:
            return {"commentary": self.commentary}
        card = {"source": self.link, "title": self.title}
        if self.description:
            card["description"] = self.description
        return {"commentary": self.commentary, "content": {"article": card}}

    @property
    def commentary(self) -> str:
        """The text in LinkedIn's markup, with nothing in it that is markup."""
        return _RESERVED.sub(r"\\\g<0>", self.text)

    @property
    def digest(self) -> str:
        """The same for two posts that differ only in spacing."""
        return digest(json.dumps([part.split() for part in self]))

    def check(self) -> None:
        """Raise `Failed` if LinkedIn would not take it whole."""
        if not self.text or (self.link and not self.title):
            raise Failed("A LinkedIn post needs a text, and a link card a title. Nothing was sent.")
        limits = [
            ("text, with a backslash for each reserved character,", self.commentary, 3000),
            ("title", self.title, 399),
            ("excerpt", self.description, 4085),
        ]
        for name, value, limit in limits:
            # LinkedIn does not say how it counts. This is the strictest way: an emoji is two.
            length = len(value.encode("utf-16-le")) // 2
            if length > limit:
                raise Failed(
                    f"The {name} has {length:,} characters, and LinkedIn takes {limit:,}. "
                    "Nothing was sent. Shorten it."
                )


def warnings_for(article: Article) -> tuple[str, ...]:
    """Return a warning for each part of the article that its post does not show."""
    carried = ("canonical_url", "excerpt") if article.canonical_url else ()
    warnings = left_out(article, carried)
    if not article.images and elements_in(article.html) & _NOT_TEXT:
        warnings += ("The body's images and media had no place at this destination.",)
    return warnings

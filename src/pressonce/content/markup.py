"""Reading HTML without changing it. Each scan is linear, as bodies may be large and broken."""

import html
import re
import unicodedata
from collections import Counter
from functools import lru_cache

from pressonce._util.digest import digest

BLOCK_TAGS = (
    "address|article|aside|blockquote|br|dd|details|div|dl|dt|figcaption|figure|footer"
    "|h[1-6]|header|hr|li|main|nav|ol|p|pre|section|summary|table|td|th|tr|ul"
)
# A comment or a tag.
_NOT_TEXT = re.compile(r"<!--.*?(?:-->|\Z)|</?[a-zA-Z][^<>]*>", re.S)
# A run of anything but letters and digits.
_NOT_WORD = re.compile(r"[\W_]+")
# In this order: a comment, an element whose content is not markup, a tag, or a declaration.
# The groups named open_* match where the text ends inside one.
HTML_TOKEN = re.compile(
    r"""<!--(?:-?>|.*?(?:--!?>|(?P<open_comment>\Z)))
      | <(?P<raw>script|style|textarea|title|xmp|iframe|noembed|noframes|noscript)(?=[\s/>])
        [^<>]*>.*?(?:</(?P=raw)\s*>|(?P<open_raw>\Z))
      | <(?P<slash>/?)(?P<name>[a-z][^\s/>]*+)
        (?:=\s*+"[^"]*+"|=\s*+'[^']*+'|(?!=\s*+["'])[^>])*+
        (?:>|(?P<open_tag>\Z|=\s*["'].*))
      | <[!?/][^>]*+(?:>|(?P<open_bogus>\Z))""",
    re.S | re.I | re.X,
)
# The name of an element that is void, or whose end tag is optional.
_NEEDS_NO_END = re.compile(
    "area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr"
    "|body|dd|dt|head|html|li|option|p|tbody|td|tfoot|th|thead|tr"
)


class UnreadableBody(ValueError):
    """A body that cannot be published whole, or not without showing what its author hid."""

    def __init__(self, reason: str, line: int) -> None:
        super().__init__(f"Line {line} of the body: {reason}")
        self.reason = reason
        self.line = line


def with_unix_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def text_of(markup: str) -> str:
    return html.unescape(_NOT_TEXT.sub("", markup))


def letters(text: str) -> str:
    """Text less what sites change on their own: case, spacing, punctuation and symbols."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    # Most of what goes is spaces, which `replace` takes out far more quickly.
    return _NOT_WORD.sub("", folded.replace(" ", ""))


def words_digest(title: str, body: str) -> str:
    return digest(f"{letters(text_of(title))}\n{letters(text_of(body))}")


def elements_in(markup: str) -> set[str]:
    names = set()
    for token in HTML_TOKEN.finditer(markup):
        name = token["raw"] or token["name"]
        if name:
            names.add(name.lower())
    return names


@lru_cache(maxsize=256)  # the marker and each digest of a body need it
def closers(markup: str) -> str:
    """What must follow `markup` so that the next paragraph is visible and stands by itself."""
    stack: list[str] = []
    depth: Counter[str] = Counter()
    ending = ""
    for token in HTML_TOKEN.finditer(markup):
        if token["open_comment"] is not None:
            ending = "-->"
        elif token["open_raw"] is not None:
            ending = f"</{token['raw']}>"
        elif token["open_bogus"] is not None:
            ending = ">"
        elif token["open_tag"] is not None:
            # With the tag finished, the element it opens may need an end of its own.
            quote = token["open_tag"].lstrip("= \t\r\n\f")[:1]
            tag_end = f"{quote}>"
            return tag_end + closers(markup + tag_end)
        elif token["name"]:
            name = token["name"].lower()
            if token["slash"]:
                while depth[name]:
                    closed = stack.pop()
                    depth[closed] -= 1
                    if closed == name:
                        break
            elif not token[0].endswith("/>") and not _NEEDS_NO_END.fullmatch(name):
                stack.append(name)
                depth[name] += 1
    return ending + "".join(f"</{name}>" for name in reversed(stack))

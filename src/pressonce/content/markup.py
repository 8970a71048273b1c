"""Reading HTML without changing it. Every scan here is linear, as bodies may be large and broken."""

import html
import re
import unicodedata
from collections import Counter

from pressonce._util.digest import digest

BLOCK_TAGS = (
    "address|article|aside|blockquote|br|dd|details|div|dl|dt|figcaption|figure|footer|h[1-6]|header|hr|li"
    "|main|nav|ol|p|pre|section|summary|table|td|th|tr|ul"
)
_NOT_TEXT = re.compile(r"<!--.*?(?:-->|\Z)|</?[a-zA-Z][^<>]*>", re.S)
_NOT_WORD = re.compile(r"[\W_]+")
_TOKEN = re.compile(
    r"""<!--(?:-?>|.*?(?:--!?>|(?P<open_comment>\Z)))
      | <(?P<raw>script|style|textarea|title|xmp|iframe|noembed|noframes|noscript)(?=[\s/>])
        [^<>]*>.*?(?:</(?P=raw)\s*>|(?P<open_raw>\Z))
      | <(?P<slash>/?)(?P<name>[a-z][^\s/>]*+)
        (?:=\s*+"[^"]*+"|=\s*+'[^']*+'|(?!=\s*+["'])[^>])*+
        (?:>|(?P<open_tag>\Z|=\s*["'].*))
      | <[!?/][^>]*+(?:>|(?P<open_bogus>\Z))""",
    re.S | re.I | re.X,
)
_NEEDS_NO_END = re.compile(
    "area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr"
    "|body|dd|dt|head|html|li|option|p|tbody|td|tfoot|th|thead|tr"
)


def text_of(markup: str) -> str:
    return html.unescape(_NOT_TEXT.sub("", markup))


def letters(text: str) -> str:
    """Text less what sites change on their own: case, spacing, punctuation and symbols."""
    return _NOT_WORD.sub("", unicodedata.normalize("NFKC", text).casefold())


def words_digest(title: str, body: str) -> str:
    return digest(f"{letters(text_of(title))}\n{letters(text_of(body))}")


def elements_in(markup: str) -> set[str]:
    return {
        name.lower() for token in _TOKEN.finditer(markup) if (name := token["raw"] or token["name"])
    }


def closers(markup: str) -> str:
    """What must follow `markup` so that the next paragraph is visible and stands by itself."""
    stack: list[str] = []
    depth: Counter[str] = Counter()
    ending = ""
    for token in _TOKEN.finditer(markup):
        if token["open_comment"] is not None:
            ending = "-->"
        elif token["open_raw"] is not None:
            ending = f"</{token['raw']}>"
        elif token["open_bogus"] is not None:
            ending = ">"
        elif token["open_tag"] is not None:
            # With the tag finished, the element it opens may need an end of its own.
            quote = token["open_tag"].lstrip("= \t\r\n\f")[:1]
            return f"{quote}>{closers(f'{markup}{quote}>')}"
        elif name := (token["name"] or "").lower():
            if token["slash"]:
                while depth[name]:
                    depth[closed := stack.pop()] -= 1
                    if closed == name:
                        break
            elif not token[0].endswith("/>") and not _NEEDS_NO_END.fullmatch(name):
                stack.append(name)
                depth[name] += 1
    return ending + "".join(f"</{name}>" for name in reversed(stack))

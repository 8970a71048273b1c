"""Quoting a site's words without the secrets in them. Error pages often repeat the request."""

import html
import re
from collections import deque
from collections.abc import Iterable
from itertools import groupby
from urllib.parse import unquote

_HIDDEN = "[secret]"
_PIECE = 8  # this many of a secret's letters in a row are hidden, wherever they stand
_SHORTEST = 4  # hiding less would garble every message
_MOST_LOGINS = 32
_NOT_PROSE = re.compile(r"<(style|script)\b.*?(</\1\s*>|\Z)", re.I | re.S)
_TAG = re.compile(r"<[^<>]*>")
_CONTROL = re.compile(r"[\0-\x1f\x7f-\x9f]")
_JSON_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})")
_WEB_TOKEN = re.compile(r"eyJ[\w-]{8,}(\.[\w-]+)*")


class Secrets:
    """What one client must never repeat: what it was given, and the logins that it has sent."""

    def __init__(self, given: Iterable[str]) -> None:
        self._given = list(given)
        self._logins: deque[str] = deque(maxlen=_MOST_LOGINS)

    def note_login(self, authorization: str) -> None:
        """Hide this Authorization header's token too. Some adapters make a new one each time."""
        token = authorization.rpartition(" ")[2]
        if token not in self._logins.copy():
            self._logins.append(token)

    def quote(self, said: object) -> str:
        """Return the site's words, fit for an error: short, on one line, and with no secret."""
        secrets = [*self._given, *self._logins.copy()]
        # Whatever is done to the page is also done to a secret within it.
        secrets += [_plain(secret) for secret in secrets]
        text = _WEB_TOKEN.sub(_HIDDEN, _plain(str(said))[:2000])
        for secret in secrets:
            if len(secret) >= _SHORTEST:
                text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", _HIDDEN, text)
        return _without_pieces(text, secrets)[:300]


def _plain(page: str) -> str:
    """Return the words of a page on one line, with JSON, URL and HTML escapes undone."""
    text = _TAG.sub(" ", _NOT_PROSE.sub(" ", page[:100_000]))
    for _ in range(3):  # an escaped URL may sit in escaped HTML
        text = _JSON_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text)
        text = html.unescape(unquote(text))
    text = text.encode(errors="replace").decode()  # an escape may be half of a surrogate pair
    return " ".join(_CONTROL.sub(" ", text).split())


def _without_pieces(text: str, secrets: Iterable[str]) -> str:
    """Compare only letters and digits, so that a secret is found even if respaced or cut off."""
    pieces = set()
    for secret in secrets:
        pieces.update(_pieces("".join(filter(str.isalnum, secret))))

    places = [place for place, character in enumerate(text) if character.isalnum()]
    hidden: set[int] = set()
    for start, piece in enumerate(_pieces("".join(text[place] for place in places))):
        if piece in pieces:
            hidden.update(range(places[start], places[start + _PIECE - 1] + 1))

    parts = []
    for is_hidden, run in groupby(range(len(text)), key=hidden.__contains__):
        parts.append(_HIDDEN if is_hidden else "".join(text[place] for place in run))
    return "".join(parts)


def _pieces(letters: str) -> list[str]:
    return [letters[start : start + _PIECE] for start in range(len(letters) - _PIECE + 1)]

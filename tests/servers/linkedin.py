"""A stand-in for LinkedIn's Posts API, written from its documentation.

Where that is silent it does the worse thing: the duplicate check is off unless a test turns it on,
and then goes by the text alone; lists lag and have short pages; an unescaped reserved character
cuts the text off; lengths are counted in UTF-16, with the backslashes; errors repeat the token.
"""

import json
import threading
import time
from email.utils import formatdate
from urllib.parse import parse_qsl, unquote

from pressonce import LinkedIn
from pressonce.testing.proxy import Proxy, Reply

PERSON = "urn:li:person:aB3-x_9"
ORGANISATION = "urn:li:organization:2414183"
TOKEN = "AQVstandInAccessToken0123456789"
RESERVED = "|{}@[]()<>#\\*_~"
REQUIRED = ("author", "commentary", "visibility", "distribution", "lifecycleState")


def shown(commentary):
    """The text that a reader sees."""
    text = ""
    characters = iter(commentary)
    for character in characters:
        if character == "\\":
            character = next(characters, "")
            if character not in RESERVED:
                break
        elif character in RESERVED:
            break
        text += character
    return text


def _length(text):
    return len(text.encode("utf-16-le")) // 2


class LinkedInStandIn(Proxy):
    """`rule` may be replaced, as on any proxy. `answer` is the service itself."""

    def __init__(self):
        super().__init__(0, self.answer)
        self.posts = []
        self.versions = {"202610", "202611"}
        self.authors = {PERSON, ORGANISATION}
        self.may_read = True
        self.catches_duplicates = False
        self.lags = False
        """While it is set, new posts stay out of the list until `catch_up`."""
        self.clock_offset = 0
        self._unlisted = set()
        self._made = 0
        self._lock = threading.Lock()

    def destination(self, user=ORGANISATION, **options):
        return LinkedIn(self.url, **{"user": user, "token": TOKEN} | options)

    def catch_up(self):
        self.lags = False
        self._unlisted.clear()

    def add(self, commentary, *, age=0, **fields):
        """Make a post, as a person does on the site. Return its URN."""
        self._made += 1
        urn = f"urn:li:share:{7000000000000000000 + self._made}"
        created = int((time.time() + self.clock_offset - age) * 1000)
        defaults = {"author": ORGANISATION, "lifecycleState": "PUBLISHED"}
        self.posts.append(
            defaults | fields | {"id": urn, "commentary": commentary, "createdAt": created}
        )
        if self.lags:
            self._unlisted.add(urn)
        return urn

    def answer(self, request):
        with self._lock:
            reply = self._route(request)
        reply.headers.append(("Date", formatdate(time.time() + self.clock_offset, usegmt=True)))
        return reply

    def _route(self, request):
        headers = request.headers
        version = headers.get("linkedin-version")
        path, _, query = request.target.partition("?")
        if headers.get("authorization") != f"Bearer {TOKEN}":
            return _error(401, "INVALID_ACCESS_TOKEN", f"Invalid: {headers.get('authorization')}")
        if not version:
            return _error(400, "VERSION_MISSING", "A version must be present.")
        if version not in self.versions:
            return _error(426, "NONEXISTENT_VERSION", f"Requested version {version} is not active")
        if headers.get("x-restli-protocol-version") != "2.0.0" or ":" in request.target:
            return _error(400, "ILLEGAL_ARGUMENT", "Syntax exception in path variables")
        if (request.method, path) == ("POST", "/rest/posts"):
            return self._create(json.loads(request.body))
        if not self.may_read:
            return _error(403, "ACCESS_DENIED", "Not enough permissions to access this resource")
        if path == "/rest/posts":
            return self._list(dict(parse_qsl(query)))
        for post in self.posts:
            if unquote(path) == f"/rest/posts/{post['id']}":
                return _json(200, post)
        return _error(404, "NOT_FOUND", "The post was not found")

    def _create(self, post):
        card = post.get("content", {}).get("article")
        if not all(map(post.get, REQUIRED)) or (card and not (card["source"] and card["title"])):
            return _error(400, "MISSING_FIELD", "A required field is missing")
        if post["author"] not in self.authors:
            return _error(403, "ACCESS_DENIED", "Not enough permissions to access this resource")
        if (post["visibility"], post["lifecycleState"]) != ("PUBLIC", "PUBLISHED"):
            return _error(400, "INVALID_VALUE_FOR_FIELD", "A field has a value that is not allowed")
        card = card or {}
        if (
            _length(post["commentary"]) > 3000
            or _length(card.get("title", "")) >= 400
            or _length(card.get("description", "")) >= 4086
        ):
            return _error(400, "FIELD_LENGTH_TOO_LONG", "A field exceeds its maximum length")
        for old in self.posts if self.catches_duplicates else ():
            if (old["author"], old["commentary"]) == (post["author"], post["commentary"]):
                return _error(422, "DUPLICATE_POST", f"Content is a duplicate of {old['id']}")
        return Reply(201, headers=[("x-restli-id", self.add(**post))])

    def _list(self, params):
        start = int(params.get("start", 0))
        count = int(params.get("count", 10))
        if params.get("q") != "author" or count > 100:
            return _error(400, "ILLEGAL_ARGUMENT", "Invalid query parameters")
        listed = [
            post
            for post in self.posts
            if post["author"] == params["author"] and post["id"] not in self._unlisted
        ]
        if params.get("sortBy") == "CREATED":  # otherwise by last change, which may be any order
            listed.sort(key=lambda post: post["createdAt"], reverse=True)
        end = start + (min(count, 40) if start else 1)
        links = []
        if end < len(listed):
            links.append({"rel": "next", "href": f"/rest/posts?q=author&start={end}&count={count}"})
        paging = {"start": start, "count": count, "links": links}
        return _json(200, {"paging": paging, "elements": listed[start:end]})


def _json(status, body):
    return Reply(status, json.dumps(body).encode(), [("Content-Type", "application/json")])


def _error(status, code, message):
    return _json(status, {"status": status, "code": code, "message": message})

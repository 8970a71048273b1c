"""A stand-in for dev.to, which cannot be run here.

It follows Forem's API controller and article model.
"""

import json
import re
import threading
import time
from datetime import UTC, datetime
from email.utils import formatdate
from urllib.parse import parse_qsl, urlsplit

from pressonce.testing import Reply

KEY = "forem-api-key"
MOST_PER_SECOND = {"read": 3, "write": 1}


class Forem:
    """A rule for a `Proxy` that has nothing behind it."""

    def __init__(self):
        self.articles = {}
        self.is_throttling = False
        self.throttled = 0
        self._served_at = {"read": [], "write": []}
        self._lock = threading.Lock()

    def __call__(self, request):
        url = urlsplit(request.target)
        with self._lock:
            if not url.path.startswith("/api/"):
                return self._public_page(url.path)
            status, body = self._answer(request, url.path, dict(parse_qsl(url.query)))
        headers = [("Date", formatdate(usegmt=True))]
        if status == 429:
            headers.append(("Retry-After", "1"))
        return Reply(status, json.dumps(body).encode(), headers)

    def live(self):
        now = datetime.now(UTC)
        return [
            article
            for article in self.articles.values()
            if article["published"] and datetime.fromisoformat(article["published_at"]) <= now
        ]

    def _public_page(self, path):
        bodies = [each["body_markdown"] for each in self.live() if each["url"].endswith(path)]
        return Reply(200, "".join(bodies).encode())

    def _answer(self, request, path, query):
        if not self._admit(request):
            return 429, {"error": "Retry later"}
        if request.headers.get("api-key") != KEY:
            return 401, {"error": "unauthorized"}
        if path == "/api/users/me":
            return 200, {"username": "bot"}
        if path == "/api/articles/me/all":
            return 200, self._list(query)
        given = json.loads(request.body)["article"]
        if request.method == "POST":
            return self._create(given, request)
        article = self.articles.get(int(path.rpartition("/")[2]))
        if not article:
            return 404, {"error": "not found"}
        return self._save(article, given, request, 200)

    def _admit(self, request):
        """Count the request against the rate limit. Return whether it is within it."""
        kind = "read" if request.method == "GET" else "write"
        second = int(time.time())
        if self.is_throttling and self._served_at[kind].count(second) >= MOST_PER_SECOND[kind]:
            self.throttled += 1
            return False
        self._served_at[kind].append(second)
        return True

    def _list(self, query):
        size = min(int(query.get("per_page", 30)), 1000)
        start = (int(query.get("page", 1)) - 1) * size
        # "~" sorts after any date, which puts drafts first.
        newest = sorted(
            self.articles.values(),
            key=lambda article: (article["published_at"] or "~", article["id"]),
            reverse=True,
        )
        page = newest[start : start + size]
        return [article | {"tags": None, "tag_list": article["tags"]} for article in page]

    def _create(self, given, request):
        for article in self.articles.values():
            if article["title"] == given["title"] and article["created"] > time.time() - 300:
                return 422, {"error": "Title has already been used in the last five minutes"}
        blank = {
            "id": max(self.articles, default=0) + 1,
            "created": time.time(),
            "published": False,
            "published_at": None,
            "description": "",
            "tags": [],
        }
        return self._save(blank, given, request, 201)

    def _save(self, old, given, request, status):
        new = old | given
        new["cover_image"] = given.get("main_image", old.get("cover_image"))
        front_matter = re.match(r"\s*---\n(.*?)\n---", new["body_markdown"], re.S)
        if front_matter and "published: true" in front_matter[1]:
            new["published"] = True
        if len(new["tags"]) > 4 or len(new["title"]) > 128:
            return 422, {"error": "invalid"}
        if new["published"] and not new["published_at"]:
            new["published_at"] = datetime.now(UTC).isoformat()
        new["url"] = f"http://{request.headers['host']}/bot/{new['id']}"
        if not new["published_at"]:
            new["url"] += "-temp-slug"
        self.articles[new["id"]] = new
        reply = new | {"tag_list": ", ".join(new["tags"])}
        del reply["published"]
        return status, reply

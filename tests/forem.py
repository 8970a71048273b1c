"""A stand-in for dev.to, which cannot be run here. It follows Forem's API controller and article model."""

import json
import re
import threading
import time
from datetime import UTC, datetime
from email.utils import formatdate
from urllib.parse import parse_qsl, urlsplit

from pressonce.testing import Reply

KEY = "forem-api-key"


class Forem:
    """A rule for a `Proxy` that has nothing behind it."""

    def __init__(self):
        self.articles, self.throttled, self._served, self._lock = (
            {},
            0,
            {"GET": [], "write": []},
            threading.Lock(),
        )
        self.is_throttling = False

    def __call__(self, request):
        url = urlsplit(request.target)
        with self._lock:
            if not url.path.startswith("/api/"):
                return Reply(
                    200,
                    "".join(
                        a["body_markdown"] for a in self.live() if a["url"].endswith(url.path)
                    ).encode(),
                )
            status, body = self._answer(request, url.path, dict(parse_qsl(url.query)))
        headers = [
            ("Date", formatdate(usegmt=True)),
            *([("Retry-After", "1")] if status == 429 else []),
        ]
        return Reply(status, json.dumps(body).encode(), headers)

    def live(self):
        now = datetime.now(UTC)
        return [
            a
            for a in self.articles.values()
            if a["published"] and datetime.fromisoformat(a["published_at"]) <= now
        ]

    def _answer(self, request, path, query):
        served, most = (
            (self._served["GET"], 3) if request.method == "GET" else (self._served["write"], 1)
        )
        if self.is_throttling and served.count(int(time.time())) >= most:
            self.throttled += 1
            return 429, {"error": "Retry later"}
        served.append(int(time.time()))
        if request.headers.get("api-key") != KEY:
            return 401, {"error": "unauthorized"}
        if path == "/api/users/me":
            return 200, {"username": "bot"}
        if path == "/api/articles/me/all":
            size, page = min(int(query.get("per_page", 30)), 1000), int(query.get("page", 1))
            newest = sorted(
                self.articles.values(),
                key=lambda a: (a["published_at"] or "~", a["id"]),
                reverse=True,
            )
            return 200, [
                a | {"tags": None, "tag_list": a["tags"]}
                for a in newest[(page - 1) * size : page * size]
            ]
        given = json.loads(request.body)["article"]
        if request.method == "POST":
            if any(
                a["title"] == given["title"] and a["created"] > time.time() - 300
                for a in self.articles.values()
            ):
                return 422, {"error": "Title has already been used in the last five minutes"}
            blank = {
                "id": max(self.articles, default=0) + 1,
                "created": time.time(),
                "published": False,
                "tags": [],
            }
            return self._save(
                blank | {"published_at": None, "description": ""}, given, request, 201
            )
        article = self.articles.get(int(path.rpartition("/")[2]))
        return (
            self._save(article, given, request, 200) if article else (404, {"error": "not found"})
        )

    def _save(self, old, given, request, status):
        new = old | given | {"cover_image": given.get("main_image", old.get("cover_image"))}
        if matter := re.match(r"\s*---\n(.*?)\n---", new["body_markdown"], re.S):
            new["published"] = "published: true" in matter[1] or new["published"]
        if len(new["tags"]) > 4 or len(new["title"]) > 128:
            return 422, {"error": "invalid"}
        if new["published"]:
            new["published_at"] = new["published_at"] or datetime.now(UTC).isoformat()
        new["url"] = (
            f"http://{request.headers['host']}/bot/{new['id']}{'' if new['published_at'] else '-temp-slug'}"
        )
        self.articles[new["id"]] = new
        return status, {name: value for name, value in new.items() if name != "published"} | {
            "tag_list": ", ".join(new["tags"])
        }

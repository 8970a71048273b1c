"""A stand-in for dev.to, which cannot be run here.

It follows Forem's API controller, article model, rate limiter and Rack::Attack settings.
"""

import json
import re
import threading
import time
from collections import Counter
from datetime import UTC, datetime, timedelta
from email.utils import formatdate
from urllib.parse import parse_qsl, urlsplit

from pressonce import DevTo
from pressonce.testing import Reply

KEY = "forem-api-key"
# The most requests, and the seconds of the fixed window that they are counted in.
REQUEST_LIMITS = {"read": [(3, 1), (30, 60)], "write": [(1, 1)]}
QUICK = 0.05
_ACCOUNTS = {"ada", "bot"}
# Forem keeps a list of what a title may hold. These arrows and operators are not on it.
_NOT_IN_A_TITLE = re.compile("[\u2190-\u2193\u2200-\u22ff]")


class QuickDevTo(DevTo):
    """The adapter for a stand-in whose `time_scale` is QUICK. Worker processes import it."""

    _time_scale = QUICK


class Refusal(Exception):
    """Ends a request with this status."""

    def __init__(self, status, error, retry_after=None):
        self.status = status
        self.error = error
        self.retry_after = retry_after


class Forem:
    """A rule for a `Proxy` that has nothing behind it.

    `time_scale` multiplies each window of a limit. Requests are only counted if `is_throttling`.
    """

    def __init__(self, time_scale=QUICK):
        self.time_scale = time_scale
        self.articles = {}
        self.is_throttling = False
        self.is_new_account = False
        self.canonical_urls_of_others = set()
        self.refusals = Counter()
        """By status."""
        self._requests = Counter()
        self._updated_at = []
        self._lock = threading.Lock()

    def __call__(self, request):
        url = urlsplit(request.target)
        headers = [("Date", formatdate(usegmt=True))]
        with self._lock:
            if not url.path.startswith("/api/"):
                return self._public_page(url.path)
            try:
                status, body = self._answer(request, url.path, dict(parse_qsl(url.query)))
            except Refusal as refusal:
                status = refusal.status
                body = {"error": refusal.error}
                self.refusals[status] += 1
                if refusal.retry_after:
                    seconds = max(1, round(refusal.retry_after * self.time_scale))
                    headers.append(("Retry-After", str(seconds)))
        return Reply(status, json.dumps(body).encode(), headers)

    def live(self):
        now = datetime.now(UTC)
        # With its date dropped, nothing says that an article is still to come.
        published = [article for article in self.articles.values() if article["published"]]
        return [article for article in published if (_date_of(article) or now) <= now]

    def _public_page(self, path):
        bodies = [each["body_markdown"] for each in self.live() if each["url"].endswith(path)]
        return Reply(200, "".join(bodies).encode())

    def _answer(self, request, path, query):
        if self.is_throttling:
            self._count_request("read" if request.method == "GET" else "write")
        if request.headers.get("api-key") != KEY:
            raise Refusal(401, "unauthorized")
        if path == "/api/users/me":
            return 200, {"username": "bot"}
        if path == "/api/articles/me/all":
            return 200, self._list(query)
        given = json.loads(request.body)["article"]
        if request.method == "POST":
            return 201, self._create(given, request)
        return 200, self._update(int(path.rpartition("/")[2]), given, request)

    def _count_request(self, kind):
        """A refused request counts too."""
        now = time.time() / self.time_scale
        for most, seconds in REQUEST_LIMITS[kind]:
            window = (kind, seconds, now // seconds)
            self._requests[window] += 1
            if self._requests[window] > most:
                raise Refusal(429, "Retry later", retry_after=seconds - now % seconds)

    def _is_within(self, seconds, moment):
        return moment > time.time() - seconds * self.time_scale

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
        # Even a draft is refused, but only live articles count, by when they were created.
        most, seconds = (1, 300) if self.is_new_account else (9, 30)
        if sum(self._is_within(seconds, each["created"]) for each in self.live()) > most:
            raise Refusal(429, "Rate limit reached", retry_after=seconds)
        title = _stored_title(given["title"])
        for article in self.articles.values():
            if article["title"] == title and self._is_within(300, article["created"]):
                raise Refusal(422, "Title has already been used in the last five minutes")
        blank = {
            "id": max(self.articles, default=0) + 1,
            "created": time.time(),
            "published": False,
            "published_at": None,
            "canonical_url": None,
            "description": "",
        }
        return self._save(blank, given, request)

    def _update(self, article_id, given, request):
        if article_id not in self.articles:
            raise Refusal(404, "not found")
        if sum(self._is_within(30, moment) for moment in self._updated_at) > 30:
            raise Refusal(429, "Rate limit reached", retry_after=30)
        reply = self._save(self.articles[article_id], given, request)
        self._updated_at.append(time.time())
        return reply

    def _save(self, old, given, request):
        now = datetime.now(UTC)
        new = old | {"tags": []} | given  # a save that names no tags clears them
        new["title"] = _stored_title(new["title"])
        new["cover_image"] = given.get("main_image", old.get("cover_image"))
        front_matter = re.match(r"\s*---\n(.*?)\n---", new["body_markdown"], re.S)
        if front_matter and "published: true" in front_matter[1]:
            new["published"] = True
        if new["published"] and not new["published_at"]:
            new["published_at"] = now.isoformat()
        if new["published_at"] and _date_of(new) > now + timedelta(days=5 * 365.25):
            new["published_at"] = None

        problem = _content_problem(new) or _date_problem(old, new) or self._url_problem(new)
        if problem:
            raise Refusal(422, problem)
        new["url"] = f"http://{request.headers['host']}/bot/{new['id']}"
        if not new["published_at"]:
            new["url"] += "-temp-slug"
        self.articles[new["id"]] = new
        reply = new | {"tag_list": ", ".join(new["tags"])}
        del reply["published"]
        return reply

    def _url_problem(self, article):
        url = article["canonical_url"]
        if not url:
            return None
        if not re.fullmatch(r"https?://[^/\s]+\.\S+", url):
            return "Canonical url is not a valid URL"
        taken = set(self.canonical_urls_of_others)
        for other in self.articles.values():
            if other["published"] and other["id"] != article["id"]:
                taken.add(other["canonical_url"])
        if article["published"] and url in taken:
            return "Canonical url has already been taken"
        return None


def _stored_title(title):
    return " ".join(_NOT_IN_A_TITLE.sub(" ", title).split())


def _date_of(article):
    return article["published_at"] and datetime.fromisoformat(article["published_at"])


def _content_problem(article):
    body = article["body_markdown"]
    if len(article["title"]) > 128:
        return "Title is too long"
    if len(body.encode()) > 800 * 1024:
        return "Body markdown is too long"
    if len(article["tags"]) > 4:
        return "Tag list exceed the maximum of 4 tags"
    if not all(tag.isalnum() and len(tag) <= 30 for tag in article["tags"]):
        return "Tag is not valid"
    prose = re.sub(r"`+[^`]*`+", "", body)
    if sum(name.lower() in _ACCOUNTS for name in re.findall(r"\B@([\w-]+)", prose)) > 7:
        return "You cannot mention more than 7 users in a post"
    return None


def _date_problem(old, new):
    now = datetime.now(UTC)
    before = _date_of(old)
    after = _date_of(new)
    if before and before <= now:
        if not after or abs(after - before) > timedelta(minutes=1):
            return "Published at cannot be changed once the post has been published"
    elif after and after < now - timedelta(minutes=15):
        return "Published at must be in the future or now"
    return None

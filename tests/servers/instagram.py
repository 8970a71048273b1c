"""A stand-in for Instagram's content publishing API, on loopback, written from Meta's reference.

Where that is silent, it does the worse thing: a container that is published twice makes two posts,
the feed lags and has short pages, an emoji counts as two characters, and errors quote the token.
It fetches no image, but judges one by its name.
"""

import itertools
import json
import re
import threading
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from urllib.parse import parse_qsl, urlsplit

from pressonce import Instagram
from pressonce.testing import Proxy, Reply

ACCOUNT = "17841400000000001"
TOKEN = "IGAAstandInToken0123456789"
PAGE_SIZE = 25
MOST_LISTED = 10_000
MOST_CONTAINERS = 400
BAD_IMAGES = {
    ".png": (36001, 2207005, "The image format is not supported."),
    "huge.jpg": (36000, 2207004, "The image is too large to download."),
    "tall.jpg": (36003, 2207009, "The image's aspect ratio cannot be published."),
    "missing.jpg": (9004, 2207052, "The media could not be fetched from this uri."),
}


@dataclass
class Container:
    fields: dict
    status: str
    polls_left: int


@dataclass
class Post:
    id: str
    caption: str
    made_at: float
    listed_at: float

    @property
    def url(self):
        return f"https://instagram.example/p/{self.id}/"

    def fields(self, names):
        timestamp = datetime.fromtimestamp(self.made_at, UTC).strftime("%Y-%m-%dT%H:%M:%S%z")
        known = {"caption": self.caption, "permalink": self.url, "timestamp": timestamp}
        return {"id": self.id} | {name: known[name] for name in names if known.get(name)}


def error(code, subcode=None, message="An unknown error occurred.", status=400):
    details = {"message": message, "type": "OAuthException", "code": code, "error_subcode": subcode}
    return Reply(status, json.dumps({"error": details}).encode())


def success(**body):
    return Reply(200, json.dumps(body).encode())


class InstagramStandIn(Proxy):
    """One account. To put a fault in its way, set `rule` to a function that may call `answer`."""

    def __init__(self):
        super().__init__(port=0, rule=self.answer)
        self.posts = []
        self.containers = {}
        self.lag = 0.1
        """The seconds before the feed lists a new post."""
        self.polls_until_finished = 0
        self.quota_total = 50
        self.quota_usage = 0
        self._ids = itertools.count(17900000000000001)
        self._lock = threading.RLock()

    def destination(self, **options):
        return Instagram(self.url, **{"user": ACCOUNT, "token": TOKEN} | options)

    def add_post(self, caption, lag=0):
        """As a person would, in the app."""
        with self._lock:
            post = Post(str(next(self._ids)), caption, time.time(), time.time() + lag)
            self.posts.append(post)
            return post

    def delete(self, post_id):
        self.posts = [post for post in self.posts if post.id != post_id]

    def catch_up(self):
        """List every post now."""
        for post in self.posts:
            post.listed_at = 0

    def answer(self, request):
        target = urlsplit(request.target)
        params = dict(parse_qsl(target.query) + parse_qsl(request.body.decode()))
        login = request.headers.get("authorization")
        if login != f"Bearer {TOKEN}":
            return error(190, message=f"Invalid OAuth access token: {login}")
        path = re.fullmatch(r"/v\d+\.\d+/(\d+)(/\w+)?", target.path)
        edges = {
            ("GET", ACCOUNT, "/media"): self._feed,
            ("GET", ACCOUNT, "/content_publishing_limit"): self._quota,
            ("POST", ACCOUNT, "/media"): self._create,
            ("POST", ACCOUNT, "/media_publish"): self._publish,
        }
        with self._lock:
            edge = edges.get((request.method, path[1], path[2]))
            return edge(params) if edge else self._object(path[1], params)

    def _object(self, object_id, params):
        container = self.containers.get(object_id)
        if container:
            container.polls_left -= 1
            status = container.status if container.polls_left < 0 else "IN_PROGRESS"
            return success(id=object_id, status_code=status)
        for post in self.posts:
            if post.id == object_id:
                return success(**post.fields(params.get("fields", "").split(",")))
        return error(100, 33, f"Object with ID '{object_id}' does not exist, or cannot be loaded.")

    def _feed(self, params):
        listed = [post for post in reversed(self.posts) if post.listed_at <= time.time()]
        after = int(params.get("after", 2**63))
        rest = [post for post in listed[:MOST_LISTED] if int(post.id) < after]
        page = rest[:PAGE_SIZE]
        if not page:
            return success(data=[])
        paging = {"cursors": {"before": page[0].id, "after": page[-1].id}}
        if len(rest) > len(page):
            paging["next"] = f"{self.url}/next?access_token={TOKEN}"
        names = params.get("fields", "").split(",")
        return success(data=[post.fields(names) for post in page], paging=paging)

    def _quota(self, params):
        usage = {"quota_usage": self.quota_usage}
        if "config" in params.get("fields", ""):
            usage["config"] = {"quota_total": self.quota_total, "quota_duration": 86400}
        return success(data=[usage])

    def _create(self, params):
        caption = params.get("caption", "")
        image_url = params.get("image_url", "missing.jpg")
        if len(self.containers) >= MOST_CONTAINERS:
            return error(9, message="Too many containers in 24 hours.")
        if len(caption.encode("utf-16-le")) > 2 * 2200:
            return error(36004, 2207010, "The caption is too long.")
        if caption.count("#") > 30 or caption.count("@") > 20:
            return error(100, 2207040, "Too many tags.")
        if len(params.get("alt_text", "")) > 1000:
            return error(100, message="The alt text is too long.")
        for ending, refusal in BAD_IMAGES.items():
            if image_url.endswith(ending):
                return error(*refusal)
        status = "ERROR" if image_url.endswith("damaged.jpg") else "FINISHED"
        container_id = str(next(self._ids))
        self.containers[container_id] = Container(params, status, self.polls_until_finished)
        return success(id=container_id)

    def _publish(self, params):
        container = self.containers.get(params.get("creation_id"))
        if not container:
            return error(24, 2207008, "The media builder does not exist.")
        if container.status == "EXPIRED":
            return error(-2, 2207020, "The media has expired.")
        if container.status == "ERROR" or container.polls_left > 0:
            return error(9007, 2207027, "The media is not ready for publishing.")
        if self.quota_usage >= self.quota_total:
            return error(9, 2207042, "The maximum number of posts is reached.")
        self.quota_usage += 1
        container.status = "PUBLISHED"
        return success(id=self.add_post(container.fields.get("caption", ""), self.lag).id)

"""A stand-in for Hacker News's public API, and a `/submit` in place of a person's browser.

Where the API's docs are silent it does the worse thing: an account's ids come in no order, a
deleted item keeps only its id and time, a link and a title are rewritten, and a repeat is taken.
"""

import html
import itertools
import json
import random
import re
import time

import httpx

from pressonce import Sent
from pressonce.testing import Proxy, Reply

USER = "ada"


def submit(site_url, article, key):
    """What a user's own function does."""
    form = {"title": article.title, "url": article.canonical_url, "text": article.html}
    if not article.canonical_url:
        form["text"] += f"<p>{key}"
    reply = httpx.post(f"{site_url}/submit", json=form, verify=False)  # plain HTTP: load no CAs
    return Sent(reply.raise_for_status().text)


class HackerNews(Proxy):
    """It answers by itself, with no server behind it. A `rule` may wrap `answer`."""

    def __init__(self):
        super().__init__(0, self.answer)
        self.api_root = f"{self.url}/v0"
        self.items = {}
        self.lags = False
        """While it is true, a new story is left out of its account's list."""
        self.unlisted = set()
        self.null = set()
        """Ids that are listed, and whose item is `null`."""
        self._ids = itertools.count(1000)
        self.add(type="comment", text="An account shows only once it has an item.")

    def add(self, age=0, **fields):
        """Add an item of the account, made `age` seconds ago. Return its id, as text."""
        item_id = next(self._ids)
        item = {"id": item_id, "by": USER, "type": "story", "time": int(time.time() - age)}
        self.items[str(item_id)] = {k: v for k, v in (item | fields).items() if v is not None}
        return str(item_id)

    def delete(self, item_id):
        item = self.items[item_id]
        self.items[item_id] = {"id": item["id"], "time": item["time"], "deleted": True}

    def stories(self, word=""):
        """The ids of the stories whose text holds the word."""
        return [
            item_id
            for item_id, item in list(self.items.items())
            if item.get("type") == "story" and word in item.get("text", "")
        ]

    def answer(self, request):
        if (request.method, request.target) == ("POST", "/submit"):
            return Reply(body=self._take(**json.loads(request.body)).encode())
        kind, name = re.fullmatch(r"/v0/(user|item)/(.+)\.json", request.target).groups()
        body = None
        if kind == "item" and name not in self.null:
            body = self.items.get(name)
        if (kind, name) == ("user", USER):
            ids = [int(item_id) for item_id in list(self.items) if item_id not in self.unlisted]
            random.Random(0).shuffle(ids)
            body = {"id": USER, "created": 1, "karma": 1, "submitted": ids}
        return Reply(body=json.dumps(body).encode(), headers=[("Content-Type", "application/json")])

    def _take(self, title, url, text):
        if url:
            url = re.sub(r"[?&]utm_\w+=\w*", "", url).rstrip("/")
        item_id = self.add(title=html.escape(f"{title} (2027)"), url=url, text=text)
        if self.lags:
            self.unlisted.add(item_id)
        return item_id

"""LinkedIn's Posts API: three requests, and what their errors mean."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import quote

import httpx

from pressonce.destinations.http import Http
from pressonce.destinations.http.doubt import DoubtAnyServerError
from pressonce.destinations.linkedin.content import Content
from pressonce.destinations.sending import NoLookup
from pressonce.errors import Deferred, Failed, LoginRefused, PressonceError, Unanswered

POST_URN = re.compile(r"urn:li:(?:share|ugcPost):[0-9]+")
_DUPLICATE = re.compile(f"duplicate of ({POST_URN.pattern})")
_MOST_PAGES = 30


class Post(NamedTuple):
    urn: str
    created: float
    """In seconds since the epoch, on LinkedIn's clock."""
    content: Content


class Duplicate(Failed):
    """LinkedIn made no post, and named the one that it takes for the same in `post_id`."""


class PostsApi:
    """The posts of one author."""

    def __init__(self, http: Http, home: httpx.URL, author: str, token: str, version: str) -> None:
        self.http = http
        self._posts_url = home.join("rest/posts")
        self._author = author
        self._version = version
        self._headers = {
            "Authorization": f"Bearer {token}",
            "Linkedin-Version": version,
            "X-Restli-Protocol-Version": "2.0.0",
        }

    def create(self, content: Content) -> str:
        """Send a post once, and return its URN. Raises `Unanswered` if it may have been made."""
        post = {
            "author": self._author,
            "visibility": "PUBLIC",
            "lifecycleState": "PUBLISHED",
            "distribution": {"feedDistribution": "MAIN_FEED"},
            **content.as_fields(),
        }
        response = self.http.write(
            "POST", self._posts_url, json=post, headers=self._headers, auth=DoubtAnyServerError()
        )
        urn: str = response.headers.get("x-restli-id", "").replace("%3A", ":")
        if response.is_success and POST_URN.fullmatch(urn):
            return urn
        if response.is_success or response.status_code == 409:  # a conflict between two writes
            raise Unanswered(f"LinkedIn answered {response.status_code}, and named no post.")
        raise self._error(response)

    def get(self, urn: str) -> Post | None:
        """Return a post, or None if the author has no such post. Raises `NoLookup`."""
        response = self._read(f"{self._posts_url}/{quote(urn)}")
        body = self.http.json(response)
        if response.status_code == 404:
            return None
        if not response.is_success:
            raise self._error(response)
        try:
            return self._as_post(body)
        except AttributeError, KeyError, TypeError:
            raise self.http.foreign(response) from None

    def newest_first(self) -> Iterator[Post]:
        """Yield the author's published posts, as far as the list has them. Raises `NoLookup`."""
        start = "0"
        for _ in range(_MOST_PAGES):
            params = {
                "author": self._author,
                "q": "author",
                "sortBy": "CREATED",
                "start": start,
                "count": "100",
            }
            response = self._read(self._posts_url.copy_with(params=params))
            if not response.is_success:
                raise self._error(response)
            page = self.http.json(response)
            try:
                posts = [self._as_post(element) for element in page["elements"]]
                links = {link["rel"]: link["href"] for link in page["paging"].get("links", ())}
                # A short page is not the end. Only the offset is taken, so the token stays here.
                start = httpx.URL(links["next"]).params["start"] if "next" in links else ""
            except AttributeError, KeyError, TypeError:
                raise self.http.foreign(response) from None
            yield from filter(None, posts)
            if not start:
                return
        raise Deferred(f"LinkedIn's list of posts did not end within {_MOST_PAGES} pages.")

    def _read(self, url: httpx.URL | str) -> httpx.Response:
        return self.http.read("GET", url, headers=self._headers)

    def _as_post(self, fields: dict[str, Any]) -> Post | None:
        if fields["author"] != self._author or fields["lifecycleState"] == "DRAFT":
            return None
        return Post(fields["id"], fields["createdAt"] / 1000, Content.from_fields(fields))

    def _error(self, response: httpx.Response) -> PressonceError:
        message = str(self.http.json(response).get("message", ""))
        status = response.status_code
        said = f"({status}: {self.http.quote(message)})"
        duplicate = _DUPLICATE.search(message)
        if duplicate:
            return Duplicate(f"LinkedIn refused a duplicate {said}.", post_id=duplicate[1])
        if status == 401:
            return LoginRefused(
                f"LinkedIn refused the token {said}. Nothing was published. "
                "Tokens last 60 days; get a new one."
            )
        if status == 426:
            return Failed(
                f"LinkedIn does not serve version {self._version} of its API {said}. Nothing was "
                'published. Give a current one: version="YYYYMM", which in pressonce.toml goes '
                "under `options`."
            )
        if status == 403 and response.request.method == "GET":
            return NoLookup(f"The token may not read posts {said}. Only the ledger knows of them.")
        if status == 403:
            return Failed(
                f"The token may not post as {self._author} {said}. Nothing was published. It needs "
                "w_member_social or, with a role on the organisation's page, w_organization_social."
            )
        return Failed(f"LinkedIn refused the request {said}. Nothing was published.")

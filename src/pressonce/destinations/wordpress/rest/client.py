"""Talking to the REST API: finding it, logging in, batching, and reading its replies."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import urlencode

import httpx

from pressonce._util.batches import caught
from pressonce._util.concurrency import in_parallel
from pressonce.destinations.http import Http
from pressonce.destinations.wordpress.address import check_is_the_site_meant, settle, uncached
from pressonce.destinations.wordpress.api import SiteError
from pressonce.errors import Blocked, Deferred, Failed, PressonceError, Unanswered

_JSON_START = re.compile(r'\{"|\[\s*[{\]]')
_INDEX = "url,home,namespaces,authentication"
_MOST_FALSE_STARTS = 50
_NO_BATCHES = ("rest_no_route", "rest_batch_not_allowed", "rest_invalid_param")


class RestClosed(Failed):
    pass


class Call(NamedTuple):
    route: str
    params: dict[str, Any]
    body: dict[str, Any] | None = None
    method: str = "POST"


def json_in(response: httpx.Response) -> Any:
    """The reply's JSON, even with a BOM, a PHP notice or a cache's comment around it. None if it has none."""
    with suppress(ValueError, RecursionError):
        return response.json()
    text, decoder = response.text, json.JSONDecoder()
    # A web page holds scraps of JSON, and a reply that was cut short holds whole rows.
    is_api = "json" in response.headers.get("content-type", "") or not re.search(
        "<html|<script", text, re.I
    )
    for start, _ in zip(
        _JSON_START.finditer(text), range(_MOST_FALSE_STARTS if is_api else 0), strict=False
    ):
        with suppress(ValueError, RecursionError):
            value, end = decoder.raw_decode(text, start.start())
            if text[: start.start()].rstrip()[-1:] not in (":", ",", "[") and text[end:].lstrip()[
                :1
            ] in ("", "<"):
                return value
    return None


class Rest:
    def __init__(
        self,
        http: Http,
        home: httpx.URL,
        authorization: str,
        api_root: httpx.URL | None,
        explain_login: Callable[[SiteError], PressonceError],
    ) -> None:
        self.http = http
        self.home = home
        self.index: dict[str, Any] = {}
        self._root = self._given_root = api_root
        self._login = {"Authorization": authorization}
        self._explain_login = explain_login
        self._batches = True
        self.is_private = api_root is not None

    def discover(self) -> None:
        """Find the API's root, sending no login until the address is settled."""
        if self._given_root:
            with suppress(Failed):  # WordPress.com has no index there
                response = self.http.read("GET", self._url("/", {"_fields": _INDEX}))
                self.index = index if isinstance(index := json_in(response), dict) else {}
            return
        problems: list[PressonceError] = []
        for root in (self.home.copy_with(params={"rest_route": "/"}), self.home.join("wp-json/")):
            asked = root.copy_merge_params({"_fields": _INDEX} | uncached())
            response = settle(asked, lambda url: self.http.read("GET", url))
            index = json_in(response)
            # Some sites show even their index only to those who are logged in.
            is_private = (
                response.status_code in (401, 403) and isinstance(index, dict) and "code" in index
            )
            if is_private or (isinstance(index, dict) and "namespaces" in index):
                origin = {"scheme": response.url.scheme, "netloc": response.url.netloc}
                self._root, self.home = root.copy_with(**origin), self.home.copy_with(**origin)
                self.is_private = is_private
                self.index = self.get("/", _fields=_INDEX) if is_private else index
                check_is_the_site_meant(
                    self.home, self.index.get("home", ""), self.index.get("url", "")
                )
                return
            problems.append(self.http.foreign(response))
        raise next(
            (problem for problem in problems if isinstance(problem, Blocked)), None
        ) or RestClosed(
            f"No WordPress REST API answers at {self.home}. {problems[-1]} Nothing was published. Check the address."
        )

    def get(self, route: str, **params: Any) -> Any:
        return self.get_with_headers(route, **params)[0]

    def get_with_headers(
        self, route: str, *, is_unique: bool = True, **params: Any
    ) -> tuple[Any, httpx.Headers]:
        response = self.http.read(
            "GET", self._url(route, params | (uncached() if is_unique else {})), headers=self._login
        )
        return self._body(response), response.headers

    def describe(self, route: str) -> dict[str, Any]:
        """A route's schema, which is public on most sites. Empty if the site has no such route."""
        url = self._url(route, {"_method": "OPTIONS"} | uncached())
        response = self.http.read("GET", url, headers=self._login if self.is_private else {})
        schema = json_in(response)
        return schema if isinstance(schema, dict) and "endpoints" in schema else {}

    def ask(self, route: str, body: dict[str, Any]) -> Any:
        """A POST that changes nothing."""
        return self._body(
            self.http.read("POST", self._url(route, {}), headers=self._login, json=body)
        )

    def post(self, call: Call, *, headers: dict[str, str] | None = None, **request: Any) -> Any:
        # Hosts block other methods, and WordPress takes the real one from the query.
        params = call.params if call.method == "POST" else call.params | {"_method": call.method}
        url = self._url(call.route, params)
        response = self.http.write(
            "POST", url, headers=self._login | (headers or {}), json=call.body, **request
        )
        return self._body(response, wrote=True)

    def post_all(self, calls: Sequence[Call]) -> list[Any]:
        """Each call's reply or error. Up to 25 go in one request, where the site allows that."""
        if len(calls) > 1 and self._batches:
            replies = self._batch(calls)
            if replies is not None:
                return replies
            self._batches = False
        return in_parallel(lambda call: caught(self.post, call), calls)

    def _batch(self, calls: Sequence[Call]) -> list[Any] | None:
        """None if the batch was turned away whole, so that single requests are safe."""
        requests = [
            {
                "method": call.method,
                "path": f"{call.route}?{urlencode(call.params)}",
                "body": call.body or {},
            }
            for call in calls
        ]
        reply = caught(self.post, Call("/batch/v1", {}, {"requests": requests}))
        if isinstance(reply, PressonceError):
            return None if isinstance(reply, Failed) else [reply] * len(calls)
        responses = reply.get("responses") if isinstance(reply, dict) else None
        if not isinstance(responses, list) or len(responses) != len(calls):
            return [Unanswered(f"{self.home.host} gave an incomplete answer to a batch.")] * len(
                calls
            )
        replies = [
            self.error(r["body"], r["status"]) if r["status"] >= 400 else r["body"]
            for r in responses
        ]
        codes = [getattr(reply, "code", "") for reply in replies]
        return [
            caught(self.post, call) if code in _NO_BATCHES else reply
            for call, code, reply in zip(calls, codes, replies, strict=True)
        ]

    def _url(self, route: str, params: dict[str, Any]) -> httpx.URL:
        assert self._root
        if "rest_route" in self._root.params:
            return self._root.copy_with(params={"rest_route": route, **params})
        # WordPress.com puts the namespace ahead of the site.
        if "/wp/v2/" in self._root.path:
            route = route.removeprefix("/wp/v2")
        return self._root.copy_with(path=self._root.path.rstrip("/") + route, params=params)

    def _body(self, response: httpx.Response, *, wrote: bool = False) -> Any:
        body = json_in(response)
        if isinstance(body, dict) and "code" in body and "message" in body:
            # A notice printed early leaves the HTTP status at 200.
            data = body.get("data")
            status = data.get("status", 400) if isinstance(data, dict) else response.status_code
            error = self.error(body, status)
            if body["code"] == "internal_server_error":  # PHP crashed, perhaps after it had saved
                raise (Unanswered if wrote else Deferred)(f"{error}.")
            raise error
        if response.is_server_error:
            raise (Unanswered if wrote else Deferred)(
                f"{self.home.host} answered {response.status_code}."
            )
        if body is None or not response.is_success:
            raise self.http.foreign(response, wrote=wrote)
        return body

    def error(self, body: dict[str, Any], status: int) -> PressonceError:
        code = self.http.quote(body.get("code"))
        said = f"{self.home.host} said: {self.http.quote(body.get('message'))} ({status} {code})"
        error = SiteError(said, code=code, data=body.get("data"))
        return self._explain_login(error) if status == 401 else error

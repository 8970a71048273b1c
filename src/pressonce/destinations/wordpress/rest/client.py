"""Talking to the REST API: finding it, logging in, batching, and reading its replies."""

import json
import math
import re
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any, NamedTuple
from urllib.parse import urlencode

import httpx

from pressonce._util.batches import caught
from pressonce._util.concurrency import in_parallel
from pressonce._util.single_file import SingleFile
from pressonce.destinations.http import Http
from pressonce.destinations.memory import SiteMemory
from pressonce.destinations.wordpress.address import (
    check_is_the_site_meant,
    follow_redirects,
    moved_to,
    uncached,
)
from pressonce.destinations.wordpress.api import SiteError
from pressonce.errors import Blocked, Deferred, Failed, PressonceError, Unanswered

_JSON_START = re.compile(r'\{"|\[\s*[{\]]')
_WEB_PAGE = re.compile("<html|<script", re.I)
_INDEX = "url,home,namespaces,authentication"
_REFUSAL_LASTS = 600.0  # seconds for which a refused login is not sent again
_MOST_TRIES = 3  # of a login that is refused: lockouts begin at four
_READS_ABREAST = 2  # which leaves one try to ask XML-RPC why they were refused
_MOST_FALSE_STARTS = 50
_BATCH = "/batch/v1"
_NO_BATCHES = ("rest_no_route", "rest_batch_not_allowed", "rest_invalid_param")


class RestClosed(Failed):
    """No REST API answers at the address."""


class Call(NamedTuple):
    """One write, to be sent alone or in a batch."""

    route: str
    params: dict[str, Any]
    body: dict[str, Any] | None = None
    method: str = "POST"
    is_blind: bool = False
    """No read came first, so the login may have been revoked."""


def json_in(response: httpx.Response) -> Any:
    """Return the reply's JSON, even amid a BOM, a PHP notice or a cache's comment, or else None."""
    with suppress(ValueError, RecursionError):
        return response.json()
    text = response.text
    is_json = "json" in response.headers.get("content-type", "")
    if not is_json and _WEB_PAGE.search(text):  # a web page holds scraps of JSON
        return None
    decoder = json.JSONDecoder()
    for match in islice(_JSON_START.finditer(text), _MOST_FALSE_STARTS):
        with suppress(ValueError, RecursionError):
            value, end = decoder.raw_decode(text, match.start())
            if _stands_alone(before=text[: match.start()], after=text[end:]):
                return value
    return None


def _stands_alone(before: str, after: str) -> bool:
    """A reply that was cut short holds whole rows, and none of them may pass for the reply."""
    is_nested = before.rstrip().endswith((":", ",", "["))
    next_character = after.lstrip()[:1]
    return not is_nested and next_character in ("", "<")


def _status_of(error: dict[str, Any], default: int) -> int:
    """Return the status that an error gives. A notice printed early leaves HTTP's at 200."""
    data = error.get("data")
    if not isinstance(data, dict):
        return default
    # A listing checks `status` before the login, and reports a stranger's as a bad parameter.
    with suppress(KeyError, TypeError):
        if data["details"]["status"]["data"]["status"] == 401:
            return 401
    status: int = data.get("status", 400)
    return status


def _refuses_login(response: httpx.Response) -> bool:
    if response.status_code not in (400, 401):
        return False
    body = json_in(response)
    return isinstance(body, dict) and _status_of(body, response.status_code) == 401


class Rest:
    """One login at one site's REST API. It finds the API on first use."""

    def __init__(
        self,
        http: Http,
        home: httpx.URL,
        authorization: str,
        api_root: httpx.URL | None,
        explain_login: Callable[[SiteError], PressonceError],
        memory: SiteMemory,
    ) -> None:
        self.http = http
        self.home = home
        self.index: dict[str, Any] = {}
        self._given_root = api_root
        self._root = api_root
        self._login = {"Authorization": authorization}
        self._explain_login = explain_login
        self._has_batches = True
        self.is_private = api_root is not None
        self._memory = memory
        self._api_in_use: dict[str, Any] | None = None
        self._readers = SingleFile()
        self._refusal: httpx.Response | None = None
        self._refused_at = -math.inf
        self._tries = 0

    def discover(self) -> None:
        """Recall or find the API's root and index, sending no login until its address is final.

        Raises `Blocked` if a firewall answers, and `RestClosed` if no API does.
        """
        api = self._memory.fact("API", self._describe_api)
        if api is self._api_in_use:
            return
        self.index = api["index"]
        self.is_private = api["is_private"]
        if not self._given_root:
            self.home = moved_to(self.home, api["home"])
            by_query, by_path = self._possible_roots()
            self._root = by_query if api["is_by_query"] else by_path
        self._api_in_use = api

    def read_namespaces(self) -> list[str]:
        """Return the namespaces that the index names now. Some sites have no index."""
        with suppress(Failed):
            return list(self.get("/", _fields="namespaces").get("namespaces", ()))
        return list(self.index.get("namespaces", ()))

    def forget_refusal(self) -> None:
        """Let a login that was refused be sent again."""
        self._refusal = None
        self._tries = 0

    def _describe_api(self) -> dict[str, Any]:
        self._find_api()
        assert self._root
        return {
            "home": str(self.home),
            "is_by_query": "rest_route" in self._root.params,
            "is_private": self.is_private,
            # Some hosts ignore `_fields`, and the whole index is large.
            "index": {name: self.index[name] for name in _INDEX.split(",") if name in self.index},
        }

    def _possible_roots(self) -> tuple[httpx.URL, httpx.URL]:
        return self.home.copy_with(params={"rest_route": "/"}), self.home.join("wp-json/")

    def _find_api(self) -> None:
        if self._given_root:
            with suppress(Failed):  # WordPress.com has no index there
                response = self.http.read("GET", self._url("/", {"_fields": _INDEX}))
                index = json_in(response)
                self.index = index if isinstance(index, dict) else {}
            return
        problems: list[PressonceError] = []
        for root in self._possible_roots():
            index_url = root.copy_merge_params({"_fields": _INDEX} | uncached())
            response = follow_redirects(index_url, lambda url: self.http.read("GET", url))
            if self._accept_root(root, response):
                return
            problems.append(self.http.foreign(response))
        for problem in problems:
            if isinstance(problem, Blocked):
                raise problem
        raise RestClosed(
            f"No WordPress REST API answers at {self.home}. {problems[-1]} "
            "Nothing was published. Check the address."
        )

    def _accept_root(self, root: httpx.URL, response: httpx.Response) -> bool:
        """Use this root from now on, if the reply shows that the API is there."""
        index = json_in(response)
        if not isinstance(index, dict):
            return False
        # Some sites show even their index only to those who are logged in.
        is_private = response.status_code in (401, 403) and "code" in index
        if not is_private and "namespaces" not in index:
            return False
        origin = {"scheme": response.url.scheme, "netloc": response.url.netloc}
        self._root = root.copy_with(**origin)
        self.home = self.home.copy_with(**origin)
        self.is_private = is_private
        self.index = self.get("/", _fields=_INDEX) if is_private else index
        check_is_the_site_meant(self.home, self.index.get("home", ""), self.index.get("url", ""))
        return True

    def get(self, route: str, **params: Any) -> Any:
        """Return a route's JSON, read past any cache, or raise the site's error."""
        body, _ = self.get_with_headers(route, **params)
        return body

    def get_with_headers(
        self, route: str, *, is_unique: bool = True, **params: Any
    ) -> tuple[Any, httpx.Headers]:
        """As `get`, with the reply's headers. Unless `is_unique`, a cache may answer."""
        if is_unique:
            params |= uncached()
        response = self._read("GET", route, params)
        return self._body(response), response.headers

    def describe(self, route: str) -> dict[str, Any]:
        """Return a route's schema, which most sites make public. Empty if it has no such route."""
        url = self._url(route, {"_method": "OPTIONS"} | uncached())
        response = self.http.read("GET", url, headers=self._login if self.is_private else {})
        schema = json_in(response)
        return schema if isinstance(schema, dict) and "endpoints" in schema else {}

    def get_public(self, route: str, **params: Any) -> Any:
        """Return the JSON of a route that most sites make public, or None if this one does not.

        With no login, it need not wait until the login is known to work. Caches may answer a
        stranger's GET, so it goes as a POST.
        """
        if self.is_private:
            return self.get(route, **params)
        url = self._url(route, params | {"_method": "GET"} | uncached())
        response = self.http.read("POST", url, json={})
        return json_in(response) if response.is_success else None

    def ask(self, route: str, body: dict[str, Any]) -> Any:
        """A POST that changes nothing."""
        response = self._read("POST", route, {}, json=body)
        return self._body(response)

    def post(self, call: Call, *, headers: dict[str, str] | None = None, **request: Any) -> Any:
        """Send one write and return its JSON. Raises `Unanswered` if its outcome is unknown."""
        params = call.params
        if call.method != "POST":
            # Hosts block other methods, and WordPress takes the real one from the query.
            params = params | {"_method": call.method}
        url = self._url(call.route, params)
        headers = self._login | (headers or {})
        was_recalled = self._memory.is_recalled()
        send = partial(self.http.write, "POST", url, headers=headers, json=call.body, **request)
        if call.is_blind:
            response = self._trying_login(send, call.route, abreast=_MOST_TRIES)
        else:
            response = self._standing_refusal() or send()
        try:
            return self._body(response, wrote=True)
        except Failed as error:
            has_moved = response.is_redirect or response.status_code == 404
            is_about_route = getattr(error, "code", "rest_no_route") == "rest_no_route"
            if not (was_recalled and has_moved and is_about_route) or call.route == _BATCH:
                raise
            # The plugin or the API is no longer where we remember it. Nothing was written.
            self._memory.drop()
            raise Deferred(str(error), retry_after=0.01) from None

    def post_all(self, calls: Sequence[Call]) -> list[Any]:
        """Each call's reply or error. Up to 25 go in one request, where the site allows that."""
        if len(calls) > 1 and self._has_batches:
            replies = self._batch(calls)
            if replies is not None:
                return replies
            self._has_batches = False
        return in_parallel(lambda call: caught(self.post, call), calls)

    def _read(
        self, method: str, route: str, params: dict[str, Any], **request: Any
    ) -> httpx.Response:
        """Send a read with the login."""
        url = self._url(route, params)
        send = partial(self.http.read, method, url, headers=self._login, **request)
        return self._trying_login(send, route, abreast=_READS_ABREAST)

    def _trying_login(
        self, send: Callable[[], httpx.Response], route: str, *, abreast: int
    ) -> httpx.Response:
        """Hosts count refusals, so until the login has worked, requests go one at a time.

        If it has worked in the last day, `abreast` go at once.
        """
        with self._readers.turn(abreast if self._memory.is_recalled("types") else 1):
            refusal = self._standing_refusal()
            if refusal:
                return refusal
            self._tries += 1
            response = send()
            if not _refuses_login(response):
                self._tries = 0
                self._readers.open()
            elif not route.startswith("/wp/v2/users"):  # plugins close that route to everyone
                self._refusal = response
                self._refused_at = time.monotonic()
            return response

    @property
    def may_try_login(self) -> bool:
        """Whether one more refusal would still lock nobody out."""
        return self._tries < _MOST_TRIES

    def _standing_refusal(self) -> httpx.Response | None:
        if time.monotonic() - self._refused_at > _REFUSAL_LASTS:
            return None
        return self._refusal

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
        reply = caught(self.post, Call(_BATCH, {}, {"requests": requests}))
        if isinstance(reply, Failed):
            return None
        if isinstance(reply, PressonceError):
            return [reply] * len(calls)
        responses = reply.get("responses") if isinstance(reply, dict) else None
        if not isinstance(responses, list) or len(responses) != len(calls):
            incomplete = Unanswered(f"{self.home.host} gave an incomplete answer to a batch.")
            return [incomplete] * len(calls)

        results = [self._unpack(response) for response in responses]
        for position, call in enumerate(calls):
            # Not every route takes batches. Such a call has not run, so it can go alone.
            if getattr(results[position], "code", "") in _NO_BATCHES:
                results[position] = caught(self.post, call)
        return results

    def _unpack(self, response: dict[str, Any]) -> Any:
        if response["status"] >= 400:
            return self.error(response["body"], response["status"])
        return response["body"]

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
        # After a crash, a read can be tried again, but a write may have been saved.
        crash = Unanswered if wrote else Deferred
        if isinstance(body, dict) and "code" in body and "message" in body:
            error = self.error(body, _status_of(body, response.status_code))
            if body["code"] == "internal_server_error":  # PHP crashed, perhaps after it had saved
                raise crash(f"{error}.")
            raise error
        if response.is_server_error:
            raise crash(f"{self.home.host} answered {response.status_code}.")
        if body is None or not response.is_success:
            raise self.http.foreign(response, wrote=wrote)
        return body

    def error(self, body: dict[str, Any], status: int) -> PressonceError:
        """Return our error for one of WordPress's. A refused login comes with its cause."""
        code = self.http.quote(body.get("code"))
        said = f"{self.home.host} said: {self.http.quote(body.get('message'))} ({status} {code})"
        error = SiteError(said, code=code, data=body.get("data"))
        if status == 401:
            return self._explain_login(error)
        return error


def deletion(route: str) -> Call:
    """Return the call that deletes a term or an attachment, which have no trash."""
    return Call(route, {"force": "true"}, method="DELETE")

"""A check for `OneShot` that asks Hacker News's public API for an account's stories.

The API only reads, so submitting is left to the user's own function. It has no search either: an
account is a list of ids, with stories and comments mixed, and each id takes one request.

This was written from the API's documentation, and not tried on the real service.
"""

import html
import re
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime
from functools import partial
from typing import NamedTuple, Unpack
from urllib.parse import parse_qsl, unquote, urlsplit

from pydantic import BaseModel, ValidationError

from pressonce._util.concurrency import chunks, in_parallel
from pressonce.content.key_pattern import KEY
from pressonce.destinations.http import Http, HttpOptions, parse_address
from pressonce.destinations.oneshot import Presence, Sent, Sought
from pressonce.errors import Deferred, Failed, InvalidInput

API_ROOT = "https://hacker-news.firebaseio.com/v0"
_STORY_PAGE = "https://news.ycombinator.com/item?id="
_ITEMS_AT_ONCE = 8
_TRACKING_PARAMETER = re.compile(r"utm_\w+|fbclid|gclid")


class _Account(BaseModel):
    id: str
    submitted: list[int] = []


class _Item(BaseModel):
    """The API promises only the id."""

    id: int
    type: str | None = None
    time: int | None = None
    deleted: bool = False
    dead: bool = False
    url: str | None = None
    title: str | None = None
    text: str | None = None


class HackerNewsCheck:
    """Tells `OneShot(check=)` whether the account `user` has submitted a job's story.

    A job with a `canonical_url` is found by that link, and a text post by the job's key in its
    text. It is absent only if all the account's items were read, and none might be the job's.

    Args:
        user: The account's name, which is case-sensitive.
        since: A time, with an offset, before which none of your jobs was submitted. Older items
            are not read.
        max_items: The most stories and comments that one check reads.

    Raises `InvalidInput` for a bad argument. Where a check cannot tell, it raises `Deferred` if
    that may pass, and otherwise `Failed`. It can be pickled, and shared between threads.
    """

    def __init__(
        self,
        user: str,
        *,
        since: datetime | None = None,
        max_items: int = 500,
        api_root: str = API_ROOT,
        **options: Unpack[HttpOptions],
    ) -> None:
        if not re.fullmatch(r"[\w-]+", user, re.ASCII):
            raise InvalidInput("A Hacker News user name has only letters, digits, - and _.")
        if since is not None and not (isinstance(since, datetime) and since.tzinfo):
            raise InvalidInput("`since` must be a datetime with an offset, such as tzinfo=UTC.")
        if max_items < 1:
            raise InvalidInput("max_items must be 1 or more.")
        Http(**options)  # so that a bad option is refused now, and not by the first check
        root = parse_address(api_root, allow_http=options.get("allow_http", False))
        self._root = str(root).rstrip("/")
        self._user = user
        self._since = since
        self._max_items = max_items
        self._options = options
        # A comment never becomes a story, so each is read once.
        self._comments: dict[int, _Item] = {}

    def __call__(self, sought: Sought) -> Sent | Presence:
        """Return the job's story, or say that it is absent. A key alone cannot be looked up."""
        with closing(Http(**self._options)) as http:
            if sought.recorded:
                return self._confirm(http, sought.recorded)
            if sought.title is None:
                return Presence.UNKNOWN
            return self._search(http, sought)

    def _confirm(self, http: Http, recorded: Sent) -> Sent | Presence:
        """Ask for the story that the ledger names. Hacker News never gives its id to another."""
        story_id = recorded.post_id or (recorded.url or "").removeprefix(_STORY_PAGE)
        if not story_id.isdecimal():
            return Presence.UNKNOWN
        item = self._item(http, int(story_id))
        if item is None:
            raise _not_shown_yet(int(story_id))
        if item.deleted:
            return Presence.ABSENT
        return _sent(item)

    def _search(self, http: Http, sought: Sought) -> Sent | Presence:
        # A doubt does not end the search, as an older item may be the job's for certain.
        doubts: list[Deferred | Failed] = []
        for item_id, item in self._newest_items(http):
            if item is None:
                doubts.append(_not_shown_yet(item_id))
            elif item.deleted or item.type in ("comment", "pollopt"):
                continue
            elif _is_the_story(item, sought):
                return _sent(item)
            elif reason := _reason_for_doubt(item, sought):
                doubts.append(
                    Failed(
                        f"{_STORY_PAGE}{item_id} may be this job's story: {reason}. If it is, "
                        "settle the job with it. If not, give the check a `since` that is later."
                    )
                )
        if doubts:
            raise doubts[0]
        return Presence.ABSENT

    def _newest_items(self, http: Http) -> Iterator[tuple[int, _Item | None]]:
        """Yield each id and its item, back to `since`. Raise `Failed` if there are too many."""
        account = self._read(http, f"user/{self._user}", _Account)
        if account is None:
            raise Failed(
                f"Hacker News shows no user {self._user!r}. The name is case-sensitive, and an "
                "account shows only once it has a public comment or story."
            )
        # Ids rise with time. The order of the list is not documented.
        ids = sorted(account.submitted, reverse=True)
        for batch in chunks(ids[: self._max_items], _ITEMS_AT_ONCE):
            items = in_parallel(partial(self._item, http), batch)
            for item_id, item in zip(batch, items, strict=True):
                if item and self._is_before_since(item):
                    return
                yield item_id, item
        if len(ids) > self._max_items:
            raise Failed(
                f"The story is not among the newest {self._max_items} of the {len(ids)} items of "
                f"{self._user!r}, and the rest were not read. Give the check a `since`, before "
                "which none of your jobs was submitted, or a higher `max_items`."
            )

    def _is_before_since(self, item: _Item) -> bool:
        if self._since is None or item.time is None:
            return False
        return item.time < self._since.timestamp()

    def _item(self, http: Http, item_id: int) -> _Item | None:
        item = self._comments.get(item_id) or self._read(http, f"item/{item_id}", _Item)
        if item and item.type == "comment":
            self._comments[item_id] = item
        return item

    def _read[Model: BaseModel](self, http: Http, path: str, model: type[Model]) -> Model | None:
        """Return what the API has at this path, or None where it answers `null`."""
        response = http.read("GET", f"{self._root}/{path}.json")
        body = http.json(response)
        if body is None:
            return None
        try:
            return model.model_validate(body)
        except ValidationError:
            raise Deferred(
                f"Hacker News answered {path} with {response.status_code}: {http.quote(body)}"
            ) from None


class _Link(NamedTuple):
    """A URL, less what may differ between the form that was submitted and the one that is kept."""

    page: tuple[str, str, list[tuple[str, str]]]
    fragment: str


def _link(url: str) -> _Link:
    try:
        parts = urlsplit(url.strip())
    except ValueError:  # one odd link in the account must not stop every check
        return _Link((url, "", []), "")
    host = re.sub(r"^www\.|:(80|443)$", "", parts.netloc.lower())
    path = re.sub(r"/(index\.html?)?$", "", unquote(parts.path))
    parameters = parse_qsl(parts.query, keep_blank_values=True)
    kept = [pair for pair in parameters if not _TRACKING_PARAMETER.fullmatch(pair[0])]
    return _Link((host, path, sorted(kept)), parts.fragment)


def _is_the_story(item: _Item, sought: Sought) -> bool:
    """A title proves nothing: it can be edited, and last month's post may have had it too."""
    if sought.key in (item.text or ""):
        return True
    if item.url and sought.canonical_url:
        return _link(item.url) == _link(sought.canonical_url)
    return False


def _reason_for_doubt(item: _Item, sought: Sought) -> str | None:
    """Return why an item that is not surely the job's story might still be."""
    if KEY.search(item.text or ""):
        return None  # it is another job's
    if not item.url and (item.dead or not item.title):
        return "the API does not show all of it"
    if _plain(html.unescape(item.title or "")) == _plain(sought.title or ""):
        return "it has the same title"
    if not (item.url or sought.canonical_url):
        return "it is a text post with no key, and its title may have been edited"
    if item.url and sought.canonical_url:
        stored = _link(item.url)
        wanted = _link(sought.canonical_url)
        if stored.page == wanted.page and not (stored.fragment and wanted.fragment):
            return "its link differs only after the #"
    return None


def _plain(title: str) -> list[str]:
    """Return a title's words, less case and punctuation."""
    return re.findall(r"\w+", title.casefold())


def _sent(item: _Item) -> Sent:
    return Sent(str(item.id), f"{_STORY_PAGE}{item.id}")


def _not_shown_yet(item_id: int) -> Deferred:
    return Deferred(f"Hacker News does not show item {item_id} yet, and it may be the story.")

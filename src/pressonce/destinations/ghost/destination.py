"""A Ghost site: its addresses, its key, and calls to its Admin API."""

import re
from base64 import urlsafe_b64encode
from collections import Counter
from collections.abc import Sequence
from typing import Any, Unpack
from zoneinfo import ZoneInfo

import httpx
import jwt

from pressonce._util.concurrency import chunks
from pressonce._util.ttl_cache import TtlCache
from pressonce.destinations.ghost.posts import TERMS_PER_SEARCH, find
from pressonce.destinations.ghost.session import GhostSession
from pressonce.destinations.http import Http, HttpOptions, is_same_site, parse_address, site_name
from pressonce.destinations.protocol import Destination, Session
from pressonce.errors import Deferred, Failed, InvalidInput, LoginRefused
from pressonce.model.article import Article, Job

_ADMIN_KEY = re.compile(r"[0-9a-f]+:(?:[0-9a-f]{2})+")
_API = "ghost/api/admin/"
_RESERVED_SLUGS = ("ghost", "rss", "amp")


class Ghost(Destination):
    """A Ghost site. Making one sends no request.

    `url` is the address of the site's admin area, which on Ghost(Pro) is NAME.ghost.io.
    `password` is an Admin API key (ID:SECRET), and `user` is not used.
    With `newsletter`, a post is also mailed to that newsletter, once. The other arguments are
    those of `HttpOptions`.

    Raises `InvalidInput` if the address, the key or an option is not valid.
    """

    promise = (
        "One post under crashes and races. "
        "It has no trash, so only the ledger remembers a deleted post."
    )
    quiet_statuses = ("draft", "future")

    def __init__(
        self,
        url: str,
        *,
        password: str = "",
        user: str = "",
        newsletter: str | None = None,
        **http: Unpack[HttpOptions],
    ) -> None:
        password = password.strip()
        if not _ADMIN_KEY.fullmatch(password):
            raise InvalidInput(
                "Ghost's password is an Admin API key, ID:SECRET, from Settings > Integrations."
            )
        given = parse_address(url, allow_http=http.get("allow_http", False))
        # People often paste the address of the admin area.
        site_path = re.sub("/ghost(/.*)?$", "", given.path).rstrip("/")
        self.home = given.copy_with(path=f"{site_path}/", query=None, fragment=None)
        self.address = site_name(self.home)
        self.newsletter = newsletter
        self._key_id, self._secret = password.split(":")
        self.http = Http([self._secret], **http)
        # The user's extra headers are secrets, and are meant for the address that they gave.
        without_headers: HttpOptions = {**http, "headers": None}
        self._visitor = Http(**without_headers)
        self._cache = TtlCache()

    def open(self, *, writing: bool) -> Session:
        """Return a new session. It sends nothing until it is used."""
        return GhostSession(self)

    def without_notifications(self) -> Ghost:
        """Return this site, set up to mail no newsletter."""
        if not self.newsletter:
            return self
        args, options = self._arguments
        quiet_options: dict[str, Any] = options | {"newsletter": None}
        return Ghost(*args, **quiet_options)

    def urls_in_advance(self, jobs: Sequence[Job]) -> Sequence[str | None]:
        """Return the address that each job's slug has under Ghost's default routes, if free."""
        slugs = [_plain_slug(job.article) for job in jobs]
        uses = Counter([*slugs, *_RESERVED_SLUGS])
        for batch in chunks(sorted(set(filter(None, slugs))), TERMS_PER_SEARCH):
            quoted = ",".join(f"'{slug}'" for slug in batch)
            uses.update(post.raw["slug"] for post in find(self, f"slug:[{quoted}]"))
        home = self.public_home()
        return [f"{home}{slug}/" if slug and uses[slug] == 1 else None for slug in slugs]

    def close(self) -> None:
        """Close the connections to the site."""
        self.http.close()
        self._visitor.close()

    def public_home(self) -> httpx.URL:
        """Return the address that visitors use. Raises as `read` does."""
        return self._cache("public home", lambda: httpx.URL(self.read("site/")["site"]["url"]))

    def http_for(self, url: httpx.URL) -> Http:
        """Return the client with which to fetch a public address."""
        return self.http if is_same_site(self.home, url) else self._visitor

    def time_zone(self) -> ZoneInfo:
        """Return the site's time zone. Raises as `read` does."""
        # Only the latest versions also tell it in site/.
        settings = self.read("settings/", group="site")["settings"]
        return ZoneInfo(next(each["value"] for each in settings if each["key"] == "timezone"))

    def read(self, path: str, **params: Any) -> Any:
        """Return the JSON of something that every Ghost has. Raises as `call` does."""
        reply = self.call("GET", path, params=params)
        if not reply:
            raise Failed(f"No Ghost Admin API answers at {self.home}. Check the address.")
        return reply

    def call(self, method: str, path: str, **request: Any) -> Any:
        """Call the Admin API. Return the reply's JSON, or None if there is no such thing.

        Raises `LoginRefused` for a bad key, `Deferred` if the post has changed since we read it,
        `Failed` for any other refusal, and whatever `Http` raises.
        """
        url = self.home.join(_API + path)
        headers = {"Authorization": f"Ghost {self._new_token()}"}
        send = self.http.read if method == "GET" else self.http.write
        response = send(method, url, headers=headers, **request)
        admin_home, is_api, _ = response.headers.get("location", "").partition(_API)
        if response.is_redirect and is_api and "://" in admin_home:
            raise Failed(
                f"{self.home} says that its Admin API is at {self.http.quote(admin_home)}, and "
                "the key was not sent there. If that is your admin address, give it as the site's."
            )
        body = self.http.json(response)
        if response.is_success:
            return body
        if response.status_code == 404 and "errors" in body:
            return None

        errors = body.get("errors") or [{}]
        reason = errors[0].get("context") or errors[0].get("message")
        message = f"{self.home.host} said: {self.http.quote(reason)}"
        if response.status_code == 409:
            raise Deferred(message, retry_after=0.2)
        if response.status_code == 401:
            raise LoginRefused(f"{message}. Check the Admin API key.")
        raise Failed(message)

    def _new_token(self) -> str:
        # A token may live five minutes at most. It starts early in case the clocks differ.
        now = int(self.http.now().timestamp())
        claims = {"iat": now - 30, "exp": now + 240, "aud": "/admin/"}
        secret = urlsafe_b64encode(bytes.fromhex(self._secret)).decode()
        key = jwt.PyJWK({"kty": "oct", "k": secret}, "HS256")
        return jwt.encode(claims, key, "HS256", {"kid": self._key_id})


def _plain_slug(article: Article) -> str | None:
    """Return the slug that Ghost will make, if the words are so plain that there is no doubt."""
    words = (article.slug or article.title).lower()
    if not re.fullmatch(r"[a-z0-9 ,:?!-]{1,180}", words):
        return None
    return "-".join(re.findall("[a-z0-9]+", words))

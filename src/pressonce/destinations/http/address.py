"""A site's address: reading it as people type it, naming it, and comparing two."""

import ipaddress
import re
from contextlib import suppress

import httpx

from pressonce.errors import InvalidInput


def parse_address(address: str, *, allow_http: bool = False) -> httpx.URL:
    """Return the URL for an address as people type it, with or without a scheme.

    Raises `InvalidInput` if it is not valid, holds a login, or would carry a secret in the clear.
    """
    text = address.strip()
    has_scheme = "://" in text
    if not has_scheme:
        text = f"https://{text}"
    try:
        url = httpx.URL(text)
    except httpx.InvalidURL:
        url = httpx.URL()  # refused below, with every other invalid address
    if url.userinfo:
        raise InvalidInput(
            "The site's address holds a login. Give the user and password separately."
        )
    if url.scheme not in ("http", "https") or not re.fullmatch(r"[\w.:-]+", url.host):
        raise InvalidInput("The site's address is not valid. Give one like https://example.com.")
    if not has_scheme and _is_loopback(url.host):
        url = url.copy_with(scheme="http")
    if url.scheme == "http" and not (allow_http or _is_loopback(url.host)):
        raise InvalidInput(
            f"The password would go to {url.host} over plain HTTP, where others can read it. "
            "Nothing was sent. Use https://, or pass --allow-http (allow_http=True) "
            "on a network that you trust."
        )
    return url


def site_name(url: httpx.URL) -> str:
    """Return the part of an address that stays the same when a site moves to https or www."""
    return url.netloc.decode().removeprefix("www.") + url.path.rstrip("/")


def is_same_site(old: httpx.URL, new: httpx.URL) -> bool:
    """True of a move to https or to and from www., and of no other."""
    same_host = old.host.removeprefix("www.") == new.host.removeprefix("www.")
    is_upgrade = (old.scheme, new.scheme) == ("http", "https")
    same_service = old.scheme == new.scheme and old.port == new.port
    return same_host and (is_upgrade or same_service)


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"

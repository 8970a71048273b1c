"""From whatever the user pasted to the address that requests go to."""

import re
import secrets
from collections.abc import Callable

import httpx

from pressonce.destinations.http import is_same_site, site_name
from pressonce.errors import Failed

_PASTED_TAIL = re.compile(r"/(wp-admin|wp-json|wp-login\.php|xmlrpc\.php|index\.php)(/.*)?$")
_MOST_REDIRECTS = 5


def home_of(url: httpx.URL) -> httpx.URL:
    """Return the site's front page, given that or the address of its admin, login or API."""
    folder = _PASTED_TAIL.sub("", url.path).rstrip("/")
    return url.copy_with(path=f"{folder}/", query=None, fragment=None)


def moved_to(url: httpx.URL, remembered: str) -> httpx.URL:
    """Return the address on the remembered one's server, if a redirect could have led there.

    Whatever a ledger holds, the login goes to no other host.
    """
    target = httpx.URL(remembered)
    if not is_same_site(url, target):
        return url
    return url.copy_with(scheme=target.scheme, netloc=target.netloc)


def uncached() -> dict[str, str]:
    """Return a query parameter that no cache has seen.

    Some hosts cache even logged-in reads, and would serve our own empty lookup back.
    """
    return {"_pressonce": secrets.token_hex(6)}


def follow_redirects(url: httpx.URL, ask: Callable[[httpx.URL], httpx.Response]) -> httpx.Response:
    """Return the first reply that is no redirect. Raise `Failed` if one leaves the site or loops.

    It is done once, with no login. Later, a redirect would turn a POST into a GET.
    """
    for _ in range(_MOST_REDIRECTS):
        response = ask(url)
        if not response.has_redirect_location:
            return response
        target = url.join(response.headers["location"])
        if not is_same_site(url, target):
            elsewhere = f"{target.scheme}://{site_name(home_of(target))}"
            raise Failed(
                f"{url.netloc.decode()} redirects to {elsewhere}. "
                "The login was not sent there. If that is your site, give its address."
            )
        url = target
    raise Failed(f"{url.host} redirects in a circle. Check the site's address.")


def check_is_the_site_meant(given: httpx.URL, *own_addresses: str) -> None:
    """Raise `Failed` unless the site that answered has the path that the user gave.

    A mistyped subsite is answered by the network's main site, which must not get the post.
    """
    known = [httpx.URL(address) for address in own_addresses if address]
    known_paths = [url.path.rstrip("/") for url in known]
    if known and given.path.rstrip("/") not in known_paths:
        raise Failed(
            f"The WordPress that answers at {site_name(given)} calls itself {known[0]}. "
            "Nothing was published. If that is your site, give that address."
        )

"""Explaining replies that come from a firewall, a proxy or a web page in place of the API."""

import re
from collections.abc import Callable

import httpx
lazy from bs4 import BeautifulSoup

from pressonce.errors import Blocked, Failed, PressonceError, Unanswered

_CHALLENGE = re.compile(
    r"captcha|just a moment|one moment, please|checking your browser|challenge|enable javascript",
    re.I,
)
_FIREWALL_STATUSES = (401, 403, 405, 406, 412, 418, 451)
_WORDPRESS_ERROR_PAGE = '<body id="error-page">'  # the same in every language


def is_host_fault(response: httpx.Response) -> bool:
    """Whether the server, or something in front of it, failed or timed out."""
    status = response.status_code
    if status == 500 and response.content.startswith(b'{"'):
        # A 500 in JSON is the API's own word, and its adapter knows best what that means.
        return False
    return status >= 500 or status == 408


def describe_fault(response: httpx.Response, quote: Callable[[str], str]) -> str:
    """Return what to say of a reply for which `is_host_fault` holds."""
    host = response.url.host
    _, is_wordpress, words = response.text.partition(_WORDPRESS_ERROR_PAGE)
    if is_wordpress and response.status_code == 500:
        return (
            f"PHP crashed or gave up on {host} (500): {quote(words)[:120]} "
            "The site's PHP error log says why."
        )
    answer = f"{response.status_code} {quote(response.text)[:120]}".strip()
    return f"{host} answered {answer}."


def explain_foreign(
    response: httpx.Response, quote: Callable[[str], str], *, wrote: bool
) -> PressonceError:
    """Return the error that names the likeliest sender of a reply that is not the API's own."""
    host = response.url.host
    status = response.status_code
    if response.is_redirect:
        return Failed(
            f"{host} redirected an API request ({status}). It was not followed; check the address."
        )
    if status == 413:
        return Failed(
            f"{host} refused the request as too large (413). Send less, or raise the host's limit."
        )

    page = response.text[:20_000]
    server = response.headers.get("server", "")
    clues = ", ".join(filter(None, [str(status), quote(_title_of(page)), quote(server)]))
    if "cf-mitigated" in response.headers or _CHALLENGE.search(page):
        return Blocked(
            f"A bot challenge answered for {host} ({clues}). "
            "Ask the host to exempt the API from it."
        )
    if status in _FIREWALL_STATUSES:
        return Blocked(
            f"A firewall answered for {host} ({clues}). "
            "Ask the host to let this client use the API."
        )

    message = f"{host} answered with something other than its API ({clues})."
    if wrote and response.is_success:
        # The write may have been done, and only its reply garbled.
        return Unanswered(message)
    return Failed(message)


def _title_of(page: str) -> str:
    start = page.find("<title")
    if start < 0:
        return ""
    title = BeautifulSoup(page[start:], "html.parser").title
    return title.get_text() if title else ""

"""Downloading an image, with a client of its own that knows none of a destination's secrets."""

import threading

import httpx

from pressonce.errors import Deferred, InvalidInput

MAX_DOWNLOAD = 25 * 2**20
SECONDS = 30.0
_MOST_REDIRECTS = 5
# A compressed reply could unpack to far more than the limit.
_HEADERS = {"User-Agent": "pressonce", "Accept": "image/*", "Accept-Encoding": "identity"}


def download(address: str) -> bytes:
    """Return what the address holds. Raises Deferred if a retry may help, or else InvalidInput."""
    url = _checked(address)
    # The query may hold a signature.
    subject = f"The image {str(url.copy_with(query=None, fragment=None))[:200]!r}"
    with httpx.Client(headers=_HEADERS, timeout=SECONDS / 3) as client:
        # httpx times each read by itself, so a reply that trickles in would never time out.
        timer = threading.Timer(SECONDS, client.close)
        timer.start()
        try:
            return _follow(client, url, subject)
        except (httpx.HTTPError, RuntimeError) as error:  # a closed client raises RuntimeError
            reason = f"it took over {SECONDS:g} s" if client.is_closed else type(error).__name__
            raise Deferred(f"{subject} could not be fetched ({reason}). Try again.") from None
        finally:
            timer.cancel()


def _checked(address: str) -> httpx.URL:
    try:
        url = httpx.URL(address)
        has_host = bool(url.host)
    except httpx.InvalidURL, TypeError, UnicodeError:
        raise InvalidInput("An image to fetch has a malformed URL.") from None
    if url.scheme not in ("http", "https") or not has_host:
        raise InvalidInput("An image to fetch needs a full URL that starts with http or https.")
    if url.userinfo:
        raise InvalidInput(f"The URL of an image on {url.host} holds a login, which is never sent.")
    return url


def _follow(client: httpx.Client, url: httpx.URL, subject: str) -> bytes:
    for _ in range(_MOST_REDIRECTS + 1):
        client.cookies.clear()
        with client.stream("GET", url) as response:
            if not response.next_request:
                return _content(response, subject)
            target = response.next_request.url
        if not _stays_on_the_host(url, target):
            raise InvalidInput(
                f"{subject} redirects to {target.scheme}://{target.netloc.decode()}, "
                "and is not followed there. Give its final URL."
            )
        url = target
    raise InvalidInput(f"{subject} redirects more than {_MOST_REDIRECTS} times.")


def _stays_on_the_host(url: httpx.URL, target: httpx.URL) -> bool:
    is_same_server = (target.host, target.port) == (url.host, url.port)
    return is_same_server and target.scheme in (url.scheme, "https") and not target.userinfo


def _content(response: httpx.Response, subject: str) -> bytes:
    status = response.status_code
    if response.is_server_error or status in (408, 429):
        raise Deferred(f"{subject} could not be fetched (HTTP {status}). Try again.")
    if status != 200:
        raise InvalidInput(f"{subject} could not be fetched (HTTP {status}).")
    content = bytearray()
    for chunk in response.iter_raw():
        content += chunk
        if len(content) > MAX_DOWNLOAD:
            raise InvalidInput(f"{subject} is over the limit of {MAX_DOWNLOAD >> 20} MB.")
    return bytes(content)

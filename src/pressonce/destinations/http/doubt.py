"""For a write that cannot be taken back, no server error means "not done"."""

from collections.abc import Generator

import httpx

from pressonce.errors import Unanswered


class DoubtAnyServerError(httpx.Auth):
    """Pass it to `Http.write` as `auth`, httpx's only hook for a single request.

    It sees the reply before `Http`, which trusts a 503 that asks for a pause.
    """

    def auth_flow(self, request: httpx.Request) -> Generator[httpx.Request, httpx.Response]:
        response = yield request
        if response.is_server_error:
            raise Unanswered(f"{request.url.host} answered {response.status_code}.")

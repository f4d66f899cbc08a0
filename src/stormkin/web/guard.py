"""What every request must pass: the right host, the same origin, the token if there is one, and a bounded size."""

import re
import secrets
from contextlib import suppress

from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = {"127.0.0.1", "localhost", "::1"}
MAX_UPLOAD_BYTES, MAX_BODY_BYTES = 500_000_000, 100_000
MAX_DRAINED_BYTES = 10_000_000
COOKIE = "stormkin_token"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Guard:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        answer = self._intercept(Request(scope)) if scope["type"] == "http" else None
        if answer:
            await _drain(Request(scope, receive))
        await (answer or self._app)(scope, receive, send_with_headers)

    def _intercept(self, request: Request) -> Response | None:
        headers, host = request.headers, request.headers.get("host", "")
        # Without a token, a page that points its own name at this machine could otherwise read everything.
        if self._token is None and re.sub(r":\d+$", "", host).strip("[]") not in LOOPBACK:
            return _refusal(403, "this server answers only to localhost")
        if "origin" in headers and headers["origin"].partition("://")[2] != host:
            return _refusal(403, "requests from other sites are refused")
        if self._token is not None:
            if self._matches(request.query_params.get("token")) and request.scope["path"] == "/":
                response = RedirectResponse("/")
                response.set_cookie(COOKIE, self._token, httponly=True, samesite="lax")
                return response
            bearer = headers.get("authorization", "").removeprefix("Bearer ")
            if not (self._matches(bearer) or self._matches(request.cookies.get(COOKIE))):
                return _refusal(401, "open the address with ?token=..., or send the token as Authorization: Bearer")
        if "transfer-encoding" in headers:
            return _refusal(411, "send a Content-Length")
        limit = MAX_UPLOAD_BYTES if request.scope["path"] == "/api/estimate" else MAX_BODY_BYTES
        if int(headers.get("content-length", 0)) > limit:
            return _refusal(413, f"the request is over the limit of {limit / 1e6:g} MB")
        return None

    def _matches(self, offered: str | None) -> bool:
        return secrets.compare_digest((offered or "").encode(), (self._token or "").encode())


async def _drain(request: Request) -> None:
    """Closing on an unread body resets the connection, and the client may then never see why."""
    if 0 < int(request.headers.get("content-length", 0)) <= MAX_DRAINED_BYTES:
        with suppress(ClientDisconnect):
            async for _ in request.stream():
                pass


def _refusal(status: int, cause: str) -> Response:
    return JSONResponse({"detail": cause}, status, {"Connection": "close"})  # A large body is left unread.

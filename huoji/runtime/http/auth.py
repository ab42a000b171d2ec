"""Checks the bearer token of a route for machines."""

import hmac

from aiohttp import web


def require_token(request: web.Request, token: str | None, setting: str) -> None:
    """Closed without a configured token: behind a proxy, a caller's address proves nothing."""
    if not token:
        raise web.HTTPNotFound(text=f"This is off. Set {setting}, and send it as a bearer token.")
    given = request.headers.get("Authorization", "").encode(errors="replace")
    if not hmac.compare_digest(given, f"Bearer {token}".encode()):
        raise web.HTTPUnauthorized(
            text=f"Send {setting} as a bearer token.", headers={"WWW-Authenticate": "Bearer"}
        )

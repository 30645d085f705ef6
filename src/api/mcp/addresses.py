"""The address at which a client reaches this server, and the web pages that may call /mcp."""

import re
from urllib.parse import quote

from starlette.requests import Request

from ...domain.errors import Forbidden, Malformed
from ...settings import Settings, is_loopback

_HOST = re.compile(r"([a-z0-9._-]+|\[[0-9a-f:]+\])(:\d{1,5})?")


def base_url(request: Request, settings: Settings) -> str:
    """With any path prefix, and no slash at the end.

    Anyone can send the forwarded headers, so this is only for telling the sender.
    """
    if settings.public_url:
        return settings.public_url
    is_secure = (
        request.scope["scheme"] == "https" or _first(request, "x-forwarded-proto") == "https"
    )
    host = _first(request, "x-forwarded-host") or _first(request, "host")
    if not _HOST.fullmatch(host):
        raise Malformed("The Host or X-Forwarded-Host header does not name a host.")
    prefix = quote(request.scope.get("root_path", "").rstrip("/"))
    return f"{'https' if is_secure else 'http'}://{host}{prefix}"


def require_known_origin(request: Request, settings: Settings) -> None:
    """Browsers send Origin, and other clients do not."""
    known = set(settings.allowed_origins)
    if settings.public_url:
        known.add("/".join(settings.public_url.split("/")[:3]))
    # A page that rebinds DNS has its own name in Host too. No name but a loopback one is proof.
    host = _first(request, "host")
    if re.fullmatch(r"(localhost|[0-9.]+|\[::1\])(:\d+)?", host) and is_loopback(f"//{host}"):
        known.add(f"{request.scope['scheme']}://{host}")
    if not known.issuperset(request.headers.getlist("origin")):
        raise Forbidden(
            "Pages of this Origin may not call /mcp. Add it to WORKSTEAD_ALLOWED_ORIGINS."
        )


def _first(request: Request, header: str) -> str:
    """Each proxy on the way adds its value after the one before."""
    return request.headers.get(header, "").partition(",")[0].strip().lower()

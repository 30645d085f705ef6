"""Tells a client without a token where to get one: OAuth protected resource metadata, RFC 9728."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from ...settings import Settings
from .addresses import base_url

METADATA_PATH = "/.well-known/oauth-protected-resource"


def challenge(request: Request, settings: Settings) -> str:
    """The WWW-Authenticate of a 401. Its address is under our prefix, which is sure to reach us."""
    fields = {"resource_metadata": f"{base_url(request, settings)}{METADATA_PATH}/mcp"}
    if settings.oidc_scopes:
        fields["scope"] = settings.oidc_scopes
    if "authorization" in request.headers:
        fields["error"] = "invalid_token"
    return "Bearer " + ", ".join(f'{name}="{value}"' for name, value in fields.items())


async def metadata(request: Request) -> Response:
    """Clients look with the resource's whole path after the well-known one, and with none."""
    settings: Settings = request.app.state.workstead.settings
    resource = f"{base_url(request, settings)}/mcp"
    if request.path_params["resource"] not in ("", "/mcp", f"/{resource.split('/', 3)[3]}"):
        raise HTTPException(404)
    document = {
        "resource": resource,
        "resource_name": "Workstead",
        "authorization_servers": [settings.oidc_issuer],
        "bearer_methods_supported": ["header"],
    }
    if settings.oidc_scopes:
        document["scopes_supported"] = settings.oidc_scopes.split()
    # It repeats the request's headers, so no cache may give it to another client.
    return JSONResponse(document, headers={"Cache-Control": "no-store"})

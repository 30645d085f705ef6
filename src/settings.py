"""What an operator can set. Each field is the variable `WORKSTEAD_<NAME>`."""

import os
import re
from ipaddress import ip_address
from pathlib import Path
from typing import Any, Literal, Self
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from platformdirs import user_data_path
from pydantic import (
    BaseModel,
    ByteSize,
    ConfigDict,
    Field,
    HttpUrl,
    ValidationError,
    ValidationInfo,
    field_validator,
)

from .domain.errors import Misconfigured

_ORIGIN = re.compile(r"https?://([a-z0-9._-]+|\[[0-9a-f:]+\])(:\d+)?")
_BASE_URL = re.compile(rf"(?P<origin>{_ORIGIN.pattern})(?P<prefix>(/[\w.~%-]+)*)/?", re.I | re.A)
_PREFIX = re.compile(r"(/[A-Za-z0-9_~-][A-Za-z0-9._~-]*)*")
_OWN_PATHS = ("v1", "mcp", "console", "docs", "openapi.json", "metrics", "healthz", "readyz")
_DEFAULT_PORTS = {"http": ":80", "https": ":443"}


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", validate_default=True)

    home: Path = Field(default_factory=lambda: user_data_path("workstead"))
    database_url: str | None = Field(None, repr=False)
    user_concurrency: int = Field(64, ge=1)
    log_level: Literal["info", "warning", "error"] = "info"
    timezone: ZoneInfo = ZoneInfo("Asia/Shanghai")
    max_upload_bytes: ByteSize = ByteSize(1024**3)
    max_document_bytes: ByteSize = ByteSize(25 * 1024**2)
    history_days: float = Field(30, gt=0, le=36500)
    history_bytes: ByteSize = ByteSize(10 * 1024**3)
    snapshot_bytes: ByteSize = ByteSize(2 * 1024**3)
    embedding_model: str = "ibm-granite/granite-embedding-97m-multilingual-r2"
    embedding_file: str = "onnx/model.onnx"
    embedding_url: HttpUrl | None = Field(None, repr=False)
    embedding_api_key: str | None = Field(None, repr=False, pattern="^[!-~]+$")
    keyword_cache_bytes: ByteSize = ByteSize(256 * 1024**2)
    vector_cache_bytes: ByteSize = ByteSize(512 * 1024**2)
    allowed_origins: tuple[str, ...] = ()
    public_url: str | None = None
    root_path: str = ""
    oidc_issuer: str | None = None
    oidc_audience: str | None = None
    oidc_uid_claim: str = "sub"
    oidc_scopes: str | None = Field(None, pattern=r"^[ !#-\[\]-~]+$")

    def __init__(self, **given: Any) -> None:
        """What is not given comes from its variable, named in any case, unless that is empty.

        Not through pydantic-settings, whose imports would add an eighth to each command's time.
        """
        variables = {name.lower(): value for name, value in os.environ.items()}
        found = {name: variables.get(f"workstead_{name}") for name in Settings.model_fields}
        super().__init__(**{name: value for name, value in found.items() if value} | given)

    @field_validator("database_url")
    @classmethod
    def _is_postgresql(cls, url: str | None) -> str | None:
        if url and not url.startswith(("postgresql://", "postgres://")):
            raise ValueError("must start with postgresql://, or be left unset for SQLite")
        return url

    @field_validator("allowed_origins", mode="before")
    @classmethod
    def _are_origins(cls, given: str | tuple[str, ...]) -> tuple[str, ...]:
        entries = given.split(",") if isinstance(given, str) else given
        return tuple(_origin(entry.strip()) for entry in entries if entry.strip())

    @field_validator("public_url")
    @classmethod
    def _is_a_base_url(cls, url: str | None) -> str | None:
        if url is None:
            return None
        if not (parts := _BASE_URL.fullmatch(url)):
            raise ValueError("must be like https://example.com or https://example.com/workstead")
        return _origin(parts["origin"]) + parts["prefix"]

    @field_validator("root_path")
    @classmethod
    def _is_a_prefix(cls, given: str, others: ValidationInfo) -> str:
        given = given or urlsplit(others.data.get("public_url") or "").path
        prefix = f"/{given.strip('/')}".rstrip("/")
        if not _PREFIX.fullmatch(prefix):
            raise ValueError("must be a path like /workstead, of ASCII letters, digits and -._~")
        if (first := prefix[1:].partition("/")[0]) in _OWN_PATHS:
            # A request could not be told from one whose prefix a proxy has stripped.
            raise ValueError(f"must not start with /{first}, which Workstead's own routes use")
        return prefix

    @field_validator("oidc_issuer")
    @classmethod
    def _is_secure(cls, issuer: str | None) -> str | None:
        return issuer and checked_address(issuer)

    @field_validator("oidc_audience")
    @classmethod
    def _goes_with_an_issuer(cls, audience: str | None, others: ValidationInfo) -> str | None:
        if bool(audience) != bool(others.data.get("oidc_issuer")):
            raise ValueError("set both this and WORKSTEAD_OIDC_ISSUER, or neither")
        return audience

    @classmethod
    def from_environment(cls) -> Self:
        try:
            return cls()
        except ValidationError as error:
            fault = error.errors()[0]
            reason = fault["msg"].removeprefix("Value error, ")
            raise Misconfigured(f"WORKSTEAD_{str(fault['loc'][0]).upper()}: {reason}.") from None


def _origin(entry: str) -> str:
    """Spelled as a browser sends it, since the two are compared exactly."""
    origin = entry.lower().removesuffix("/")
    if not _ORIGIN.fullmatch(origin):
        raise ValueError(f"{entry!r} must be like https://app.example.com, with no path or *")
    return origin.removesuffix(_DEFAULT_PORTS[origin.partition(":")[0]])


def checked_address(url: str, *, issuer: str | None = None) -> str:
    """Whoever can alter the keys on their way here can sign in as anyone."""
    parts = urlsplit(url)
    local = parts.scheme == "http" and is_loopback(url) and is_loopback(issuer or url)
    if not (parts.hostname and (parts.scheme == "https" or local)):
        raise ValueError("must start with https://, or with http:// for an issuer on loopback")
    return url


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"

"""A client for Workstead. Answers are in `models`, and a class for each error code in `errors`."""

from . import errors, models
from ._async.client import AsyncWorkstead
from ._async.downloads import AsyncDownload
from ._async.pages import AsyncPages
from ._async.runs import AsyncActiveRun
from ._calls import NOT_GIVEN, NotGiven
from ._sync.client import Workstead
from ._sync.downloads import Download
from ._sync.pages import Pages
from ._sync.runs import ActiveRun
from .errors import *  # noqa: F403

__all__ = [
    "NOT_GIVEN",
    "ActiveRun",
    "AsyncActiveRun",
    "AsyncDownload",
    "AsyncPages",
    "AsyncWorkstead",
    "Download",
    "NotGiven",
    "Pages",
    "Workstead",
    "errors",
    "models",
]
__all__ += errors.__all__

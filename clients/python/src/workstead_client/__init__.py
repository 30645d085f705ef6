"""A client for Workstead. Answers are in `models`, and a class for each error code in `errors`."""

# `X as X` exports a name. Type checkers cannot follow an `__all__` that adds the errors' own.
from . import errors as errors
from . import models as models
from ._async.client import AsyncWorkstead as AsyncWorkstead
from ._async.downloads import AsyncDownload as AsyncDownload
from ._async.pages import AsyncPages as AsyncPages
from ._async.runs import AsyncActiveRun as AsyncActiveRun
from ._calls import NOT_GIVEN as NOT_GIVEN
from ._calls import NotGiven as NotGiven
from ._sync.client import Workstead as Workstead
from ._sync.downloads import Download as Download
from ._sync.pages import Pages as Pages
from ._sync.runs import ActiveRun as ActiveRun
from .errors import *  # noqa: F403

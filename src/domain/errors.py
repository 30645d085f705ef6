"""Why a request is refused.

An error's class names the rule and gives its stable `code`; its base says what kind of refusal it
is. The docstring describes it in the OpenAPI spec, and the message tells one caller what to do.
"""

import re
from typing import ClassVar


class WorksteadError(Exception):
    code: ClassVar[str]

    def __init_subclass__(cls) -> None:
        if "code" not in vars(cls):
            cls.code = re.sub(r"(?<!^)(?=[A-Z])", "_", cls.__name__).lower()

    def __init__(self, detail: str, **facts: str | int | list[dict[str, str]] | None) -> None:
        super().__init__(detail)
        self.facts = {name: fact for name, fact in facts.items() if fact is not None}


class Malformed(WorksteadError):
    """The request cannot be read."""


class InvalidPath(Malformed):
    """The path is malformed or too long, passes through a link, or names the wrong kind."""


class UserRequired(Malformed):
    """A service or auditor token must name a user in X-On-Behalf-Of."""


class InvalidRequest(WorksteadError):
    """A field or parameter is unknown, missing, of the wrong type or past its limit."""


class NestingTooDeep(InvalidRequest):
    """Subagents nest at most 32 deep."""


class NotText(InvalidRequest):
    """The file is binary. A PDF or an Office file can be read as text, but not edited."""


class Unconvertible(InvalidRequest):
    """The file cannot become a document."""


class EmptyDocument(Unconvertible):
    """The file is empty."""


class NoText(Unconvertible):
    """The file holds no text, as with a scan."""


class EncryptedDocument(Unconvertible):
    """The file needs a password."""


class DamagedDocument(Unconvertible):
    """The file is damaged, or is not what its name says."""


class UndecodableText(Unconvertible):
    """The bytes are not text in the given charset, or in any that can be told."""


class ConversionTooCostly(Unconvertible):
    """Converting the file passed its limit on time or memory."""


class UnsupportedDocument(Unconvertible):
    """Files of this kind cannot be converted."""


class Unauthenticated(WorksteadError):
    """The bearer token is missing, unknown, expired or revoked."""


class Forbidden(WorksteadError):
    """The token's role may not do this."""


class PermissionDenied(Forbidden):
    """The filesystem denies the server access to this path."""


class NotFound(WorksteadError):
    """There is nothing at this address."""


class ProjectNotFound(NotFound):
    """The user has no such project."""


class ConversationNotFound(NotFound):
    """The user has no such conversation."""


class RunNotFound(NotFound):
    """The user has no such run, or the run has no such step."""


class PathNotFound(NotFound):
    """Nothing in the workspace has this path."""


class TrashEntryNotFound(NotFound):
    """The trash has no such entry."""


class TokenNotFound(NotFound):
    """There is no such token."""


class KnowledgeBaseNotFound(NotFound):
    """The user has no such knowledge base."""


class DocumentNotFound(NotFound):
    """The scope has no such document or version, or not in the state that the route needs."""


class Purged(WorksteadError):
    """The document existed then, but its content has been purged since."""


class HistoryExpired(WorksteadError):
    """The content has passed its retention, or was forgotten."""


class Conflict(WorksteadError):
    """The request conflicts with the present state."""


class RequestIdReused(Conflict):
    """This request_id was already used with other content."""


class Deleted(Conflict):
    """The project or conversation is deleted."""


class ProjectAlreadySelectable(Conflict):
    """Only an implicit project can be promoted."""


class ProjectNotSelectable(Conflict):
    """An implicit project cannot be renamed, deleted or restored."""


class ProjectMismatch(Conflict):
    """A subagent works in its parent's project."""


class ExternalIdExists(Conflict):
    """Another conversation or project, given as conversation_id or project_id, has this one."""


class WorkdirUnavailable(Conflict):
    """The directory was deleted, renamed or replaced. A rename comes with suggested_path."""


class WorkdirInUse(Conflict):
    """A project, given as project_id, works at or under this path."""


class RunEnded(Conflict):
    """The run has finished or expired."""


class TooManySteps(Conflict):
    """The run's steps and subagents have taken all the room that they may. It can still finish."""


class RunInProgress(Conflict):
    """Undo needs the run, and any other at work on those files, to be over. See run_id."""


class UndoConflict(Conflict):
    """Nothing was changed. conflicts lists each path with its reason."""


class PathExists(Conflict):
    """Something already has this path."""


class NoMatch(Conflict):
    """old_text does not occur in the file."""


class AmbiguousMatch(Conflict):
    """old_text occurs several times, as given in matches, and replace_all is not set."""


class FileBusy(Conflict):
    """Another program keeps the file open for writing, or keeps replacing it."""


class DirectoryNotEmpty(Conflict):
    """The directory has contents, and recursive is not set."""


class KnowledgeBaseExists(Conflict):
    """The user has a knowledge base of this name."""


class DocumentExists(Conflict):
    """A live document, given as document_id, has this filename in this scope."""


class AmbiguousScope(Conflict):
    """Several scopes belong to one directory."""


class DocumentIsLocked(Conflict):
    """The document, given as document_id, is locked."""

    code = "document_locked"


class StaleVersion(WorksteadError):
    """If-Match, If-None-Match or If-Unmodified-Since does not hold."""


class TooLarge(WorksteadError):
    """The body is past its size limit."""


class RangeNotSatisfiable(WorksteadError):
    """The range starts past the end of the file."""


class TooManyRequests(WorksteadError):
    """The user has as many requests in flight as one worker allows."""


class Unavailable(WorksteadError):
    """A dependency is down. Try again."""


class DatabaseUnavailable(Unavailable):
    """The database did not answer. Repeat the request, with the same request_id if it had one."""


class StorageUnavailable(Unavailable):
    """The volume is full, read-only or failing. Repeat the request once it is mended."""


class HistoryDamaged(Unavailable):
    """Stored content does not match its hash. Restore it, or write the same bytes again."""


class IssuerUnavailable(Unavailable):
    """The OIDC issuer's keys could not be fetched. Repeat the request."""


class Busy(Unavailable):
    """Other work, such as a long change to this user's data or a backup, held the request up."""


class Misconfigured(WorksteadError):
    """Workstead cannot run with this setting or this database."""

"""Who may do what. Each use case asks `authorize` first, and what no row allows is refused."""

from enum import StrEnum

from .document import GLOBAL
from .errors import Forbidden
from .grant import Access, Share
from .identity import Caller, Interface, Role, RunReach
from .notes import DEFAULT_BASE, is_note_name
from .resources import (
    Conversation,
    Documents,
    Events,
    Grants,
    KnowledgeBase,
    Log,
    Metrics,
    Project,
    Resource,
    Run,
    Token,
    Usage,
    Workdir,
    Workspace,
)


class Action(StrEnum):
    """Each value ends the sentence "The agent role may not …"."""

    READ = "read this"
    READ_CONTENT = "read the content of files or documents"
    CREATE = "create this"
    CHANGE = "change this"
    RECORD = "change anything"
    START = "start a conversation or a run"
    STEP = "take a step"
    RENEW = "renew a run"
    FINISH = "finish a run"
    UNDO = "undo a run"
    LOCK = "lock or unlock a document"
    PURGE = "purge anything"
    FORGET = "forget history"
    DELETE_BASE = "delete a knowledge base"
    GRANT = "share a knowledge base, or stop sharing it"
    IMPOSE = "share with everyone, or accept a share for its grantee"
    ACCEPT = "accept or leave a shared knowledge base"
    SEE_HOST_PATH = "see paths on the host"
    ISSUE = "issue tokens"
    REVOKE = "revoke tokens"
    VERIFY = "verify the log, or take a checkpoint of it"
    MONITOR = "read metrics"


USER, AGENT, SERVICE, AUDITOR, RUN = Role.USER, Role.AGENT, Role.SERVICE, Role.AUDITOR, Role.RUN

# An agent is kept from what cannot be undone, and from what guards or instructs agents.
# For files, CHANGE includes restoring from the trash, and READ listing it and a file's versions.
# fmt: off
POLICY: dict[tuple[type[Resource], Action], tuple[Role, ...]] = {
    (Conversation,  Action.READ):          (USER, AGENT, SERVICE, RUN, AUDITOR),
    (Conversation,  Action.START):         (USER, AGENT, SERVICE, RUN),
    (Conversation,  Action.CHANGE):        (USER, AGENT, SERVICE),
    (Project,       Action.READ):          (USER, AGENT, SERVICE, AUDITOR),
    (Project,       Action.CREATE):        (USER, AGENT, SERVICE),
    (Project,       Action.CHANGE):        (USER, SERVICE),
    (Run,           Action.READ):          (USER, AGENT, SERVICE, RUN, AUDITOR),
    (Run,           Action.READ_CONTENT):  (USER, AGENT, SERVICE, RUN),
    (Run,           Action.START):         (USER, AGENT, SERVICE, RUN),
    (Run,           Action.STEP):          (USER, AGENT, SERVICE, RUN),
    (Run,           Action.RENEW):         (USER, AGENT, SERVICE, RUN),
    (Run,           Action.FINISH):        (USER, AGENT, SERVICE, RUN),
    (Run,           Action.UNDO):          (USER, AGENT, SERVICE),
    (Workspace,     Action.READ):          (USER, AGENT, SERVICE, AUDITOR),
    (Workspace,     Action.READ_CONTENT):  (USER, AGENT, SERVICE),
    (Workspace,     Action.CHANGE):        (USER, AGENT, SERVICE),
    (Workspace,     Action.PURGE):         (USER, SERVICE),
    (Workspace,     Action.FORGET):        (USER, SERVICE),
    (Workspace,     Action.SEE_HOST_PATH): (SERVICE,),
    (Workdir,       Action.READ):          (USER, AGENT, SERVICE, RUN, AUDITOR),
    (Workdir,       Action.READ_CONTENT):  (USER, AGENT, SERVICE, RUN),
    (Workdir,       Action.CHANGE):        (USER, AGENT, SERVICE, RUN),
    (Workdir,       Action.PURGE):         (USER, SERVICE),
    (Workdir,       Action.FORGET):        (USER, SERVICE),
    (Usage,         Action.READ):          (USER, AGENT, SERVICE, AUDITOR),
    (KnowledgeBase, Action.READ):          (USER, AGENT, SERVICE, RUN, AUDITOR),
    (KnowledgeBase, Action.CHANGE):        (USER, AGENT, SERVICE),
    (KnowledgeBase, Action.DELETE_BASE):   (USER, SERVICE),
    (KnowledgeBase, Action.ACCEPT):        (USER, SERVICE),
    (Grants,        Action.READ):          (USER, AGENT, SERVICE, AUDITOR),
    (Grants,        Action.GRANT):         (USER, SERVICE),
    (Grants,        Action.IMPOSE):        (SERVICE,),
    (Documents,     Action.READ):          (USER, AGENT, SERVICE, RUN, AUDITOR),
    (Documents,     Action.READ_CONTENT):  (USER, AGENT, SERVICE, RUN),
    (Documents,     Action.CHANGE):        (USER, AGENT, SERVICE, RUN),
    (Documents,     Action.LOCK):          (USER, SERVICE),
    (Documents,     Action.PURGE):         (USER, SERVICE),
    (Token,         Action.READ):          (USER, AGENT, SERVICE, RUN, AUDITOR),
    (Token,         Action.ISSUE):         (SERVICE,),
    (Token,         Action.REVOKE):        (SERVICE,),
    (Events,        Action.READ):          (USER, AGENT, SERVICE, RUN, AUDITOR),  # And `as_of`.
    (Events,        Action.RECORD):        (USER, AGENT, SERVICE, RUN),  # Every unit of work asks.
    (Log,           Action.VERIFY):        (AUDITOR,),
    (Metrics,       Action.MONITOR):       (AUDITOR,),
}
# fmt: on


def authorize(caller: Caller, action: Action, resource: Resource) -> None:
    if is_allowed(caller, action, resource):
        return
    roles = POLICY.get((type(resource), action), ())
    if caller.role not in roles:
        advice = f" Use a token with the {' or '.join(roles)} role." if roles else ""
        raise Forbidden(f"The {caller.role} role may not {action}.{advice}")
    if share := _share_of(resource):
        if action is not Action.CHANGE:
            raise Forbidden(f"A guest may not {action}. Ask the owner of '{share.name}'.")
        if _is_agent(caller):
            raise Forbidden("An agent only reads a shared base. Write to one of your user's own.")
        raise Forbidden(
            f"'{share.name}' is shared with you to read. Ask its owner to let you write."
        )
    if isinstance(resource, Grants):
        raise Forbidden("Only a knowledge base's owner sees and changes its grants.")
    if caller.run is None:
        raise Forbidden("That is out of this token's reach. Use a token of its owner.")
    if action is Action.CHANGE and not caller.run.may_write:
        raise Forbidden("This run may only read. To write, start one with the access `write`.")
    if action is Action.CHANGE and isinstance(resource, Documents) and resource.scope == GLOBAL:
        raise Forbidden(
            "Of the global documents, a run may change only those under `notes/` in the base "
            "`default`, and only if it was started with `global_notes`. Write in its project, "
            f"{caller.run.project_id}."
        )
    raise Forbidden(
        f"That is out of this run's reach. It works in conversation {caller.run.conversation_id} "
        f"and project {caller.run.project_id}, may read global documents, and may start subagents."
    )


def is_allowed(caller: Caller, action: Action, resource: Resource) -> bool:
    """For an answer that leaves out what the caller may not see, where a refusal is too much."""
    roles = POLICY.get((type(resource), action), ())
    return caller.role in roles and _reaches(caller, action, resource)


def history_start(caller: Caller) -> int:
    """The position in the log before which the caller sees no event, version or trash."""
    return caller.run.position if caller.run else 0


def sees_offers(caller: Caller) -> bool:
    """A person may look at a share before accepting it, to decide. Their agents may not."""
    return not _is_agent(caller)


def _reaches(caller: Caller, action: Action, resource: Resource) -> bool:
    """The table says what a role may do. This says to which resources."""
    if resource.owner is None:
        return not caller.role.is_personal
    if resource.owner != caller.acting_for:
        share = _share_of(resource)
        return share is not None and _guest_reaches(caller, share, action, resource)
    if caller.role is RUN:
        return caller.run is not None and _run_reaches(caller.run, action, resource)
    return True


def _share_of(resource: Resource) -> Share | None:
    return resource.share if isinstance(resource, KnowledgeBase | Documents) else None


def _is_agent(caller: Caller) -> bool:
    """A model reads what MCP answers, whichever token it was given."""
    return caller.role in (AGENT, RUN) or caller.interface is Interface.MCP


def _guest_reaches(caller: Caller, share: Share, action: Action, resource: Resource) -> bool:
    if (share.owner, share.guest) != (resource.owner, caller.acting_for):
        return False
    if isinstance(resource, Documents) and resource.scope != GLOBAL:
        return False
    if action in (Action.READ, Action.READ_CONTENT):
        return share.accepted or sees_offers(caller)
    if _is_agent(caller):
        return False
    if isinstance(resource, Documents):
        return action is Action.CHANGE and share.access is Access.WRITE
    return action is Action.ACCEPT


def _run_reaches(run: RunReach, action: Action, resource: Resource) -> bool:
    """A list is allowed, and its query then keeps to the ids in `run`."""
    if action is Action.CHANGE and not run.may_write:
        return False
    match resource:
        case Conversation(parent_id=parent_id) if action is Action.START:
            return parent_id in run.conversation_ids
        case Conversation(id=id):
            return id is None or id in run.conversation_ids
        case Workdir(conversation_id=id):
            return id in run.conversation_ids
        # A next run in its own conversation, or a renewal, would let it outlive this one.
        case Run(conversation_id=id) if action is Action.START:
            return id in run.conversation_ids - {run.conversation_id}
        case Run(id=id) if action is Action.RENEW:
            return id in run.run_ids - {run.id}
        case Run(id=id):
            return id in run.run_ids or (id is None and action is Action.READ)
        case Documents(scope=scope) if action is Action.CHANGE:
            return scope == run.project_id or (run.global_notes and _is_global_note(resource))
        case Documents(scope=scope):
            return scope in (None, run.project_id, GLOBAL)
    return isinstance(resource, KnowledgeBase | Token | Events)


def _is_global_note(documents: Documents) -> bool:
    is_in_place = (documents.base, documents.scope) == (DEFAULT_BASE, GLOBAL)
    return is_in_place and (documents.filename is None or is_note_name(documents.filename))

"""Which users an import may add, and committing all their parts in one transaction."""

from collections.abc import Callable, Collection
from contextlib import ExitStack
from typing import cast

from ...application.commit.appending import Change, append
from ...application.commit.unit_of_work import UnitOfWorkFactory
from ...application.files.moves import finish_interrupted
from ...domain.events import Event
from ...domain.identity import operator_for
from ...materializer.fs.lock import allow_many_open_files
from ...projections.view import Rows
from ...store import log
from ...store.database import Reader, Transaction
from ...store.records import timestamp
from .lineage import Member
from .plan import Plan


def to_leave_out(
    reader: Reader, admitted: Collection[str], admit_all: bool
) -> Callable[[str], bool]:
    """An erasure forgets the uid, so after one, any user who is not here may be the erased one."""
    in_doubt = not admit_all and log.any_erased(reader)
    allowed = {*admitted, *log.users(reader)}
    return lambda uid: in_doubt and uid not in allowed


def record(
    uow_factory: UnitOfWorkFactory, users: dict[str, list[Member]]
) -> tuple[list[Plan], list[str]]:
    """What was added, and why any directory could not be made afterwards."""
    allow_many_open_files()  # It holds every user's lock.
    with ExitStack() as locks:
        # In one order, so that two imports cannot each wait for the other.
        uows = [locks.enter_context(uow_factory.open(operator_for(uid))) for uid in sorted(users)]
        for uow in uows:
            finish_interrupted(uow)
        plans = [Plan(uow_factory.database, uow.uid, users[uow.uid]) for uow in uows]
        with uow_factory.database.transaction(exclusive=True) as tx:
            for plan in plans:
                _append(tx, plan, timestamp(uow_factory.clock()))
        uow_factory.users.pairing.touch()
        failures = [
            f"The directory of {uow.uid}'s project {project_id} is not made yet. {reason}"
            for uow in uows
            for project_id, reason in uow.catch_up().items()
        ]
    uow_factory.database.refresh_statistics()
    return plans, failures


def _append(tx: Transaction, plan: Plan, now: str) -> None:
    events = [cast(Event, event) for new in plan.aggregates for event in new.collect_events()]
    if events:
        change = Change(Rows(tx, plan.uid), operator_for(plan.uid), events, now)
        append(tx, [change], log.head_of(tx))

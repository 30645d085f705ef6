"""Checks each user's hash chain, and names the first event that breaks it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ..store import log
from ..store.database import Reader
from ..store.log import Chain
from ..store.records import Record
from .checkpoint import Checkpoint

# Not 0, so that a row which was slipped in ahead of the first is read too.
_BEFORE_ALL = -(2**63)

FaultKind = Literal["changed", "removed", "inserted", "reordered", "rewritten"]


class Fault(NamedTuple):
    position: int
    kind: FaultKind
    uid: str | None
    detail: str

    def __str__(self) -> str:
        return f"Position {self.position}, {self.kind}: {self.detail}"


class Verdict(NamedTuple):
    events: int
    chains: int
    erased: int
    faults: list[Fault]
    """The first of each broken chain, in log order. Empty if the log is intact."""


@dataclass(slots=True)
class _Cursor:
    """How far one chain has been followed."""

    head: Chain
    position: int
    link: str


def verify(
    reader: Reader,
    against: Checkpoint | None = None,
    progress: Callable[[int], None] = lambda count: None,
) -> Verdict:
    """`reader` must be a snapshot. Memory grows with the users, not with their events."""
    chains, end = log.chains(reader), log.head(reader)
    walks = {chain.uid: _Cursor(chain, 0, chain.id) for chain in chains if chain.uid is not None}
    faults: dict[str | None, Fault] = {}
    count = 0
    for count, record in enumerate(log.read(reader, after=_BEFORE_ALL), 1):
        walk = walks.get(record.uid)
        if (
            walk
            and record.previous_hash == walk.link
            and record.position <= walk.head.position <= end
            and record.hash == record.true_hash()
        ):
            walk.position, walk.link = record.position, record.hash
        elif record.uid not in faults:
            faults[record.uid] = _diagnose(reader, walk, record, end)
        if not count % log.BATCH:
            progress(log.BATCH)
    progress(count % log.BATCH)
    for uid, walk in walks.items():
        if uid not in faults and (walk.position, walk.link) != (walk.head.position, walk.head.hash):
            faults[uid] = _diagnose_gap(reader, walk, walk.head.position + 1)
    for fault in _checkpoint_faults(reader, chains, against) if against else ():
        faults.setdefault(fault.uid, fault)
    erased = len(chains) - len(walks)
    if not (faults or erased) and count < end:
        vacant = log.first_vacant(reader, 0, end + 1) or end
        detail = "No event has this position, and no user was erased."
        faults[None] = Fault(vacant, "removed", None, detail)
    return Verdict(count, len(walks), erased, sorted(faults.values(), key=_order))


def _order(fault: Fault) -> tuple[int, bool]:
    return fault.position, fault.kind == "removed"


def _diagnose(reader: Reader, walk: _Cursor | None, record: Record, end: int) -> Fault:
    position, uid, matches_hash = record.position, record.uid, record.hash == record.true_hash()
    if not matches_hash and (origin := _original_position(reader, record)):
        return Fault(position, "reordered", uid, f"The event was recorded at position {origin}.")
    if not 0 < position <= end or (
        matches_hash and (walk is None or position > walk.head.position)
    ):
        return Fault(position, "inserted", uid, "The event lies outside its user's chain.")
    if walk is None or not matches_hash:
        return Fault(position, "changed", uid, "The event does not match its hash.")
    if walk.head.position > end:
        return Fault(end + 1, "inserted", uid, "The chain runs past the end of the log.")
    last = log.last_of(reader, uid, walk.position)
    if last and last.previous_hash == record.previous_hash:
        return Fault(last.position, "inserted", uid, "The chain passes this event by.")
    return _diagnose_gap(reader, walk, position)


def _original_position(reader: Reader, record: Record) -> int | None:
    """Another position at which the event matches its hash: a hash covers the position."""
    # Searched only nearby and along its chain, so that one fault cannot cost a pass of the log.
    nearby = range(max(record.position - log.BATCH, 1), record.position + log.BATCH)
    own = log.matching(reader, log.Wanted(record.uid), record.position, None, log.BATCH)
    for position in (*nearby, *(later.position for later in own)):
        if record._replace(position=position).true_hash() == record.hash:
            return position
    return None


def _diagnose_gap(reader: Reader, walk: _Cursor, before: int) -> Fault:
    """What follows the last good event does not point back at it."""
    uid = walk.head.uid
    if stray := log.successor(reader, walk.position, walk.link):
        if stray.uid != uid:
            return Fault(stray.position, "changed", uid, "The event was given to another user.")
        if stray.hash != stray.true_hash():
            detail = f"The chain's next event is now at position {stray.position}."
            return Fault(
                _original_position(reader, stray) or stray.position, "reordered", uid, detail
            )
    if vacant := log.first_vacant(reader, walk.position, before):
        detail = f"The chain breaks off after position {walk.position}, and no event is here."
        if log.any_erased(reader):
            if before > walk.head.position and log.hash_at(reader, walk.head.position) is None:
                vacant = walk.head.position  # The one gap that is surely this chain's.
            else:
                detail += f" An erasure left vacancies too: it may be any before {before}."
        return Fault(vacant, "removed", uid, detail)
    detail = "The event's hash is not the one that its chain goes on from."
    return Fault(walk.position or before, "changed", uid, detail)


def _checkpoint_faults(
    reader: Reader, chains: list[Chain], checkpoint: Checkpoint
) -> Iterator[Fault]:
    """A consistent chain must also match the head that each checkpoint recorded for it."""
    seen = {head.id: (head.position, head.hash) for head in checkpoint.chains}
    for chain in chains:
        position, hash = seen.pop(chain.id, (0, ""))
        if chain.uid is None:
            continue
        last = log.last_of(reader, chain.uid, checkpoint.position)
        if last and last.position > position:
            detail = "The checkpoint has this chain end earlier, or does not have it."
            yield Fault(last.position, "rewritten", chain.uid, detail)
        elif (last.hash if last else "") != hash:
            detail = "The chain differs from the checkpoint, here or earlier."
            yield Fault(position, "rewritten", chain.uid, detail)
    for id, (position, _) in sorted(seen.items(), key=lambda item: item[1]):
        yield Fault(position, "removed", None, f"The checkpoint's chain {id} is gone, not erased.")

"""Events as released versions stored them. Add to events.json, and never change a line of it."""

import json
from pathlib import Path

import pytest

import workstead.application.workstead  # noqa: F401  (It imports every aggregate.)
from workstead.domain.events import EVENT_TYPES
from workstead.store.records import Record, UnreadableEvent, payload

STORED = json.loads(Path(__file__).with_name("events.json").read_bytes())


def record(type, data):
    return Record(7, "", "alice", "subject", 3, type, "alice", None, "rest", data, "", "")


def test_every_event_type_has_a_stored_example():
    assert {stored["type"] for stored in STORED} == EVENT_TYPES.keys() - {"Creation"}


@pytest.mark.parametrize("stored", STORED, ids=lambda stored: stored["type"])
def test_a_stored_event_keeps_decoding(stored):
    event = record(stored["type"], json.dumps(stored["data"])).event()
    assert (type(event).__name__, event.originator_version) == (stored["type"], 3)
    assert stored["data"].items() <= json.loads(payload(event)).items()


@pytest.mark.parametrize(
    ("type", "data"),
    [
        ("Unknown", "{}"),
        ("ProjectRenamed", "{"),
        ("ProjectRenamed", "{}"),
        ("ProjectDeleted", "[]"),
    ],
)
def test_an_unreadable_event_is_reported_with_its_position(type, data):
    with pytest.raises(UnreadableEvent, match="at position 7"):
        record(type, data).event()

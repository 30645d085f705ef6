"""A text that was appended to is kept as the start of the next one."""

from hashlib import sha256
from itertools import accumulate

import pytest

from tests.support.client import ok, problem
from workstead.materializer import maintenance
from workstead.operations.inventory import check_versions

LINES = ["Some words.\n" * 2000, *(f"line{number}\n" for number in range(8))]
TEXTS = list(accumulate(LINES))


@pytest.fixture
def note(kb):
    note = ok(kb.append("long.md", LINES[0]), 201)
    for line in LINES[1:]:
        ok(kb.append(note, line, request_id=line.strip()))
    return note


def file_of(kb, note, text):
    return kb.directory / "versions" / note.id / sha256(text.encode()).hexdigest()


def whole(kb, note):
    return [text for text in TEXTS if file_of(kb, note, text).read_text() == text]


def test_only_the_original_and_the_current_text_are_stored_whole(workstead, kb, note):
    assert whole(kb, note) == [TEXTS[0], TEXTS[-1]]
    assert [text for _, text in kb.versions(note)] == TEXTS
    assert ok(kb.append(note, LINES[2], request_id=LINES[2].strip())).version == len(TEXTS)
    assert check_versions(workstead, "alice") == (len(TEXTS), [])
    kb.trash(note)
    kb.purge(note)
    assert not file_of(kb, note, TEXTS[0]).parent.exists()


def test_going_back_and_appending_again_keeps_both_branches(kb, note):
    ok(kb.revert(note, 3))
    assert TEXTS[2] in whole(kb, note)
    ok(kb.append(note, LINES[3]))
    ok(kb.append(note, "other\n"))
    assert [text for _, text in kb.versions(note)] == [*TEXTS, *TEXTS[2:4], TEXTS[3] + "other\n"]
    assert (kb.found("other"), kb.found("7")) == (["long.md"], [])


def test_nothing_is_shortened_while_a_backup_copies_files(workstead, kb, note):
    with maintenance.pause_removals(workstead.home):
        ok(kb.append(note, "meanwhile\n"))
    assert TEXTS[-1] in whole(kb, note)


@pytest.mark.parametrize("damage", ["missing", "garbled", "circle"])
def test_damage_on_the_way_is_reported_and_spares_later_versions(workstead, kb, note, damage):
    file = file_of(kb, note, TEXTS[2])
    file.unlink()
    if damage != "missing":
        file.write_text("?" if damage == "garbled" else f"The first 9 bytes of {file.name}\n")
    problem(kb.get(f"/documents/{note.id}/content", version=2), 503, "storage_unavailable")
    assert kb.read(note, version=4) == TEXTS[3]
    assert len(check_versions(workstead, "alice")[1]) == 2

"""The tools that append, rename and revert, and filenames in place of ids."""

from uuid import uuid4

import pytest


@pytest.fixture
def agent(agent_in, repository, tmp_path):
    return agent_in(repository(tmp_path / "app"))


def test_an_agent_keeps_a_note_by_its_name_alone(agent):
    note = {"document_id": "Notes/Log.md"}
    for text in ("One", "Two", "One"):
        agent.append_document(**note, text=text, request_id=text)
    agent.edit_document(**note, version=2, old_text="Two", content="Three")
    assert agent.read_document(**note).content == "One\nThree"
    earlier = agent.read_document(**note, version=2)
    assert (earlier.version, earlier.content) == (2, "One\nTwo")
    agent.revert_document(**note, version=1)
    id = agent.rename_document(**note, filename="notes/old.md").document_id
    agent.add_document(filename="other.md", content="Text.")
    agent.delete_document(document_id="notes/old.md")
    assert agent.filenames(prefix="notes/", trashed=True) == ["notes/old.md"]
    agent.restore_document(document_id="notes/old.md")
    agent.append_document(document_id=id.upper(), text="null")
    assert agent.read_document(document_id=id).content == "One\nnull"
    assert agent.filenames(prefix="notes/") == ["notes/old.md"]
    assert agent.filenames(filename="other.md") == ["other.md"]


def test_a_read_falls_back_to_a_global_name_and_a_write_does_not(agent):
    note = {"document_id": "index.md"}
    agent.append_document(**note, text="Global.", project_id="global")
    assert agent.read_document(**note).content == "Global."
    assert "is a global document" in agent.refused("delete_document", **note)
    agent.append_document(**note, text="Own.")
    assert agent.read_document(**note).content == "Own."
    assert agent.read_document(**note, project_id="global").content == "Global."


def test_a_doubtful_name_is_refused(agent):
    ids = []
    for text in ("One", "Two"):
        agent.append_document(document_id="a.md", text=text)
        ids.insert(0, agent.delete_document(document_id="a.md").document_id)
    assert ", ".join(ids) in agent.refused("restore_document", document_id="a.md")
    unknown = {"document_id": str(uuid4()), "text": "Text."}
    assert "document_not_found" in agent.refused("append_document", **unknown)
    assert agent.filenames() == []

"""Files and documents, in both directions."""

import io
import random
import tracemalloc

import pytest

from workstead_client import ConnectionFailed, errors

CONTENT = random.Random(1).randbytes(700_000)


def test_a_file_is_sent_again_from_where_it_stood(files, proxy):
    file = io.BytesIO(CONTENT)
    file.seek(10)
    proxy.fail("PUT")
    files.write("a", file)
    assert proxy.bodies("PUT") == [CONTENT[10:]] * 2
    assert files.read_bytes("a") == CONTENT[10:]


@pytest.mark.parametrize("content", [b"", "", io.BytesIO(), []])
def test_an_empty_file_is_stored(files, content):
    assert files.write("a", content).size == 0


@pytest.mark.parametrize("content", [io.StringIO("text"), {"a": 1}, None, 3])
def test_what_is_not_content_is_refused(files, content):
    with pytest.raises(TypeError):
        files.write("a", content)


def test_a_large_file_passes_both_ways_in_little_memory(workstead_client, tmp_path):
    sent, saved = tmp_path / "sent", tmp_path / "saved"
    sent.write_bytes(CONTENT * 30)
    tracemalloc.start()
    try:
        workstead_client.workspace.upload("large", sent)
        workstead_client.workspace.download("large").save(saved)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < sent.stat().st_size / 5
    assert saved.read_bytes() == sent.read_bytes()


def test_a_large_upload_that_is_refused_at_once_gets_its_error(workstead_client):
    workstead_client.workspace.write("a", "taken")
    with pytest.raises(errors.PathExists):
        workstead_client.workspace.upload("a", io.BytesIO(CONTENT * 30))


def test_a_broken_download_goes_on_from_where_it_was(files, proxy):
    files.write("a", CONTENT)
    proxy.fail("GET", times=2, after_bytes=200_000)
    assert files.read_bytes("a") == CONTENT


def test_two_versions_are_never_joined_and_no_part_is_saved(files, proxy, tmp_path):
    files.write("a", CONTENT)
    (target := tmp_path / "a").write_text("kept")
    proxy.fail("GET", after_bytes=100)
    download = files.download("a")
    files.write("a", CONTENT[::-1])
    with pytest.raises(ConnectionFailed):
        download.save(target)
    assert [(it.name, it.read_text()) for it in tmp_path.iterdir()] == [("a", "kept")]


def test_a_downloads_etag_guards_a_write(files):
    files.write("a", "one")
    with files.download("a") as download:
        files.write("a", "two", if_match=download.etag)
        with pytest.raises(errors.StaleVersion):
            files.write("a", "three", if_match=download.etag)


def test_a_document_keeps_its_name_and_text(alice, proxy, tmp_path):
    alice.knowledge.create("notes")
    (path := tmp_path / '"退款"; 100%.md').write_text("# Refunds\n")
    proxy.fail("POST")
    document = alice.documents.add("notes", path)
    assert (document.filename, document.version) == (path.name, 1)
    alice.documents.write("notes", document.id, "# 退款\n", if_match=1)
    assert alice.documents.read("notes", document.id) == "# 退款\n"
    with pytest.raises(ValueError, match="filename"):
        alice.documents.add("notes", str(path))

import sys
import threading

import huggingface_hub
import pytest

from tests.support.embeddings import SMALL_MODEL, SMALL_MODEL_FILE
from workstead.text.embed.embedding import ModelUnavailable
from workstead.text.embed.local_model import LocalModel


@pytest.mark.usefixtures("small_model")
def test_the_end_of_a_text_past_the_sequence_length_still_counts():
    opening = "The weather is mild today. " * 100
    endings = "Cats purr and chase mice. " * 100, "Income taxes rise each year. " * 100
    texts = ["cats", "income tax", *(opening + ending for ending in endings), "\0"]
    model = LocalModel(SMALL_MODEL, SMALL_MODEL_FILE)
    pet_query, tax_query, cats, taxes, _ = model.embed(texts, wait=True)
    assert float(pet_query @ (cats - taxes)) > 0 > float(tax_query @ (cats - taxes))
    assert cats @ cats == pytest.approx(1, abs=1e-5)


def test_only_a_caller_that_asks_to_waits_for_a_download(monkeypatch, caplog):
    may_end = threading.Event()

    def download(*_):
        may_end.wait(60)
        raise OSError("no route to the hub")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    model = LocalModel("example/absent", "model.onnx")
    with pytest.raises(ModelUnavailable, match="still downloading"):
        model.embed(["text"], wait=False)
    may_end.set()
    with pytest.raises(ModelUnavailable, match="could not be downloaded"):
        model.embed(["text"], wait=True)
    assert "no route to the hub" in caplog.text


def test_a_folder_with_no_model_is_explained_without_its_path(tmp_path):
    with pytest.raises(ModelUnavailable, match="could not be loaded") as raised:
        LocalModel(str(tmp_path), "model.onnx").embed(["text"], wait=True)
    assert str(tmp_path) not in str(raised.value)


def test_without_onnxruntime_the_cause_is_named_and_nothing_is_downloaded(monkeypatch):
    downloads = []
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda *name: downloads.append(name))
    with pytest.raises(ModelUnavailable, match=r"onnxruntime is not installed.*EMBEDDING_URL"):
        LocalModel("example/absent", "model.onnx").embed(["text"], wait=True)
    assert downloads == []

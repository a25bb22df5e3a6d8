"""Tests with the real encoder: `make test-encoder` installs the extra and downloads the model."""

import json
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from sentence_transformers import SentenceTransformer

import nbhelpers as nb
from nbhelpers import NBLogistic, bundled
from nbhelpers.bundled import ENCODER_NAME, ENCODER_REVISION
from nbhelpers.text import embeddings


@pytest.fixture(scope="module")
def reference():
    return SentenceTransformer(ENCODER_NAME, revision=ENCODER_REVISION, device="cpu")


@pytest.fixture(scope="module")
def saved_encoder(reference, tmp_path_factory):
    directory = tmp_path_factory.mktemp("encoder")
    reference.save(str(directory))
    return directory


@pytest.fixture
def reviews():
    """Texts that are not among the bundled ones."""
    sample = nb.load_reviews("yelp").sample(90, random_state=0)
    return sample.assign(text="Well... " + sample.text)


def compute_similarities(texts, vectors, reference):
    return (vectors * reference.encode([f"query: {text}" for text in texts])).sum(axis=1)


def test_bundled_embeddings_match_encoder(reference):
    texts = bundled.list_bundled_texts()[::137]
    stored = bundled.load_embeddings()
    vectors = np.array([stored[text] for text in texts])
    assert compute_similarities(texts, vectors, reference).min() > 0.9999


@pytest.mark.parametrize("has_bfloat16", [False, True])
def test_new_texts_get_prompt_and_truncation(has_bfloat16, reference, monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": has_bfloat16})
    embeddings._load_model.cache_clear()
    texts = [f"Lovely bread {has_bfloat16}", "word " * 600 + f"{has_bfloat16}", "", "很好吃", ""]
    vectors = nb.embed_texts(texts)
    embeddings._load_model.cache_clear()
    assert compute_similarities(texts, vectors, reference).min() > 0.999
    assert vectors[0] @ reference.encode(texts[0]) < 0.99  # without the prompt, it differs


def test_experiment_encodes_each_distinct_text_once(reviews, monkeypatch):
    encoded, encode = Counter(), SentenceTransformer.encode

    def count_texts(model, texts, **options):
        encoded.update(texts)
        return encode(model, texts, **options)

    monkeypatch.setattr(SentenceTransformer, "encode", count_texts)
    monkeypatch.setattr(embeddings, "MAX_CACHED_TEXTS", 0)
    doubled = pd.concat([reviews.assign(text="Once: " + reviews.text)] * 2)
    models = {
        letters: NBLogistic(letters=letters, encoder=ENCODER_NAME) for letters in (True, False)
    }
    assert nb.compare(models, doubled, 3).accuracy.min() > 0.85
    assert encoded == Counter(set(doubled.text)) and list(Path().iterdir()) == []


def test_directory_equals_hub_model_and_is_verified(saved_encoder, reviews):
    directory = shutil.copytree(saved_encoder, Path("encoder"))
    model = NBLogistic(encoder=directory).fit(reviews.text, reviews.label)
    expected = NBLogistic(encoder=ENCODER_NAME).fit(reviews.text, reviews.label)
    texts = ["The soup was a delight", "The soup was cold"]
    assert model.predict_proba(texts) == pytest.approx(expected.predict_proba(texts), abs=0.02)
    model.save("m")
    assert Path("m").stat().st_size < 10**6
    (directory / "config.json").write_text("{}")
    embeddings._load_model.cache_clear()
    with pytest.raises(ValueError, match="has changed since"):
        nb.load_model("m").predict("a new text")


def test_code_in_encoder_directory_never_runs(saved_encoder):
    directory = shutil.copytree(saved_encoder, Path("encoder"))
    (directory / "custom.py").write_text("open('executed', 'w').close()\nclass Module: ...")
    modules = json.loads((directory / "modules.json").read_text())
    modules[0]["type"] = "custom.Module"
    (directory / "modules.json").write_text(json.dumps(modules))
    with pytest.raises(ValueError, match="code"):
        nb.embed_texts("a text", directory)
    assert not Path("executed").exists()


def test_other_hub_model_records_its_commit_and_loads_without_torch(reviews):
    NBLogistic(encoder="all-MiniLM-L6-v2").fit(reviews.text, reviews.label).save("m")
    assert len(embeddings.resolve_encoder("all-MiniLM-L6-v2").revision) == 40
    script = """if True:
        import sys, nbhelpers as nb
        model = nb.load_model("m")
        print({"torch", "huggingface_hub"} & set(sys.modules))
        print(model.predict("I love this food")[0])"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == [
        "set()",
        "positive",
    ]


def test_label_file_uses_encoder(reviews):
    model = NBLogistic(encoder=ENCODER_NAME).fit(reviews.text, reviews.label)
    new = pd.DataFrame({"text": ["The food was a delight", "I would not eat here again", ""]})
    assert nb.label_file(model, new).verdict.tolist() == ["positive", "negative", "needs a human"]

"""What users stored with any release opens, whole. Never regenerate the files in stored/."""

import copy
import json
import os
import pickle
import re
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_validate

from nbhelpers import (
    Features,
    NaiveBayes,
    NBLogistic,
    evaluate,
    load_model,
    load_reviews,
    make_folds,
)
from nbhelpers.models import persistence
from nbhelpers.models.logistic.features import hash_character_ngrams

STORED = Path(__file__).parent / "stored"
EXPECTED = [json.loads(path.read_text("utf-8")) for path in sorted(STORED.glob("expected*.json"))]
FIXTURES = {name: (each["texts"], x) for each in EXPECTED for name, x in each["models"].items()}
TEXTS = ["Not good, but the staff are lovely :)", "zorblaxious food", "", "好吃"]


class Subclass(NaiveBayes):
    pass


@pytest.fixture(scope="module")
def yelp():
    return load_reviews("yelp")[:200]


@pytest.fixture
def saved(yelp):
    NBLogistic().fit(yelp.text, yelp.label).save("reviews.model")
    return Path("reviews.model")


@pytest.mark.parametrize("name", FIXTURES)
@pytest.mark.parametrize("saved_again", [False, True])
def test_stored_model_reproduces_its_outputs(name, saved_again):
    (texts, expected), is_subclass = FIXTURES[name], "subclass" in name
    model = pickle.loads((STORED / name).read_bytes()) if is_subclass else load_model(STORED / name)
    if saved_again:
        model = pickle.loads(pickle.dumps(model)) if is_subclass else save_and_load(model)
    assert model.classes_.tolist() == expected["classes"]
    assert model.predict_proba(texts) == pytest.approx(np.array(expected["probabilities"]), 1e-6)
    assert model.explain(texts[0]).pull.to_dict() == pytest.approx(expected["pulls"], 1e-6)
    assert len(model.word_table()) == expected["terms"]
    assert model.word_table().loc["good"].tolist() == pytest.approx(expected["good"])
    seen = model.has_seen(texts)
    assert (seen if seen is None else seen.tolist()) == expected.get("seen")


def test_every_format_has_a_fixture():
    assert {name[:2] for name in FIXTURES} == {f"v{n}" for n in range(persistence.FORMAT + 1)}


def save_and_load(model):
    model.save("m")
    return load_model("m")


@pytest.mark.parametrize(
    "round_trip",
    [
        save_and_load,
        lambda m: pickle.loads(pickle.dumps(m)),
        lambda m: load_model(pickle.dumps(m)),
    ],
)
@pytest.mark.parametrize(
    "model, relabel",
    [
        (NaiveBayes(Features(ngrams=3, stop_words=["it's"]), alpha=0), lambda c: c == "positive"),
        (NaiveBayes(alpha=np.int64(2), formula="documents", balanced=True), lambda c: c.str[0]),
        (NBLogistic(), lambda c: c.astype("category")),
        (NBLogistic(Features(stem="english"), lexicons=False), lambda c: np.arange(len(c)) % 3),
    ],
)
def test_round_trip_preserves_model(round_trip, model, relabel, yelp):
    again = round_trip(model.fit(yelp.text, relabel(yelp.label)))
    assert again.get_params() == model.get_params() and again.data_ == "yelp"
    assert again.classes_.dtype == model.classes_.dtype
    assert again.classify(TEXTS).equals(model.classify(TEXTS))
    assert again.explain(TEXTS[0]).equals(model.explain(TEXTS[0]))
    table = again.word_table()
    assert len(table) > 100 and table.equals(model.word_table().loc[table.index])
    assert again.classify(yelp.text).equals(model.classify(yelp.text))


def test_loaded_model_excludes_training_texts(saved):
    assert evaluate(load_model(saved), load_reviews("yelp")).left_out >= 200


SECRET = "Call Zelda Quimby on 5550142 about the good food"


@pytest.mark.parametrize(
    "model", [NaiveBayes(Features(ngrams=3)), NBLogistic(), Subclass()], ids=repr
)
def test_terms_of_one_text_are_not_stored(model, yelp):
    # Its duplicates, and a repeat within it, do not make it several texts.
    texts = [*yelp.text, f"{SECRET}, Zelda", f"RT @bob: {SECRET}, Zelda!", "call me", "food call"]
    model.fit(texts, [*yelp.label, *["negative"] * 4])
    content = pickle.dumps(model)
    loaded = pickle.loads(content)
    if type(model) is not Subclass:
        loaded = save_and_load(model)
        with zipfile.ZipFile("m") as file:
            content = b"".join(file.read(name) for name in file.namelist())
    assert not re.search(b"(?i)zelda|quimby|5550142", content)
    terms = {*loaded.vocabulary_.terms(), *loaded.word_table().index}
    assert {"call", "food"} <= terms and not terms & {"zelda", "5550142", "call me", "food call"}
    assert loaded.explain(SECRET).equals(model.explain(SECRET))
    assert loaded.explain(SECRET).pull["5550142"] != 0
    assert (loaded.predict_proba(texts) == model.predict_proba(texts)).all()


def test_character_ngrams_of_one_text_are_not_stored(yelp):
    model = NBLogistic().fit([*yelp.text, SECRET], [*yelp.label, "negative"])
    model.save("m")
    stored_keys = persistence.read_archive(Path("m").read_bytes())["trait_keys"]
    secret, common = (
        hash_character_ngrams([word], np.array([False]))[1] for word in ("5550142", "food")
    )
    assert np.isin(common, stored_keys).all() and not np.isin(secret, stored_keys).any()


@pytest.mark.parametrize("copy_model", [copy.copy, copy.deepcopy])
def test_copy_keeps_every_term_and_still_saves_hashes(copy_model):
    model = NaiveBayes().fit(["good zelda", "good soup"], [0, 1])
    assert copy_model(model).word_table().equals(model.word_table())
    assert save_and_load(copy_model(model)).word_table().index.tolist() == ["good"]


def test_estimators_survive_parallel_scikit_learn_tools(yelp):
    folds = make_folds(yelp, 2)
    results = cross_validate(
        NBLogistic(), yelp.text, yelp.label, cv=folds, n_jobs=2, return_estimator=True
    )
    for model, (train, _) in zip(results["estimator"], folds, strict=True):
        expected = NBLogistic().fit(yelp.text.iloc[train], yelp.label.iloc[train])
        assert model.predict_proba(yelp.text) == pytest.approx(
            expected.predict_proba(yelp.text), 1e-4
        )


def test_save_replaces_only_a_saved_model(saved):
    model = load_model(saved)
    Path("mine.csv").write_text("text,label\n")
    pd.DataFrame({"a": [1]}).to_excel("mine.xlsx")
    for path in map(Path, ["mine.csv", "mine.xlsx"]):
        before = path.read_bytes()
        with pytest.raises(FileExistsError, match=path.name):
            model.save(path)
        assert path.read_bytes() == before
    NaiveBayes().fit(["a", "b"], [0, 1]).save(saved)
    assert isinstance(load_model(saved), NaiveBayes)


def test_size_limit_applies_before_decompression(saved, monkeypatch):
    monkeypatch.setattr(persistence, "MAX_BYTES", saved.stat().st_size)
    monkeypatch.setattr(zipfile.ZipFile, "read", lambda *_: pytest.fail("a member was read"))
    with pytest.raises(ValueError, match="exceeds the limit"):
        load_model(saved)


def test_pickle_references_only_load_model(saved):
    assert pickle.dumps(load_model(saved), 0).startswith(b"cnbhelpers\nload_model\n")


def test_pickle_supports_subclasses_and_object_classes():
    ranges = pd.cut(pd.Series([1, 5]), 2)
    for model in (
        Subclass().fit(["a", "b"], [0, 1]),
        NaiveBayes().fit(["a", "b"], ranges),
        NaiveBayes().fit(["a", "b"], [(1, 0), (1, 1)]),
    ):
        again = pickle.loads(pickle.dumps(model))
        assert (
            type(again) is type(model)
            and again.predict("b").tolist() == model.predict("b").tolist()
        )
        with pytest.raises(TypeError, match="plain data"):
            model.save("m")
    unfitted = NaiveBayes(alpha=3)
    unfitted.note = "mine"
    assert vars(copy.deepcopy(unfitted)) == vars(unfitted)


def test_corruption_is_detected_or_harmless(saved):
    content, expected = saved.read_bytes(), load_model(saved).classify(TEXTS)
    refused = 0
    for at in [*range(0, len(content), 2003), *range(len(content) - 600, len(content), 5)]:
        damaged = content[:at] + bytes([content[at] ^ 0x10]) + content[at + 1 :]
        try:
            model = load_model(damaged)
        except ValueError as error:
            refused += "damaged" in str(error)
        else:
            assert model.classify(TEXTS).equals(expected) and model.has_seen("a") is not None
    assert refused > 50


@pytest.mark.parametrize(
    "content", [b"", b"text,label\n", b"PK\3\4", pickle.dumps([1]), pickle.dumps({"a": 1})]
)
def test_other_files_are_refused(content):
    Path("other").write_bytes(content)
    with pytest.raises(ValueError, match="other is damaged, or is not a saved model"):
        load_model("other")


def test_newer_format_asks_for_upgrade(monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(persistence, "FORMAT", persistence.FORMAT + 1)
        NaiveBayes().fit(["a", "b"], [0, 1]).save("m")
    with pytest.raises(ValueError, match="newer nbhelpers.*Upgrade"):
        load_model("m")


def test_load_model_executes_no_pickle_code():
    class CreatesDirectory:
        def __reduce__(self):
            return os.mkdir, ("made",)

    with pytest.raises(ValueError, match="mkdir"):
        load_model(pickle.dumps(CreatesDirectory()))
    assert not Path("made").exists()


def test_failed_save_preserves_old_file(saved, monkeypatch):
    before, model = saved.read_bytes(), load_model(saved)
    monkeypatch.setattr(np, "save", lambda *args, **options: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        model.save(saved)
    assert saved.read_bytes() == before

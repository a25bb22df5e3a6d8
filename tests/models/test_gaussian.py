"""Models on the bundled embeddings. tests/encoder has the tests that need the real encoder."""

import json
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import nbhelpers as nb
from nbhelpers import GaussianBayes, NBLogistic
from nbhelpers.bundled import ENCODER_NAME, ENCODER_REVISION
from nbhelpers.models.gaussian import fit_gaussians


@pytest.fixture(scope="module")
def fitted():
    train, test = nb.split(nb.load_reviews("yelp"))
    return NBLogistic(encoder=ENCODER_NAME).fit(train.text, train.label), test


def test_gaussians_match_linear_discriminant_analysis():
    rng = np.random.default_rng(0)
    y = np.arange(30_000) % 3
    X = (rng.normal(size=(len(y), 4)) + rng.normal(size=(3, 4))[y]) @ rng.normal(size=(4, 4))
    weights, bias = fit_gaussians(X, y, 3)
    expected = LinearDiscriminantAnalysis().fit(X, y).predict_proba(X)
    assert abs(softmax(X @ weights + bias, axis=1) - expected).mean() < 0.005


def test_full_covariance_beats_diagonal(snippets):
    results = nb.compare({"naive": GaussianBayes(naive=True), "full": GaussianBayes()}, snippets, 3)
    assert results.accuracy["naive"] > 0.82 and results.difference_low["full"] > 0


def test_cross_validation_matches_independent_fits():
    reviews, model = nb.load_reviews("amazon"), NBLogistic(encoder=ENCODER_NAME)
    folds = nb.make_folds(reviews, 2)
    results = nb.cross_validate(model, reviews, folds)
    for (train, test), accuracy in zip(folds, results.accuracy, strict=True):
        model.fit(reviews.text.iloc[train], reviews.label.iloc[train])
        assert accuracy == nb.evaluate(model, reviews.iloc[test]).accuracy > 0.94


def test_shuffled_labels_give_chance_and_no_confidence():
    reviews = nb.load_reviews("imdb")
    reviews["label"] = np.random.default_rng(0).permutation(reviews.label.tolist())
    train, test = nb.split(reviews, (0.3, 0.7))
    decisions = NBLogistic(encoder=ENCODER_NAME).fit(train.text, train.label).decide(test.text)
    assert decisions.right(test.label).mean() < 0.56 and decisions.confidence.max() < 0.8


def test_explanation_has_embedding_row_and_sums_to_margin(fitted):
    model, test = fitted
    for text in test.text[:20]:
        explanation = model.explain(text)
        assert explanation.index[:2].tolist() == ["(prior)", "(embedding)"]
        assert explanation.pull.sum() == pytest.approx(np.ptp(model.log_scores(text)), abs=1e-5)


def test_because_credits_no_word_if_embedding_decided(fitted):
    model, test = fitted
    table, decided_count = model.reasons(test.text).dropna(), 0
    for text, because in zip(test.text[table.index], table.because, strict=True):
        pulls = model.explain(text).pull
        is_decisive = pulls.drop("(embedding)").sum() <= 0
        decided_count += is_decisive
        assert because == "(embedding)" or not is_decisive
        is_strongest = pulls["(embedding)"] > max(0, pulls.iloc[2:].sum())
        assert because.startswith("(embedding)") == (is_strongest or is_decisive)
    assert 0 < decided_count < len(table) / 2


def test_saved_model_has_encoder_name_and_revision(fitted):
    model, test = fitted
    model.save("m")
    with zipfile.ZipFile("m") as archive:
        metadata = json.loads(archive.read("model.json"))
    assert metadata["encoder"] == {"name": ENCODER_NAME, "revision": ENCODER_REVISION}
    assert nb.load_model("m").reasons(test.text).equals(model.reasons(test.text))


def test_without_extra_bundled_texts_work_and_others_name_the_install():
    script = f"""if True:
        import sys
        sys.modules.update(sentence_transformers=None, huggingface_hub=None, torch=None)
        import nbhelpers as nb
        reviews = nb.load_reviews("yelp")
        nb.NBLogistic(encoder={ENCODER_NAME!r}).fit(reviews.text, reviews.label).save("m")
        print(nb.load_model("m").predict(reviews.text[0])[0])
        nb.load_model("m").predict("a new text")"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stdout.strip() == "positive"
    assert "ImportError" in result.stderr and "make encoder" in result.stderr

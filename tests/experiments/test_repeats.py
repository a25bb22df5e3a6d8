from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest

import nbhelpers as nb
from nbhelpers import Features, NaiveBayes
from nbhelpers.text import features
from synthetic import generate_reviews, make_table

REVIEWS = generate_reviews(np.random.default_rng(0), 1000)


def score_split(model, ratio, seed):
    train, *_, test = nb.split(REVIEWS, ratio, seed)
    return nb.evaluate(model.fit(train.text, train.label), test).accuracy


def test_compare_splits_matches_manual_splits():
    ratios, seeds = [(0.05, 0.75, 0.2), (0.8, 0.2)], [4, 9, 2]
    results = nb.compare_splits(NaiveBayes(), REVIEWS, ratios, seeds)
    runs = {nb.ratio_name(r): {s: score_split(NaiveBayes(), r, s) for s in seeds} for r in ratios}
    assert (results.attrs["runs"], results.attrs["against"]) == (runs, "5/75/20")
    first = list(runs["5/75/20"].values())
    expected = [50, 200, np.mean(first), np.std(first, ddof=1), min(first), max(first), 0]
    row = results.loc["5/75/20", ["train", "test", "accuracy", "spread", "worst", "best", "on_top"]]
    assert row.tolist() == pytest.approx(expected)
    assert results.difference.tolist() == pytest.approx([0, results.accuracy.diff().iloc[1]])


def test_ratio_names_are_distinct_and_ties_divide_on_top():
    ratios = [(0.8, 0.2), (0.80001, 0.19999), [0.8, 1 - 0.8]]
    results = nb.compare_splits(NaiveBayes(), REVIEWS, ratios, range(2))
    assert results.on_top.to_dict() == {"80/20": 0.5, "80.001/19.999": 0.5}


def test_large_clusters_preserve_requested_sizes():
    reviews = pd.concat(
        [REVIEWS[:700], make_table(["Good"] * 240 + ["Bad"] * 60, [1] * 240 + [0] * 60)]
    )
    results = nb.compare_splits(NaiveBayes(), reviews, [(0.01, 0.79, 0.2), (0.8, 0.1, 0.1)])
    curve = nb.learning_curve({"a": NaiveBayes()}, reviews, [10, 100])
    sizes = pd.concat([results, curve])[["train", "test"]].to_numpy().ravel()
    assert sizes == pytest.approx([10, 200, 800, 100, 10, 200, 100, 200], abs=1)


def test_learning_curve_matches_manual_splits():
    models = {"words": NaiveBayes(), "pairs": NaiveBayes(Features(ngrams=2))}
    curves = nb.learning_curve(models, REVIEWS, [800, 100, 5000, 100], range(3))
    assert curves.index.tolist() == [(name, size) for name in models for size in (100, 800)]
    assert curves.train.tolist() == [100, 800] * 2 and curves.attrs["against"] == "words"
    words, pairs = (
        np.mean(
            [[score_split(m, r, s) for r in [(0.1, 0.7, 0.2), (0.8, 0.2)]] for s in range(3)], 0
        )
        for m in models.values()
    )
    assert curves.accuracy.tolist() == pytest.approx([*words, *pairs])
    assert curves.difference.tolist() == pytest.approx([0, 0, *(pairs - words)])
    assert not curves.loc["words", ["difference_low", "difference_high"]].any(axis=None)


def test_corpus_is_tokenized_once_and_counted_once_per_recipe(monkeypatch):
    tokenize, count = (Mock(wraps=f) for f in (features.tokenize_texts, features.count_terms))
    monkeypatch.setattr(features, "tokenize_texts", tokenize)
    monkeypatch.setattr(features, "count_terms", count)
    models = {"a": NaiveBayes(), "b": NaiveBayes(Features(ngrams=2)), "c": NaiveBayes(alpha=2)}
    nb.learning_curve(models, REVIEWS, [50, 100], range(2))
    assert (tokenize.call_count, count.call_count) == (1, 2)


@pytest.mark.parametrize(
    "call, cause",
    [
        (lambda m: nb.compare_splits(m, REVIEWS, [(0.8, 0.2)], [0, 0]), "seeds must be"),
        (lambda m: nb.compare_splits(m, REVIEWS, [(0.8, 0.2)], 20), "seeds must be"),
        (lambda m: nb.compare_splits(m, REVIEWS, (0.8, 0.2)), "ratios must be"),
        (lambda m: nb.compare_splits(m, REVIEWS, [(0.8, 0.2), (0.80000001, 0.2)]), "too close"),
        (lambda m: nb.learning_curve({"a": m}, REVIEWS, [0.5]), "positive integers"),
        (lambda m: nb.learning_curve({"a": m}, REVIEWS[:2], [100]), "2 reviews are too few"),
    ],
)
def test_errors_name_the_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call(NaiveBayes())


def test_learning_curve_drops_no_size():
    reviews = make_table([f"w{i % 7} text {i}" for i in range(1028)], np.arange(1028) % 9)
    full_size = len(nb.split(reviews)[0])
    assert full_size != round(0.8 * len(reviews))
    curve = nb.learning_curve({"a": NaiveBayes()}, reviews, [1, 100, full_size], range(2))
    smallest, *others = curve.loc["a"].index
    assert 1 < smallest < 100 and others == [100, full_size]

import numpy as np
import pandas as pd
import pytest

import nbhelpers as nb
from nbhelpers import NaiveBayes, NBLogistic
from nbhelpers.experiments.splits import fold_numbers
from synthetic import generate_reviews, make_table


def test_flipped_labels_rank_first():
    reviews, found = nb.load_reviews("yelp"), []
    opposite = reviews.label.map({"positive": "negative", "negative": "positive"})
    for seed in range(3):
        flipped = np.random.default_rng(seed).permutation(len(reviews)) < 50
        noisy = reviews.assign(label=reviews.label.mask(flipped, opposite))
        found += flipped[nb.suspects(NBLogistic(), noisy).index[:30]].tolist()
    assert len(found) == 90 and np.mean(found) >= 0.7


def test_suspects_are_ranked_out_of_fold_under_any_index():
    rng = np.random.default_rng(0)
    reviews = generate_reviews(rng, 200, classes=3).set_axis(rng.integers(50, size=200) * 3)
    fold, judged = fold_numbers(reviews, 4, seed=2), []
    for k in range(4):
        train, test = reviews[fold != k], reviews[fold == k]
        p = NaiveBayes().fit(train.text, train.label).predict_proba(test.text)
        of_label = p[np.arange(len(test)), test.label]
        judged.append(test.assign(verdict=p.argmax(1), confidence=p.max(1), of_label=of_label))
    expected = pd.concat(judged).query("verdict != label").sort_values("of_label")
    found = nb.suspects(NaiveBayes(), reviews, 4, seed=2)
    assert found.index.tolist() == expected.index.tolist()
    for column in ("text", "label", "verdict"):
        assert found[column].tolist() == expected[column].tolist()
    assert found.confidence.tolist() == pytest.approx(expected.confidence.tolist())


def test_conflicting_duplicates_are_listed():
    clean = generate_reviews(np.random.default_rng(1), 200, signal=1)
    odd = make_table(["meh", "Meh!", "hm", "hm", "pff"], [0, 1, 0, 0, 1])
    found = nb.suspects(NaiveBayes(), pd.concat([clean, odd]))
    assert sorted(found.text) == ["Meh!", "meh"] and found.copies_disagree.all()
    assert nb.suspects(NaiveBayes(), clean).empty


def test_misspelt_label_ranks_first():
    reviews = generate_reviews(np.random.default_rng(2), 200).astype(str)
    reviews.loc[77, "label"] = "O"
    assert nb.suspects(NaiveBayes(), reviews).index[0] == 77

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nbhelpers as nb
from nbhelpers.experiments.splits import fold_numbers
from synthetic import generate_reviews, make_table


def make_distinct_reviews(labels):
    return make_table([f"text {i}" for i in range(len(labels))], labels)


@pytest.fixture(scope="module")
def with_clusters():
    """1,000 rows, 61% positive, in which three texts make up 300."""
    texts = ["Good"] * 200 + ["Nice"] * 60 + ["Bad"] * 40
    return pd.concat([make_distinct_reviews([0, 1] * 350), make_table(texts, [1] * 260 + [0] * 40)])


SPELLINGS = ["café {}", "CAFÉ {} ", "cafe\u0301 {}", "café  {}!", "RT @bob: café {}"]
ROWS = st.tuples(st.integers(0, 99), st.sampled_from(SPELLINGS), st.integers(0, 2))


@given(st.lists(ROWS, max_size=100), st.integers(0, 2**32), st.integers(15, 45))
def test_split_partitions_rows_and_separates_texts(extra_rows, seed, percent):
    rows = [(number, SPELLINGS[0], number % 3) for number in range(100)] + extra_rows
    numbers = np.array([number for number, _, _ in rows])
    reviews = make_table([form.format(n) for n, form, _ in rows], [label for *_, label in rows])
    parts = nb.split(reviews, (0.4, percent / 100, 0.6 - percent / 100), seed)
    assert sorted(i for part in parts for i in part.index) == list(range(len(rows)))
    assert sum(len(set(numbers[part.index])) for part in parts) == 100
    folds = nb.make_folds(reviews, 5, seed)
    assert sorted(i for _, test in folds for i in test) == list(range(len(rows)))
    for train, test in folds:
        assert len(train) + len(test) == len(rows) and not set(numbers[train]) & set(numbers[test])


def test_split_returns_held_out_table_as_last_part():
    reviews = make_distinct_reviews([0, 1] * 60)
    train, dev, test = nb.split(reviews, (0.64, 0.16, 0.2), held_out=reviews[100:])
    assert test.equals(reviews[100:]) and (len(train), len(dev)) == (80, 20)
    assert sorted([*train.index, *dev.index]) == list(range(100))


def test_split_is_seeded_and_stratified():
    reviews = make_distinct_reviews(["a"] * 900 + ["b"] * 100)
    parts = nb.split(reviews, (0.64, 0.16, 0.20), seed=1)
    assert [p.label.value_counts().tolist() for p in parts] == [[576, 64], [144, 16], [180, 20]]
    assert parts[2].equals(nb.split(reviews, (0.64, 0.16, 0.20), seed=1)[2])
    assert set(parts[2].index) == set(nb.split(reviews, (0.1, 0.7, 0.2), seed=1)[2].index)
    assert set(parts[2].index) != set(nb.split(reviews, (0.64, 0.16, 0.20), seed=2)[2].index)


@pytest.mark.parametrize("fractions", [(0.64, 0.16, 0.2), (0.8, 0.1, 0.1), (0.02, 0.78, 0.2)])
def test_large_clusters_preserve_sizes_and_class_mix(with_clusters, fractions):
    for seed in range(30):
        parts = nb.split(with_clusters, fractions, seed)
        assert [len(part) / 1000 for part in parts] == pytest.approx(fractions, abs=0.005)
        assert [part.label.mean() for part in parts] == pytest.approx([0.61] * 3, abs=0.03)


def test_conflicting_duplicates_count_for_each_class():
    reviews = pd.concat(
        [make_distinct_reviews([0, 1] * 350), make_table(["ok"] * 300, [0] * 250 + [1] * 50)]
    )
    for seed in range(10):
        parts = nb.split(reviews, (0.5, 0.5), seed)
        assert [p.label.value_counts().tolist() for p in parts] == [[300, 200], [300, 200]]


def test_folds_are_balanced_up_to_cluster_size(with_clusters):
    for seed in range(30):
        three = pd.crosstab(fold_numbers(with_clusters, 3, seed), with_clusters.label.to_numpy())
        assert (three.max() - three.min() <= 1).all()
        # "Good" is more than a fifth of its class: its fold gets no other positive review.
        five = pd.crosstab(fold_numbers(with_clusters, 5, seed), with_clusters.label.to_numpy())
        assert five[0].tolist() == [78] * 5
        assert sorted(five[1]) == pytest.approx([102.5] * 4 + [200], rel=0.1)


def test_large_cluster_can_reach_test_part(with_clusters):
    tested = ["Bad" in set(nb.split(with_clusters, seed=seed)[1].text) for seed in range(100)]
    assert 0 < np.mean(tested) < 0.3


@pytest.mark.parametrize("texts, copies, folds", [(6, 10, 5), (10, 3, 10), (1000, 2, 10)])
def test_duplicated_texts_fill_every_fold(texts, copies, folds):
    reviews = pd.concat([make_distinct_reviews([0, 1] * (texts // 2))] * copies)
    for seed in range(10):
        sizes = np.bincount(fold_numbers(reviews, folds, seed), minlength=folds)
        assert sizes.max() - sizes.min() <= copies and sizes.min() > 0


def test_without_copies_preserves_other_rows():
    reviews = make_table(["Good film", "bad", "good  film!", "so-so"], [1, 0, 1, 0]).set_axis(
        [7] * 4
    )
    kept = nb.without_copies(reviews, of=make_table(["good film", "new"], [1, 0]))
    assert kept.equals(reviews.iloc[[1, 3]])


@pytest.mark.parametrize(
    "call, cause",
    [
        (lambda r: nb.split(r, (0.5, 0.4)), "sum to 1"),
        (lambda r: nb.split(r, seed=None), "seed must be an integer"),
        (lambda r: nb.split(r, (80, 20)), "sum to 1"),
        (lambda r: nb.split(r, (1.2, -0.2)), "above 0"),
        (lambda r: nb.split(r, (0.99, 0.01)), "10 distinct texts are too few"),
        (lambda r: nb.split(r.text), '"text" and "label"'),
        (lambda r: fold_numbers(r, 11), "10 distinct texts are too few for 11 folds"),
        (lambda r: fold_numbers(r, 1), "2 or more"),
        (lambda r: nb.without_copies(r, of=r), "Nothing is left to train on"),
    ],
)
def test_errors_name_the_cause(call, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        call(generate_reviews(np.random.default_rng(0), 10))

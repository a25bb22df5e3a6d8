import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, ShuffleSplit, TimeSeriesSplit

import nbhelpers as nb
from nbhelpers import Features, NaiveBayes, NBLogistic
from nbhelpers.experiments.splits import fold_numbers
from synthetic import generate_reviews, make_table


@pytest.mark.parametrize(
    "model",
    [
        NaiveBayes(),
        NaiveBayes(Features(ngrams=2, stem=True, negation=True), alpha=0.2),
        NaiveBayes(alpha=0, formula="documents"),
        NBLogistic(),
    ],
)
def test_cross_validation_matches_independent_fits(model, three_classes):
    reviews = pd.concat([three_classes[::3], make_table(["the only one of its class"], ["lone"])])
    folds, fold = nb.cross_validate(model, reviews, 4, seed=3), fold_numbers(reviews, 4, seed=3)
    assert not hasattr(model, "classes_")
    for k in range(4):
        train, test = reviews[fold != k], reviews[fold == k]
        expected = nb.evaluate(model.fit(train.text, train.label), test)
        assert folds.accuracy.iloc[k] == expected.accuracy
        assert folds.macro_f1.iloc[k] == pytest.approx(expected.macro_f1)


def test_macro_f1_pools_the_folds():
    reviews = generate_reviews(np.random.default_rng(0), 300, classes=3).query(
        "label > 0 or index < 60"
    )
    fold, answers = fold_numbers(reviews), np.zeros(len(reviews), int)
    for k in range(5):
        model = NaiveBayes().fit(reviews.text[fold != k], reviews.label[fold != k])
        answers[fold == k] = model.predict(reviews.text[fold == k])
    expected = f1_score(reviews.label, answers, average="macro")
    assert nb.compare({"a": NaiveBayes()}, reviews).macro_f1.item() == pytest.approx(expected)


def test_compare_matches_evaluate_on_holdout(snippets):
    train, dev = nb.split(snippets)
    models = {alpha: NaiveBayes(alpha=alpha) for alpha in (1, 0, 1e-9)}
    scores = [nb.evaluate(m.fit(train.text, train.label), dev).accuracy for m in models.values()]
    against_first = nb.compare(models, train, held_out=dev)
    assert against_first.accuracy.tolist() == scores
    assert against_first.significant.tolist() == [False, True, True]
    assert against_first.difference.iloc[2] == pytest.approx(scores[2] - scores[0])
    stepwise = nb.compare(models, train, held_out=dev, stepwise=True)
    assert stepwise.difference.iloc[2] == pytest.approx(scores[2] - scores[1])


def test_compare_removes_holdout_texts_from_training():
    reviews, models = generate_reviews(np.random.default_rng(1), 500), {"a": NaiveBayes()}
    overlapping = nb.compare(models, reviews[:400], held_out=reviews[300:])
    apart = nb.compare(models, reviews[:300], held_out=reviews[300:])
    assert overlapping.drop(columns="left_out").equals(apart)
    assert overlapping.left_out.item() == overlapping.attrs["left_out"] == 100


def test_result_attrs_are_json_and_name_data():
    reviews, other, model = (
        nb.load_reviews(["imdb", "amazon"]),
        nb.load_reviews("yelp"),
        NaiveBayes(),
    )
    train, test = nb.split(reviews)
    model.fit(train.text, train.label)
    tables = [
        nb.calibration(model, test),
        nb.triage(model, test),
        nb.cross_validate(model, train),
        nb.compare({"a": model}, nb.without_copies(reviews, of=other)),
        nb.compare({"a": model}, other, held_out=test),
        nb.compare_splits(model, reviews, [(0.8, 0.2)], np.arange(2)),
        nb.learning_curve({"a": model}, reviews, [100], range(2)),
        nb.suspects(model, reviews),
    ]
    for results in tables:
        assert json.loads(json.dumps(results.attrs))["data"] == "imdb + amazon"
        assert pd.concat([results, results.copy()]).attrs == results.attrs
    assert nb.evaluate(model, test).data == "imdb + amazon"
    assert nb.majority(train, other).data == "yelp"
    assert nb.evaluate(model, make_table(["a new one"], train.label.iloc[0])).data is None


@pytest.mark.parametrize(
    "call, cause",
    [
        (lambda m, r: nb.compare([m], r), "by name"),
        (lambda m, r: nb.cross_validate(m, r, KFold()), r"splitter.split\("),
        (lambda m, r: nb.cross_validate(m, r, iter([])), "no pair"),
        (lambda m, r: nb.cross_validate(m, r, [([0, 1], [10])]), "from 0 to 9"),
        (lambda m, r: nb.cross_validate(m, r, [([0, 1], [])]), "non-empty"),
        (lambda m, r: nb.cross_validate(m, r, [0, 1] * 5), "must be a pair"),
        (lambda m, r: nb.compare({"a": m}, r, held_out=r[:0]), "no rows"),
        (lambda m, r: nb.compare({"a": m}, r, held_out=r), "Nothing is left to train on"),
        (
            lambda m, r: nb.compare({"a": m}, r, held_out=make_table(["x"], ["y"])),
            "Nothing to score",
        ),
        (lambda m, r: nb.cross_validate(m, r[:4]), "4 distinct texts are too few for 5 folds"),
        (lambda m, r: nb.cross_validate(m, r.assign(label="ok")), r"two classes, got \['ok'\]"),
        (
            lambda m, r: nb.cross_validate(m, r.assign(label=["rare"] + ["usual"] * 9)),
            r"no row of the class 'rare' \(1 distinct",
        ),
    ],
)
def test_errors_name_the_cause(call, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        call(NaiveBayes(), generate_reviews(np.random.default_rng(0), 10))


def test_wang_and_mannings_figures_are_reproduced(snippets):
    recipes = [Features(binary=True, punctuation=True, ngrams=n) for n in (1, 2)]
    results = nb.compare({f.ngrams: NaiveBayes(f) for f in recipes}, snippets, folds=10)
    assert results.accuracy.tolist() == pytest.approx([0.779, 0.790], abs=0.008)


def test_quoted_matches_only_its_data_set():
    assert not nb.quoted("rotten_tomatoes").empty and len(nb.quoted(["imdb", "amazon"])) == 4
    assert nb.quoted("imdb").empty and nb.quoted("rt_reviews.csv").empty
    snippets = nb.load_reviews("rotten_tomatoes")
    assert len(nb.quoted(snippets)) == len(nb.quoted(nb.compare({0: NaiveBayes()}, snippets))) == 6
    assert (
        nb.quoted(snippets[::2]).empty
        and nb.quoted(nb.compare({0: NaiveBayes()}, snippets[::2])).empty
    )


@pytest.fixture
def duplicated():
    reviews = generate_reviews(np.random.default_rng(3), 300, signal=0.1)
    return pd.concat([reviews] * 3).sample(frac=1, random_state=0)


def test_make_folds_prevents_leakage_in_grid_search(duplicated):
    def search(cv):
        grid = GridSearchCV(NaiveBayes(Features(ngrams=2)), {"alpha": [1]}, cv=cv)
        return grid.fit(duplicated.text, duplicated.label).best_score_

    expected = nb.cross_validate(NaiveBayes(Features(ngrams=2)), duplicated).accuracy.mean()
    assert (
        search(nb.make_folds(duplicated)) == pytest.approx(expected) and search(5) > expected + 0.2
    )


def test_make_folds_equals_built_in_folds(duplicated):
    folds = nb.make_folds(duplicated, 4, seed=2)
    for experiment in (nb.cross_validate, nb.suspects, lambda m, *args: nb.compare({0: m}, *args)):
        assert experiment(NaiveBayes(), duplicated, folds).equals(
            experiment(NaiveBayes(), duplicated, 4, 2)
        )


@pytest.mark.parametrize(
    "splitter", [GroupKFold(3), TimeSeriesSplit(3), ShuffleSplit(3, random_state=0)]
)
def test_custom_folds_exclude_test_duplicates_from_training(splitter, duplicated):
    groups = np.arange(len(duplicated)) % 7 if isinstance(splitter, GroupKFold) else None
    pairs = list(splitter.split(duplicated, groups=groups))
    results, left_out = nb.cross_validate(NaiveBayes(), duplicated, iter(pairs)), 0
    for (train_rows, test_rows), accuracy in zip(pairs, results.accuracy, strict=True):
        train, test = duplicated.iloc[train_rows], duplicated.iloc[test_rows]
        clean = train[~train.text.isin(test.text)]
        left_out += len(train) - len(clean)
        assert accuracy == nb.evaluate(NaiveBayes().fit(clean.text, clean.label), test).accuracy
    assert results.attrs["left_out"] == left_out > 0
    numbered = duplicated.reset_index(drop=True)
    listed = nb.suspects(NaiveBayes(), numbered, iter(pairs)).index
    assert listed.is_unique and set(listed) <= {*test_rows for _, test_rows in pairs}


def test_experiment_uses_the_overrides_of_a_features_subclass():
    class FirstLetters(nb.Features):
        def root(self, word):
            return word[0]

    class Truncated(nb.Features):
        def count(self, texts):
            return super().count([text[0] for text in texts])

    texts = [f"x{label} x{index}" for index in range(20) for label in "ab"]
    reviews = pd.DataFrame({"text": texts, "label": list("ab") * 20})
    feature_sets = nb.Features(), FirstLetters(stem=True), Truncated()
    results = nb.compare(dict(enumerate(map(NaiveBayes, feature_sets))), reviews)
    assert results.accuracy.tolist() == [1, 0, 0]  # identical counts tie


def test_class_limit_ignores_labels_of_held_out_only():
    train, test = (
        pd.DataFrame({"text": [f"{word} w{i}" for i in range(size)], "label": range(size)})
        for word, size in (("a", 100), ("b", 101))
    )
    assert nb.compare({"a": NaiveBayes()}, train, held_out=test).accuracy.item() == 100 / 101

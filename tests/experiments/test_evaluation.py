import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score, precision_recall_fscore_support

import nbhelpers as nb
from nbhelpers import NaiveBayes
from synthetic import generate_reviews, make_table


def test_evaluate_counts_ties_and_unseen_classes():
    model = NaiveBayes().fit(["good", "bad"], ["pos", "neg"])
    test = make_table(
        ["a good", "b good", "a bad", "hmm", "b bad"], ["pos", "neg", "neg", "pos", "odd"]
    )
    result = nb.evaluate(model, test)
    assert (result.correct, result.incorrect, result.undecided, result.accuracy) == (2, 2, 1, 0.4)
    assert result.confusion.to_numpy().tolist() == [[1, 1, 0], [1, 0, 0], [0, 1, 1]]
    assert result.confusion.columns.tolist() == ["neg", "pos", "needs a human"]
    assert result.recall.to_dict() == {"neg": 0.5, "odd": 0, "pos": 0.5}
    assert result.precision.to_dict() == {"neg": 0.5, "odd": 0, "pos": 0.5}  # a tie is no answer


@pytest.mark.parametrize(
    "trained, tested",
    [([0, 1, 2], [0, 1, 2]), ([0, 1], [0, 1, 2]), ([0, 1, 2, 3], [1, 2]), ([0, 1, 2], [2, 3])],
)
def test_metrics_match_scikit_learn(trained, tested):
    reviews = generate_reviews(np.random.default_rng(0), 900, classes=4)
    train, test = reviews[:400].query("label in @trained"), reviews[400:].query("label in @tested")
    model = NaiveBayes().fit(train.text, train.label)
    most_frequent = [train.label.mode()[0]] * len(test)
    for result, answers in [
        (nb.evaluate(model, test), model.predict(test.text)),
        (nb.majority(train, test), most_frequent),
    ]:
        precision, recall, f1, n = precision_recall_fscore_support(
            test.label, answers, average=None, zero_division=0
        )
        assert result.precision.tolist() == pytest.approx(precision)
        assert result.recall.tolist() == pytest.approx(recall[n > 0])
        assert result.f1.tolist() == pytest.approx(f1)
        assert result.macro_f1 == pytest.approx(f1_score(test.label, answers, average="macro"))


def test_categories_keep_their_order():
    order = ["low", "mid", "high"]
    reviews = generate_reviews(np.random.default_rng(2), 300, classes=3)
    train, test = nb.split(reviews.assign(label=pd.Categorical.from_codes(reviews.label, order)))
    result = nb.evaluate(NaiveBayes().fit(train.text, train.label), test)
    assert list(result.confusion) == list(result.confusion.index) == list(result.f1.index) == order


def test_the_majority_class_comes_from_training():
    train, test = make_table(list("abc"), [1, 1, 0]), make_table(list("defg"), [0, 0, 0, 1])
    assert nb.majority(train, test).accuracy == 0.25
    assert nb.majority(test, test).accuracy == 0.75


def test_evaluation_excludes_training_texts():
    reviews = generate_reviews(np.random.default_rng(1), 600)
    train, new = reviews[:300], reviews[300:]
    model = NaiveBayes().fit(train.text, train.label)
    mixed = pd.concat([train[:120].assign(text=train.text.str.upper() + "!"), new])
    result, clean = nb.evaluate(model, mixed), nb.evaluate(model, new)
    assert repr(result) == f"{clean}; left out 120 that the model trained on"
    assert (result.left_out, clean.left_out, result.overlap_checked) == (120, 0, True)
    leaky = nb.evaluate(model, mixed, allow_seen=True)
    assert leaky.accuracy == model.score(mixed.text, mixed.label) > clean.accuracy
    for experiment in (nb.calibration, nb.triage):
        results = experiment(model, mixed)
        assert results.drop(columns="left_out").equals(experiment(model, new))
        assert set(results.left_out) == {results.attrs["left_out"]} == {120}
        assert not experiment(model, train, allow_seen=True).attrs["overlap_checked"]
    for experiment in (nb.evaluate, nb.calibration, nb.triage):
        with pytest.raises(ValueError, match="trained on all 300 .* allow_seen=True"):
            experiment(model, train)


def test_errors_name_the_cause():
    test = make_table(["a good", "a bad"], [1, 0])
    with pytest.raises(ValueError, match="not fitted"):
        nb.evaluate(NaiveBayes(), test)
    with pytest.raises(ValueError, match=r"the labels are \[0, 1\]"):
        nb.evaluate(NaiveBayes().fit(["good", "bad"], ["pos", "neg"]), test)
    with pytest.raises(ValueError, match="no rows"):
        nb.majority(test, test[:0])


def test_evaluation_names_training_and_test_data():
    yelp, amazon = nb.load_reviews("yelp"), nb.load_reviews("amazon")
    model = NaiveBayes().fit(yelp.text, yelp.label)
    assert repr(nb.evaluate(model, amazon)).endswith("trained on yelp, tested on amazon")
    for table in (nb.calibration(model, amazon), nb.compare({"a": model}, yelp, held_out=amazon)):
        assert (table.attrs["training_data"], table.attrs["data"]) == ("yelp", "amazon")

import numpy as np
import pandas as pd
import pytest

import nbhelpers as nb
from nbhelpers import NaiveBayes, NBLogistic
from synthetic import generate_reviews, make_table


def test_nblogistic_is_calibrated_on_snippets(snippets):
    train, test = nb.split(snippets)
    model = NBLogistic().fit(train.text, train.label)
    groups, left = nb.calibration(model, test, 4), nb.triage(model, test)
    assert (groups.confidence - groups.accuracy).abs().mean() < 0.04
    assert nb.evaluate(model, test).accuracy < left.accuracy[5] - 0.08


@pytest.mark.parametrize(
    "length, alpha", [(12, 1), (1, 1), (1500, 1), (3, 0)], ids=["usual", "equal", "sure", "ties"]
)
def test_printed_threshold_reproduces_triage_row(length, alpha):
    rng = np.random.default_rng(0)
    train, test = (generate_reviews(rng, n, 0.12, length=length) for n in (151, 200))
    unknown = make_table([f"nuevo {i}" for i in range(9)], 1)
    test = pd.concat([test.assign(text=test.text + " new"), unknown])
    model = NaiveBayes(alpha=alpha).fit(train.text, train.label)
    rows = nb.triage(model, test)
    assert len(rows) > 2 and rows.left_to_human.diff().min() > 0
    for row in rows.itertuples():
        verdicts = model.classify(test.text, confidence=float(f"{row.threshold}")).verdict
        kept = verdicts != "needs a human"
        assert (row.left_to_human, row.reviews) == ((~kept).mean(), kept.sum())
        assert row.accuracy == (verdicts == test.label)[kept].mean()


def test_threshold_is_shortest_decimal():
    model = NaiveBayes().fit(["good", "bad"], [1, 0])  # each "good" doubles the odds
    test = make_table(["so" + " good" * n for n in (1, 2, 3, 4, 8, 9, 30, 70, 80, 90)], 1)
    rows = nb.triage(model, test)
    expected = [0, 0.8, 0.88, 0.9, 0.99, 0.998, 0.999, 1]
    assert rows.threshold.tolist() == expected
    assert rows.left_to_human.tolist() == pytest.approx(np.arange(8) / 10)


def test_calibration_ignores_row_order():
    model = NaiveBayes().fit(["good", "bad"], [1, 0])
    test = make_table([f"good {i}" for i in range(400)], [0] * 200 + [1] * 200)
    assert nb.calibration(model, test, 2).accuracy.tolist() == pytest.approx([0.5, 0.5], abs=0.1)


def test_calibration_orders_saturated_probabilities():
    model = NaiveBayes().fit(["good", "bad"], [1, 0])
    test = make_table(["so" + " good" * n for n in range(100, 160)], [0] * 30 + [1] * 30)
    groups = nb.calibration(model, test, 2)
    assert (groups.confidence.tolist(), groups.accuracy.tolist()) == ([1, 1], [0, 1])


def test_errors_name_the_cause():
    model, test = NaiveBayes().fit(["good", "bad"], [1, 0]), make_table(["muy", "bueno"], [1, 0])
    with pytest.raises(ValueError, match="Every review needs a human"):
        nb.triage(model, test)
    with pytest.raises(ValueError, match="groups must be"):
        nb.calibration(model, test, groups=0)

"""The statistics, checked by simulating whole experiments where the truth is known."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy.stats import binomtest

import nbhelpers as nb
from nbhelpers import Features, NaiveBayes, NBLogistic
from nbhelpers.experiments.statistics import (
    apply_holm_correction,
    compute_accuracy_interval,
    run_mcnemar_test,
)
from synthetic import generate_reviews

RUNS = 400
# Each recipe ignores another quarter of the synthetic words, so all are equally good.
EQUIVALENT_MODELS = {
    k: NaiveBayes(Features(stop_words=[f"w{i}" for i in range(50 * k, 50 * k + 50)]))
    for k in range(4)
}


def add_duplicates(rng, reviews):
    return reviews.iloc[np.repeat(np.arange(len(reviews)), rng.integers(1, 6, len(reviews)))]


def estimate_true_accuracy(rng, train_size):
    """The baseline's expected accuracy on synthetic reviews."""
    test, trains = (
        generate_reviews(rng, 20_000),
        [generate_reviews(rng, train_size) for _ in range(60)],
    )
    return np.mean([nb.evaluate(NaiveBayes().fit(t.text, t.label), test).accuracy for t in trains])


def test_formulas_agree_with_scipy():
    is_correct, other, ids = np.arange(50) < 40, np.arange(50) % 3 > 0, np.arange(50)
    wilson = binomtest(40, 50).proportion_ci(method="wilson")
    assert compute_accuracy_interval(is_correct, ids) == pytest.approx(tuple(wilson))
    wins, losses = int((is_correct & ~other).sum()), int((other & ~is_correct).sum())
    test = run_mcnemar_test(is_correct, other, ids)
    assert (test["wins"], test["losses"]) == (wins, losses)
    assert test["p_value"] == pytest.approx(binomtest(wins, wins + losses).pvalue)
    assert run_mcnemar_test(is_correct, is_correct, ids)["p_value"] == 1
    assert apply_holm_correction(np.array([0.04, 0.01, 0.03])) == pytest.approx([0.06, 0.03, 0.06])


@pytest.mark.parametrize("repeats", [False, True])
def test_held_out_intervals_cover_95_percent(repeats):
    rng = np.random.default_rng(1)
    train = generate_reviews(rng, 300)
    model = NaiveBayes().fit(train.text, train.label)
    truth, covered = nb.evaluate(model, generate_reviews(rng, 100_000)).accuracy, []
    for _ in range(RUNS):
        test = generate_reviews(rng, 150)
        low, high = nb.evaluate(model, add_duplicates(rng, test) if repeats else test).interval
        covered.append(low <= truth <= high)
    assert 0.925 <= np.mean(covered) <= 0.975


def test_cross_validated_intervals_cover_95_percent():
    rng = np.random.default_rng(2)
    truth = estimate_true_accuracy(rng, 400)
    runs = pd.concat(nb.compare({0: NaiveBayes()}, generate_reviews(rng, 500)) for _ in range(RUNS))
    assert 0.925 <= ((runs.low <= truth) & (truth <= runs.high)).mean() <= 0.985


def test_intervals_over_many_seeds_cover_95_percent():
    rng = np.random.default_rng(3)
    truth, ratios = estimate_true_accuracy(rng, 300), [(0.6, 0.2, 0.2), (0.2, 0.7, 0.1)]
    runs = pd.concat(
        nb.compare_splits(NaiveBayes(), generate_reviews(rng, 500), ratios, range(10))
        for _ in range(RUNS // 2)
    )
    more, less = runs.loc["60/20/20"], runs.loc["20/70/10"]
    assert 0.925 <= ((more.low <= truth) & (truth <= more.high)).mean() <= 0.995
    loss = estimate_true_accuracy(rng, 100) - truth
    assert ((less.difference_low <= loss) & (loss <= less.difference_high)).mean() >= 0.925
    assert (less.difference_high < 0).mean() > 0.5  # and narrow enough to find it, as a rule


@pytest.mark.parametrize("signal, repeats", [(0.25, False), (0.25, True), (0, False)])
def test_paired_test_controls_false_positives(signal, repeats):
    rng = np.random.default_rng(4)
    samples = (generate_reviews(rng, 400, signal) for _ in range(RUNS))
    runs = [
        nb.compare(EQUIVALENT_MODELS, add_duplicates(rng, s) if repeats else s)[1:] for s in samples
    ]
    rows = pd.concat(runs)
    assert np.mean([run.significant.any() for run in runs]) <= 0.05
    assert ((rows.difference_low <= 0) & (rows.difference_high >= 0)).mean() >= 0.925


def test_paired_test_detects_real_difference():
    models = {"all words": NaiveBayes(), "three quarters": EQUIVALENT_MODELS[0]}
    result = nb.compare(models, generate_reviews(np.random.default_rng(5), 3000)).iloc[1]
    assert result.significant and result.difference_high < 0


def test_shuffled_labels_give_chance_in_every_experiment(snippets):
    reviews = snippets.assign(label=np.random.default_rng(6).permutation(snippets.label.tolist()))
    train, test = nb.split(reviews, (0.5, 0.5))
    models = {"pairs": NaiveBayes(Features(ngrams=2)), "logistic": NBLogistic()}
    fitted = NBLogistic().fit(train.text, train.label)
    accuracies = [
        nb.evaluate(fitted, test).accuracy,
        nb.calibration(fitted, test).accuracy.mean(),
        nb.triage(fitted, test).accuracy[3],
        nb.cross_validate(NaiveBayes(), reviews).accuracy.mean(),
        *nb.compare(models, reviews).accuracy,
        *nb.compare(models, train, held_out=test).accuracy,
        *nb.compare_splits(NaiveBayes(), reviews, [(0.6, 0.2, 0.2)]).accuracy,
    ]
    assert accuracies == pytest.approx([0.5] * len(accuracies), abs=0.025)


def test_learning_curve_intervals_cover_true_values():
    rng, models = (
        np.random.default_rng(7),
        {0: EQUIVALENT_MODELS[0], 1: EQUIVALENT_MODELS[1], 2: NaiveBayes()},
    )
    runs = pd.concat(
        nb.learning_curve(models, generate_reviews(rng, 1000), [20, 400], range(4))
        for _ in range(120)
    )
    for size in (20, 400):
        equal, plain = (runs.sort_index().loc[name, size] for name in (1, 2))
        assert ((equal.difference_low <= 0) & (equal.difference_high >= 0)).mean() >= 0.925
        truth = plain.accuracy.mean()
        assert ((plain.low <= truth) & (truth <= plain.high)).mean() >= 0.925
    assert (plain.difference_low > 0).mean() > 0.1  # the quarter that the first ignores is missed


def test_difference_interval_includes_training_variance():
    rng, models = np.random.default_rng(10), {0: EQUIVALENT_MODELS[0], 1: EQUIVALENT_MODELS[1]}
    everything = generate_reviews(rng, 50_000)
    samples = (everything.sample(10_000, random_state=rng) for _ in range(60))
    runs = pd.concat(nb.learning_curve(models, each, [40], range(5)).loc[1] for each in samples)
    assert ((runs.difference_low <= 0) & (runs.difference_high >= 0)).mean() >= 0.925


def test_intervals_still_cover_when_a_test_part_overlaps_training():
    rng = np.random.default_rng(8)
    train = generate_reviews(rng, 300)
    model = NaiveBayes().fit(train.text, train.label)
    truth = nb.evaluate(model, generate_reviews(rng, 50_000)).accuracy
    tests = (pd.concat([generate_reviews(rng, 150), train[:150]]) for _ in range(RUNS))
    intervals = [nb.evaluate(model, test).interval for test in tests]
    assert 0.925 <= np.mean([low <= truth <= high for low, high in intervals]) <= 0.975


def test_large_clusters_do_not_cause_false_positives():
    rng, false_positives = np.random.default_rng(9), []
    for _ in range(RUNS // 4):
        reviews = generate_reviews(rng, 400)
        with_clusters = pd.concat([reviews, reviews.iloc[[0] * 200 + [1] * 60 + [2] * 40]])
        false_positives.append(nb.compare(EQUIVALENT_MODELS, with_clusters).significant.any())
    assert (
        binomtest(sum(false_positives), len(false_positives), 0.05, alternative="greater").pvalue
        > 0.05
    )


@given(
    st.lists(
        st.tuples(st.sampled_from([1, 1, 1, 2, 100]), st.booleans(), st.booleans()), min_size=1
    ),
    st.integers(0, 60),
)
@example([(100, False, True)], 40)
@example([(300, True, True)], 40)
def test_p_value_agrees_with_difference_interval(clusters, extra_wins):
    sizes, model, baseline = np.array(clusters + [(1, True, False)] * extra_wins).T
    ids = np.arange(len(sizes)).repeat(sizes)
    result = run_mcnemar_test(model[ids] > 0, baseline[ids] > 0, ids)
    assert result["difference"] == pytest.approx(model[ids].mean() - baseline[ids].mean())
    includes_zero = result["difference_low"] <= 0 <= result["difference_high"]
    assert result["p_value"] >= 0.05 or not includes_zero


def test_retweets_do_not_leak_shuffled_labels():
    yelp = nb.load_reviews("yelp")
    yelp["label"] = np.random.default_rng(0).permutation(yelp.label.tolist())
    variants = [
        yelp.text,
        "RT @bob: " + yelp.text,
        yelp.text + " https://t.co/" + yelp.index.astype(str),
    ]
    reviews = pd.concat([yelp.assign(text=texts) for texts in variants])
    assert nb.compare({"a": NaiveBayes(Features(ngrams=2))}, reviews).accuracy.item() < 0.55

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from nbhelpers import Features, NaiveBayes, NBLogistic, calibration, evaluate, load_reviews, split
from nbhelpers.models.logistic import blend, regression
from nbhelpers.models.logistic.regression import Batch, RegressionSolver
from synthetic import generate_reviews


def test_unseen_words_get_weights_from_ngrams_and_lexicons():
    reviews = load_reviews("yelp")

    def get_favoured_class(word, **options):
        model = NBLogistic(**options).fit(reviews.text, reviews.label)
        assert word not in model.word_table().index
        return model.explain(word).favours[word]

    assert (
        get_favoured_class("deliciousish", lexicons=False)
        == get_favoured_class("superb", letters=False)
        == "positive"
    )
    assert get_favoured_class("superb", letters=False, lexicons=False) == "unknown"


def test_fit_handles_single_character_words():
    model = NBLogistic().fit(["很好看", "好电影", "很难看", "难受"], ["好", "好", "差", "差"])
    assert model.predict(["好极了", "太难了, really"]).tolist() == ["好", "差"]


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("batch_count", [1, 3])
def test_regression_matches_scikit_learn(classes, batch_count, monkeypatch):
    monkeypatch.setattr(regression, "TOLERANCE", 1e-7)
    rng = np.random.default_rng(0)
    reviews = generate_reviews(rng, 300, classes=classes)
    counts, y = Features().count(reviews.text).matrix.astype("f4"), reviews.label.to_numpy()
    features = sparse.csr_array(
        sparse.random(counts.shape[1], 80, 0.05, random_state=0), dtype="f4"
    )
    scale, sample_weight = (rng.uniform(0.5, 2, n).astype("f4") for n in (80, 300))
    batches = [
        Batch(counts[i::batch_count], y[i::batch_count], sample_weight[i::batch_count])
        for i in range(batch_count)
    ]
    weights, bias = RegressionSolver(features, classes, C=0.2).fit(
        batches, np.tile(scale, (classes, 1)).T
    )

    X = np.column_stack([(counts @ features).toarray() * scale, np.ones(len(y))])
    peer = LogisticRegression(alpha=1 / 0.2, fit_intercept=False, solver="newton-cg", tol=1e-8)
    expected = peer.fit(X, y, sample_weight).predict_proba(X)
    assert softmax(counts @ features @ weights + bias, axis=1) == pytest.approx(expected, abs=0.002)


def test_blend_recovers_generating_weights():
    rng = np.random.default_rng(0)
    parts = rng.normal(size=(2, 20_000, 3))
    y = (2 * parts[0] - 0.7 * parts[1] + rng.gumbel(size=(20_000, 3))).argmax(axis=1)
    weights, _ = blend.fit_component_weights(
        parts, [blend.REGRESSION, blend.CLASS_PRIOR], y, np.ones(len(y))
    )
    assert weights == pytest.approx([2, -0.7], abs=0.06)


def measure_calibration_error(train, test):
    groups = calibration(NBLogistic().fit(train.text, train.label), test, groups=5)
    return (groups.confidence - groups.accuracy).abs().mean()


@pytest.mark.parametrize("classes, length, signal", [(2, 300, 0.06), (10, 12, 0.25), (5, 40, 0.1)])
def test_calibration_adapts_to_data(classes, length, signal):
    rng = np.random.default_rng(1)
    samples = [
        [generate_reviews(rng, 4000, signal, classes, length) for _ in range(2)] for _ in range(3)
    ]
    assert np.mean([measure_calibration_error(train, test) for train, test in samples]) < 0.035


def test_duplicates_do_not_inflate_confidence():
    rng = np.random.default_rng(2)
    train, test = (generate_reviews(rng, 1500, signal=0.15) for _ in range(2))
    repeated = pd.concat([train, train.assign(text="RT @bob: " + train.text)]).sample(
        frac=1, random_state=0
    )
    assert measure_calibration_error(repeated, test) < 0.05


def test_fit_handles_singleton_class():
    texts = [f"tasty dish {i}" for i in range(6)] + [f"rude staff {i}" for i in range(5)] + ["meh"]
    model = NBLogistic().fit(texts, ["good"] * 6 + ["bad"] * 5 + ["odd"])
    assert model.predict(["tasty", "rude"]).tolist() == ["good", "bad"]
    assert model.predict_proba("meh")[0, 2] > model.predict_proba("dish")[0, 2]


@pytest.mark.parametrize("happy, sad", [(":)", ":("), (":-)", ":-("), ("😍", "😡"), ("👍🏽", "👎")])
def test_emoji_and_emoticons_affect_prediction(happy, sad):
    reviews = load_reviews("yelp")
    model = NBLogistic().fit(reviews.text, reviews.label)
    positive, negative = model.predict_proba([f"the soup {happy}", f"the soup {sad}"])[:, 1]
    assert positive - negative > 0.3
    assert model.classify([happy, sad]).verdict.tolist() == ["positive", "negative"]


def test_balanced_raises_minority_recall():
    reviews = load_reviews(["yelp", "amazon", "imdb"])
    train, test = split(reviews, (0.7, 0.3))
    train = pd.concat([train[train.label == "negative"], train[train.label == "positive"][:32]])
    plain, balanced = (NBLogistic(balanced=b).fit(train.text, train.label) for b in (False, True))
    assert evaluate(plain, test).recall.min() < 0.4 and evaluate(balanced, test).recall.min() > 0.75


def test_character_trigrams_are_learned_by_default():
    texts = ["一三四", "二三五", "一三五", "二三四"] * 5  # no character or pair tells the class
    texts = [f"{text} {i}" for i, text in enumerate(texts)]
    model = NBLogistic().fit(texts, [1, 1, 0, 0] * 5)
    table = model.reasons(["一三四", "一三五", "plain English"])
    assert table.verdict.tolist() == [1, 0, "needs a human"]
    assert table.because[0].startswith("一三四")
    assert sum(pull for _, pull, _ in model.explain("一三四 ok").attrs["words"]) > 0


def test_english_model_abstains_on_chinese():
    model = NBLogistic().fit(["good food", "bad food"], [1, 0])
    assert model.classify(["很好吃啊", "good food 很好"]).verdict.tolist() == ["needs a human", 1]


def pool_verdicts(reviews, row_count, draw_count):
    """Return each prediction's confidence, correctness and class, over many training samples."""
    tables = []
    for seed in range(draw_count):
        sample = reviews.sample(row_count + 300, random_state=seed)
        train, test = sample[:row_count], sample[row_count:]
        decisions = NBLogistic().fit(train.text, train.label).decide(test.text)
        columns = {"confidence": decisions.confidence, "is_correct": decisions.right(test.label)}
        tables.append(pd.DataFrame(columns).assign(verdict=decisions.predicted))
    return pd.concat(tables)


@pytest.mark.parametrize("row_count, draw_count, tolerance", [(200, 20, 0.05), (1000, 8, 0.03)])
def test_confident_verdicts_are_calibrated(snippets, row_count, draw_count, tolerance):
    confident = pool_verdicts(snippets, row_count, draw_count).query("confidence >= 0.8")
    means = confident.groupby("verdict").mean()
    assert len(confident) > 500 and (means.confidence - means.is_correct).abs().max() < tolerance


def test_twenty_rows_rarely_give_a_confident_error(snippets):
    confident = pool_verdicts(snippets, 20, 30).query("confidence >= 0.8")
    assert (~confident.is_correct).sum() < 0.01 * 30 * 300


@pytest.mark.parametrize("row_count", [20, 50])
def test_shuffled_labels_give_almost_no_confident_verdict(snippets, row_count):
    shuffled = snippets.assign(label=np.random.default_rng(0).permutation(snippets.label.tolist()))
    assert (pool_verdicts(shuffled, row_count, 20).confidence >= 0.8).mean() < 0.01


def test_length_beyond_training_adds_no_confidence(snippets):
    yelp = load_reviews("yelp")
    model, fresh = NBLogistic().fit(yelp.text, yelp.label), snippets.text[:2000].to_numpy()
    means = [
        model.decide([" ".join(row) for row in fresh.reshape(-1, count)]).confidence.mean()
        for count in (4, 40)
    ]
    assert means[1] <= means[0]


def test_mean_probability_estimates_class_share():
    reviews = generate_reviews(np.random.default_rng(0), 12_000)
    reviews = reviews[(reviews.label == 0) | (reviews.index % 4 == 0)]
    train, test = reviews[:2000], reviews[2000:]
    for model in (NBLogistic(), NBLogistic(balanced=True), NaiveBayes()):
        table = model.fit(train.text, train.label).reasons(test.text, probabilities=True)
        assert table["P(1)"].mean() == pytest.approx(test.label.mean(), abs=0.03)

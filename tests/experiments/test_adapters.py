"""Students' classes, scikit-learn's pipelines and subclasses of ours, in every experiment."""

import random
import subprocess
import sys
import threading
from collections import Counter, defaultdict
from copy import deepcopy
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import SGDClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

import nbhelpers as nb
from nbhelpers import NaiveBayes
from synthetic import generate_reviews, make_table

REVIEWS = generate_reviews(np.random.default_rng(0), 301).set_axis(np.arange(301) // 2 * 7)


class Votes:
    """As a student would write it: `fit` adds to counters, indexes by position, returns None."""

    def __init__(self, first_words, ignore=()):
        self.first_words, self.ignored = first_words, set(ignore)
        self.counts, self.sizes = {0: Counter(), 1: Counter()}, defaultdict(int)

    def fit(self, texts, labels):
        for i in range(len(texts)):
            self.counts[labels[i]].update(set(texts[i].split()[: self.first_words]) - self.ignored)
            self.sizes[labels[i]] += 1

    def predict(self, texts):
        return [max(self.counts, key=lambda c: self.count_votes(c, text)) for text in texts]

    def count_votes(self, c, text):
        return sum(self.counts[c][word] for word in text.split()) / self.sizes[c]


@dataclass
class Memorizer:
    memory: dict = field(default_factory=dict)

    def fit(self, texts, labels):
        self.memory.update(zip(texts, labels, strict=True))
        return self

    def predict(self, texts):
        return (self.memory.get(text) for text in texts)


class Constant:
    def __init__(self, answers):
        self._answers = answers

    def fit(self, texts, labels):
        pass

    def predict(self, texts):
        return self._answers


class InvertedPredict(NaiveBayes):
    def predict(self, texts):
        return 1 - super().predict(texts)


class InvertedFit(NaiveBayes):
    def __init__(self, top):
        super().__init__()
        self.top = top

    def fit(self, texts, labels):
        return super().fit(texts, self.top - labels)


def test_pipeline_gets_same_folds_and_scores():
    pipeline = make_pipeline(CountVectorizer(), MultinomialNB())
    results = nb.compare({"ours": NaiveBayes(), "theirs": pipeline}, REVIEWS)
    assert (results.wins.sum(), results.losses.sum(), results.macro_f1.nunique()) == (0, 0, 1)
    for experiment in (nb.cross_validate, lambda m, r: nb.compare_splits(m, r, [(0.5, 0.5)])):
        assert experiment(pipeline, REVIEWS).equals(experiment(NaiveBayes(), REVIEWS))
    assert not hasattr(pipeline[-1], "classes_")


def test_plain_class_matches_manual_fit():
    model, (train, test) = Votes(8), nb.split(REVIEWS)
    results = nb.compare({"mine": model}, train, held_out=test)
    assert vars(model) == vars(Votes(8))
    model.fit(train.text.tolist(), train.label.tolist())
    expected = np.mean(model.predict(test.text) == test.label)
    assert results.accuracy.item() == nb.evaluate(model, test).accuracy == expected


class SmoothedVotes(Votes):
    """Its counters start non-empty, so its attributes do not show whether it was fitted."""

    def __init__(self):
        super().__init__(12)
        self.counts, self.sizes = {0: Counter(w0=1), 1: Counter(w0=1)}, {0: 1, 1: 1}


def fit_on_all_rows(model):
    model.fit(REVIEWS.text.tolist(), REVIEWS.label.to_numpy())
    return model


def make_bayes_pipeline():
    return make_pipeline(CountVectorizer(), MultinomialNB())


@pytest.mark.parametrize(
    "create",
    [
        lambda: fit_on_all_rows(SmoothedVotes()),
        lambda: fit_on_all_rows(Memorizer()),
        lambda: FrozenEstimator(fit_on_all_rows(make_bayes_pipeline())),
        lambda: make_pipeline(
            FrozenEstimator(CountVectorizer().fit(REVIEWS.text)), MultinomialNB()
        ),
        lambda: CalibratedClassifierCV(FrozenEstimator(fit_on_all_rows(make_bayes_pipeline()))),
    ],
)
def test_pretrained_instance_is_refused(create):
    with pytest.raises(ValueError, match="before fit.*new instance.*factory"):
        nb.compare({"mine": create()}, REVIEWS)


def test_fitted_estimator_is_cloned_without_its_state():
    model = make_pipeline(CountVectorizer(), SGDClassifier(warm_start=True, random_state=0))
    fitted = fit_on_all_rows(deepcopy(model))
    before = list(fitted.predict(REVIEWS.text))
    assert nb.cross_validate(fitted, REVIEWS).equals(nb.cross_validate(model, REVIEWS))
    assert list(fitted.predict(REVIEWS.text)) == before


def test_factory_serves_uncopyable_model():
    class Locked(SmoothedVotes):
        def __init__(self):
            super().__init__()
            self.lock = threading.Lock()

    with pytest.raises(ValueError, match="cannot be copied.*factory"):
        nb.cross_validate(Locked(), REVIEWS)
    expected = nb.cross_validate(SmoothedVotes(), REVIEWS)
    for factory in (Locked, lambda: Locked()):
        results = nb.cross_validate(factory, REVIEWS)
        assert results.equals(expected) and results.attrs["overlap_checked"]
    assert nb.cross_validate(NaiveBayes, REVIEWS).equals(nb.cross_validate(NaiveBayes(), REVIEWS))


@pytest.mark.parametrize("as_factory", [False, True])
def test_state_in_class_attribute_is_refused(as_factory):
    class Shared(Votes):
        """Its `predict` raises before `fit`, so only a second fit reveals the shared counts."""

        counts = defaultdict(Counter)

        def __init__(self):
            self.first_words, self.ignored, self.sizes = 12, set(), defaultdict(int)

    with pytest.raises(ValueError, match="between instances"):
        nb.cross_validate(Shared if as_factory else Shared(), REVIEWS)


def test_factory_returning_one_object_is_refused():
    model = SmoothedVotes()
    with pytest.raises(ValueError, match="same object"):
        nb.cross_validate(lambda: model, REVIEWS)


@pytest.mark.parametrize("answer", [lambda text: len(text) % 2, lambda _: random.getrandbits(1)])
def test_untrained_model_runs_as_factory_with_overlap_unchecked(answer):
    class Rule(Constant):
        def predict(self, texts):
            return list(map(answer, texts))

    assert nb.compare({"rule": lambda: Rule(None)}, REVIEWS).overlap_checked.tolist() == [False]


def test_evaluate_reports_unchecked_overlap():
    assert repr(nb.evaluate(fit_on_all_rows(Memorizer()), REVIEWS)).endswith("was not checked")
    overridden = InvertedFit(1).fit(REVIEWS.text[:100], REVIEWS.label[:100])
    assert not nb.evaluate(overridden, REVIEWS).overlap_checked


@pytest.mark.parametrize(
    "labels, answers",
    [
        (["positive", "negative"], ["POSITIVE", "NEGATIVE"]),
        (["pos", "neg"], ["pos", "Neg"]),
        ([1, 0], [1, -1]),
        ([1, 0], ["1", "0"]),
    ],
)
def test_renamed_classes_raise_with_both_label_sets(labels, answers):
    test = make_table(list("abcd"), labels * 2)
    with pytest.raises(ValueError, match="the labels are") as caught:
        nb.evaluate(Constant(answers * 2), test)
    assert all(repr(value) in str(caught.value) for value in labels + answers)


class Wrapper:
    """It has `predict_proba`, but no `classes_`."""

    def fit(self, texts, labels):
        self.inner = NaiveBayes().fit(texts, labels)

    def predict(self, texts):
        return self.inner.predict(texts)

    def predict_proba(self, texts):
        return self.inner.predict_proba(texts)


@pytest.mark.parametrize("create", [make_bayes_pipeline, Wrapper])
def test_confidence_tools_accept_any_model_with_predict_proba(create):
    train, test = nb.split(REVIEWS, (0.7, 0.3))
    ours, theirs = NaiveBayes().fit(train.text, train.label), create()
    theirs.fit(train.text, train.label)
    for experiment in (nb.calibration, nb.triage):
        pd.testing.assert_frame_equal(
            experiment(theirs, test).drop(columns="overlap_checked"), experiment(ours, test)
        )
    pd.testing.assert_frame_equal(nb.suspects(create(), REVIEWS), nb.suspects(ours, REVIEWS))


def test_probability_columns_in_unknown_order_are_refused():
    class Reversed(Wrapper):
        def predict_proba(self, texts):
            return super().predict_proba(texts)[:, ::-1]

    with pytest.raises(ValueError, match="Set classes_"):
        nb.suspects(Reversed(), REVIEWS)


def test_unknown_answer_is_incorrect_and_none_is_undecided():
    test = make_table(list("abcde"), [1, 1, 0, 0, 0])
    result = nb.evaluate(Constant([True, "maybe", None, "needs a human", np.int64(0)]), test)
    assert (result.correct, result.incorrect, result.undecided) == (2, 1, 2)
    assert result.confusion.columns.tolist() == [0, 1, "maybe", "needs a human"]
    assert result.f1.tolist() == pytest.approx([1 / 2, 2 / 3, 0])
    assert nb.evaluate(Constant([None] * 5), test).undecided == 5
    assert nb.cross_validate(Memorizer(), REVIEWS).accuracy.tolist() == [0] * 5


def test_subclass_overrides_are_called():
    models = {"plain": NaiveBayes(), "predict": InvertedPredict(), "fit": InvertedFit(1)}
    plain, *opposites = nb.compare(models, REVIEWS).accuracy
    assert plain > 0.6 and opposites == pytest.approx([1 - plain] * 2)
    train, test = nb.split(REVIEWS)
    result = nb.evaluate(InvertedPredict().fit(train.text, train.label), REVIEWS)
    assert result.accuracy < 0.4 and result.left_out == len(train)


@pytest.mark.parametrize(
    "call, cause",
    [
        (lambda: nb.evaluate(NaiveBayes, REVIEWS), "got the class NaiveBayes"),
        (lambda: nb.cross_validate(CountVectorizer(), REVIEWS), "needs a `predict` method"),
        (lambda: nb.evaluate(Constant(None), REVIEWS), "one label for each of the 301 texts"),
        (lambda: nb.evaluate(Constant([0, 1]), REVIEWS), "one label for each"),
        (lambda: nb.evaluate(Constant(np.zeros((301, 2))), REVIEWS), "one label for each"),
        (lambda: nb.triage(Memorizer(), REVIEWS), "needs a `predict_proba`"),
        (lambda: nb.suspects(Memorizer(), REVIEWS), "needs a `predict_proba`"),
    ],
)
def test_errors_name_the_cause(call, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        call()


def test_experiments_need_no_scikit_learn():
    code = """
import sys
sys.modules["sklearn"] = None
import nbhelpers as nb
class Own(nb.NaiveBayes): pass
nb.compare({"ours": nb.NaiveBayes(), "own": Own()}, nb.load_reviews("yelp"))
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0

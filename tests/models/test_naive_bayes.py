import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.stem import PorterStemmer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from nbhelpers import Features, NaiveBayes, split
from synthetic import generate_reviews

stem = PorterStemmer().stem


@pytest.mark.parametrize("data", ["snippets", "three_classes"])
@pytest.mark.parametrize(
    "features, options, alpha",
    [
        (Features(), {}, 1),
        (Features(ngrams=2), {"ngram_range": (1, 2)}, 0.3),
        (Features(ngrams=3, binary=True), {"ngram_range": (1, 3), "binary": True}, 1),
        (Features(stem=True), {"tokenizer": lambda t: [*map(stem, re.findall(r"\w+", t))]}, 2),
        (
            Features(stop_words=["the", "a"], ngrams=2),
            {"stop_words": ["the", "a"], "ngram_range": (1, 2)},
            1,
        ),
    ],
)
def test_probabilities_match_scikit_learn(data, features, options, alpha, request):
    train, test = split(request.getfixturevalue(data))
    pattern = None if "tokenizer" in options else r"\w+"
    peer = make_pipeline(
        CountVectorizer(token_pattern=pattern, **options), MultinomialNB(alpha=alpha)
    )
    peer.fit(train.text, train.label)
    model = NaiveBayes(features, alpha).fit(train.text, train.label)
    assert list(model.classes_) == list(peer.classes_)
    assert abs(model.predict_proba(test.text) - peer.predict_proba(test.text)).max() < 1e-9


def test_jurafsky_and_martins_example():
    texts = [
        "just plain boring",
        "entirely predictable and lacks energy",
        "no surprises and very few laughs",
        "very powerful",
        "the most fun film of the summer",
    ]
    scores = NaiveBayes().fit(texts, list("nnnpp")).log_scores("predictable with no fun")
    assert np.exp(scores[0]) == pytest.approx([3 / 5 * 4 / 34**3, 2 / 5 * 2 / 29**3], rel=1e-12)


def test_manning_raghavan_and_schuetzes_example():
    texts = ["Chinese Beijing Chinese", "Chinese Chinese Shanghai", "Chinese Macao"]
    model = NaiveBayes().fit([*texts, "Tokyo Japan Chinese"], list("cccj"))
    scores = model.log_scores("Chinese Chinese Chinese Tokyo Japan")
    assert np.exp(scores[0]) == pytest.approx([81 / 268912, 8 / 59049], rel=1e-12)


def test_document_count_formula():
    model = NaiveBayes(formula="documents").fit(["a a b", "a", "b c"], ["x", "x", "y"])
    assert np.exp(model.log_scores("a a")[0]) == pytest.approx([2 / 3 * 3 / 5, 1 / 3 * 1 / 4])
    assert model.word_table().loc["a"].tolist() == pytest.approx([2, 0, 2, 2 / 3, 3 / 5, 1 / 4])


@given(st.integers(0, 2**32 - 1), st.floats(1e-3, 1e3))
def test_likelihoods_sum_to_one_and_row_order_does_not_matter(seed, alpha):
    rng = np.random.default_rng(seed)
    reviews, model = generate_reviews(rng, 40, classes=3), NaiveBayes(alpha=alpha)
    first = model.fit(reviews.text, reviews.label).predict_proba(reviews.text)
    assert model.word_table().filter(like="|").sum().tolist() == pytest.approx([1, 1, 1])
    shuffled = reviews.sample(frac=1, random_state=seed)
    assert model.fit(shuffled.text, shuffled.label).predict_proba(reviews.text) == pytest.approx(
        first
    )


def test_tie_resolves_to_larger_then_first_class():
    model = NaiveBayes(alpha=0).fit(["good", "bad"], ["b", "a"])
    assert model.predict_proba(["good bad", "good"]).tolist() == [[0.5, 0.5], [0, 1]]
    assert model.predict("good bad")[0] == "a"
    assert model.fit(["good", "good", "bad"], ["b", "b", "a"]).predict("good bad")[0] == "b"
    assert model.classify("good bad").verdict[0] == "needs a human"
    assert not model.explain("good bad").pull.isna().any()


def test_unsmoothed_class_without_words_has_zero_probability():
    model = NaiveBayes(alpha=0).fit(["good", "?"], ["a", "b"])
    assert model.predict_proba("good").tolist() == [[1, 0]]


def test_balanced_scores_match_equal_class_sizes():
    rare, common = ["awful film", "awful"], ["fine film", "fine fine"]
    equal = NaiveBayes().fit(rare + common, list("rrcc"))
    balanced = NaiveBayes(balanced=True).fit(rare + common * 9, list("rr" + "cc" * 9))
    assert balanced.log_scores(rare + common) == pytest.approx(equal.log_scores(rare + common))
    assert balanced.word_table().loc["fine", "c"] == 27


@pytest.mark.parametrize("good, bad", ["好差", "ดแ", "좋싫", "すだ"])
def test_scripts_without_spaces_need_no_option(good, bad):
    model = NaiveBayes().fit([f"很{good}{good}", f"很{bad}{bad}"], ["good", "bad"])
    assert model.classify([f"{good}了", f"{bad}了"]).verdict.tolist() == ["good", "bad"]

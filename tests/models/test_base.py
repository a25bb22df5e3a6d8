import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.model_selection import GridSearchCV, cross_val_score

from nbhelpers import Features, NaiveBayes, NBLogistic, load_reviews
from synthetic import generate_reviews

for_each_model = pytest.mark.parametrize("model_type", [NaiveBayes, NBLogistic])
TEXTS, LABELS = ["good fun", "good film", "bad mess", "bad film"], ["pos", "pos", "neg", "neg"]


@for_each_model
def test_long_text_does_not_underflow(model_type):
    model, review = model_type().fit(TEXTS, LABELS), "good film " * 10_000
    assert np.isfinite(model.log_scores(review)).all() and model.predict(review).tolist() == ["pos"]


@pytest.mark.parametrize("text", ["", "?!", "unheard of"])
def test_no_known_word_gives_the_priors(text):
    assert NaiveBayes().fit(TEXTS[:3], LABELS[:3]).predict_proba(text)[0] == pytest.approx(
        [1 / 3, 2 / 3]
    )
    assert NaiveBayes().fit(TEXTS, LABELS).classify(text).verdict[0] == "needs a human"


@for_each_model
@pytest.mark.parametrize(
    "texts, labels",
    [
        (pd.Series(TEXTS, [3, 2, 1, 0]), pd.Series(LABELS)),
        (pd.Series(TEXTS, [7] * 4, object), pd.Series(LABELS, dtype="category")),
        (pd.Series(TEXTS, dtype="category"), tuple(LABELS)),
        (np.array(TEXTS), np.array(LABELS)),
    ],
)
def test_inputs_are_paired_by_position(model_type, texts, labels):
    model = model_type().fit(texts, labels)
    assert model.predict(texts).tolist() == model.classify(texts).verdict.tolist() == LABELS
    assert model.score(texts, labels) == 1


@for_each_model
def test_predict_accepts_string_and_empty_list(model_type):
    model = model_type().fit(TEXTS, LABELS)
    assert model.predict("good film").tolist() == ["pos"]
    assert model.classify("a good film, see notes.txt").verdict.tolist() == ["pos"]
    assert len(model.predict([])) == len(model.classify([])) == 0
    assert model.predict_proba("").shape == (1, 2)


def test_low_confidence_needs_a_human():
    table = NaiveBayes().fit(TEXTS, [1, 1, 0, 0]).classify(["fun", "good fun"], confidence=0.8)
    assert table.verdict.tolist() == ["needs a human", 1]
    assert table["P(1)"].tolist() == pytest.approx([2 / 3, 6 / 7])


@for_each_model
@pytest.mark.parametrize(
    "call, cause",
    [
        (lambda M: M().fit(TEXTS, ["pos"] * 4), "two classes"),
        (lambda M: M().fit([], []), "two classes"),
        (lambda M: M().fit(["a"] * 101, range(101)), "at most 100"),
        (lambda M: M().fit(TEXTS, LABELS[:3]), "4 texts but 3 labels"),
        (lambda M: M(Features(min_length=9)).fit(TEXTS, LABELS), "Empty vocabulary"),
        (lambda M: M().fit(["", ""], [0, 1]), "Empty vocabulary"),
        (lambda M: M().fit(["a", None], [0, 1]), "missing"),
        (lambda M: M().fit(["a", 3], [0, 1]), "must be a string"),
        (lambda M: M().fit(["a", "b"], [0, None]), "label at position 1"),
        (lambda M: M().fit(pd.DataFrame({"text": TEXTS}), LABELS), "one column"),
        (lambda M: M(1.0).fit(TEXTS, LABELS), "Features"),
        (lambda M: M(Features(), -1), "alpha|C must"),
        (lambda M: M(balanced="yes"), "balanced"),
        (lambda M: M().save("m"), "not fitted"),
        (lambda M: M().fit(TEXTS, LABELS).classify("data/new.csv"), "label_file"),
        (lambda M: M().predict("good"), "not fitted"),
        (lambda M: M().top_words(), "not fitted"),
        (lambda M: M().fit(TEXTS, LABELS).score(TEXTS, [1, 1, 0, 0]), "model's classes"),
        (lambda M: M().fit(TEXTS, LABELS).classify("a", confidence=90), "between 0 and 1"),
    ],
)
def test_errors_name_the_cause(model_type, call, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        call(model_type)


@for_each_model
def test_model_works_in_scikit_learn_tools(model_type):
    reviews = load_reviews("amazon")
    model = model_type(Features(stem=True, ngrams=2)).fit(reviews.text, reviews.label)
    again = pickle.loads(pickle.dumps(model))
    assert (again.predict_proba(reviews.text) == model.predict_proba(reviews.text)).all()
    assert is_classifier(model) and clone(model).features == model.features
    assert cross_val_score(model, reviews.text, reviews.label, cv=3, scoring="roc_auc").min() > 0.8
    search = GridSearchCV(model_type(), {"features__min_length": [9, 1]}, cv=3)
    assert search.fit(reviews.text, reviews.label).best_estimator_.features.min_length == 1


@for_each_model
def test_classify_abstains_without_known_words(model_type):
    reviews = load_reviews("yelp").sort_values("label")[:700]
    model = model_type().fit(reviews.text, reviews.label)
    verdicts = model.classify(["", "Excelente servicio!", "Excelente service"]).verdict
    assert (verdicts == "needs a human").tolist() == [True, True, False]


@for_each_model
def test_has_seen_is_unaffected_by_mutating_input(model_type):
    texts = list(TEXTS)
    model = model_type(Features(stem=True, stop_words=["film"])).fit(texts, LABELS)
    texts[0] = "something else"
    asked = ["Good, fun!", "something else", "good", "good films"]
    assert model.has_seen(asked).tolist() == [True, False, False, False]


FOREIGN_TEXTS = [
    "La comida no me gustó nada, y el camarero fue muy lento.",
    "El servicio fue horrible y no pienso volver a este sitio.",
    "Me encanta este lugar: la pizza es buena y el precio es normal.",
    "Das Essen war kalt, und die Bedienung war so unfreundlich.",
    "Wir waren in diesem Restaurant, und alles war sehr lecker.",
    "Was für ein schlechter Abend, ich komme nie wieder.",
]


@for_each_model
@pytest.mark.parametrize("row_count", [200, 800])
def test_foreign_text_needs_a_human(model_type, row_count):
    yelp = load_reviews("yelp").sample(frac=1, random_state=0)
    model = model_type().fit(yelp.text[:row_count], yelp.label[:row_count])
    for fitted in (model, pickle.loads(pickle.dumps(model))):
        table = fitted.reasons(FOREIGN_TEXTS, probabilities=True)
        assert set(table.verdict) == {"needs a human"} and set(table.because) == {""}
        assert table[["confidence", "P(negative)", "P(positive)"]].isna().all(axis=None)
        assert fitted.decide(yelp.text[row_count:]).unknown.mean() <= 0.02


@for_each_model
def test_balanced_confidence_uses_training_class_mix(model_type):
    reviews = generate_reviews(np.random.default_rng(0), 24_000, signal=0.35)
    reviews = reviews[(reviews.label == 0) | (reviews.index % 19 == 0)]
    train, test = reviews[:4000], reviews[4000:]
    decisions = model_type(balanced=True).fit(train.text, train.label).decide(test.text)
    is_flagged = decisions.predicted == 1
    assert is_flagged[test.label == 1].mean() > 0.6  # `predict` stays balanced
    assert decisions.confidence[is_flagged].mean() == pytest.approx(
        test.label[is_flagged].mean(), abs=0.1
    )

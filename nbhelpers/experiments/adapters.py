"""Support for any model, such as a student's class or a scikit-learn pipeline."""

from collections.abc import Callable, Iterable
from copy import deepcopy
from typing import Any, Protocol

import numpy as np
import pandas as pd

from ..models.base import Classifier
from ..models.corpus import Corpus
from ..models.gaussian import GaussianBayes
from ..models.predictions import Decisions
from ..validation import MAX_CLASSES, NEEDS_A_HUMAN, require_matching_labels

PROBE_SIZE = 300  # texts on which a model is tested for prior training


class Estimator(Protocol):
    """All that an experiment requires of a model."""

    def fit(self, texts: Any, labels: Any, /) -> Any: ...

    def predict(self, texts: Any, /) -> Any: ...


type Model = Estimator | Callable[[], Estimator]  # an instance or a factory


class ModelFitter:
    """Fits a new instance of a model on each split, and rejects one that has learned elsewhere.

    The tests are behavioural. Before `fit`, a model must raise or predict one label for all texts.
    Only a factory may return a model that does neither, such as a fixed lexicon; what that has seen
    is unknown, so `overlap_checked` becomes False. And fitting an instance must not change the
    predictions of the previous one.
    """

    def __init__(self, model: Any, corpus: Corpus):
        self.model, self.corpus, self.overlap_checked = model, corpus, True
        self.is_factory = isinstance(model, type) or (callable(model) and not hasattr(model, "fit"))
        self._previous: Any = None
        rows = pd.Series(corpus.y).sample(frac=1, random_state=0)
        rows = rows.groupby(rows).head(max(2, PROBE_SIZE // len(corpus.classes)))
        self._probe_texts = corpus.texts[rows.index.to_numpy()]

    def fit_model(self, rows: np.ndarray) -> Any:
        """Return a new instance, fitted on these `rows` of the corpus."""
        texts = pd.Series(self.corpus.texts[rows])  # indexed from 0, so that `texts[i]` works
        labels = pd.Series(self.corpus.classes[self.corpus.y[rows]]).infer_objects()
        model, previous = self._create_instance(), self._previous
        require_methods(model, "fit", "predict")
        if type(model) is GaussianBayes or (
            is_inherited(model, "fit") and is_inherited(model, "predict")
        ):
            return model.fit(texts, labels)  # these methods replace all fitted state
        if previous is None:
            self._check_untrained(self._create_instance())  # `predict` may change an instance
        if model is previous:
            self._reject_model(model, "is the same object for every fold")
        before = self._predict_probe(previous)
        is_deterministic = before == self._predict_probe(previous)
        model.fit(texts, labels)  # may return None
        if is_deterministic and before != self._predict_probe(previous):
            self._reject_model(
                model, "shares what it learns between instances, as in a class attribute"
            )
        self._previous = model
        return model

    def _create_instance(self) -> Any:
        if self.is_factory:
            return self.model()
        if hasattr(self.model, "__sklearn_clone__"):
            return self.model.__sklearn_clone__()
        try:
            return deepcopy(self.model)
        except Exception as error:
            self._reject_model(self.model, f"cannot be copied ({error})")

    def _check_untrained(self, model: Any) -> None:
        """Check `model`, and the estimators nested in it. A frozen one is its own clone."""
        nested = model.get_params().values() if hasattr(model, "__sklearn_clone__") else ()
        for estimator in (model, *nested):
            clone = getattr(estimator, "__sklearn_clone__", None)
            is_frozen = clone and not isinstance(estimator, type) and clone() is estimator
            if is_frozen or len(set(self._predict_probe(estimator))) > 1:
                self.overlap_checked = False
        if not (self.overlap_checked or self.is_factory):
            self._reject_model(
                model, "already distinguishes texts before fit, so it may have seen the test texts"
            )

    def _predict_probe(self, model: Any) -> list[str]:
        try:
            return list(map(str, model.predict(pd.Series(self._probe_texts, copy=True))))
        except Exception:  # an unfitted model may fail in any way
            return []

    def _reject_model(self, model: Any, problem: str) -> None:
        raise ValueError(
            f"{type(model).__name__} {problem}. Pass a new instance that has not been fitted, or a "
            "factory: a class or a function that creates a model for each fold. Create its "
            "counters in __init__. To score a fitted model, use evaluate."
        )


def predict_texts(
    model: Any, texts: Any, labels: np.ndarray, with_probabilities: bool = False
) -> Decisions:
    """Return a fitted model's predictions. `labels` are the distinct labels of the data."""
    if is_inherited(model, "predict"):
        return model.decide(pd.Series(texts))
    require_methods(model, *["predict_proba"] * with_probabilities)
    probabilities = None
    if with_probabilities:
        labels, probabilities = _get_probabilities(model, texts, labels)
        if not hasattr(model, "predict"):
            return convert_labels(labels[probabilities.argmax(axis=1)], labels, probabilities)
    predicted = model.predict(pd.Series(texts, copy=True))
    is_sequence = isinstance(predicted, Iterable) and not isinstance(predicted, str | dict)
    answers = list(predicted) if is_sequence else []
    if len(answers) != len(texts) or not all(map(pd.api.types.is_hashable, answers)):
        raise ValueError(
            f"{type(model).__name__}.predict(texts) must return one label for each of the "
            f"{len(texts):,} texts, got {str(predicted)[:60]}."
        )
    decisions = convert_labels(answers, labels, probabilities)
    if probabilities is not None and not hasattr(model, "classes_"):
        agreement = np.mean(decisions.confidence == decisions.probabilities.max(axis=1))
        if agreement < 0.9:
            _raise_unknown_columns(model, labels)
    return decisions


def convert_labels(
    answers: Iterable, classes: np.ndarray, probabilities: np.ndarray | None = None
) -> Decisions:
    """Wrap predicted labels as one-hot scores. None, NaN and "needs a human" become ties.

    The result has the `classes`, which are the columns of `probabilities`, then any other answers.
    """
    column = pd.Series(answers, dtype=object)
    indices, distinct = pd.factorize(column.mask(column == NEEDS_A_HUMAN))
    given = [answer.item() if isinstance(answer, np.generic) else answer for answer in distinct]
    require_matching_labels(classes.tolist(), given)
    choices = list(dict.fromkeys([*classes.tolist(), *given]))
    if len(choices) > len(classes) + MAX_CLASSES:
        raise ValueError(
            f"predict must return labels, got {len(given):,} values such as {given[:3]}."
        )
    if len(choices) == 1:  # a tie needs a second column
        choices.append(NEEDS_A_HUMAN)
    best = np.array([*map(choices.index, given), -1])[indices]
    scores = np.where(best[:, None] == np.arange(len(choices)), 0, -np.inf)
    log_probabilities = scores
    if probabilities is not None:
        with np.errstate(divide="ignore"):
            padding = (0, 0), (0, len(choices) - len(classes))
            log_probabilities = np.log(np.pad(probabilities, padding))
    all_classes = np.fromiter(choices, object)
    return Decisions(all_classes, scores, np.ones(len(choices), int), log_probabilities)


def _get_probabilities(model: Any, texts: Any, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the model's classes and probabilities. Without `classes_`, `labels` is the order."""
    result = model.predict_proba(pd.Series(texts, copy=True))
    classes = np.asarray(getattr(result, "columns", getattr(model, "classes_", labels)))
    probabilities = np.asarray(result, float)
    is_unverifiable = classes is labels and not hasattr(model, "predict")
    if probabilities.shape != (len(texts), len(classes)) or is_unverifiable:
        _raise_unknown_columns(model, labels)
    if not ((probabilities >= 0).all() and np.allclose(probabilities.sum(axis=1), 1, atol=1e-3)):
        raise ValueError(f"Each row of {type(model).__name__}.predict_proba must sum to 1.")
    require_matching_labels(labels.tolist(), classes.tolist())
    return classes, probabilities


def _raise_unknown_columns(model: Any, labels: np.ndarray) -> None:
    raise ValueError(
        f"{type(model).__name__}.predict_proba must return one row per text, and one column for "
        f"each of its classes_. Set classes_ in fit, as in self.classes_ = {labels.tolist()}."
    )


def is_inherited(model: Any, method: str) -> bool:
    """Return whether `model` is a Classifier that has not overridden `method`."""
    return getattr(getattr(model, method, None), "__func__", None) is getattr(Classifier, method)


def require_methods(model: Any, *methods: str) -> None:
    """Raise unless `model` is an instance with these methods."""
    if isinstance(model, type):
        raise TypeError(f"Expected a fitted model, got the class {model.__name__}.")
    for method in methods:
        if not callable(getattr(model, method, None)):
            raise TypeError(
                f"The model needs a `{method}` method; {type(model).__name__} has none."
            )

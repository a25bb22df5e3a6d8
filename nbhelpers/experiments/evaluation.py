"""Evaluation of one fitted model on reviews that it has not seen."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..models.predictions import Decisions
from ..validation import (
    NEEDS_A_HUMAN,
    encode_labels,
    get_columns,
    get_data_name,
    require_matching_labels,
)
from .adapters import Estimator, convert_labels, is_inherited, predict_texts, require_methods
from .metrics import Scores, score_predictions
from .splits import build_corpus
from .statistics import compute_accuracy_interval


@dataclass(frozen=True, eq=False)
class Evaluation:
    """One model's metrics on a test set, as `evaluate` and `majority` return them.

    Attributes
    ----------
    correct, incorrect, undecided : int
        A tie is undecided: neither correct nor incorrect, but still one of the reviews.
    accuracy : float
        The fraction that is correct. With ties it is a little under the model's `score`.
    interval : (float, float)
        Wilson's 95% interval for the accuracy. Duplicates do not narrow it.
    confusion : DataFrame
        The number of reviews with each label (a row) and each verdict (a column).
    recall : Series
        For each class in the test part, the fraction of its reviews that were predicted correctly.
    precision : Series
        For each class that occurs or is predicted, the fraction of those predictions that were
        correct; 0 if it was never predicted.
    f1 : Series
        For the same classes, the harmonic mean of precision and recall.
    macro_f1 : float
        The mean of `f1`, in which a rare class counts as much as a common one. Where nothing
        ties, precision and F1 equal scikit-learn's.
    left_out : int
        The test rows that were not scored, because the model trained on their text.
    overlap_checked : bool
        False if some of the texts that were scored may be training texts.
    data, training_data : str or None
        The source names of the test set and of the model's training set, if known.

    Examples
    --------
    >>> import pandas as pd
    >>> from nbhelpers import NaiveBayes, evaluate
    >>> model = NaiveBayes().fit(["good", "bad"], ["pos", "neg"])
    >>> texts = ["so good", "not good", "so bad"]
    >>> result = evaluate(model, pd.DataFrame({"text": texts, "label": ["pos", "neg", "neg"]}))
    >>> result.precision.to_dict(), result.recall.to_dict()
    ({'neg': 1.0, 'pos': 0.5}, {'neg': 0.5, 'pos': 1.0})
    """

    correct: int
    incorrect: int
    undecided: int
    accuracy: float
    interval: tuple[float, float]
    confusion: pd.DataFrame
    recall: pd.Series
    precision: pd.Series
    f1: pd.Series
    macro_f1: float
    left_out: int
    overlap_checked: bool
    data: str | None
    training_data: str | None = None

    def __repr__(self) -> str:
        clauses = [
            f"{self.correct:,} correct, {self.incorrect:,} incorrect, "
            f"{self.undecided:,} undecided: accuracy {self.accuracy:.1%} "
            f"(95% interval {self.interval[0]:.1%} to {self.interval[1]:.1%})"
        ]
        if self.left_out:
            clauses.append(f"left out {self.left_out:,} that the model trained on")
        if not self.overlap_checked:
            clauses.append("overlap with training was not checked")
        if self.data and self.training_data not in (None, self.data):
            clauses.append(f"trained on {self.training_data}, tested on {self.data}")
        return "; ".join(clauses)


def evaluate(model: Estimator, test: pd.DataFrame, *, allow_seen: bool = False) -> Evaluation:
    """Score a fitted model on reviews that it has not seen.

    A training text, or a duplicate of one, would inflate the score. Such rows are left out and
    counted, and it is an error if none remains. Only built-in models know their training texts;
    for any other, the result says that the overlap was not checked.

    Parameters
    ----------
    model : a fitted model
        Built in, or anything whose `predict(texts)` gives a label for each text. None is
        undecided. Any other answer that is not a label is incorrect, but it is an error if the
        model names the classes differently from `test`, as in "POSITIVE" for "positive".
    test : DataFrame
        With `text` and `label` columns.
    allow_seen : bool
        True scores the training texts too, to show the effect of data leakage.

    Returns
    -------
    Evaluation
        The counts, `accuracy` and its `interval`, `confusion`, `precision`, `recall`, `f1`,
        `macro_f1`, and the number of rows `left_out`.

    Examples
    --------
    >>> import pandas as pd
    >>> from nbhelpers import NaiveBayes, evaluate
    >>> model = NaiveBayes().fit(["good food", "bad food"], ["pos", "neg"])
    >>> texts = ["good wine", "bad wine", "some food", "Good food!"]
    >>> evaluate(model, pd.DataFrame({"text": texts, "label": ["pos", "neg", "pos", "pos"]}))
    2 correct, 0 incorrect, 1 undecided: accuracy 66.7% (95% interval 20.8% to 93.9%);
    left out 1 that the model trained on
    """
    decisions, scores = predict_unseen_rows(model, test, allow_seen)
    return _build_evaluation(scores, decisions.classes, test, getattr(model, "data_", None))


def majority(train: pd.DataFrame, test: pd.DataFrame | None = None) -> Evaluation:
    """Score the majority-class baseline, which always predicts the most frequent class.

    It reads no text, so no row is left out, and both tables may be the same.

    Parameters
    ----------
    train : DataFrame
        With `text` and `label` columns. It decides which class is the most frequent.
    test : DataFrame, optional
        The reviews to score. By default, `train`.

    Returns
    -------
    Evaluation
        As from `evaluate`.

    Examples
    --------
    >>> import pandas as pd
    >>> from nbhelpers import majority
    >>> reviews = pd.DataFrame({"text": ["a", "b", "c", "d"], "label": ["ok", "ok", "ok", "bad"]})
    >>> guess = majority(reviews, reviews)
    >>> guess.accuracy, round(guess.macro_f1, 2)
    (0.75, 0.43)
    """
    test = train if test is None else test
    classes, y = encode_labels(get_columns(train)[1], len(train))
    corpus = build_corpus(test)
    decisions = convert_labels([classes.tolist()[np.bincount(y).argmax()]] * len(corpus), classes)
    scores = score_predictions(decisions, corpus, np.arange(len(corpus)))
    return _build_evaluation(scores, classes, test, get_data_name(train))


def predict_unseen_rows(
    model: Any, test: pd.DataFrame, allow_seen: bool, with_probabilities: bool = False
) -> tuple[Decisions, Scores]:
    """Return a fitted model's predictions and scores on the test rows that it was not fitted on."""
    require_methods(model, "predict_proba" if with_probabilities else "predict")
    corpus = build_corpus(test)
    if is_inherited(model, "predict") and hasattr(model, "classes_"):
        require_matching_labels(corpus.classes.tolist(), model.classes_.tolist())
    is_seen = model.has_seen(test.text) if hasattr(model, "has_seen") and not allow_seen else None
    rows = np.arange(len(test)) if is_seen is None else np.flatnonzero(~is_seen)
    if not len(rows):
        raise ValueError(
            f"Nothing to score: the model trained on all {len(test):,} of these texts. Test it on "
            "another part from split(), or pass allow_seen=True to score them anyway."
        )
    decisions = predict_texts(model, corpus.texts[rows], corpus.classes, with_probabilities)
    # An overridden `fit` may have changed the texts before the model recorded them.
    overlap_checked = is_seen is not None and is_inherited(model, "fit")
    return decisions, score_predictions(decisions, corpus, rows, overlap_checked)


def _build_evaluation(
    scores: Scores, classes: Iterable, test: pd.DataFrame, training_data: str | None
) -> Evaluation:
    confusion, metrics = _build_confusion_table(scores, classes), scores.compute_class_metrics()
    index = confusion.index
    if len(metrics) > len(index):  # some prediction is not a label, and may have another type
        index = pd.Index(sorted(metrics, key=lambda c: (isinstance(c, str), c)), name="label")
    by_class = pd.DataFrame([metrics[c] for c in index], index)
    recall = [metrics[c]["recall"] for c in confusion.index]
    row_count, correct = len(scores.is_correct), int(scores.is_correct.sum())
    undecided = sum(n for (_, prediction), n in scores.confusion.items() if prediction is None)
    return Evaluation(
        correct=correct,
        incorrect=row_count - correct - undecided,
        undecided=undecided,
        accuracy=scores.accuracy,
        interval=compute_accuracy_interval(*scores.outcomes),
        confusion=confusion,
        recall=pd.Series(recall, confusion.index, name="recall"),
        precision=by_class.precision,
        f1=by_class.f1,
        macro_f1=scores.macro_f1,
        left_out=len(test) - row_count,
        overlap_checked=scores.overlap_checked,
        data=get_data_name(test),
        training_data=training_data,
    )


def _build_confusion_table(scores: Scores, classes: Iterable) -> pd.DataFrame:
    """Return one row per label, and one column for each of `classes` and for any ties."""
    labels = list(dict.fromkeys(label for label, _ in scores.confusion))
    columns = [c for c in classes if c != NEEDS_A_HUMAN]
    columns += [None] * any(prediction is None for _, prediction in scores.confusion)
    counts = [[scores.confusion[label, column] for column in columns] for label in labels]
    verdicts = [NEEDS_A_HUMAN if column is None else column for column in columns]
    return pd.DataFrame(counts, pd.Index(labels, name="label"), pd.Index(verdicts, name="verdict"))

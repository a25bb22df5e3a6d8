"""Uses of predicted probabilities: calibration, selective prediction and finding label errors."""

from decimal import ROUND_FLOOR, Context
from itertools import count

import numpy as np
import pandas as pd

from ..models.corpus import Corpus
from ..models.predictions import Decisions
from ..validation import require_integer
from .adapters import Estimator, Model
from .evaluation import predict_unseen_rows
from .metrics import Scores, attach_metadata, summarize_accuracy
from .runner import run_splits
from .splits import Folds, build_corpus, build_folds

MIN_GROUP_SIZE = 30  # the accuracy of fewer reviews says nothing about calibration


def calibration(
    model: Estimator, test: pd.DataFrame, groups: int = 10, *, allow_seen: bool = False
) -> pd.DataFrame:
    """Compare a model's confidence with its accuracy: the data of a reliability diagram.

    Parameters
    ----------
    model : a fitted model
        Built in, or anything with `predict_proba`, whose columns follow its `classes_`.
    test : DataFrame
        With `text` and `label` columns. Texts that the model trained on are left out.
    groups : int
        The number of equal groups, by confidence; fewer, if one would have under 30.
    allow_seen : bool
        True scores the training texts too.

    Returns
    -------
    DataFrame
        One row per group, by rising confidence: its mean `confidence`, its number of `reviews`,
        and its `accuracy` with a 95% interval from `low` to `high`. `attrs` holds `data`,
        `left_out` and `overlap_checked`, as an `Evaluation` does; the last two are also columns
        if a row was left out, or the overlap was not checked.

    Examples
    --------
    >>> from nbhelpers import NaiveBayes, calibration, load_reviews, split
    >>> train, test = split(load_reviews("rotten_tomatoes"))
    >>> groups = calibration(NaiveBayes().fit(train.text, train.label), test, groups=3)
    >>> groups.accuracy.is_monotonic_increasing  # more confident groups are more accurate
    True
    """
    require_integer("groups", groups, 1)
    decisions, scores = predict_unseen_rows(model, test, allow_seen, with_probabilities=True)
    # The margin orders probabilities that round to 1. Ties are shuffled: files are often sorted.
    shuffled = np.random.default_rng(0).permutation(len(decisions.best))
    order = np.lexsort([shuffled, decisions.margin, decisions.confidence])
    rows = [
        {"confidence": decisions.confidence[group].mean()}
        | summarize_accuracy(scores.is_correct[group], scores.duplicate_ids[group])
        for group in np.array_split(order, min(groups, len(order) // MIN_GROUP_SIZE or 1))
    ]
    return _build_table(rows, model, test, scores)


def triage(model: Estimator, test: pd.DataFrame, *, allow_seen: bool = False) -> pd.DataFrame:
    """Measure selective prediction: the accuracy when 0%, 10%, ... 90% are left to a human.

    Each row is exactly what `model.classify(texts, confidence=threshold)` does. That always
    abstains on ties and on texts with too few known words, so the first fraction may be above 0.
    It cannot separate reviews of equal confidence, so a fraction may be lower, or a row missing.

    Parameters
    ----------
    model : a fitted model
        Built in, or anything with `predict_proba`, whose columns follow its `classes_`.
    test : DataFrame
        With `text` and `label` columns. Texts that the model trained on are left out.
    allow_seen : bool
        True scores the training texts too.

    Returns
    -------
    DataFrame
        One row per `threshold`: the fraction `left_to_human`, the remaining `reviews`, and
        the `accuracy` on those with a 95% interval from `low` to `high`. A threshold is the
        shortest decimal that selects those rows: print all of it, as `f"{threshold}"` does.
        `data`, `left_out` and `overlap_checked` are noted as by `calibration`.

    Examples
    --------
    >>> from nbhelpers import NaiveBayes, load_reviews, split, triage
    >>> train, test = split(load_reviews("rotten_tomatoes"))
    >>> model = NaiveBayes().fit(train.text, train.label)
    >>> half = triage(model, test).iloc[5]
    >>> verdicts = model.classify(test.text, confidence=half.threshold).verdict
    >>> print(f"{half.left_to_human:.0%}, {(verdicts == 'needs a human').mean():.0%}")
    50%, 50%
    """
    decisions, scores = predict_unseen_rows(model, test, allow_seen, with_probabilities=True)
    rows = []
    for threshold in _find_thresholds(decisions):
        abstains = decisions.needs_a_human(threshold)
        rest = summarize_accuracy(scores.is_correct[~abstains], scores.duplicate_ids[~abstains])
        rows.append({"left_to_human": abstains.mean(), "threshold": threshold, **rest})
    return _build_table(rows, model, test, scores)


def suspects(model: Model, reviews: pd.DataFrame, folds: Folds = 5, seed: int = 0) -> pd.DataFrame:
    """List probable label errors, the most probable first.

    Each row is predicted by a copy of the model that was fitted on the other folds. A row is listed
    if that copy predicts another class, or if a duplicate of its text has another label. The lower
    the probability of its label, the earlier the row. Further down, it is increasingly the model
    that is wrong: read a row before you change its label, and never clean a test set this way.

    Parameters
    ----------
    model : a model or a factory
        As in `compare`, with `predict_proba`. The ranking is as good as the model: `NBLogistic()`
        puts about twice as many real errors into the first rows as `NaiveBayes()`.
    reviews : DataFrame
        With `text` and `label` columns.
    folds : int, or iterable of (train_indices, test_indices)
        As in `compare`. A row is assessed by the first fold that tests it, if any does.
    seed : int
        The same seed gives the same folds.

    Returns
    -------
    DataFrame
        Under the index of `reviews`: each suspect's `text` and `label`, the model's `verdict` and
        its `confidence` in that, and whether the text's `copies_disagree`. `attrs["data"]` names
        the data.

    Examples
    --------
    >>> import pandas as pd
    >>> from nbhelpers import NaiveBayes, suspects
    >>> things = ["soup", "wine", "bread", "fish", "cake", "tea"]
    >>> texts = [f"{word} {thing}" for word in ("good", "bad") for thing in things]
    >>> reviews = pd.DataFrame({"text": texts, "label": ["pos"] * 6 + ["neg"] * 6})
    >>> reviews.loc[12] = "good, good, good", "neg"
    >>> suspects(NaiveBayes(), reviews)[["text", "label", "verdict"]].head(1)
                    text label verdict
    12  good, good, good   neg     pos
    """
    corpus = build_corpus(reviews)
    splits = build_folds(corpus, folds, seed)
    [by_fold] = run_splits([model], corpus, splits, _assess_labels, with_probabilities=True)
    assessed = pd.concat(by_fold)
    assessed = assessed[~assessed.index.duplicated()].sort_index()
    assessed["copies_disagree"] = corpus.find_label_conflicts()[assessed.index]
    listed = assessed[assessed.is_contradicted | assessed.copies_disagree]
    listed = listed.sort_values("label_probability", kind="stable")
    columns = {name: listed[name].array for name in ("verdict", "confidence", "copies_disagree")}
    table = reviews[["text", "label"]].iloc[listed.index].assign(**columns)
    left_out = sum(split.left_out for split in splits)
    return attach_metadata(table, reviews, left_out, bool(assessed.overlap_checked.all()))


def _assess_labels(
    decisions: Decisions, corpus: Corpus, rows: np.ndarray, overlap_checked: bool
) -> pd.DataFrame:
    """Return the model's view of each test row's label, indexed by row position."""
    labels = corpus.classes[corpus.y[rows]]
    is_label = labels[:, None] == decisions.classes  # all False for a class that training lacked
    columns = {
        "verdict": decisions.verdicts(),
        "confidence": decisions.confidence,
        "label_probability": (decisions.probabilities * is_label).sum(axis=1),
        "is_contradicted": ~decisions.right(labels) & ~decisions.needs_a_human(),
        "overlap_checked": overlap_checked,
    }
    return pd.DataFrame(columns, rows)


def _build_table(
    rows: list[dict], model: Estimator, test: pd.DataFrame, scores: Scores
) -> pd.DataFrame:
    left_out, training_data = len(test) - len(scores.is_correct), getattr(model, "data_", None)
    return attach_metadata(
        pd.DataFrame(rows), test, left_out, scores.overlap_checked, training_data=training_data
    )


def _find_thresholds(decisions: Decisions) -> list[float]:
    """Return, for each decile, the threshold that abstains on at most that many reviews."""
    always_abstains = decisions.needs_a_human()
    if always_abstains.all():
        raise ValueError("Every review needs a human: each is a tie, or has too few known words.")
    confidences = np.sort(np.where(always_abstains, 0, decisions.confidence))
    thresholds = [0.0]
    for lowest_kept in np.unique(confidences[np.arange(10) * len(confidences) // 10]):
        rejected = confidences[confidences < lowest_kept]
        if rejected.any():  # otherwise a threshold of 0 is equivalent
            thresholds.append(_find_shortest_decimal(above=rejected[-1], at_most=lowest_kept))
    return thresholds


def _find_shortest_decimal(above: float, at_most: float) -> float:
    """Return the number with the fewest digits in the range: 0.996 between 0.9954 and 0.9967."""
    exact = repr(float(at_most))
    floors = (float(Context(digits, ROUND_FLOOR).create_decimal(exact)) for digits in count(1))
    return next(number for number in floors if number > above)

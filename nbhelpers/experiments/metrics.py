"""Metrics of predictions against labels, and the metadata of result tables."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..models.corpus import Corpus
from ..models.predictions import Decisions
from ..validation import get_data_name, raise_label_mismatch
from .statistics import Outcomes, compute_accuracy_interval

MAX_UNMATCHED_FRACTION = 0.1


@dataclass(frozen=True, eq=False)
class Scores:
    """A model's results on some rows. A tie is not correct, and predicts no class."""

    is_correct: np.ndarray
    duplicate_ids: np.ndarray
    confusion: Counter[tuple[Hashable, Hashable]]  # row counts by (label, prediction or None)
    overlap_checked: bool

    @property
    def accuracy(self) -> float:
        return float(self.is_correct.mean())

    @property
    def outcomes(self) -> Outcomes:
        return self.is_correct, self.duplicate_ids

    @property
    def macro_f1(self) -> float:
        return float(np.mean([metrics["f1"] for metrics in self.compute_class_metrics().values()]))

    def compute_class_metrics(self) -> dict[Hashable, dict[str, float]]:
        """Return the metrics of each class that occurs or is predicted. 0 / 0 is 0."""
        actual: Counter[Hashable] = Counter()
        predicted: Counter[Hashable] = Counter()
        for (label, prediction), count in self.confusion.items():
            actual[label] += count
            if prediction is not None:
                predicted[prediction] += count
        return {
            c: {
                "precision": self.confusion[c, c] / max(predicted[c], 1),
                "recall": self.confusion[c, c] / max(actual[c], 1),
                "f1": 2 * self.confusion[c, c] / (predicted[c] + actual[c]),
            }
            for c in actual | predicted
        }


def score_predictions(
    decisions: Decisions, corpus: Corpus, rows: np.ndarray, overlap_checked: bool = True
) -> Scores:
    """Compare the `decisions` for some `rows` of `corpus` with their labels."""
    y, labels = corpus.y[rows], corpus.classes.tolist()
    choices = [*decisions.classes.tolist(), None]
    chosen = np.where(decisions.tied, len(choices) - 1, decisions.best)
    label_indices = {label: index for index, label in enumerate(labels)}
    is_correct = np.array([label_indices.get(choice, -1) for choice in choices])[chosen] == y
    cells = np.bincount(y * len(choices) + chosen)
    confusion: Counter = Counter()
    for cell in np.flatnonzero(cells).tolist():
        confusion[labels[cell // len(choices)], choices[cell % len(choices)]] = int(cells[cell])
    if not label_indices.keys() >= set(choices[:-1]):
        _reject_renamed_classes(confusion, labels)
    return Scores(is_correct, corpus.duplicate_ids[rows], confusion, overlap_checked)


def _reject_renamed_classes(confusion: Counter, labels: list) -> None:
    """Raise if other values take the role of common labels, as -1 and 1 do for 0 and 1."""
    predictions = list(dict.fromkeys(p for _, p in confusion if p is not None))
    unpredicted = sum(count for (label, _), count in confusion.items() if label not in predictions)
    if len(predictions) == len(labels) and unpredicted > MAX_UNMATCHED_FRACTION * confusion.total():
        raise_label_mismatch(labels, predictions)


def pool_scores(scores: Sequence[Scores]) -> Scores:
    """Combine the scores of several folds or seeds into one sample."""
    return Scores(
        np.concatenate([part.is_correct for part in scores]),
        np.concatenate([part.duplicate_ids for part in scores]),
        sum((part.confusion for part in scores), Counter()),
        all(part.overlap_checked for part in scores),
    )


def summarize_accuracy(
    is_correct: np.ndarray, duplicate_ids: np.ndarray, design_effect: float = 1
) -> dict[str, float]:
    """Return the columns that all result tables have."""
    low, high = compute_accuracy_interval(is_correct, duplicate_ids, design_effect)
    return {"reviews": len(is_correct), "accuracy": is_correct.mean(), "low": low, "high": high}


def attach_metadata(
    table: pd.DataFrame,
    tested: pd.DataFrame,
    left_out: int = 0,
    overlap_checked: bool = True,
    **extra: Any,
) -> pd.DataFrame:
    """Set `table.attrs`, to plain data only, which `pd.concat` can compare.

    `attrs` are not displayed, so a possible overlap with training also becomes a column.
    """
    if left_out:
        table["left_out"] = left_out
    if not overlap_checked:
        table["overlap_checked"] = False
    data = get_data_name(tested)
    table.attrs = {"data": data, "training_data": data}
    table.attrs |= {"left_out": left_out, "overlap_checked": overlap_checked, **extra}
    return table

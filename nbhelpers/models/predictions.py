"""The prediction type: from scores to classes, probabilities, ties and abstentions."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from ..validation import NEEDS_A_HUMAN

TIE_TOLERANCE = 1e-9  # log scores this close differ only by rounding error


@dataclass(frozen=True, eq=False)
class Decisions:
    """A model's predictions, as `model.decide` returns them. Each array has one row per text.

    Attributes
    ----------
    classes : array
    scores : array
        One column per class. The highest score wins.
    class_sizes : array
        The training size of each class. A tie goes to the larger class, then to the first.
    log_probabilities : array
        Up to a constant in each row. They equal `scores` unless the model is `balanced`.
    find_unknown : callable or None
        Computes `unknown` on first use.
    probabilities : array
    predicted, best : array
        The winning class, and its index.
    confidence : array
        The winner's probability.
    margin : array
        The winner's score minus the runner-up's. It orders probabilities that round to 1.
    tied, unknown : array of bool
        Whether several classes share the highest score, and whether the model knows too few of the
        text's words to judge it.

    Examples
    --------
    >>> from nbhelpers import NaiveBayes
    >>> decisions = NaiveBayes().fit(["good", "bad"], ["pos", "neg"]).decide(["good", "good bad"])
    >>> decisions.predicted.tolist(), decisions.tied.tolist()
    (['pos', 'neg'], [False, True])
    """

    classes: np.ndarray
    scores: np.ndarray
    class_sizes: np.ndarray = field(repr=False)
    log_probabilities: np.ndarray = field(repr=False)
    find_unknown: Callable[[], np.ndarray] | None = field(default=None, repr=False)

    @cached_property
    def _is_highest(self) -> np.ndarray:
        by_class = np.ascontiguousarray(self.scores.T)  # NumPy is slow along a short last axis
        return by_class >= by_class.max(axis=0) - TIE_TOLERANCE

    @cached_property
    def best(self) -> np.ndarray:
        return (self._is_highest * self.class_sizes[:, None]).argmax(axis=0)

    @cached_property
    def tied(self) -> np.ndarray:
        return self._is_highest.sum(axis=0) > 1

    @cached_property
    def unknown(self) -> np.ndarray:
        return self.find_unknown() if self.find_unknown else np.zeros(len(self.scores), bool)

    @property
    def predicted(self) -> np.ndarray:
        return self.classes[self.best]

    @cached_property
    def probabilities(self) -> np.ndarray:
        highest = self.log_probabilities.max(axis=1, keepdims=True)
        odds = np.exp(subtract_logs(self.log_probabilities, highest))
        return odds / odds.sum(axis=1, keepdims=True)

    @cached_property
    def confidence(self) -> np.ndarray:
        return self.probabilities[np.arange(len(self.scores)), self.best]

    @cached_property
    def runner_up(self) -> np.ndarray:
        others = np.nan_to_num(self.scores)  # a copy, in which log(0) is finite
        others[np.arange(len(others)), self.best] = -np.inf
        return others.argmax(axis=1)

    @property
    def margin(self) -> np.ndarray:
        rows = np.arange(len(self.scores))
        return subtract_logs(self.scores[rows, self.best], self.scores[rows, self.runner_up])

    def right(self, labels: Iterable) -> np.ndarray:
        """Find the correct predictions.

        Parameters
        ----------
        labels : sequence
            The true class of each text.

        Returns
        -------
        array of bool
            True where the predicted class equals the label, and did not tie.

        Examples
        --------
        >>> from nbhelpers import NaiveBayes
        >>> NaiveBayes().fit(["good", "bad"], [1, 0]).decide(["good", "hmm"]).right([1, 0])
        array([ True, False])
        """
        expected = labels if isinstance(labels, np.ndarray) else pd.Series(labels).to_numpy()
        return (self.predicted == expected) & ~self.tied

    def needs_a_human(self, confidence: float = 0.0) -> np.ndarray:
        """Find the texts on which the model abstains.

        Parameters
        ----------
        confidence : float, default 0
            The lowest probability to accept, from 0 to 1.

        Returns
        -------
        array of bool
            True for a tie, a text with too few known words, or a lower confidence.

        Examples
        --------
        >>> from nbhelpers import NaiveBayes
        >>> NaiveBayes().fit(["good", "bad"], [1, 0]).decide(["good", "hmm"]).needs_a_human()
        array([False,  True])
        """
        if not 0 <= confidence <= 1:
            raise ValueError(f"confidence must be between 0 and 1, got {confidence}.")
        return self.tied | self.unknown | (self.confidence < confidence)

    def verdicts(self, confidence: float = 0.0) -> np.ndarray:
        """Return the predictions, with abstentions.

        Parameters
        ----------
        confidence : float, default 0
            As for `needs_a_human`.

        Returns
        -------
        array
            Each text's class, or "needs a human".

        Examples
        --------
        >>> from nbhelpers import NaiveBayes
        >>> NaiveBayes().fit(["good", "bad"], [1, 0]).decide(["good", "hmm"]).verdicts().tolist()
        [1, 'needs a human']
        """
        choices = np.append(self.classes.astype(object), NEEDS_A_HUMAN)
        return choices[np.where(self.needs_a_human(confidence), -1, self.best)]


def subtract_logs(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return a - b, with log(0) - log(0) defined as 0 instead of NaN."""
    return np.subtract(a, b, out=np.zeros_like(a), where=a != b)

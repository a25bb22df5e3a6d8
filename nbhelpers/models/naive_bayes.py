"""Naive Bayes: count, smooth, score. Start here.

    P(c | words)  ∝  P(c) × P(w1 | c) × P(w2 | c) × ... × P(wn | c)
     posterior       prior            the likelihoods

The three functions below are the whole method. `fit` has its `Features` turn the texts into counts
(text/features.py), sums them by class (corpus.py) and calls `_fit_weights`. `predict` counts
likewise and calls `_compute_scores`; the highest score wins (predictions.py). Both methods are in
estimator.py, `explain` is in explanations.py, and `save` in persistence.py.

Every table here has one row per class c, and one column per word w.
"""

from dataclasses import dataclass, replace

import numpy as np
lazy from scipy import sparse

from ..text.counts import Counts
from ..text.features import Features
from .base import Classifier
from .corpus import TrainingSet
from .persistence import State


def compute_prior(class_sizes: np.ndarray) -> np.ndarray:
    """P(c) = the texts of class c / all texts."""
    return class_sizes / class_sizes.sum()


def compute_smoothed_likelihood(n: np.ndarray, N: np.ndarray, alpha: float) -> np.ndarray:
    """P(w | c) = (n(w, c) + alpha) / (N(c) + alpha × V), for a vocabulary of V words.

    A word that no class has seen gets 1, which changes no product: that is how it is skipped.
    """
    known = n.any(axis=0)
    V = np.count_nonzero(known)
    denominator = N + alpha * V
    denominator[denominator == 0] = 1  # unsmoothed, a class without words has likelihoods of 0
    return np.where(known, (n + alpha) / denominator[:, None], 1)


def compute_joint_log_likelihood(
    texts: sparse.csr_array, log_prior: np.ndarray | float, log_likelihood: np.ndarray
) -> np.ndarray:
    """log P(c) + the sum of log P(w | c) over the words of a text, for each text and class.

    The product of the probabilities themselves would underflow to 0 for a long text.
    """
    return log_prior + texts @ log_likelihood.T


@dataclass(eq=False)
class NaiveBayes(Classifier):
    """Naive Bayes for two or more classes. Unknown words are skipped.

    By default, its probabilities are those of scikit-learn's `MultinomialNB`. The independence
    assumption makes them too extreme: for calibrated probabilities, use `NBLogistic`.

    Parameters
    ----------
    features : Features, default Features()
        How texts become counts.
    alpha : float, default 1
        Laplace smoothing: the number added to every count. 0 is not clipped, so one word can
        rule a class out.
    formula : "multinomial" or "documents", default "multinomial"
        With "multinomial", n(w, c) counts occurrences of w, and N(c) all words in class c. With
        "documents", write-up B's formula, n counts the texts that contain w, and N all texts in c.
    balanced : bool, default False
        Predict as if all classes were equally frequent. That raises a rare class's recall, and
        lowers its precision. Probabilities and confidence still use the real class frequencies.

    Attributes
    ----------
    classes_ : array
        The classes, sorted. Like the rest, it is set by `fit`.
    vocabulary_ : Vocabulary
    bias_ : array
        The logarithm of each class's prior.
    weights_ : array
        The logarithms of the likelihoods: one row per class, one column per term.
    term_counts_ : array
        n(w, c), in the same shape.

    Examples
    --------
    >>> from nbhelpers import NaiveBayes
    >>> model = NaiveBayes().fit(["good fun", "good film", "bad film"], ["pos", "pos", "neg"])
    >>> model.classify("a good film").round(2)
              text  P(neg)  P(pos) verdict
    0  a good film    0.23    0.77     pos
    """

    features: Features = Features()
    alpha: float = 1.0
    formula: str = "multinomial"
    balanced: bool = False

    def __post_init__(self) -> None:
        self._check_booleans("balanced")
        if not 0 <= self.alpha < np.inf:
            raise ValueError(f"alpha must be finite and 0 or more, got {self.alpha}.")
        if self.formula not in ("multinomial", "documents"):
            raise ValueError(f'formula must be "multinomial" or "documents", got {self.formula!r}.')

    def _fit_weights(self, training: TrainingSet) -> None:
        n, sizes = training.term_counts, training.class_sizes
        N = sizes if self.formula == "documents" else n.sum(axis=1)
        self._total_count = N.sum().item()
        self._prior_offset = np.log(compute_prior(sizes)) if self.balanced else None
        if self.balanced:  # scale every class down to the size of the smallest
            scale = sizes.min() / sizes
            n, N, sizes = n * scale[:, None], N * scale, np.ones_like(sizes)
        with np.errstate(divide="ignore"):  # without smoothing, log(0) is -inf: impossible
            self.bias_ = np.log(compute_prior(sizes))
            self.weights_ = np.log(compute_smoothed_likelihood(n, N, self.alpha))

    def _compute_scores(self, counts: Counts, weights: np.ndarray) -> np.ndarray:
        return compute_joint_log_likelihood(counts.entries, self.bias_, log_likelihood=weights)

    @property
    def recipe(self) -> Features:
        """The features that the model counts: "documents" counts a word once per text."""
        features = super().recipe
        return replace(features, binary=True) if self.formula == "documents" else features

    def _get_word_table_columns(self) -> dict[str, np.ndarray]:
        marginal = {"P(word)": self.term_counts_.sum(axis=0) / self._total_count}
        likelihoods = zip(self.classes_, np.exp(self.weights_), strict=True)
        return marginal | {f"P(word|{c})": p for c, p in likelihoods}

    def _get_fitted_state(self) -> State:
        return super()._get_fitted_state() | {"total": self._total_count}

    def _set_state(self, state: State) -> None:
        super()._set_state(state)
        self._total_count = state["total"]

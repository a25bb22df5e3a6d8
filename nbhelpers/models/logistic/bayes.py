"""Naive Bayes statistics of NBLogistic's features. Every table has shape (classes, features)."""

import numpy as np

from .features import CHARACTER_NGRAM, KINDS, LEXICON, PATTERN, WORD, WORD_NGRAM

# The weight of each kind of feature, relative to a word. The guide says how these constants were
# chosen. Lexicon scores are not counts, so only the regression uses them.
KIND_WEIGHTS = {WORD: 1.0, WORD_NGRAM: 0.7, CHARACTER_NGRAM: 0.3, PATTERN: 0.7, LEXICON: 0.0}
DISTRIBUTIONS = [WORD, WORD_NGRAM], [CHARACTER_NGRAM], [PATTERN]  # each is normalized separately
BAYES_ALPHA, RATIO_ALPHA = 0.25, 1.5
MIN_FEATURE_SCALE = 0.15
NEGATIVE_EVIDENCE = 0.5  # with three or more classes, evidence against one is worth less


def compute_complement_weights(counts: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    """Return Complement Naive Bayes weights (Rennie et al., 2003): -log P(feature | other classes).

    With two classes this is plain Naive Bayes. With more, the other classes together have more
    texts than one alone, so the estimate has less variance.
    """
    weights, class_count = np.zeros_like(counts), len(counts)
    spread = np.float32(class_count - 1) ** 0.5  # more classes have more similar complements
    for span in find_kind_slices(kinds, *DISTRIBUTIONS):
        totals = counts[:, span].sum(axis=0)
        is_known = totals > 0
        if is_known.any():
            complement = np.subtract(totals, counts[:, span], out=weights[:, span])
            smoothing = BAYES_ALPHA * np.count_nonzero(is_known)
            known_mass = complement.sum(axis=1, dtype=float, keepdims=True) + smoothing
            complement += BAYES_ALPHA
            complement /= known_mass.astype(np.float32)
            log_likelihood = np.log(complement, out=complement)
            log_likelihood -= log_likelihood.mean(axis=0)
            log_likelihood *= -(_get_kind_weights(kinds[span]) ** 2) * is_known * spread
    return weights


def compute_feature_scale(
    counts: np.ndarray, kinds: np.ndarray, selected: np.ndarray
) -> np.ndarray:
    """Return the regression's scale for the `selected` features: their log-count ratio.

    After Wang and Manning (2012), a feature that separates a class better is regularized less.
    """
    scale = np.ones((len(counts), len(selected)), counts.dtype)
    for span in find_kind_slices(kinds, *DISTRIBUTIONS):
        class_totals = counts[:, span].sum(axis=1, dtype=float, keepdims=True) + 1
        fraction = (class_totals / class_totals.sum()).astype(counts.dtype)
        columns = slice(*selected.searchsorted([span.start, span.stop]))
        inside = counts.take(selected[columns], axis=1)
        totals = inside.sum(axis=0)
        # Smoothing in proportion to class size keeps rare features from favouring rare classes.
        ratio = inside / fraction + RATIO_ALPHA
        ratio /= (totals - inside) / (1 - fraction) + RATIO_ALPHA
        evidence = np.log(ratio, out=ratio)
        evidence = np.maximum(evidence, -evidence * (NEGATIVE_EVIDENCE if len(counts) > 2 else 1))
        kind_weights = _get_kind_weights(kinds[selected[columns]]) * _is_repeated(totals)
        scale[:, columns] = (evidence + MIN_FEATURE_SCALE) * kind_weights
    return scale


def select_regression_features(frequency: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    """Return the features that the regression fits. Those seen once would only slow it down."""
    return np.flatnonzero(_is_repeated(frequency) | (kinds == LEXICON))


def find_kind_slices(kinds: np.ndarray, *groups: list[int]) -> list[slice]:
    """Return the slice of the sorted `kinds` for each group of consecutive kinds that occurs."""
    bounds = kinds.searchsorted(np.array([(each[0], each[-1] + 1) for each in groups], kinds.dtype))
    return [slice(start, stop) for start, stop in bounds if stop > start]


def _is_repeated(frequency: np.ndarray) -> np.ndarray:
    return frequency > 1.1  # not 1: counts can be fractional, and their sums have rounding error


def _get_kind_weights(kinds: np.ndarray) -> np.ndarray:
    return np.array([KIND_WEIGHTS[kind] for kind in KINDS], np.float32).take(kinds)

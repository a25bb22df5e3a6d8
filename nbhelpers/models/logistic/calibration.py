"""Probability calibration: temperature scaling of out-of-fold scores, with a bias for each class.

A few validation rows can look good by chance. So the temperature and the class frequencies each
count only as far as a likelihood-ratio test supports them.
"""

from typing import NamedTuple

import numpy as np

from .blend import WeightPrior, fit_component_weights
from .regression import compute_log_loss

PLAIN, SHRUNK, BIAS_SPREAD = WeightPrior(0.2, 0.4), WeightPrior(0.35, 0.5), 0.6
SATURATION = 1.2  # the limit of a shrunk logit
FALLBACK_WEIGHT = 0.16  # of the shrunk scores, without evidence that the scores predict the labels
# For each test: the statistic that gives a credibility of 0.5, and the exponent.
SCORE_TEST, IMBALANCE_TEST = (6.4, 1.6), (10.0, 4.0)


class Calibration(NamedTuple):
    """Log probabilities are `compute_scale(scores) × scores + bias`, up to a constant."""

    plain_weight: float
    shrunk_weight: float
    saturation: float
    bias: np.ndarray

    def compute_scale(self, scores: np.ndarray) -> np.ndarray:
        """Return each text's inverse temperature."""
        return self.plain_weight + self.shrunk_weight * _compute_shrinkage(scores, self.saturation)


def fit_calibration(
    scores: np.ndarray, y: np.ndarray, class_sizes: np.ndarray, balanced: bool
) -> Calibration:
    """Fit to out-of-fold `scores`, for the class mix of `class_sizes`."""
    row_count, class_count = scores.shape
    # The scores of a balanced model lack the class prior, so it always needs the bias.
    imbalance = 2 * class_sizes @ np.log(class_sizes / class_sizes.mean()) / (class_count - 1)
    bias_weight = 1 if balanced else _compute_credibility(imbalance, *IMBALANCE_TEST)
    log_prior = bias_weight * np.log(class_sizes / class_sizes.mean())

    components = np.array([scores, scores * _compute_shrinkage(scores, SATURATION)[:, None]])
    means, ones = bias_weight * components.sum(axis=1) / max(1, row_count), np.ones(row_count)
    components -= means[:, None]
    weights, bias = fit_component_weights(
        components, [PLAIN, SHRUNK], y, ones, log_prior, BIAS_SPREAD
    )

    fitted = np.einsum("p,ptc->ct", weights, components) + bias[:, None]
    null = np.tile(log_prior[:, None], row_count)
    evidence = 2 * (compute_log_loss(null, y, ones)[0] - compute_log_loss(fitted, y, ones)[0])
    credibility = _compute_credibility(evidence, *SCORE_TEST)
    weights = credibility * weights + (1 - credibility) * np.array([0, FALLBACK_WEIGHT])
    bias = log_prior + credibility * bias_weight * (bias - log_prior) - weights @ means
    return Calibration(weights[0], weights[1], SATURATION, bias)


def _compute_credibility(statistic: float, half_point: float, power: float) -> float:
    """Map a likelihood-ratio statistic to a weight from 0 to 1."""
    return 1 - 1 / (1 + (max(0, statistic) / half_point) ** power)


def _compute_shrinkage(scores: np.ndarray, saturation: float) -> np.ndarray:
    """Return, for each text, a factor that falls from 1 as its highest logit grows.

    Words that agree are correlated, so a large logit overstates the evidence.
    """
    logit = scores.max(axis=1) - scores.sum(axis=1) / scores.shape[1]
    return saturation / np.hypot(saturation, logit)

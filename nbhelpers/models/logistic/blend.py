"""The weight of each component of NBLogistic, fitted on out-of-fold scores.

Each weight has a prior, which dominates when there are few rows.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from .regression import compute_log_loss

FOLD_COUNT = 5
MIN_VALIDATION_TEXTS, MAX_VALIDATION_TEXTS = 400, 10_000
MAX_ITERATIONS, TOLERANCE = 50, 1e-2  # the latter in standard deviations of the priors


class WeightPrior(NamedTuple):
    """A weight's normal prior, or its log-normal prior if `is_positive`."""

    centre: float
    spread: float
    is_positive: bool = True


REGRESSION, BAYES, GAUSSIAN = WeightPrior(0.8, 0.5), WeightPrior(0.1, 0.9), WeightPrior(0.6, 0.6)
CLASS_PRIOR = WeightPrior(0, 0.5, is_positive=False)
WORD_DISCOUNT = 0.25  # beside an embedding, which already reflects the words, they add less


def list_priors(bayes_count: int, has_embedding: bool) -> list[WeightPrior]:
    """Return the priors of the regression, the class prior, each Naive Bayes and the Gaussian."""
    discount = WORD_DISCOUNT if has_embedding else 1
    regression, bayes = (WeightPrior(p.centre * discount, p.spread) for p in (REGRESSION, BAYES))
    return [regression, CLASS_PRIOR] + [bayes] * bayes_count + [GAUSSIAN] * has_embedding


def select_validation_folds(duplicate_ids: np.ndarray, y: np.ndarray) -> list[np.ndarray]:
    """Return the row masks of as many stratified folds as MIN_VALIDATION_TEXTS requires.

    A fold takes every fifth distinct text of each class. It never takes a class's only text.
    """
    ids, _ = pd.factorize(duplicate_ids)
    class_by_id = np.zeros(ids.max() + 1, np.uint8)
    class_by_id[ids] = y
    ranks = class_by_id.argsort(kind="stable").argsort()
    period = max(FOLD_COUNT, len(ranks) // MAX_VALIDATION_TEXTS)
    folds = np.where(np.bincount(class_by_id)[class_by_id] > 1, ranks % period, -1)[ids]
    fold_count = min(FOLD_COUNT, max(1, round(MIN_VALIDATION_TEXTS * period / len(ranks))))
    return [folds == fold for fold in range(fold_count)]


def fit_component_weights(
    components: np.ndarray,
    priors: list[WeightPrior],
    y: np.ndarray,
    sample_weight: np.ndarray,
    bias_centre: np.ndarray | float = 0,
    bias_spread: float = 0,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the MAP weights of `components`, of shape (components, texts, classes), and a bias.

    The parameters `z` are standardized by their priors, and found by Newton's method.
    """
    centre, spread, is_positive = np.array(priors).T
    by_class = np.ascontiguousarray(components.transpose(0, 2, 1), float)
    count, class_count, _ = by_class.shape

    def convert_parameters(z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        change = spread * z[:count]
        weights = np.where(is_positive, centre * np.exp(change), centre + change)
        return weights, bias_centre + bias_spread * z[count:]

    def compute_objective(z: np.ndarray) -> tuple[float, np.ndarray]:
        weights, bias = convert_parameters(z)
        scores = np.einsum("p,pct->ct", weights, by_class) + bias[:, None]
        loss, residuals = compute_log_loss(scores, y, sample_weight)
        return loss + z @ z / 2, residuals

    z = np.zeros(count + class_count)
    loss, residuals = compute_objective(z)
    for _ in range(MAX_ITERATIONS):
        gradient, hessian = _compute_derivatives(by_class, residuals, y, sample_weight)
        chain = spread * np.where(is_positive, convert_parameters(z)[0], 1)
        chain = np.append(chain, np.full(class_count, bias_spread))  # d(weights, bias) / dz
        gradient *= chain
        diagonal = np.ones(len(z))  # the priors' curvature, and that of exp where it is positive
        diagonal[:count] += (gradient[:count] * spread * is_positive).clip(min=0)
        step = -np.linalg.solve(hessian * np.outer(chain, chain) + np.diag(diagonal), gradient + z)
        step /= max(1, abs(step).max() / 2)
        while abs(step).max() > TOLERANCE and (trial := compute_objective(z + step))[0] > loss:
            step /= 2
        if abs(step).max() <= TOLERANCE:
            break
        z, (loss, residuals) = z + step, trial
    return convert_parameters(z)


def _compute_derivatives(
    by_class: np.ndarray, residuals: np.ndarray, y: np.ndarray, sample_weight: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the gradient and Hessian of the log loss in the component weights, then the biases."""
    probabilities = residuals / sample_weight
    probabilities[y, np.arange(len(y))] += 1
    weighted = probabilities * sample_weight
    centred = by_class - np.einsum("pct,ct->pt", by_class, probabilities)[:, None]
    weighted_centred = centred * weighted
    among_weights = np.einsum("pct,qct->pq", weighted_centred, centred)
    across = weighted_centred.sum(axis=2)
    among_biases = np.diag(weighted.sum(axis=1)) - weighted @ probabilities.T
    gradient = np.append(np.einsum("pct,ct->p", by_class, residuals), residuals.sum(axis=1))
    return gradient, np.block([[among_weights, across], [across.T, among_biases]])

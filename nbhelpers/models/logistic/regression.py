"""L2-regularized logistic regression with a separate scale for each feature."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from operator import iadd

import numpy as np
lazy from scipy import sparse

from ...progress import progress
from ...text.counts import SparseMatrix
from ...threads import map_in_threads
from .optimize import minimize_loss

TOLERANCE = 1e-3  # a tighter one hardly changes the accuracy


@dataclass(frozen=True)
class Batch:
    """A block of training texts."""

    counts: SparseMatrix  # shape (texts, terms)
    y: np.ndarray
    sample_weight: np.ndarray


def compute_log_loss(
    scores: np.ndarray, y: np.ndarray, sample_weight: np.ndarray
) -> tuple[float, np.ndarray]:
    """Return the cross-entropy and its gradient, for `scores` of shape (classes, texts)."""
    true_cells = y * len(y) + np.arange(len(y))  # indices into the flattened scores
    scores = np.subtract(scores, scores.max(axis=0), order="C")
    gradient = np.exp(scores)
    total = gradient.sum(axis=0)
    loss = (sample_weight * (np.log(total) - scores.take(true_cells))).sum(dtype=float)
    gradient /= total
    gradient.ravel()[true_cells] -= 1  # the probability, minus 1 for the true class
    return float(loss), gradient * sample_weight


class RegressionSolver:
    """Minimizes C × log loss + |weights / feature_scale|² / 2, over feature weights and a bias.

    The (texts, terms) and (terms, features) matrices are never multiplied: the product is too
    large. With 100 classes each array of weights is large too, so most steps work in place.
    """

    def __init__(
        self, term_features: sparse.csr_array, class_count: int, C: float, block_count: int = 1
    ):
        # Blocks of rows of the matrix and of its transpose, so that threads share each product.
        self.C, self.by_term = C, _split_rows(term_features, block_count)
        self.by_feature = _split_rows(term_features.T, block_count)
        self.is_binary = class_count == 2  # then one column of weights serves both classes
        # The weights divided by their scale, with the bias as the last row.
        shape = term_features.shape[1] + 1, 1 if self.is_binary else class_count
        self.x = np.zeros(shape, np.float32)

    def fit(
        self, batches: Sequence[Batch], feature_scale: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the weights, of shape (features, classes), and the bias. Warm-starts from `x`."""
        scale = np.ones_like(self.x)
        scale[:-1] = feature_scale[:, -self.x.shape[1] :]
        preconditioner = self._compute_preconditioner(batches, scale)
        to_weights = np.multiply(scale, preconditioner, out=scale)

        def compute_objective(position: np.ndarray) -> tuple[float, np.ndarray]:
            loss, gradient = self._compute_data_loss(batches, position * to_weights)
            gradient *= to_weights
            x = position * preconditioner
            penalty = float(np.vdot(x, x)) / 2
            gradient += np.multiply(x, preconditioner, out=x)
            bar.update()
            return loss + penalty, gradient

        self.x /= preconditioner
        with progress("Passes over the texts") as bar:
            minimize_loss(compute_objective, self.x, TOLERANCE)
        weights = self._expand_binary((self.x * to_weights).T).T
        self.x *= preconditioner
        return weights[:-1], weights[-1]

    def _compute_preconditioner(self, batches: Sequence[Batch], scale: np.ndarray) -> np.ndarray:
        """Return the inverse square root of an approximate Hessian diagonal."""
        term_frequency = sum(batch.sample_weight @ batch.counts for batch in batches)
        total_weight = sum(batch.sample_weight.sum() for batch in batches)
        by_block = [block.power(2) @ term_frequency for block in self.by_feature]
        frequency = np.concatenate([*by_block, [total_weight]])
        curvature_per_text = self.C / 10 / scale.shape[1] ** 0.5
        curvature = 1 + (curvature_per_text * frequency).astype(np.float32)[:, None] * scale**2
        return 1 / np.sqrt(curvature)

    def _compute_data_loss(
        self, batches: Sequence[Batch], weights: np.ndarray
    ) -> tuple[float, np.ndarray]:
        """Return C × the log loss and its gradient, which overwrites `weights`."""
        term_weights, bias = _multiply_blocks(self.by_term, weights[:-1]), weights[-1]

        def compute_batch_loss(batch: Batch) -> tuple[float, np.ndarray, np.ndarray]:
            scores = self._expand_binary((batch.counts @ term_weights + bias).T.copy())
            loss, gradient = compute_log_loss(scores, batch.y, self.C * batch.sample_weight)
            gradient = gradient[1:] if self.is_binary else gradient
            return loss, batch.counts.T @ gradient.T, gradient.sum(axis=1)

        results = zip(*map_in_threads(compute_batch_loss, batches), strict=True)
        loss, term_gradient, bias_gradient = (reduce(iadd, parts) for parts in results)
        del results
        _multiply_blocks(self.by_feature, term_gradient, out=weights[:-1])
        weights[-1] = bias_gradient
        return loss, weights

    def _expand_binary(self, rows: np.ndarray) -> np.ndarray:
        return np.vstack([-rows / 2, rows / 2]) if self.is_binary else rows


def _split_rows(matrix: sparse.sparray, block_count: int) -> list:
    """Return blocks of consecutive rows with about equal numbers of entries."""
    if block_count == 1:
        return [matrix]
    entry_counts = matrix.count_nonzero(axis=1).cumsum()
    stops = entry_counts.searchsorted(matrix.nnz * np.arange(1, block_count) / block_count)
    return [matrix[start:stop] for start, stop in pairwise([0, *stops, matrix.shape[0]])]


def _multiply_blocks(blocks: list, dense: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
    return np.concatenate(map_in_threads(lambda block: block @ dense, blocks), out=out)

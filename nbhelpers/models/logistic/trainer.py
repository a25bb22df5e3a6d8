"""NBLogistic's training: fit the blend on out-of-fold scores, then refit on all rows.

The components are a logistic regression, Complement Naive Bayes on each kind of feature, the class
prior and, with an encoder, a Gaussian classifier. Weights here have shape (features, classes).
"""

from typing import NamedTuple

import numpy as np
lazy from scipy import sparse

from ...threads import map_in_threads
from ..corpus import TrainingSet
from ..gaussian import fit_gaussians
from ..naive_bayes import compute_prior
from . import bayes, blend
from .calibration import Calibration, fit_calibration
from .features import CHARACTER_NGRAM, PATTERN, WORD, WORD_NGRAM
from .regression import Batch, RegressionSolver

LENGTH_POWER = 0.5  # a long text has more evidence than a short one, but not in proportion
LENGTH_QUANTILE = 0.99  # a text that is longer than this part of training gains no more evidence
MIN_PARALLEL_WORK = 1_000_000  # matrix entries × classes
MAX_BLOCK_PAIR_SIZE = 6_000_000  # matrix entries; bounds the temporary copies of two threads

type Linear = tuple[np.ndarray, np.ndarray]  # weights and a bias


class FittedComponents(NamedTuple):
    """The fitted components, before blending."""

    regression: Linear
    bayes_weights: np.ndarray
    gaussian: Linear | None


def compute_length_factors(lengths: np.ndarray, power: float, max_length: int | None) -> np.ndarray:
    """Return 1 for a text of 40 terms, more for a shorter one, and less for a longer one.

    A text above `max_length` scores like one of that length with the same mean weight.
    """
    capped = lengths.clip(max=max_length)
    return ((capped + 20) / 60) ** -power * (capped / lengths.clip(min=1))


class Trainer:
    """`term_features` has shape (terms, features), and `kinds` gives the kind of each feature."""

    def __init__(
        self,
        training: TrainingSet,
        term_features: sparse.csr_array,
        kinds: np.ndarray,
        C: float,
        balanced: bool,
    ):
        self.training, self.term_features, self.kinds = training, term_features, kinds
        self.balanced = balanced
        self.count_slices = bayes.find_kind_slices(
            kinds, [WORD], [WORD_NGRAM], [CHARACTER_NGRAM], [PATTERN]
        )
        sizes = training.class_sizes
        self.log_prior = np.log(compute_prior(sizes) * len(sizes))
        self.class_weight = np.ones(len(sizes), np.float32)
        if balanced:  # as if every class had one size, between the smallest and the mean
            self.class_weight *= (sizes.min() * sizes.mean()) ** 0.5 / sizes
        lengths = np.diff(training.counts.entries.indptr)[training.rows]
        self.max_length = int(np.quantile(lengths[lengths > 0], LENGTH_QUANTILE, method="higher"))

        # The regression sees only its selected features, and only the terms that have one.
        frequency = training.term_counts.sum(axis=0)
        self.selected = bayes.select_regression_features(frequency @ term_features, kinds)
        selected_features = term_features[:, self.selected]
        terms = np.flatnonzero((np.diff(selected_features.indptr) > 0) & (frequency > 0))
        selected_features = selected_features[terms]
        is_parallel = lengths.sum() * len(sizes) > MIN_PARALLEL_WORK
        block_count = 2 * (1 + lengths.sum() // MAX_BLOCK_PAIR_SIZE) if is_parallel else 1
        self.regression = RegressionSolver(selected_features, len(sizes), C, 1 + is_parallel)
        del selected_features
        self.blocks = np.array_split(np.arange(len(training.y)), block_count)
        self.block_counts = map_in_threads(
            lambda b: self._get_scaled_counts(b)[:, terms], self.blocks
        )

    def fit_blend(self, duplicate_ids: np.ndarray) -> tuple[np.ndarray, Calibration]:
        """Return the weight of each component, and the calibration of their sum."""
        training = self.training
        masks = blend.select_validation_folds(duplicate_ids, training.y)
        scores = np.concatenate([self._score_out_of_fold(mask) for mask in masks], axis=1)
        y = np.concatenate([training.y[mask] for mask in masks])
        priors = blend.list_priors(len(self.count_slices), training.counts.embeddings is not None)
        blend_weights, _ = blend.fit_component_weights(scores, priors, y, self.class_weight[y])
        blended = np.einsum("p,ptc->tc", blend_weights, scores)
        return blend_weights, fit_calibration(blended, y, training.class_sizes, self.balanced)

    def refit_all_rows(self, blend_weights: np.ndarray) -> tuple[Linear, Linear | None]:
        """Fit on all rows. Return the blended model of the features, and that of the embeddings."""
        for_regression, for_prior, *for_others = blend_weights.tolist()
        is_used = np.ones(len(self.training.y), bool)
        (regression_weights, bias), weights, gaussian = self._fit_components(is_used)
        for rows, blend_weight in zip(self.count_slices, for_others, strict=False):
            weights[rows] *= blend_weight
        weights[self.selected] += for_regression * regression_weights
        if gaussian is not None:
            gaussian = for_others[-1] * gaussian[0], for_others[-1] * gaussian[1]
        bias = for_regression * bias + for_prior * self.log_prior
        return (np.ascontiguousarray(weights), bias), gaussian

    def _score_out_of_fold(self, is_held_out: np.ndarray) -> np.ndarray:
        """Return the held-out rows' scores, of shape (components, texts, classes)."""
        self.regression.x[:] = 0  # a warm start would come from a fit that saw these rows
        (weights, bias), bayes_weights, gaussian = self._fit_components(~is_held_out)
        held_out = np.flatnonzero(is_held_out)
        counts = self._get_scaled_counts(held_out)
        terms = np.flatnonzero(np.bincount(counts.indices))
        counts, features = counts[:, terms], self.term_features[terms]
        scores = [
            counts @ (features[:, self.selected] @ weights) + bias,
            np.tile(self.log_prior, (len(held_out), 1)),
            *(counts @ (features[:, span] @ bayes_weights[span]) for span in self.count_slices),
        ]
        embeddings = self.training.counts.embeddings
        if gaussian is not None and embeddings is not None:
            scores.append(embeddings[self.training.rows[held_out]] @ gaussian[0] + gaussian[1])
        return np.array(scores)

    def _fit_components(self, is_used: np.ndarray) -> FittedComponents:
        """Fit on the training rows where `is_used`."""
        training, rows = self.training, self.training.rows[is_used]
        counts = training.term_counts if is_used.all() else training.count_terms_by_class(rows)
        counts = np.ascontiguousarray(counts.astype(np.float32) @ self.term_features)
        scale = bayes.compute_feature_scale(counts, self.kinds, self.selected).T
        bayes_weights = bayes.compute_complement_weights(counts, self.kinds).T
        del counts  # the regression needs the memory

        sample_weight, gaussian = self.class_weight[training.y] * is_used, None
        batches = [
            Batch(counts, training.y[block], sample_weight[block])
            for counts, block in zip(self.block_counts, self.blocks, strict=True)
        ]
        if (embeddings := training.counts.embeddings) is not None:
            gaussian = fit_gaussians(embeddings[rows], training.y[is_used], len(training.classes))
        return FittedComponents(self.regression.fit(batches, scale), bayes_weights, gaussian)

    def _get_scaled_counts(self, positions: np.ndarray) -> sparse.csr_array:
        """Return the counts of some training texts, each multiplied by its length factor."""
        counts = self.training.counts.entries[self.training.rows[positions]]
        lengths = np.diff(counts.indptr)
        factors = compute_length_factors(lengths, LENGTH_POWER, self.max_length).astype(np.float32)
        counts.data = counts.data.astype(np.float32) * factors.repeat(lengths)
        return counts

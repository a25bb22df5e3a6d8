"""Bayes' rule on sentence embeddings: one normal distribution per class, fitted in closed form."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
lazy from scipy.special import softmax

from ..bundled import ENCODER_NAME
from ..text.embeddings import resolve_encoder
from ..validation import Texts, encode_labels, require_fitted
from .naive_bayes import compute_prior


def fit_gaussians(
    embeddings: np.ndarray, y: np.ndarray, class_count: int, naive: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """Return weights and a bias with `log P(x | c) = x @ weights + bias`, up to a term in x alone.

    The classes share one covariance matrix, which makes this linear. With few rows its estimate is
    shrunk towards a multiple of the identity. `naive` keeps only its diagonal.
    """
    row_count, dimensions = embeddings.shape
    is_in_class = (y == np.arange(class_count)[:, None]).astype(np.float32)
    centre, sizes = embeddings.mean(axis=0), is_in_class.sum(axis=1, keepdims=True)
    means = np.where(sizes > 0, is_in_class @ embeddings / sizes.clip(min=1), centre)
    residuals = embeddings - means[y]
    covariance = (residuals.T @ residuals).astype(float) / max(1, row_count - class_count)
    if naive:
        covariance = np.diag(np.diag(covariance))
    shrinkage = 2 * dimensions / (2 * dimensions + row_count)
    mean_variance = max(np.trace(covariance), 1e-3) / dimensions  # one row per class has none
    covariance = (1 - shrinkage) * covariance + shrinkage * mean_variance * np.eye(dimensions)
    weights = np.linalg.solve(covariance, (means - centre).T)
    return weights, -((means + centre).T * weights).sum(axis=0) / 2


@dataclass(eq=False)
class GaussianBayes:
    """A Gaussian classifier on sentence embeddings alone: linear discriminant analysis.

    It is the part that `NBLogistic(encoder=...)` adds to its words, for study and comparison. Its
    probabilities are not calibrated, and it does not explain, abstain or save.

    Parameters
    ----------
    encoder : str or path, default "intfloat/e5-small-v2"
        As for `embed_texts`.
    naive : bool, default False
        True assumes that the dimensions are independent within a class: Gaussian Naive Bayes. The
        classes share their variances either way.

    Examples
    --------
    >>> from nbhelpers import GaussianBayes, compare, load_reviews
    >>> float(compare({"Gaussian": GaussianBayes()}, load_reviews("yelp")).accuracy.item()) > 0.9
    True
    """

    encoder: str | os.PathLike = ENCODER_NAME
    naive: bool = False

    def fit(self, texts: Texts, labels: Iterable) -> Self:
        """Estimate each class's prior and mean, and the shared covariance.

        Parameters
        ----------
        texts, labels : sequence
            Paired by position.

        Examples
        --------
        >>> from nbhelpers import GaussianBayes, load_reviews
        >>> reviews = load_reviews("yelp")
        >>> GaussianBayes().fit(reviews.text, reviews.label).weights_.shape
        (384, 2)
        """
        self._encoder = resolve_encoder(self.encoder)
        embeddings = self._encoder.embed(texts)
        self.classes_, y = encode_labels(labels, len(embeddings))
        self.weights_, bias = fit_gaussians(embeddings, y, len(self.classes_), self.naive)
        self.bias_ = bias + np.log(compute_prior(np.bincount(y)))
        return self

    def predict_proba(self, texts: Texts) -> np.ndarray:
        """Return the posterior of each text, with one column for each of `classes_`.

        Parameters
        ----------
        texts : str or sequence of str

        Examples
        --------
        >>> from nbhelpers import GaussianBayes, load_reviews
        >>> reviews = load_reviews("yelp")
        >>> GaussianBayes().fit(reviews.text, reviews.label).predict_proba(reviews.text[:3]).shape
        (3, 2)
        """
        require_fitted(self)
        return softmax(self._encoder.embed(texts) @ self.weights_ + self.bias_, axis=1)

    def predict(self, texts: Texts) -> np.ndarray:
        """Return the most probable class of each text.

        Parameters
        ----------
        texts : str or sequence of str

        Examples
        --------
        >>> from nbhelpers import GaussianBayes, load_reviews
        >>> reviews = load_reviews("yelp")
        >>> GaussianBayes().fit(reviews.text, reviews.label).predict(reviews.text[:2]).tolist()
        ['positive', 'negative']
        """
        best = self.predict_proba(texts).argmax(axis=1)
        return self.classes_[best]

"""The base class of the models."""

from .estimator import LinearClassifier
from .explanations import ExplanationMixin
from .persistence import PersistenceMixin


class Classifier(ExplanationMixin, PersistenceMixin, LinearClassifier):
    """A linear model of term counts that predicts, explains and saves.

    A subclass implements `_fit_weights` and `_compute_scores`.
    """

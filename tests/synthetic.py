"""Synthetic reviews for the tests."""

import numpy as np
import pandas as pd

from nbhelpers import NBLogistic


class LogisticSubclass(NBLogistic):
    """The class that models/stored/v1_subclass.pickle names."""


def make_table(texts, labels):
    return pd.DataFrame({"text": texts, "label": labels})


def generate_reviews(rng, row_count, signal=0.25, classes=2, length=12):
    """Return texts of random words w0 to w199. With `signal`, word i favours class i % classes."""
    labels = rng.integers(classes, size=row_count)
    words = rng.integers(200, size=(row_count, length))
    informative = words - words % classes + labels[:, None]
    words = np.where(rng.random(words.shape) < signal, informative, words)
    return make_table([" ".join(f"w{i}" for i in row) for row in words], labels)

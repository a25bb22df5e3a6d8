"""`load_model`, and the pickle form of the built-in models, which is a call to it."""

import copyreg
import io
import os
from dataclasses import fields
from pathlib import Path

from ..text.features import Features
from .base import Classifier
from .logistic.model import NBLogistic
from .naive_bayes import NaiveBayes
from .persistence import (
    FITTED_STATE,
    State,
    UnsupportedModelError,
    has_json_classes,
    read_archive,
    write_archive,
)
from .pickle_v0 import read_pickle

MODELS: dict[str, type[Classifier]] = {"NaiveBayes": NaiveBayes, "NBLogistic": NBLogistic}


def load_model(path: str | os.PathLike | bytes) -> Classifier:
    """Open a model that `model.save` wrote, or a pickle of one, without running any code in it.

    Files from every earlier release open. Nothing is downloaded: a model with an encoder loads that
    when it first predicts. A file may hold up to 2 GB, uncompressed.

    Parameters
    ----------
    path : str, path or bytes
        The file, or its contents.

    Returns
    -------
    NaiveBayes or NBLogistic
        With the probabilities and explanations that it had when saved.

    Examples
    --------
    >>> from nbhelpers import NaiveBayes, load_model
    >>> NaiveBayes(alpha=2).fit(["good", "bad"], ["pos", "neg"]).save("reviews.model")
    >>> model = load_model("reviews.model")
    >>> model.alpha, model.predict("good").tolist()
    (2, ['pos'])
    """
    name = "The content" if isinstance(path, bytes) else Path(path).name
    content = path if isinstance(path, bytes) else Path(path).expanduser().read_bytes()
    try:
        stored = content if content.startswith(b"PK") else read_pickle(content)
        return _build_model(read_archive(stored) if isinstance(stored, bytes) else stored)
    except UnsupportedModelError as error:
        raise ValueError(f"{name} cannot be opened: {error}") from None
    except Exception as error:  # corruption can surface in zip, JSON, pickle or NumPy
        raise ValueError(f"{name} is damaged, or is not a saved model ({error}).") from None


load_model.__module__ = "nbhelpers"  # pickles refer to this name, which is the stable one


def _build_model(state: State) -> Classifier:
    options = state["options"] | {"features": Features(**state["options"]["features"])}
    model = MODELS[state["model"]](**options)
    if "classes" in state:
        model.__setstate__({FITTED_STATE: state})
    return model


def _reduce_for_pickle(model: Classifier) -> tuple:
    """Pickle a model as its archive, plus any attributes that the caller added."""
    attributes = model.__getstate__()
    if not has_json_classes(model):
        return type(model), (), attributes
    write_archive(attributes.pop(FITTED_STATE), file := io.BytesIO())
    for field in fields(model):
        del attributes[field.name]
    return load_model, (file.getvalue(),), attributes or None


for _model_type in MODELS.values():  # by exact type: a subclass is pickled under its own name
    copyreg.pickle(_model_type, _reduce_for_pickle)

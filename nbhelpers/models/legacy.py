"""Conversion of models that earlier releases stored to the current state. See persistence.py."""

import sys
from dataclasses import asdict
from types import ModuleType, SimpleNamespace

import numpy as np

from ..text.vocabulary import Vocabulary
from .coverage import estimate_coverage

ARRAY_ATTRIBUTES = {  # attribute in release 2.0: key in format 1
    **{f"{key}_": key for key in ("class_sizes", "bias", "weights", "term_counts")},
    **{f"_{key}": key for key in ("total", "length_power", "sureness")},
    **{f"_{key}": key for key in ("trait_keys", "trait_weights")},
    "data_": "data",
}


def upgrade_state(state: dict) -> dict:
    """Add the keys of format 2 to a fitted model of format 1, so that its scores are unchanged."""
    if state["format"] >= 2:
        return state
    return state | {
        "format": 2,
        "format_1_text_rules": True,
        "term_hashes": np.zeros(0, np.uint64),
        "salt": "",
        "coverage": estimate_coverage(Vocabulary(state["words"], []), state["term_counts"]),
        "prior_offset": None,
        "calibration_bias": np.zeros_like(state["bias"]),
        "saturation": 2,
        "max_length": None,
        "encoder": None,
    }


def pop_pickled_state(attributes: dict) -> dict:
    """Remove the fitted attributes from a pickle of release 2.0, and return them as format 1.

    That release pickled attribute by attribute if a model was a subclass or had non-JSON classes.
    """
    classes, vocabulary = attributes.pop("classes_"), attributes.pop("vocabulary_")
    state = {
        key: attributes.pop(name) for name, key in ARRAY_ATTRIBUTES.items() if name in attributes
    }
    state |= {"format": 1, "classes": classes.tolist(), "class_type": classes.dtype.str}
    state |= {"recipe": asdict(attributes.pop("_fitted_recipe")), "words": vocabulary.words}
    state |= {f"phrases_{length}": keys for length, keys in enumerate(vocabulary.phrases, 2)}
    if (text_hashes := attributes.pop("_seen")) is not None:
        state["fingerprints"] = text_hashes
    if "_trait_recipe" in attributes:
        state["traits"] = vars(attributes.pop("_trait_recipe"))
    return state


def _register_module(name: str, **members: object) -> None:
    sys.modules[name] = module = ModuleType(name)
    vars(module).update(members)


# Such a pickle also names two classes in modules that no longer exist.
_register_module("nbhelpers.text.copies", SeenTexts=lambda texts, hashes: hashes)
_register_module("nbhelpers.models.logistic.traits", TraitRecipe=SimpleNamespace)

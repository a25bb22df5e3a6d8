"""Format 0: a model as release 1.0 pickled it, converted to the state of format 1.

A pickle is a program that calls functions by name. Here each allowed name resolves to an inert
record of the call, and any other name is refused, so nothing in the file runs.
"""

import io
import pickle
from typing import Any

import numpy as np

from ..bundled import english_stop_words
from ..text.features import Format1Features
from ..text.words import split_negation
from .logistic.features import MIN_NGRAM, hash_character_ngrams, hash_word_pairs
from .persistence import State

ALLOWED_NAMES = {
    "nbhelpers": {"load_model"},  # a later pickle, which wraps an archive
    "nbhelpers.naive_bayes": {"NaiveBayes"},
    "nbhelpers.logistic": {"NBLogistic"},
    "nbhelpers.features": {"Features"},
    "nbhelpers.counts": {"Vocabulary"},
    "numpy": {"dtype", "ndarray"},
    "numpy._core.multiarray": {"_reconstruct", "scalar"},
    "numpy._core.numeric": {"_frombuffer"},
    "pandas": {"Index"},
    "pandas.core.indexes.base": {"Index", "_new_Index"},
    # How protocols 0 to 2 encode bytes and objects.
    "_codecs": {"encode"},
    "__builtin__": {"bytes", "object"},
    "copy_reg": {"_reconstructor"},
}


class _RecordedCall:
    """A recorded call: a name, called with `args`, and then given a `state`."""

    name = ""
    args: tuple = ()
    state: Any = None

    def __init__(self, *args: Any):
        self.args = args

    def __setstate__(self, state: Any) -> None:
        self.state = state


class _RecordingUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> type:
        if name not in ALLOWED_NAMES.get(module, ()):
            raise pickle.UnpicklingError(f"it is a pickle that calls {module}.{name}")
        return type(name, (_RecordedCall,), {"name": name})


def read_pickle(content: bytes) -> State | bytes:
    """Return the state in a pickle of format 0, or the archive inside a later pickle."""
    old = _resolve_calls(_RecordingUnpickler(io.BytesIO(content)).load())
    if isinstance(old, bytes):
        return old
    is_bayes = "formula" in old
    names = ["alpha", "formula"] if is_bayes else ["C", "lexicons", "letters"]
    options = {"features": _convert_options(old["features"])} | {name: old[name] for name in names}
    options |= {name: bool(options[name]) for name in ("lexicons", "letters") if name in options}
    state: State = {
        "format": 1,
        "model": "NaiveBayes" if is_bayes else "NBLogistic",
        "options": options,
    }
    if "classes_" not in old:
        return state
    state |= {
        "recipe": _drop_ineffective_stop_words(_convert_options(old["_fitted_recipe"])),
        "data": None,
        "classes": old["classes_"],
        "class_type": old["classes_"].dtype,
        "words": old["vocabulary_"]["words"],
    }
    arrays = {name: old[f"{name}_"] for name in ("class_sizes", "bias", "weights", "term_counts")}
    arrays |= {f"phrases_{n}": keys for n, keys in enumerate(old["vocabulary_"]["phrases"], 2)}
    if is_bayes:
        return state | arrays | {"total": old["_totals"].sum().item()}
    features, letters, lexicons = old["_trait_options"]
    reduction = {name: bool(features[name]) for name in ("lemmatize", "stem")}
    state["traits"] = {"letters": bool(letters), "lexicons": bool(lexicons), **reduction}
    # Its scores were plain sums, without length normalization or calibration.
    state["length_power"], arrays["sureness"] = 0, np.array([1.0, 0.0])
    return state | arrays | _convert_derived_features(old["_traits"], letters, len(old["classes_"]))


def _resolve_calls(value: Any) -> Any:
    """Replace each recorded call by its array, number or bytes. An object becomes a dict."""
    if isinstance(value, list | tuple):
        return [_resolve_calls(item) for item in value]
    if isinstance(value, dict):
        return {key: _resolve_calls(item) for key, item in value.items() if key != "_word_ids"}
    if not isinstance(value, _RecordedCall):
        return value
    args, state = _resolve_calls(value.args), _resolve_calls(value.state)
    match value.name:
        case "dtype":
            return np.dtype(args[0]).newbyteorder(state[1])
        case "_reconstruct":
            _, shape, dtype, is_fortran, data = state
            return _build_array(data, dtype, shape, "F" if is_fortran else "C")
        case "_frombuffer":
            return _build_array(*args[:4])
        case "scalar":
            return np.frombuffer(args[1], args[0]).item()
        case "_new_Index":
            return args[1]["data"]
        case "encode":
            return args[0].encode("latin-1")
        case "bytes":
            return b""
        case "load_model":
            return args[0]
    return state


def _build_array(data: Any, dtype: np.dtype, shape: list[int], order: Any) -> np.ndarray:
    items = np.fromiter(data, object) if isinstance(data, list) else np.frombuffer(data, dtype)
    return items.reshape(shape, order=order).copy()


def _convert_options(features: dict) -> dict:
    """Release 1.0 treated any truthy option as True, even stem="german", which gave Porter's."""
    unchanged = {name: features[name] for name in ("stop_words", "min_length", "ngrams")}
    return {name: bool(value) for name, value in features.items()} | unchanged


def _drop_ineffective_stop_words(options: dict) -> dict:
    """In release 1.0, a stop word of several tokens, such as "it's", matched nothing."""
    entries = english_stop_words() if options["stop_words"] is True else options["stop_words"] or ()
    punctuation = options["punctuation"] or options["negation"] or options["contrast"]
    tokenize = Format1Features(punctuation=punctuation).words
    return options | {"stop_words": [entry for entry in entries if tokenize(entry) == [entry]]}


def _convert_derived_features(
    kinds: list, has_letters: bool, class_count: int
) -> dict[str, np.ndarray]:
    """Release 1.0 stored strings: character n-grams, then lexicon scores, then patterns."""
    converters = [_convert_ngram_keys] if has_letters else []
    converters += _convert_lexicon_keys, _convert_pattern_keys
    keys, weights = [np.zeros(0, np.uint64)], [np.zeros((class_count, 0))]
    for (names, table), convert in zip(kinds, converters, strict=False):
        keys.append(convert(names))
        weights.append(table[:, table.shape[1] - len(keys[-1]) :])
    order = np.concatenate(keys).argsort()
    return {
        "trait_keys": np.concatenate(keys)[order],
        "trait_weights": np.hstack(weights)[:, order],
    }


def _convert_ngram_keys(names: dict) -> np.ndarray:
    """A stored string is the longest of the n-grams at its first position."""
    prefixes, ngrams = ([split_negation(name)[i] for name in names["words"]] for i in (0, 1))
    indices, keys = hash_character_ngrams(ngrams, np.array(list(map(bool, prefixes)), bool))
    lengths = np.array(list(map(len, ngrams)), int)
    return keys[indices.searchsorted(range(len(ngrams))) + lengths - MIN_NGRAM]


def _convert_lexicon_keys(names: dict) -> np.ndarray:
    return np.arange(len(names["words"]), dtype=np.uint64)


def _convert_pattern_keys(names: dict) -> np.ndarray:
    return hash_word_pairs(names["words"], *np.divmod(names["phrases"][0], len(names["words"])))

"""Saving a model. The file is a zip archive of JSON and NumPy arrays. Reading it runs no code.

A model's *state* is a dict, which `_get_state` and its overrides define. Each array in it is stored
as a `.npy` member, and all other values in `model.json`. Any change to the keys or to their meaning
needs a new FORMAT, an upgrade in legacy.py, and a fixture in the tests.
"""

import io
import json
import os
from copy import deepcopy
from dataclasses import asdict
from pathlib import Path
from typing import IO, Any, Self
lazy import zipfile

import numpy as np

from ..atomic import write_atomically
from ..text.features import Features, Format1Features
from ..text.vocabulary import Vocabulary, redact_terms
from ..validation import require_fitted
from .estimator import LinearClassifier
from .legacy import pop_pickled_state, upgrade_state

FORMAT = 2
METADATA_MEMBER = "model.json"
MAX_BYTES = 2 * 10**9  # uncompressed
FITTED_STATE = "_fitted_state"  # the key of `_get_state()` in a pickle

type State = dict[str, Any]


class UnsupportedModelError(ValueError):
    """The file may be intact, but this release cannot open it."""


class PersistenceMixin(LinearClassifier):
    """Saving, pickling and copying. loading.py has the reverse."""

    def save(self, path: str | os.PathLike) -> None:
        """Write the fitted model to one file, which `load_model` opens in any later release.

        The file is plain data, and contains no training text. A term that only one training text
        contains, such as a name or a phone number, is stored as a salted hash. Anyone with the file
        can still read the other terms and their counts, and test a guess of a hashed term or of a
        whole text: see "Saved models" in the guide. A pickle contains the same. A model that was
        loaded from a file of release 1.0 or 2.0 keeps all of its terms readable: fit it again.

        Parameters
        ----------
        path : str or path
            It replaces a saved model of that name atomically, but no other kind of file.

        Examples
        --------
        >>> from nbhelpers import NaiveBayes, load_model
        >>> NaiveBayes().fit(["good", "so good", "bad"], [1, 1, 0]).save("reviews.model")
        >>> model = load_model("reviews.model")
        >>> model.predict("bad").tolist(), model.word_table().index.tolist()
        ([0], ['good'])
        """
        require_fitted(self)
        if not type(self).__module__.startswith("nbhelpers."):
            raise TypeError(f"The subclass {type(self).__name__} is not plain data. Pickle it.")
        if not has_json_classes(self):
            raise TypeError(
                f"The classes {self.classes_[:3].tolist()} are not plain data. Fit on strings or "
                "numbers, such as str(label)."
            )
        target = Path(path).expanduser()
        if target.is_file() and target.stat().st_size and not _is_archive(target):
            raise FileExistsError(
                f"{target.name!r} exists and is not a model archive, so save does not replace it. "
                'Choose another name, such as "reviews.model".'
            )
        with write_atomically(target) as temporary_path, temporary_path.open("wb") as file:
            write_archive(self._get_state(), file)

    def __getstate__(self) -> dict[str, Any]:
        """Replace the fitted attributes, which include the training texts, by `_get_state()`."""
        state, fitted = self._get_state(), object.__new__(type(self))
        if "classes" in state:
            fitted._set_state(state)
        others = {name: value for name, value in vars(self).items() if name not in vars(fitted)}
        return others | {FITTED_STATE: state}

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        is_release_2 = "_fitted_recipe" in attributes
        state = pop_pickled_state(attributes) if is_release_2 else attributes.pop(FITTED_STATE, {})
        vars(self).update(attributes)
        if "classes" in state:
            self._set_state(upgrade_state(state))

    def __copy__(self) -> Self:
        """Unlike a pickle, a copy keeps every term."""
        duplicate = object.__new__(type(self))
        vars(duplicate).update(vars(self))
        return duplicate

    def __deepcopy__(self, memo: dict) -> Self:
        memo[id(self)] = duplicate = object.__new__(type(self))
        vars(duplicate).update(deepcopy(vars(self), memo))
        return duplicate

    def _get_state(self) -> State:
        """Return the model as JSON values and arrays, under the keys of the saved format."""
        options = self.get_params(deep=False) | {"features": asdict(self.features)}
        state = {"format": FORMAT, "model": type(self).__name__, "options": options}
        return state | self._get_fitted_state() if hasattr(self, "classes_") else state

    def _get_fitted_state(self) -> State:
        vocabulary, columns = self._redact_vocabulary()
        state = {
            "recipe": asdict(self._fitted_features),
            "format_1_text_rules": self._has_format_1_text_rules(),
            "data": self.data_,
            "classes": self.classes_.tolist(),
            "class_type": self.classes_.dtype.str,
            "class_sizes": self.class_sizes_,
            "words": vocabulary.words,
            **{f"phrases_{length}": keys for length, keys in enumerate(vocabulary.phrases, 2)},
            "term_hashes": vocabulary.hashes,
            "salt": vocabulary.salt,
            "coverage": self._get_coverage(),
            "bias": self.bias_,
            "prior_offset": self._prior_offset,
            "weights": self.weights_[:, columns],
            "term_counts": self.term_counts_[:, columns],
        }
        text_hashes = self._get_text_hashes()
        return state if text_hashes is None else state | {"fingerprints": text_hashes}

    def _set_state(self, state: State) -> None:
        """Restore the fitted attributes from `_get_state()`."""
        features_type = Format1Features if state["format_1_text_rules"] else Features
        self._fitted_features, self.data_ = features_type(**state["recipe"]), state["data"]
        self.classes_ = np.fromiter(state["classes"], state["class_type"])
        self.class_sizes_, self._prior_offset = state["class_sizes"], state["prior_offset"]
        phrases = [keys for key, keys in state.items() if key.startswith("phrases_")]
        self.vocabulary_ = Vocabulary(state["words"], phrases, state["term_hashes"], state["salt"])
        self.bias_, self.weights_ = state["bias"], state["weights"]
        self.term_counts_, self._coverage = state["term_counts"], state["coverage"]
        self._training_texts, self._text_hashes = None, state.get("fingerprints")
        if self.weights_.shape != (len(self.classes_), len(self.vocabulary_)):
            raise ValueError(f"weights of shape {self.weights_.shape} do not match the vocabulary")

    def _redact_vocabulary(self) -> tuple[Vocabulary, np.ndarray]:
        """Hash the terms of only one distinct training text. A loaded model stays as it is."""
        if self._training_texts is None:
            return self.vocabulary_, np.arange(len(self.vocabulary_))
        return redact_terms(self.vocabulary_, self._training_texts.find_single_text_terms())


def has_json_classes(model: LinearClassifier) -> bool:
    """Return whether every class of `model` is a string, a number or a boolean."""
    json_types = str | int | float | np.integer | np.floating | np.bool_
    return all(isinstance(label, json_types) for label in getattr(model, "classes_", ()))


def write_archive(state: State, file: IO[bytes]) -> None:
    """Write `state` to a binary file."""
    arrays = {key: value for key, value in state.items() if isinstance(value, np.ndarray)}
    metadata = {key: value for key, value in state.items() if key not in arrays}
    metadata["arrays"] = list(arrays)  # so that a missing member is detected
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open(METADATA_MEMBER, "w", force_zip64=True) as member:
            member.write(json.dumps(metadata, default=_convert_to_json).encode())
        for key, array in arrays.items():
            is_hashes = array.dtype == np.uint64  # which do not compress
            archive.compression = zipfile.ZIP_STORED if is_hashes else zipfile.ZIP_DEFLATED
            with archive.open(f"{key}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)
        _check_size(archive)  # never write what `read_archive` would refuse


def read_archive(content: bytes) -> State:
    """Return the state in an archive of any format up to FORMAT."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        _check_size(archive)
        state = json.loads(archive.read(METADATA_MEMBER))
        if state["format"] > FORMAT:
            raise UnsupportedModelError(
                f"a newer nbhelpers saved it in format {state['format']}, and this one reads "
                f"formats 0 to {FORMAT}. Upgrade nbhelpers."
            )
        for key in state.pop("arrays"):
            state[key] = np.load(io.BytesIO(archive.read(f"{key}.npy")), allow_pickle=False)
    return state


def _convert_to_json(value: Any) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else value.item()  # a NumPy scalar


def _is_archive(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            names = set(archive.namelist())
    except zipfile.BadZipFile:
        return False
    return {METADATA_MEMBER, "term_counts.npy"} <= names


def _check_size(archive: zipfile.ZipFile) -> None:
    size = sum(member.file_size for member in archive.infolist())
    if size > MAX_BYTES:
        raise UnsupportedModelError(
            f"its uncompressed size of {size:,} bytes exceeds the limit of {MAX_BYTES:,}."
        )

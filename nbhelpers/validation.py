"""Validation and conversion of the arguments that callers pass in."""

import os
import re
from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from .threads import MEMORY_POOL

MAX_CLASSES = 100
NEEDS_A_HUMAN = "needs a human"  # the verdict when a model abstains
FILE_NAME = r"(?i).+\.(csv|tsv|txt|jsonl?|parquet|xls[xm]?|ods|zip|gz|xz|bz2|zst)"

type Texts = str | Iterable[str]


class InputError(ValueError):
    """An error in the user's data. A notebook shows its message without a traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


def get_columns(reviews: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """Return the `text` and `label` columns of a non-empty table."""
    if not (isinstance(reviews, pd.DataFrame) and {"text", "label"} <= set(reviews.columns)):
        raise TypeError('Expected a DataFrame with "text" and "label" columns: see load_reviews.')
    if reviews.empty:
        raise ValueError("The table of reviews has no rows.")
    return reviews["text"], reviews["label"]


def get_data_name(reviews: object) -> str | None:
    """Return the source name of a table from `load_reviews`, or of a slice or column of it."""
    reports = getattr(reviews, "attrs", {}).get("read", [])
    return " + ".join(report["source"] for report in reports) or None


def truncate_text(text: str, max_length: int) -> str:
    """Return `text`, or its first `max_length` characters and an ellipsis."""
    return text if len(text) <= max_length else text[:max_length] + "…"


def require_integer(name: str, value: Any, minimum: int) -> int:
    """Return `value` as an int, or raise an error that names the parameter."""
    if not isinstance(value, Integral) or int(value) < minimum:
        raise ValueError(f"{name} must be an integer of {minimum} or more, got {value!r}.")
    return int(value)


def reject_file_name(texts: object) -> None:
    """Raise if `texts` is a file name, which would otherwise be classified as one review."""
    name = str(texts) if isinstance(texts, str | os.PathLike) else ""
    if re.fullmatch(FILE_NAME, name) and (" " not in name or os.path.isfile(name)):
        raise TypeError(
            f"{name!r} is a file name. To classify its rows, call label_file(model, {name!r}). "
            "If it is the text itself, put it in a list."
        )


def copy_texts(texts: Texts) -> Any:
    """Return a shallow copy of `texts` that can be sliced by position. A str is one text."""
    if isinstance(texts, pd.DataFrame):
        raise TypeError("Pass one column of texts, such as reviews.text, not the whole table.")
    if isinstance(texts, pd.Series | pd.api.extensions.ExtensionArray):
        return getattr(texts, "array", texts).copy()
    return [texts] if isinstance(texts, str) else list(texts)


def convert_to_arrow(texts: Iterable[str]) -> pa.LargeStringArray:
    """Return `texts` as one contiguous Arrow array without nulls."""
    try:
        strings = pa.array(texts, pa.large_string(), memory_pool=MEMORY_POOL)
    except (pa.ArrowException, TypeError, UnicodeError) as error:
        raise TypeError(f"Every text must be a string: {error}.") from None
    if strings.null_count:
        raise ValueError("A text is missing (None or NaN). Drop such rows first.")
    return strings.combine_chunks() if isinstance(strings, pa.ChunkedArray) else strings


def encode_labels(labels: Iterable, text_count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the sorted classes, and each label's index among them."""
    if isinstance(labels, np.ndarray | str):
        labels = pd.Series(labels)
    has_dtype = isinstance(labels, pd.Series)
    column = labels.values if has_dtype else np.fromiter(labels, object)  # type: ignore[attr-defined]
    if len(column) != text_count:
        raise ValueError(f"The lengths differ: {text_count:,} texts but {len(column):,} labels.")
    y, classes = pd.factorize(column, sort=True)
    if (y < 0).any():
        raise ValueError(f"The label at position {y.argmin()} is missing.")
    if not (has_dtype or all(isinstance(label, str) for label in classes)):
        classes = pd.Series(classes.tolist())  # infers a numeric dtype
    return np.asarray(classes), y


def require_matching_labels(labels: list, answers: list) -> None:
    """Raise if a model's distinct `answers` seem to name the classes differently from `labels`.

    That is so if the two share no value, or if one value of each differs only in case or type.
    """
    unmatched_labels, unmatched_answers = set(labels) - set(answers), set(answers) - set(labels)
    spellings = {str(label).strip().casefold() for label in unmatched_labels}
    is_respelled = any(str(answer).strip().casefold() in spellings for answer in unmatched_answers)
    if is_respelled or (answers and len(unmatched_labels) == len(labels)):
        raise_label_mismatch(labels, answers)


def raise_label_mismatch(labels: list, answers: list) -> None:
    """Raise the error that names both sets of labels."""
    raise ValueError(
        f"Nothing to score: the labels are {labels[:10]}, but the model's classes are "
        f"{answers[:10]}. Rename one side so that both use the same values."
    )


def require_fitted(model: object) -> None:
    """Raise ValueError unless `model` has `classes_`, which `fit` sets."""
    if not hasattr(model, "classes_"):
        raise ValueError("This model is not fitted yet: call fit(texts, labels) first.")

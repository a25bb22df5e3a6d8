"""The table of strings that every source is first converted to, and the limits on its size."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

MAX_BYTES = 2 * 10**9  # uncompressed
MAX_CELLS, MAX_COLUMNS = 10**8, 16_384
MAX_SPARSE_CELLS, MAX_SPARSE_COLUMNS = 5 * 10**6, 500  # if under 1% of the cells are filled
MAX_DEPTH = 100
TOO_DEEP = f"The nesting exceeds the limit of {MAX_DEPTH} levels. Flatten the data."


@dataclass(eq=False, repr=False)
class RawTable:
    """A source's cells, with rows and columns numbered from 0.

    An empty cell is "", and a cell beyond the end of a short row is NaN.
    """

    cells: pd.DataFrame
    format: str
    names: list[str] | None = None  # None until a header is found
    values: pd.DataFrame | None = None  # the same cells, if the source has numbers and dates
    separator: str | None = None  # only in delimited text; "\n" for one text per line
    has_fixed_columns: bool = False  # column 0 is the text and column 1 the label
    first_row_number: int = 1  # the number of row 0 in the source
    notes: list[str] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)  # row counts by reason
    replacement_count: int = 0  # invalid byte sequences replaced with U+FFFD
    texts: pd.Series = field(init=False)  # set by select_columns: unescaped and stripped
    labels: pd.Series = field(init=False)  # set by select_columns: as typed
    report: dict[str, str] = field(default_factory=dict)  # which columns were used

    def format_skipped(self) -> str:
        """Return the counts of skipped rows, by reason."""
        return ", ".join(f"{n:,} {reason}" for reason, n in self.skipped.items() if n) or "none"


def convert_frame(frame: pd.DataFrame, format: str, has_names: bool = True) -> RawTable:
    """Return the table of a DataFrame. Without `has_names`, a row may be the header."""
    require_shape(*frame.shape)
    columns = [column for _, column in frame.items()]
    require_size(sum(map(_estimate_size, columns)))
    strings = {index: convert_to_strings(column).array for index, column in enumerate(columns)}
    names = [str(name).strip() for name in frame.columns] if has_names else None
    return RawTable(pd.DataFrame(strings, copy=False), format, names, frame)


def convert_to_strings(column: pd.Series) -> pd.Series:
    """Return any column as strings, unabridged, with "" for missing values."""
    if column.dtype.kind in "biuf" or isinstance(column.dtype, pd.CategoricalDtype):
        codes, distinct = pd.factorize(column)  # formats each distinct value once
        strings = pd.array([_format_cell(value) for value in np.asarray(distinct)], "str")
        return pd.Series(strings.take(codes, allow_fill=True), column.index).fillna("")
    if column.dtype.kind in "mM" or isinstance(column.dtype, pd.StringDtype):
        return column.astype("str").fillna("")
    values = np.where(column.isna(), "", column.to_numpy(object))
    formatted = [value if isinstance(value, str) else _format_cell(value) for value in values]
    try:
        return pd.Series(formatted, column.index, "str")
    except UnicodeEncodeError:
        return pd.Series(map(repair_surrogates, formatted), column.index, "str")


def repair_surrogates(text: str) -> str:
    """Combine UTF-16 surrogate pairs, and replace a lone surrogate with U+FFFD."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def require_size(byte_count: int) -> None:
    """Raise if `byte_count` exceeds MAX_BYTES."""
    if byte_count > MAX_BYTES:
        raise ValueError(
            f"The uncompressed size exceeds the limit of {MAX_BYTES:,} bytes. Take a sample."
        )


def require_shape(row_count: int, column_count: int, filled_count: int = MAX_CELLS) -> None:
    """Raise if a table has too many cells or columns. Call it before allocating the table."""
    max_cells, max_columns = MAX_CELLS, MAX_COLUMNS
    if filled_count * 100 < row_count * column_count:
        max_cells, max_columns = MAX_SPARSE_CELLS, MAX_SPARSE_COLUMNS
    if row_count * column_count > max_cells or column_count > max_columns:
        raise ValueError(
            f"The table spans {row_count:,} rows and {column_count:,} columns, which exceeds the "
            f"limit of {max_cells:,} cells or {max_columns:,} columns. Delete stray cells and "
            "unused columns, or take a sample."
        )


def _format_cell(value: Any) -> str:
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeDecodeError:
            return repr(value)
    return str(_convert_arrays(value))


def _convert_arrays(value: Any, depth: int = 0) -> Any:
    """Return `value` with lists in place of NumPy arrays, whose `str` omits elements."""
    if depth > MAX_DEPTH:
        raise ValueError(TOO_DEEP)
    if isinstance(value, np.ndarray):
        if value.dtype != object:
            return value.tolist()
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [_convert_arrays(item, depth + 1) for item in value]
    if isinstance(value, dict):
        return {key: _convert_arrays(item, depth + 1) for key, item in value.items()}
    return value


def _estimate_size(column: pd.Series) -> int:
    """Return the approximate bytes of `column` with every repeated value expanded."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return sum(len(str(value)) * count for value, count in column.value_counts().items())
    if column.dtype == object:
        return sum(len(cell) for cell in column.to_numpy() if isinstance(cell, str | bytes))
    return column.nbytes

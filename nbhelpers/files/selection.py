"""From a raw table to its texts and labels, with a report that accounts for every cell."""

import numpy as np
import pandas as pd

from ..threads import map_in_threads
from .columns import FLATTEN, Column, choose_columns, list_columns
from .decoding import unescape_texts
from .header import split_header
from .options import AmbiguousInputError, ReadOptions, format_excerpt
from .table import RawTable

BATCH_ROWS = 50_000  # per thread task, so that the copies stay small
ONE_COLUMN = (
    "It has one column, and needs two: the text and the label. If it holds the reviews of one "
    'class, pass a file for each, as in {"good": "pos.txt", "bad": "neg.txt"}. If another '
    'separator divides the label from the text, name it, as in sep=" ".'
)


def select_columns(table: RawTable, options: ReadOptions) -> RawTable:
    """Return the data rows, with their `texts` and, if `options.needs_label`, their `labels`."""
    if table.has_fixed_columns:
        table.texts, table.labels = table.cells[0].str.strip(), table.cells[1]
        return table
    if table.cells.empty:
        raise ValueError("It is empty.")
    if options.needs_label and table.cells.shape[1] == 1:
        raise ValueError(ONE_COLUMN)
    table = split_header(table, options)
    if table.cells.empty:
        raise ValueError("It has a header only, and no rows of data.")
    columns = list_columns(table)
    if len(columns) < 1 + options.needs_label:
        raise ValueError(ONE_COLUMN if columns else "It is empty.")
    regular = _drop_overflow_columns(table, columns)
    texts, label = choose_columns(regular, columns, options)
    used = [*texts, label] if label else texts
    has_overflow = len(regular) < len(columns) and set(used) <= set(regular)
    if has_overflow and _join_overflow(table, texts, label, regular[-1], options):
        columns = regular
    report = {"text column": " + ".join(column.title for column in texts)}
    if label:
        report["label column"] = label.title
        table.labels = table.cells[label.position].fillna("")
    unused = [column.title for column in columns if column not in used]
    if table.values is not None:
        unused += [str(name) for name in table.values.index.names if name is not None]
    remainder = f" and {len(unused) - 20:,} more" if len(unused) > 20 else ""
    report["columns not used"] = ", ".join(unused[:20]) + remainder
    table.texts, table.report = _build_texts(table, texts), report
    return table


def _build_texts(table: RawTable, columns: list[Column]) -> pd.Series:
    """Join each row's text cells with a space, and decode their escapes."""
    for column in columns:
        values = [] if table.values is None else table.values.iloc[:1000, column.position]
        if any(isinstance(value, list | dict | np.ndarray) for value in values):
            raise ValueError(f"{column.title!r} holds lists, not texts. {FLATTEN}")

    def build_batch(start: int) -> tuple[pd.Series, int]:
        cells = table.cells.iloc[start : start + BATCH_ROWS]
        texts, *others = (cells[column.position].fillna("").str.strip() for column in columns)
        for other in others:
            texts = (texts + " " + other).str.strip()
        return unescape_texts(texts, has_backslash_escapes=table.separator is not None)

    starts = range(0, len(table.cells), BATCH_ROWS)
    batches, change_counts = zip(*map_in_threads(build_batch, starts), strict=True)
    if change_count := sum(change_counts):
        table.notes.append(f"texts with escapes that were decoded: {change_count:,}")
    return pd.concat(batches)


def _drop_overflow_columns(table: RawTable, columns: list[Column]) -> list[Column]:
    """Drop the unnamed columns at the right that only some rows have.

    They hold remarks, or the rest of a text that contains an unquoted separator.
    """
    regular = list(columns)
    while len(regular) > (1 if table.names else 2) and not regular[-1].name:
        previous, last = regular[-2:]
        cells = table.cells[last.position]
        is_ragged = cells.notna().mean() < 0.9
        is_sparse = last.counts.total() <= len(last.sample) / 2
        follows_text = bool(table.names) or (len(regular) < len(columns) and previous.is_prose)
        is_continuation = follows_text and cells.str.startswith(" ").mean() > 0.5
        if not is_ragged and (last.has_sentiment or not (is_sparse or is_continuation)):
            break
        regular.pop()
    return regular


def _join_overflow(
    table: RawTable, texts: list[Column], label: Column | None, last: Column, options: ReadOptions
) -> bool:
    """Join the overflow cells to the text in the `last` column. Return False for remarks."""
    overflow = table.cells.loc[:, last.position + 1 :]
    has_overflow = overflow.apply(lambda cells: cells.str.strip().str.len() > 0).any(axis=1)
    rows = table.cells.loc[has_overflow, last.position :]
    is_padded = table.cells.iloc[:, -1].notna().all()  # as a spreadsheet saves it
    separator = table.separator or " "
    if label and not (label.is_categorical or label.has_sentiment) and not table.names:
        is_shifted = has_overflow  # the separators have pushed the labels out of their column
    elif last in texts:
        is_shifted = pd.Series(False)
    elif label and table.separator:  # they are remarks if a label after the text is in its column
        labels = table.cells[label.position]
        is_shifted = ~labels[has_overflow].isin(labels[~has_overflow])
        is_shifted |= label.position < texts[0].position
    else:
        is_shifted = has_overflow & (not is_padded)
    if is_shifted.any():
        index = is_shifted.idxmax()
        raise ValueError(
            f"Row {index + table.first_row_number:,} has more cells than there are columns: "
            f"{format_excerpt(separator.join(table.cells.loc[index].dropna()))}. Quote each text "
            f"that contains {separator!r}, or pass the file's own sep= and quote=."
        )
    if last not in texts or not (table.separator or label):
        return False
    if is_padded and not rows.iloc[:, 1].str.startswith(" ").any():  # prose has ", "
        if options.text is not None:
            return False
        positions = [last.position, *overflow.columns[(overflow != "").any()]]
        raise AmbiguousInputError(
            f"Row {rows.index[0] + table.first_row_number:,} has unnamed cells after its text: "
            f"{format_excerpt(separator.join(rows.iloc[0]))}. Pass text=.",
            ("If they are not part of the text", {"text": last.name or last.position}),
            ("If they continue the text", {"text": positions}),
        )
    joined = [
        separator.join(cell for cell in row if cell is not None)
        for row in rows.to_numpy(object, na_value=None)
    ]
    table.cells = table.cells.loc[:, : last.position].copy()
    padding = separator if is_padded else ""
    table.cells.loc[has_overflow, last.position] = [text.rstrip(padding) for text in joined]
    table.notes.append(f"{len(joined):,} texts continued in unnamed columns, and were joined")
    return True

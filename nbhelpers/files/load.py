"""The entry points: labelled reviews for `load_reviews`, and whole rows for `label_file`."""

import warnings
from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd

from .labels import EXCLUDED, merge_reviews, select_reviews
from .options import Arguments, ColumnKey, Labels, ReadOptions, read_or_ask
from .sources import Source, get_source_name, list_sources, prefix_errors, read_source
from .table import RawTable
from .writing import make_names_distinct


def load_reviews(
    source: Source | Sequence[Source],
    text: ColumnKey | Sequence[ColumnKey] | None = None,
    label: ColumnKey | None = None,
    *,
    labels: Labels | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    sheet: str | None = None,
    sep: str | None = None,
    quote: str | None = None,
    warn: bool = True,
    **unknown_options: Any,
) -> pd.DataFrame:
    r"""Read labelled reviews into a table of `text` and `label`.

    Most sources need no other argument. If one is ambiguous, the error ends in `READ = {...}` lines
    to paste into a notebook, the likeliest last. What a label means is never guessed.

    Parameters
    ----------
    source : str, path, DataFrame, dict, or a list of those to merge
        - "rotten_tomatoes", "imdb", "amazon" or "yelp": a bundled data set.
        - A file, plain or as .gz, .xz, .bz2, .zst or .zip: fields separated by commas, semicolons,
          tabs or bars; JSON or JSON Lines; Parquet; .xlsx, .xls or .ods; or lines such as
          `__label__pos Fine`, `1 Fine` and `Fine@positive`.
        - A directory with a subdirectory of text files for each class, one review per file.
        - A dict with a file for each class, one review per line: {"good": "a.txt", "bad": "b.txt"}.
          A directory, a table or a list of paths can stand for a class too.
        - A DataFrame of pandas or polars, an Arrow table or a Hugging Face dataset.
    text : str, int or a list of those, optional
        The text column, by name or by position from 0. Several are joined with a space.
    label : str or int, optional
        The label column, by name or by position from 0.
    labels : dict or function, optional
        The class of each label, or None to leave its rows out. A dict must cover every label,
        unless it only leaves some out. A function gets numbers as numbers, and true and false as
        booleans. "NA", "null", "unsup", "needs a human" and the like are missing labels, unless
        the dict names them.
    encoding : str, optional
        Overrides the encoding that chardet detects. Damaged UTF-8 is refused; with "utf-8" it is
        read, and the invalid bytes are replaced with U+FFFD and counted.
    header : bool, optional
        Whether a row names the columns.
    sheet : str, optional
        The sheet of a workbook, the file in a .zip, or the list in a JSON document.
    sep : str, optional
        The field separator. With " ", the label is each line's first or last word.
    quote : str, optional
        The quote character, or "" if no field is quoted.
    warn : bool, default True
        Whether to warn of invalid bytes and of skipped rows.
    **unknown_options
        Any other keyword raises an error that is both a ValueError and a TypeError.

    Returns
    -------
    DataFrame
        One row per review. From one source, the index is each data row's number from 0 (or the
        DataFrame's own index), so skipped rows leave gaps and a join finds the right ids. Merged
        sources are renumbered. `attrs["read"]` reports what was read, skipped and left unused,
        and `summarize` shows it.

    Raises
    ------
    ValueError
        If the source is damaged, is ambiguous, or exceeds a limit in nbhelpers/files/README.md.

    Notes
    -----
    Spellings such as "Fresh" and "fresh", or 1 and 1.0, are one class. A closing total or average
    is skipped and counted. HTML entities such as &#39; are decoded, and so are escapes such as
    \u2019 in text files. A few accents are too little for chardet to identify a legacy code page:
    if `summarize` shows a garbled text, pass `encoding`.

    Examples
    --------
    >>> from pathlib import Path
    >>> from nbhelpers import load_reviews
    >>> load_reviews("yelp").shape
    (1000, 2)
    >>> _ = Path("mine.csv").write_text("stars;comment\n5;Loved it\n3;So-so\n1;Never again\n")
    >>> load_reviews("mine.csv", labels={1: "bad", 3: None, 5: "good"})
              text label
    0     Loved it  good
    2  Never again   bad
    """
    arguments = {"text": text, "label": label, "labels": labels, "encoding": encoding}
    arguments |= {"header": header, "sheet": sheet, "sep": sep, "quote": quote, **unknown_options}
    read = partial(_read_sources, list_sources(source), {})
    reviews, _, losses = read_or_ask(read, arguments, needs_label=True)
    for loss in losses if warn else []:
        warnings.warn(loss, stacklevel=2)
    return reviews


def load_unlabelled(source: Any, arguments: Arguments) -> tuple[pd.DataFrame, pd.Series]:
    """Return all rows and columns as typed, with the report in `attrs`, and each row's text."""
    read = partial(_read_sources, list_sources(source), {})
    rows, texts, losses = read_or_ask(read, arguments, needs_label=False)
    for loss in losses:
        warnings.warn(loss, stacklevel=3)
    return rows, pd.concat(texts, ignore_index=True)


def _read_sources(
    sources: list, cache: dict, options: ReadOptions
) -> tuple[pd.DataFrame, list[pd.Series], list[str]]:
    """Return the merged rows, each source's texts, and the warnings about what was lost."""
    parts, texts, reports, losses = [], [], [], []
    for source in sources:
        is_frame = isinstance(source, pd.DataFrame)
        with prefix_errors(name := get_source_name(source)):
            table = read_source(source, options, cache)
            if options.needs_label:
                rows = select_reviews(table, options.labels)
                rows = rows.set_axis(source.index[rows.index]) if is_frame else rows
            else:
                rows = source.copy(deep=False) if is_frame else _get_typed_rows(table)
                if any(rows.index.names) and not (is_frame and len(sources) == 1):
                    rows = rows.reset_index(allow_duplicates=True)
        parts.append(rows)
        texts.append(table.texts)
        count, skipped = table.replacement_count, table.format_skipped()
        lost = [f"invalid bytes replaced with \ufffd: {count:,}"] if count else []
        report = {"source": name, "format": table.format, **table.report}
        report |= {"notes": "; ".join(table.notes + lost), "rows skipped": skipped}
        reports.append({key: value for key, value in report.items() if value})
        if table.skipped.total() > table.skipped[EXCLUDED]:
            lost.append(f"rows skipped: {skipped}")
        losses += [f"{name}: {'; '.join(lost)}."] if lost else []
    if options.needs_label:
        with prefix_errors("The sources"):
            rows = merge_reviews(parts, [report["source"] for report in reports], options.labels)
    elif len(parts) > 1:
        rows = _concatenate_preserving_types(parts)
    rows.attrs = {"read": reports}
    return rows, texts, losses


def _get_typed_rows(table: RawTable) -> pd.DataFrame:
    """Return a file's columns: numbers and dates if the format has them, and otherwise strings."""
    names = dict(enumerate(table.names or []))
    rows = table.cells.fillna("") if table.values is None else table.values
    kept = [i for i in table.cells.columns if names.get(i) or (rows.iloc[:, i] != "").any()]
    titles = [names.get(i) or ("text" if len(kept) == 1 else f"column {i + 1}") for i in kept]
    return rows.iloc[:, kept].set_axis(make_names_distinct(titles), axis=1)


def _concatenate_preserving_types(parts: list[pd.DataFrame]) -> pd.DataFrame:
    """Concatenate without the conversion of integers to floats that rounds long ids."""
    parts = [part.set_axis(make_names_distinct(part.columns), axis=1) for part in parts]
    dtypes = [part.dtypes.to_dict() for part in parts]
    for part in parts:
        for name, dtype in part.dtypes.items():
            if dtype.kind in "iub" and any(name not in d or d[name] != dtype for d in dtypes):
                part[name] = part[name].astype(object)
    return pd.concat(parts, ignore_index=True)

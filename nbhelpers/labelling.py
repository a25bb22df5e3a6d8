"""Applying a fitted model to a file of reviews."""

import os
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

import pandas as pd

from .atomic import write_atomically
from .files.load import load_unlabelled
from .files.options import ColumnKey
from .files.sources import Source, list_paths, list_sources
from .files.writing import get_unused_name, require_excel_limits, require_target, write_table
from .models.base import Classifier
from .progress import progress

BATCH_SIZE = 100_000  # texts, so that the counts in memory do not grow with the file


def label_file(
    model: Classifier,
    source: Source | Sequence[Source],
    to: str | os.PathLike | None = None,
    text: ColumnKey | Sequence[ColumnKey] | None = None,
    confidence: float = 0.0,
    *,
    encoding: str | None = None,
    header: bool | None = None,
    sheet: str | None = None,
    sep: str | None = None,
    quote: str | None = None,
    overwrite: bool = False,
    probabilities: bool = False,
) -> pd.DataFrame:
    r"""Give every review in a source a verdict (its predicted class), a confidence and reasons.

    Parameters
    ----------
    model : NaiveBayes or NBLogistic
        A fitted model.
    source : str, path, DataFrame, Series, or a list of those
        Anything that `load_reviews` takes, with or without labels, or a text file with one review
        per line. A numeric cell is read as text.
    to : str or path, optional
        A .xlsx, .csv or .parquet file to write atomically.
    text : str, int or a list of those, optional
        The text column, by name or by position from 0. Needed only if several could be the text.
    confidence : float, default 0
        A verdict of lower confidence becomes "needs a human". So does a tie, a blank text, or a
        text whose words are mostly unknown to the model, such as one in another language.
    encoding, header, sheet, sep, quote : optional
        As for `load_reviews`. `sep="\n"` takes each line as a review, whatever it contains.
    overwrite : bool, default False
        Whether `to` may replace an existing file. It never replaces the source.
    probabilities : bool, default False
        Whether to add a column `P(class)` for each class. Its mean over a group of rows estimates
        that class's share of the group, biased towards its share of the training data. Counting
        the decided verdicts does not, because one class is often easier to decide than another.

    Returns
    -------
    DataFrame
        Every row, in order, with its columns as typed: those of a text file are strings, so the id
        007 stays "007". After them come `verdict`, `confidence` and `because`, up to three terms
        that contribute most. The confidence and the probabilities are missing for a text that the
        model cannot read. If the source has a column of such a name, the new one is numbered, as
        in `verdict_2`; `attrs["verdict_column"]` names it. `attrs["read"]` reports what was read,
        and `summarize` shows it.

    Raises
    ------
    FileExistsError
        If `to` exists and `overwrite` is false.

    Notes
    -----
    For Excel, .xlsx is best: there a text stays a text, whatever it starts with. A table of over
    1,048,575 rows, or with a cell of over 32,767 characters, does not fit and is refused.

    A .csv is UTF-8 with the byte-order mark that Excel needs. A text that starts with =, +, - or @
    is prefixed with an apostrophe, so that no spreadsheet evaluates it. Excel shows the id 007 of
    any CSV file as 7.

    Examples
    --------
    >>> from pathlib import Path
    >>> from nbhelpers import NaiveBayes, label_file
    >>> model = NaiveBayes().fit(["good good fun", "a bad film"], ["pos", "neg"])
    >>> _ = Path("new.csv").write_text("id,comment\n007,Good fun\n008,\n009,A bad film\n")
    >>> label_file(model, "new.csv", to="labelled.xlsx")[["id", "comment", "verdict"]]
        id     comment        verdict
    0  007    Good fun            pos
    1  008              needs a human
    2  009  A bad film            neg
    >>> label_file(model, "new.csv", probabilities=True)["P(pos)"].round(2).tolist()
    [0.86, nan, 0.11]
    """
    if not hasattr(model, "reasons"):
        raise TypeError("The first argument must be a fitted NaiveBayes or NBLogistic.")
    model.reasons([""], confidence)  # validates both before a long read
    target = None if to is None else Path(to).expanduser()
    source_paths = [path for each in list_sources(source) for path in list_paths(each)]
    if target:
        require_target(target, source_paths, overwrite)
    arguments = {"text": text, "encoding": encoding, "header": header}
    arguments |= {"sheet": sheet, "sep": sep, "quote": quote}
    with write_atomically(target) if target else nullcontext() as temporary_path:
        rows, texts = load_unlabelled(source, arguments)
        if target and target.suffix.lower() == ".xlsx":
            require_excel_limits(rows)
        rows.attrs["verdict_column"] = get_unused_name("verdict", rows.columns)
        source_columns = list(rows.columns)
        for name, column in _predict_in_batches(model, texts, confidence, probabilities).items():
            rows[get_unused_name(name, source_columns)] = column.array
        if target and temporary_path:
            write_table(rows, temporary_path, target.suffix.lower())
            require_target(target, source_paths, overwrite)  # it may have been created meanwhile
    return rows


def _predict_in_batches(
    model: Classifier, texts: pd.Series, confidence: float, probabilities: bool
) -> pd.DataFrame:
    parts = []
    with progress("Labelling", total=len(texts)) as bar:
        for start in range(0, len(texts), BATCH_SIZE):
            batch = texts.iloc[start : start + BATCH_SIZE]
            parts.append(model.reasons(batch, confidence, probabilities=probabilities))
            bar.update(len(batch))
    return pd.concat(parts)

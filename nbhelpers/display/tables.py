"""The summary of a data set, and the HTML that a notebook shows for a table."""

import html
import re
import sys

import pandas as pd
lazy from IPython.core.formatters import HTMLFormatter

from ..models.corpus import Corpus
from ..validation import get_columns, truncate_text

MAX_PREVIEW_LENGTH = 300  # characters of the first review
NUMBER = re.compile(r"-?[\d.,]+(e[-+]\d+)?%?|-?inf|NaN")
# dir="auto" with text-align: start puts Arabic and Hebrew on the right, and all else on the left.
TEXT_CELL = (
    '<td><div dir="auto" style="text-align: start; max-height: 8em; overflow-y: auto; '
    'overflow-wrap: break-word">{}</div></td>'
)


def summarize(reviews: pd.DataFrame) -> pd.DataFrame:
    """Show what `load_reviews` or `label_file` read, so that you can check it.

    Parameters
    ----------
    reviews : DataFrame
        The result of `load_reviews` or `label_file`, or any table with `text` and `label` columns.

    Returns
    -------
    DataFrame
        One row per fact: the source and its format, the columns chosen and those not used, and the
        rows skipped and kept. Then the first review, the classes and the duplicates; or, for the
        result of `label_file`, the number of each verdict.

    Examples
    --------
    >>> import pandas as pd
    >>> from nbhelpers import load_reviews, summarize
    >>> mine = pd.DataFrame({"comment": ["Loved it", "Too salty"], "stars": [5, 1], "shop": "A"})
    >>> for heading, fact in summarize(load_reviews(mine))[""].items():
    ...     print(f"{heading}: {fact}")
    source: your DataFrame
    format: DataFrame
    text column: comment
    label column: stars
    columns not used: shop
    rows skipped: none
    rows kept: 2
    first review: Loved it
    its label: 5
    classes: 1: 1 (50%), 5: 1 (50%)
    rows that repeat a text: 0
    """
    attrs = getattr(reviews, "attrs", {})
    if "verdict_column" in attrs:
        content = {"verdicts": _format_counts(reviews[attrs["verdict_column"]])}
    else:
        content = _summarize_labelled_texts(*get_columns(reviews))
    reports = pd.DataFrame(attrs.get("read", []))
    summary = {heading: "; ".join(values.dropna()) for heading, values in reports.items()}
    summary["rows kept"] = f"{len(reviews):,}"
    return pd.Series(summary | content).to_frame("")


def _summarize_labelled_texts(texts: pd.Series, labels: pd.Series) -> dict[str, str]:
    corpus = Corpus(texts, pd.factorize(labels)[0])  # as integers, missing labels are allowed
    summary = {
        "first review": truncate_text(str(texts.iloc[0]), MAX_PREVIEW_LENGTH),
        "its label": str(labels.iloc[0]),
        "classes": _format_counts(labels),
        "rows that repeat a text": f"{len(corpus) - len(corpus.duplicate_counts):,}",
    }
    if conflict_count := len(set(corpus.duplicate_ids[corpus.find_label_conflicts()])):
        summary["texts whose duplicates differ in label"] = f"{conflict_count:,}"
    return summary


def _format_counts(values: pd.Series) -> str:
    # Verdicts can mix numeric classes with "needs a human", so strings sort after numbers.
    counts = sorted(values.value_counts().items(), key=lambda pair: (type(pair[0]) is str, pair[0]))
    return ", ".join(f"{name}: {count:,} ({count / len(values):.0%})" for name, count in counts)


def readable_tables() -> None:
    """Make pandas show whole texts, few decimals, and "$5 $" as typed, from now on.

    In a notebook, text cells are also aligned to their script's direction, and long ones scroll.

    Examples
    --------
    >>> import pandas as pd
    >>> import nbhelpers as nb
    >>> nb.readable_tables()
    >>> pd.DataFrame({"p": [2 / 3, 0.0001234]})
            p
    0   0.667
    1 0.00012
    >>> for option in ("max_colwidth", "html.use_mathjax", "float_format"):  # to undo it
    ...     pd.reset_option(f"display.{option}")
    """
    pd.set_option("display.max_colwidth", None)
    pd.set_option("display.html.use_mathjax", False)
    pd.set_option("display.float_format", lambda x: f"{x:.2g}" if 0 < abs(x) < 0.01 else f"{x:.3f}")
    if "IPython" in sys.modules and (shell := sys.modules["IPython"].get_ipython()):
        shell.display_formatter.formatters["text/html"].for_type(pd.DataFrame, format_table_html)


def format_table_html(table: pd.DataFrame) -> str | None:
    """Return pandas' HTML for `table`, with each text cell in a box of bounded height."""
    text_columns = table.select_dtypes(exclude="number").columns

    def format_cell(match: re.Match) -> str:
        is_number = len(text_columns) < table.shape[1] and NUMBER.fullmatch(match[1])
        return match[0] if is_number else TEXT_CELL.format(match[1])

    markup = HTMLFormatter()(table)  # the default formatter, since the shell's calls this function
    if markup is None:  # the option display.notebook_repr_html is off
        return None
    for name in text_columns:
        heading = html.escape(str(name), quote=False)
        markup = markup.replace(f"<th>{heading}<", f'<th style="text-align: start">{heading}<', 1)
    return re.sub("<td>([^<]*)</td>", format_cell, markup)  # pandas has escaped any "<" in a cell

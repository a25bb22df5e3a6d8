"""Delimited text: detecting the separator and the quoting, and parsing the cells."""

import re
from collections import Counter, defaultdict
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
lazy import pyarrow.csv as arrow_csv

from ..threads import MEMORY_POOL
from .decoding import ENTITY
from .options import AmbiguousInputError, ReadOptions, format_excerpt
from .patterns import LABEL_WORD, has_name, is_column_name, is_label_value
from .table import MAX_COLUMNS, RawTable, require_shape

SEPARATORS = {"\t": "tab", "|": "bar", ";": "semicolon", ",": "comma"}  # rarest in prose first
NO_SEPARATOR = "\x1f"  # leaves each row in one cell
FASTTEXT_LINE = r"__label__[^\s,;|]+ +\S[^\t]*|[^\t]* __label__\S+"
LABELLED_LINES = {  # by separator; group 1 is the label
    " ": r"(?i)([-+]?\d\d?|pos|neg|positive|negative|neutral|spam|ham) .+",
    "@": r".*\S ?@(\w+)",
}
SAMPLE_ROWS = 300
MAX_EXTRA_FIELDS = 20  # in a row wider than most; the remainder stays in the last field
BLOCK_SIZE = 2**22


def read_delimited(data: bytes, options: ReadOptions, is_named_as_table: bool) -> RawTable:
    """Read CSV or a relative of it, or lines that each hold a label and a text."""
    rows = _sample_rows(data)
    separator = options.sep or _detect_separator(rows, options, is_named_as_table)
    if separator == "\n" or (separator is None and not is_named_as_table):
        return read_lines(data)
    if separator is None:
        is_quoted = options.quote != "" and _find_invalid_quote(data, NO_SEPARATOR, '"') is None
        if is_quoted and NO_SEPARATOR.encode() not in data:
            cells = _parse_csv(data.rstrip(), NO_SEPARATOR, '"', 1)
        else:
            cells = _split_lines(data).to_frame(0)
        return RawTable(cells, "one column", separator=NO_SEPARATOR)
    if len(separator.encode()) > 1 or (separator in " @" and not options.quote):
        cells = _split_at_label(data, separator, rows)
    else:
        cells = _parse_with_quoting(data, separator, rows, options.quote)
    name = SEPARATORS.get(separator, repr(separator))
    return RawTable(cells, f"{name}-separated", separator=separator)


def read_lines(data: bytes) -> RawTable:
    """Read one text per line."""
    return RawTable(_split_lines(data).to_frame(0), "a review a line", separator="\n")


def reject_label_lines(data: bytes) -> None:
    """Raise if labels are on lines of their own, where they would be read as texts."""
    lines = [line.strip() for line in data[:50_000].decode(errors="ignore").splitlines()]
    lines = [line for line in lines if line]
    for labels, texts in [(lines[::2], lines[1::2]), (lines[1::2], lines[::2])]:
        is_repetitive = len(set(labels)) <= len(labels) / 3 and " " not in "".join(labels)
        are_labels = is_repetitive or all(map(is_label_value, labels))
        are_texts = sum(" " in text for text in texts) > len(texts) / 2
        if len(labels) > 1 and are_labels and are_texts and len(set(labels)) > 1:
            raise AmbiguousInputError(
                f"Texts and labels are on alternate lines, as in {format_excerpt(texts[0])} and "
                f"{format_excerpt(labels[0])}. Put each text and its label in one row.",
                ("If every line is a text", {"sep": "\n"}),
            )


def _get_quoted_pattern(separators: str, quote: str) -> str:
    """Return the regex of a quoted field, inside which a quote is doubled."""
    boundary, q = re.escape(separators) + r"\r\n", re.escape(quote)
    padding = "" if separators == " " else " *+"
    return rf"{q}(?<![^{boundary}]{q})(?:[^{q}]++|{q}{q})*+{q}(?={padding}(?:[{boundary}]|\Z))"


def _sample_rows(data: bytes) -> list[str]:
    """Return the first distinct rows, with each quoted field reduced to "" and no HTML entity."""
    quoted = _get_quoted_pattern("".join(SEPARATORS) + " ", '"')
    matches = islice(re.finditer(rf'(?:{quoted}|[^"\r\n]++|")++'.encode(), data), SAMPLE_ROWS)
    rows = dict.fromkeys(match[0].decode() for match in matches)
    return [re.sub(ENTITY, "&", re.sub(quoted, '""', row)) for row in rows if row.strip()]


def _detect_separator(rows: list[str], options: ReadOptions, is_named_as_table: bool) -> str | None:
    """Return the separator that splits most rows, or None if there is one column."""
    if sum(bool(re.fullmatch(FASTTEXT_LINE, row)) for row in rows) > len(rows) / 2:
        return " "
    # Plain lines are a valid source of unlabelled texts, so there a table needs more evidence.
    expects_table = options.needs_label or is_named_as_table
    scores = {each: _score_separator(rows, each, expects_table) for each in SEPARATORS}
    if options.needs_label:
        scores |= {each: _score_pattern(rows, line) for each, line in LABELLED_LINES.items()}
    best = max(scores, key=lambda separator: scores[separator])
    if scores[best] < (0.5 if expects_table else 0.8):
        return None
    first = rows[0].strip()
    is_name = first in options.text_keys or (is_column_name(first) and has_name(first, "text"))
    if best not in first and (is_name or (options.header and not options.needs_label)):
        # The first line is the header of one column, unless it is a title above a table.
        fields = [[field.strip() for field in row.split(best)] for row in rows if best in row]
        has_header = any(is_column_name(field) for row in fields[:3] for field in row)
        has_labels = all(any(map(is_label_value, row)) for row in fields[1:] or fields)
        return best if has_header or has_labels or best == "\t" else None
    return best


def _score_separator(rows: list[str], separator: str, expects_table: bool) -> float:
    """Return the fraction of rows that `separator` splits, plus a bonus for equal widths.

    A row is prose, not split, if a space follows each separator and no field is a label.
    """
    split_rows = [row.split(separator) for row in rows if separator in row]
    counts = Counter(field.strip() for fields in split_rows for field in fields)
    labels = set(filter(is_label_value, counts))
    labels |= {field for field, count in counts.items() if expects_table and count > 1}
    widths = [
        len(fields)
        for fields in split_rows
        if separator == "\t"
        or not all(field.startswith(" ") for field in fields[1:])
        or not labels.isdisjoint(map(str.strip, fields))
    ]
    return (len(widths) + widths.count(_get_modal_width(rows, separator)) / 4) / max(len(rows), 1)


def _score_pattern(rows: list[str], pattern: str) -> float:
    """Score just under a regular table if nearly all rows match, and have few distinct labels."""
    labels = [match[1] for row in rows if (match := re.fullmatch(pattern, row.strip()))]
    has_few_labels = len(set(labels)) <= max(3, len(labels) * 0.7)
    return 1.2 * len(labels) / len(rows) if has_few_labels and len(labels) > 0.8 * len(rows) else 0


def _get_modal_width(rows: list[str], separator: str) -> int:
    widths = Counter(row.count(separator) + 1 for row in rows if separator in row)
    return max(sorted(widths), key=lambda width: widths[width], default=1)


def _split_lines(data: bytes) -> pd.Series:
    # Bytes split only at \r and \n. A str would also split at U+0085, which occurs in reviews.
    return pd.Series(pa.array(data.rstrip().splitlines(), pa.large_string()), dtype="str")


def _split_at_label(data: bytes, separator: str, rows: list[str]) -> pd.DataFrame:
    """Split each line from the end that has the label, so that a text may contain `separator`."""
    firsts = [row.strip().partition(separator)[0].strip() for row in rows]
    lasts = [row.strip().rpartition(separator)[2].strip() for row in rows]
    is_label_first = _score_labels(firsts) >= _score_labels(lasts)
    lines = _split_lines(data).str.strip()
    lines = lines[lines != ""].reset_index(drop=True).astype(pd.ArrowDtype(pa.large_string()))
    if separator == " " and (is_multilabel := lines.str.count("__label__") > 1).any():
        raise ValueError(f"Row {is_multilabel.idxmax() + 1:,} has several labels. Keep only one.")
    split_count = 1 if separator == " " else max(_get_modal_width(rows, separator) - 1, 1)
    require_shape(len(lines), split_count + 1)
    split = lines.str.split if is_label_first else lines.str.rsplit
    return split(None if separator == " " else separator, n=split_count, expand=True).astype("str")


def _score_labels(fields: list[str]) -> tuple[bool, bool, int]:
    are_known = sum(map(is_label_value, fields)) > 0.8 * len(fields)
    are_words = sum(any(map(str.isalnum, field)) for field in fields) > 0.8 * len(fields)
    return are_known, are_words, -len(set(fields))


def _parse_with_quoting(
    data: bytes, separator: str, rows: list[str], requested_quote: str | None
) -> pd.DataFrame:
    """Parse with quotes if they are valid CSV, and otherwise without, or ask."""
    width = _get_modal_width(rows, separator)
    if requested_quote == separator:
        raise ValueError(f"quote={separator!r} is also the separator. Pass another quote or sep.")
    if requested_quote == "":
        return _parse_csv(data, separator, None, width)
    quote = requested_quote or ("'" if _is_single_quoted(data, separator, rows) else '"')
    standard = data
    sample = "\n".join(rows)
    if separator != "\t" and sample.count(f"{separator} {quote}") > sample.count(separator + quote):
        field = _get_quoted_pattern(separator + " ", quote)  # padded, as in: "good", "pos"
        standard = re.sub(f"(?:(?<={re.escape(separator)}) )?({field})".encode(), rb"\1", data)
    if (offset := _find_invalid_quote(standard, separator, quote)) is not None:
        standard = standard.replace(f"\\{quote}".encode(), quote.encode() * 2)  # as in: \"
    if offset is None or _find_invalid_quote(standard, separator, quote) is None:
        cells = _parse_csv(standard, separator, quote, width)
        line_count = data.count(b"\n", 0, -1) or data.count(b"\r", 0, -1)
        if not requested_quote and line_count >= len(cells):
            _reject_merged_rows(cells, separator, quote)
        return cells
    if separator == "\t" and not requested_quote:  # most tab-separated files have no quoting
        return _parse_csv(data, separator, None, width)
    excerpt = format_excerpt(data[offset : offset + 300].decode(errors="ignore"))
    raise AmbiguousInputError(
        f"A quote on line {len(data[: offset + 1].splitlines()):,} opens a field that is not "
        f"closed properly: {excerpt}. In CSV, a text that contains quotes is quoted and doubles "
        'its own: """Wow"", she said".',
        ("If quotes are part of the texts", {"quote": ""}),
    )


def _is_single_quoted(data: bytes, separator: str, rows: list[str]) -> bool:
    """Return whether valid single quotes enclose most rows' fields, or a separator or a quote."""
    pattern = _get_quoted_pattern(separator, "'")
    is_usual = sum(bool(re.search(pattern, row)) for row in rows) > len(rows) / 2
    if not is_usual and any('""' in row.split(separator) for row in rows):
        return False
    fields = (match[0][1:-1] for match in re.finditer(pattern.encode(), data))
    is_needed = any(b"\n" not in f and (b"''" in f or separator.encode() in f) for f in fields)
    return (is_usual or is_needed) and _find_invalid_quote(data, separator, "'") is None


def _find_invalid_quote(data: bytes, separator: str, quote: str) -> int | None:
    """Return the offset of the first quote that opens a field and is not closed properly.

    The parsers do not check this: after a stray quote, they merge rows up to the next one.
    """
    field, q = _get_quoted_pattern(separator, quote), re.escape(quote)
    inner_quote = rf"(?<=[^{re.escape(separator)}\r\n]){q}"
    valid = re.match(rf"(?:[^{q}]++|{field}|{inner_quote})*+".encode(), data)
    return valid.end() if valid and valid.end() < len(data) else None


def _reject_merged_rows(cells: pd.DataFrame, separator: str, quote: str) -> None:
    """Raise if most line breaks in a quoted field are between whole rows: two stray quotes."""
    sample = cells.iloc[min(1, len(cells) - 1) : 1000].dropna(axis=1, how="all").iloc[:, :100]
    fields = [_get_field_pattern(column.dropna(), separator) for _, column in sample.items()]
    for index in range(len(fields) if len(fields) > 1 else 0):
        multiline = cells[index][cells[index].str.contains("[\r\n]")].astype(object)
        row_end = re.escape(separator).join(["", *fields[index + 1 :]])
        row_start = re.escape(separator).join([*fields[:index], "(?! )" * (separator == ",")])
        boundary_count = multiline.str.count(rf"{row_end}[\r\n]+{row_start if index else ''}")
        is_merged = 2 * boundary_count > multiline.str.count(r"[\r\n]+")
        if is_merged.any():
            raise AmbiguousInputError(
                f"A quoted field in row {is_merged.idxmax() + 1:,} holds lines that look like "
                f"whole rows: {format_excerpt(multiline[is_merged].iloc[0], 100)}.",
                ("If those lines are rows, and quotes are part of the texts", {"quote": ""}),
                ("If those lines are one text", {"quote": quote}),
            )


def _get_field_pattern(column: pd.Series, separator: str) -> str:
    """Return a regex for fields like those of `column`: numbers, its few classes, or any."""
    values = set(column) - {""}
    if values and all(value.isdecimal() for value in values):
        return r"\d+" if column.is_unique else rf"\d{{1,{max(map(len, values))}}}"
    if 0 < len(values) <= min(len(column) / 5, 100):
        return f"(?:{'|'.join([*map(re.escape, values), LABEL_WORD])})"
    no_space = "" if column.str.startswith(" ").any() else "(?! )"  # prose has ", "
    return rf"{no_space}[^{re.escape(separator)}\r\n]*+"


def _parse_csv(data: bytes, separator: str, quote: str | None, width: int) -> pd.DataFrame:
    """Return the cells. Arrow reads one width at a time, so rows of other widths are regrouped."""
    other_rows: dict[int, dict[int, str]] = defaultdict(dict)  # by width, then by row index
    max_width, skips_blank_rows = width + MAX_EXTRA_FIELDS, separator != NO_SEPARATOR

    def record_row(row: arrow_csv.InvalidRow) -> str:
        count = row.actual_columns  # very wide rows are padded to a power of two: fewer groups
        row_width = 2 ** (count - 1).bit_length() if max_width < count < MAX_COLUMNS else count
        other_rows[row_width][row.number - 1] = row.text
        return "skip"

    def parse_rows(rows: bytes, row_width: int) -> pd.DataFrame:
        options = arrow_csv.ParseOptions(
            delimiter=separator,
            quote_char=quote or False,
            newlines_in_values=True,
            ignore_empty_lines=skips_blank_rows,
            invalid_row_handler=record_row,
            pad_short_rows=row_width > max_width,
        )
        columns = _read_columns(rows, options, row_width, BLOCK_SIZE)
        if row_width > max_width:  # one row of 1,000 commas must not widen all the others
            rest = *columns[max_width - 1 :], pa.scalar(separator, pa.large_string())
            columns[max_width - 1 :] = [pc.binary_join_element_wise(*rest, null_handling="skip")]
        arrays = (pd.array(column, "str") for column in columns)
        return pd.DataFrame(dict(enumerate(arrays)), copy=False)

    cells = parse_rows(data, width)
    if not other_rows:
        return cells
    other_indices = [*rows for rows in other_rows.values()]
    row_count = len(cells) + len(other_indices)
    require_shape(row_count, min(max(width, *other_rows), max_width))
    parts = [cells.set_axis(np.delete(np.arange(row_count), other_indices))] if len(cells) else []
    for row_width, rows in other_rows.items():
        text = "\ufeff" + "\n".join(rows.values())  # Arrow strips one BOM: not the first row's
        parts.append(parse_rows(text.encode(), row_width).set_axis(list(rows)))
    if skips_blank_rows:
        parts = [part[part[0].str.strip() != ""] if part.shape[1] == 1 else part for part in parts]
    return pd.concat(parts).sort_index(ignore_index=True).astype("str")


def _read_columns(data: bytes, options: Any, width: int, block_size: int) -> list[pa.ChunkedArray]:
    require_shape(1, width)
    types = dict.fromkeys(map(str, range(width)), pa.large_string())
    try:
        return arrow_csv.read_csv(
            pa.BufferReader(data),
            arrow_csv.ReadOptions(use_threads=False, block_size=block_size, column_names=types),
            options,
            arrow_csv.ConvertOptions(column_types=types, check_utf8=False),
            memory_pool=MEMORY_POOL,
        ).columns
    except pa.ArrowInvalid:
        if block_size >= len(data):
            raise
    return _read_columns(data, options, width, 4 * block_size)  # a row spans over two blocks

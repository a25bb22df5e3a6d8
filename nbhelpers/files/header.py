"""Finding the row that names the columns, above the first row of data."""

import re
from collections import Counter
from dataclasses import replace
from itertools import takewhile

from .options import AmbiguousInputError, ReadOptions, format_excerpt
from .patterns import DATE, LABEL_WORD, MISSING, NUMBER, has_name, is_column_name, is_label_value
from .table import RawTable

type Row = tuple[str, ...]

SEARCHED_ROWS, SAMPLE_ROWS = 30, 1000
IDENTIFIER = r"(?!.*[\u3040-\u9fff]{5})\w[\w./:#()-]{0,30}(?<!\.)"  # not a CJK sentence


class HeaderSample:
    """A table's first rows, for comparing one of them with the others."""

    def __init__(self, table: RawTable, options: ReadOptions) -> None:
        cells = table.cells.iloc[:SAMPLE_ROWS].to_numpy(object, na_value="")
        self.rows: list[Row] = [tuple(c.lstrip("\ufeff").strip() for c in row) for row in cells]
        keys = [*options.text_keys, options.label]
        self.requested = {key.strip().casefold() for key in keys if isinstance(key, str)} - {""}
        distinct_rows = set(self.rows)  # a repeated header counts once
        columns = ([row[index] for row in distinct_rows] for index in range(cells.shape[1]))
        self.kinds = [Counter(map(_infer_type, filter(None, column))) for column in columns]
        self.is_numeric = [0 < kinds.total() <= 2 * kinds[NUMBER] for kinds in self.kinds]
        self.is_categorical = [len(kinds) <= 0.7 * kinds.total() for kinds in self.kinds]

    def count_names(self, row: Row) -> int:
        """Count the cells that the caller named, or that are known names and do not recur."""
        unique = [cell for i, cell in enumerate(row) if self.kinds[i][_infer_type(cell)] == 1]
        known = set(filter(is_column_name, unique))
        return sum(cell in known or cell.casefold() in self.requested for cell in row)

    def is_data(self, row: Row) -> bool:
        """Return whether `row` has no name, and a cell that is typical of its column."""
        for index, cell in enumerate(row):
            kind = _infer_type(cell)
            if kind == NUMBER and not self.is_numeric[index]:  # a title row can have a number too
                is_typical = [other[index] for other in self.rows].count(cell) > 1
            else:
                is_closed = kind in (NUMBER, LABEL_WORD) or self.is_categorical[index]
                is_typical = is_closed and self.kinds[index][kind] > 1
            if is_typical:
                return not self.count_names(row)
        return False

    def has_word_over_numbers(self, row: Row) -> bool:
        """Return whether `row` has a word in a column of numbers or dates."""
        cells = [cell for cell, is_numeric in zip(row, self.is_numeric, strict=True) if is_numeric]
        return any(_infer_type(cell) != NUMBER and re.search(r"[^\W\d]", cell) for cell in cells)


def split_header(table: RawTable, options: ReadOptions) -> RawTable:
    """Return the data rows of `table`, numbered from 0, with the header's cells as their names."""
    if table.names is not None or options.header is False:
        return table
    sample = HeaderSample(table, options)
    index = _find_header(sample, options.header, is_lines=table.separator == "\n")
    if index is None:
        return table
    names = [name.lstrip("\ufeff").strip() for name in table.cells.iloc[index].dropna()]
    start = index + 1 + _count_subheaders(sample, index)
    table.skipped["above the table"] += sum(map(any, sample.rows[:index]))
    table.skipped["continuing the header"] += start - index - 1
    cells = table.cells.iloc[start:].reset_index(drop=True)
    values = None if table.values is None else table.values.iloc[start:].reset_index(drop=True)
    if 0 < len(names) < cells.shape[1] and len(cells) and not has_name(names[0], "id"):
        is_numbered = cells[0].is_unique and cells[0].str.isdigit().all()
        if is_numbered and cells[len(names)].str.match(r"\S").mean() > 0.9:
            names.insert(0, "")  # R's write.table has no header cell for the row names
    return replace(table, cells=cells, values=values, names=names, first_row_number=start + 1)


def _find_header(sample: HeaderSample, header: bool | None, is_lines: bool) -> int | None:
    """Return the index of the row above the data that has most known names, then most cells."""
    rows = sample.rows
    wide = [index for index, row in enumerate(rows) if _is_wide(row)][:SEARCHED_ROWS]
    filled = [index for index, row in enumerate(rows) if any(row)][:SEARCHED_ROWS]
    requested = [i for i in filled if "".join(rows[i]).casefold() in sample.requested]
    above = list(takewhile(lambda index: not sample.is_data(rows[index]), wide))
    has_data = len(above) < len(wide)
    if not has_data:  # then all of these rows may be data
        above = [index for index in above if sample.count_names(rows[index])]
    candidates = above or wide[:1] or requested[:1] or filled[:1] or [0]
    index = max(candidates, key=lambda i: (sample.count_names(rows[i]), sum(map(bool, rows[i]))))
    row, cells = rows[index], list(filter(None, rows[index]))
    if header or any(cell.casefold() in sample.requested for cell in cells):
        return index
    if not wide:  # for one column, only the name is evidence
        if cells and is_column_name(cells[0]) and not (is_lines and " " in cells[0]):
            return index
        is_review = is_lines or all(map(_is_sentence, cells))
    elif _is_certain_header(sample, row):
        return index
    elif has_data:  # in "Opinia,toxic", a name can also be a class
        is_review = sample.is_data(row) and not _are_identifiers(cells)
    else:
        is_review = any(map(_is_sentence, cells))
    if is_review:
        return None
    suggestions = [
        ("If it names the columns", {"header": True}),
        ("If it is a review", {"header": False}),
    ]
    if any(_is_sentence(cell) or is_label_value(cell) for cell in cells):
        suggestions.reverse()
    excerpt = ", ".join(map(format_excerpt, cells[:10]))
    message = f"Row {index + 1} could be a header or a review: {excerpt}. Pass header=."
    raise AmbiguousInputError(message, *suggestions)


def _is_certain_header(sample: HeaderSample, row: Row) -> bool:
    cells, name_count = list(filter(None, row)), sample.count_names(row)
    if name_count > 1 or cells == list(map(str, range(len(cells)))):  # pandas' default names
        return True
    if sample.is_data(row) or any(cell.endswith((".", "!")) and " " in cell for cell in cells):
        return False
    if sample.has_word_over_numbers(row):
        return True
    if name_count:
        return not any(re.fullmatch(NUMBER, cell) or _is_sentence(cell) for cell in cells)
    # Names are written alike. "Terrible,sad" is more like a review and its label.
    is_same_case = len({cell[0].isupper() for cell in cells}) == 1
    return _are_identifiers(cells) and (is_same_case or len(cells) > 2)


def _count_subheaders(sample: HeaderSample, header_index: int) -> int:
    """Count the rows under the header that describe the columns, as in survey exports."""
    header, *below = sample.rows[header_index : header_index + 3]
    for count, row in enumerate(below, 1):
        is_json = all(re.fullmatch(r'\{"\w+":.*\}', cell) for cell in row if cell)
        if is_json and sum(map(bool, row)) > 1:
            return count
    if len(below) < 2 or sum(map(bool, below[0])) < 2 or sample.is_data(below[0]):
        return 0
    is_coded = any(re.fullmatch(r"(?i)Q(ID)?\d[\w.]*", name) for name in header)
    is_caption = sample.has_word_over_numbers(below[0])
    has_question = any(  # above ratings or a few choices, it is no review
        re.fullmatch(r"\w.* .*\?", cell) and (is_coded or is_choice)
        for cell, is_choice in zip(below[0], sample.is_categorical, strict=True)
    )
    # One word among numbers can be a typo, but not if the row has no number in several columns.
    return int(has_question or (is_caption and (is_coded or sum(sample.is_numeric) > 1)))


def _infer_type(cell: str) -> str:
    """Return one key for all numbers and dates, one for all label words, or else the cell."""
    if re.fullmatch(rf"{NUMBER}|\d+|{DATE}|{MISSING}", cell):
        return NUMBER
    return LABEL_WORD if re.fullmatch(LABEL_WORD, cell) else cell.lower()


def _is_wide(row: Row) -> bool:
    """A title has one cell. So has the header of one column beside pandas' unnamed index."""
    return sum(map(bool, row)) > 1 or (len(row) == 2 and not row[0] and has_name(row[1], "text"))


def _are_identifiers(cells: list[str]) -> bool:
    return all(re.fullmatch(IDENTIFIER, cell) and not is_label_value(cell) for cell in cells)


def _is_sentence(cell: str) -> bool:
    """Return whether `cell` is a statement. A question can be a survey's header."""
    return cell.endswith((".", "!")) or (len(cell.split()) > 3 and not cell.endswith(("?", ":")))

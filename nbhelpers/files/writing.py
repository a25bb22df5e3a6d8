"""Writing a table to .xlsx, .csv or .parquet, with every cell whole and no cell a formula."""

import codecs
import datetime
import numbers
import os
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
lazy import pyarrow.csv as arrow_csv
lazy import xlsxwriter

from ..progress import progress
from .patterns import NUMBER
from .table import convert_to_strings

EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CELL_LENGTH, EXCEL_DIGITS = 1_048_576, 16_384, 32_767, 15
BATCH_ROWS = 50_000


def require_target(target: Path, source_paths: Iterable, overwrite: bool) -> None:
    """Raise unless `target` has a known suffix, is not a source, and may be replaced."""
    if target.suffix.lower() not in WRITERS:
        raise ValueError(f"to={target.name!r} must end in one of {list(WRITERS)}.")
    if any(ord(character) < 32 for character in str(target)):
        raise ValueError(f"to={str(target)!r} has a control character. Use forward slashes.")
    if not target.is_file():
        return
    for path in map(os.path.expanduser, source_paths):
        if os.path.exists(path) and target.samefile(path):
            raise ValueError(f"to={target.name!r} is the source itself. Pass another name.")
    if not overwrite:
        raise FileExistsError(
            f"{target.name!r} already exists. Pass another name, or overwrite=True to replace it."
        )


def require_excel_limits(table: pd.DataFrame) -> None:
    """Raise if Excel would truncate `table`."""
    advice = "Write a .csv or .parquet file instead."
    if len(table) >= EXCEL_ROWS or table.shape[1] > EXCEL_COLUMNS:
        raise ValueError(
            f"Excel holds {EXCEL_ROWS - 1:,} rows of {EXCEL_COLUMNS:,} columns under a header, and "
            f"this table has {len(table):,} of {table.shape[1]:,}. {advice}"
        )
    for name, column in table.select_dtypes(exclude="number").items():
        cells = convert_to_strings(column).reset_index(drop=True)
        for index, cell in cells[cells.str.len() > EXCEL_CELL_LENGTH // 2].items():
            length = len(cell.encode("utf-16-le")) // 2  # an emoji counts twice
            if length > EXCEL_CELL_LENGTH:
                raise ValueError(
                    f"Excel holds {EXCEL_CELL_LENGTH:,} characters in a cell, and {name!r} has "
                    f"{length:,} in data row {index + 1:,}. {advice}"
                )


def write_table(table: pd.DataFrame, path: Path, suffix: str) -> None:
    """Write `table` to `path` in the format of `suffix`. An index is written if it has a name."""
    if any(name is not None and name not in table.columns for name in table.index.names):
        table = table.reset_index(allow_duplicates=True)
    WRITERS[suffix](table.set_axis(make_names_distinct(map(str, table.columns)), axis=1), path)


def get_unused_name(name: str, taken: Iterable) -> str:
    """Return `name`, or the first of name_2, name_3 and so on that is not taken in any case."""
    folded = {str(each).strip().casefold() for each in taken}
    unused, number = name, 1
    while unused.casefold() in folded:
        number += 1
        unused = f"{name}_{number}"
    return unused


def make_names_distinct(names: Iterable) -> list:
    """Return `names` with the repeated ones numbered."""
    distinct: dict[Any, None] = {}
    for name in names:
        distinct[get_unused_name(str(name), distinct) if name in distinct else name] = None
    return list(distinct)


def _write_csv(table: pd.DataFrame, path: Path) -> None:
    names = _escape_formulas(pd.Series(table.columns)).to_pylist()
    with path.open("wb") as file:
        file.write(codecs.BOM_UTF8)  # without it, Excel garbles the accents
        for start in progress("Writing", range(0, len(table), BATCH_ROWS)):
            columns = [
                pa.array(column) if column.dtype.kind in "iuf" else _escape_formulas(column)
                for _, column in table.iloc[start : start + BATCH_ROWS].items()
            ]
            options = arrow_csv.WriteOptions(include_header=start == 0)
            arrow_csv.write_csv(pa.table(columns, names), file, options)


def _escape_formulas(column: pd.Series) -> pa.Array:
    """Prefix an apostrophe to each cell that a spreadsheet would evaluate."""
    cells = convert_to_strings(column).reset_index(drop=True)
    is_formula = cells.str.lstrip().str.slice(0, 1).isin(list("=+-@"))
    if is_formula.any():
        is_formula[is_formula] = ~cells[is_formula].str.fullmatch(rf"{NUMBER}|-\d+")
        cells = cells.mask(is_formula, "'" + cells)
    return pa.array(cells)


def _write_parquet(table: pd.DataFrame, path: Path) -> None:
    columns = {name: _unify_type(column).array for name, column in table.items()}
    pd.DataFrame(columns).to_parquet(path, index=False)


def _unify_type(column: pd.Series) -> pd.Series:
    """Return `column` with a type that Parquet can store: mixed values become strings."""
    try:
        array = pa.array(column)
    except pa.ArrowException, UnicodeError, OverflowError, TypeError:
        return convert_to_strings(column)
    if "struct<>" in str(array.type):  # Parquet has no type for an empty dict
        return convert_to_strings(column)
    if pa.types.is_integer(array.type) and array.null_count:  # or long ids are read back as floats
        return pd.Series(pd.arrays.ArrowExtensionArray(array))
    return column


def _write_xlsx(table: pd.DataFrame, path: Path) -> None:
    require_excel_limits(table)
    with (
        tempfile.TemporaryDirectory() as scratch_directory,
        xlsxwriter.Workbook(
            path, {"constant_memory": True, "use_zip64": True, "tmpdir": scratch_directory}
        ) as workbook,
    ):
        sheet, bold = workbook.add_worksheet("reviews"), workbook.add_format({"bold": True})
        date_format = workbook.add_format({"num_format": "yyyy-mm-dd"})
        time_format = workbook.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        strings = [convert_to_strings(column) for _, column in table.items()]
        sheet.freeze_panes(1, 0)
        for index, (name, cells) in enumerate(zip(table.columns, strings, strict=True)):
            width = max(cells[:1000].str.len().max(), len(name)) + 2
            sheet.set_column(index, index, min(width, 80))
            sheet.write_string(0, index, name, bold)
        rows = zip(table.itertuples(False, None), zip(*strings, strict=True), strict=True)
        for row, (values, cells) in enumerate(progress("Writing", rows, len(table)), 1):
            for index, (value, cell) in enumerate(zip(values, cells, strict=True)):
                if not cell:
                    continue
                if pd.api.types.is_bool(value):
                    sheet.write_boolean(row, index, bool(value))
                elif (
                    isinstance(value, numbers.Real)
                    and -(10**EXCEL_DIGITS) < value < 10**EXCEL_DIGITS
                ):
                    sheet.write_number(row, index, value)
                elif _is_excel_date(value):
                    is_date = len(cell) <= 10 or cell.endswith(" 00:00:00")
                    sheet.write_datetime(row, index, value, date_format if is_date else time_format)
                else:
                    sheet.write_string(row, index, cell)


def _is_excel_date(value: object) -> bool:
    """Excel has no time zones, and no year before 1900."""
    is_date = isinstance(value, datetime.date) and value.year > 1900
    return is_date and getattr(value, "tzinfo", None) is None


WRITERS = {".xlsx": _write_xlsx, ".csv": _write_csv, ".parquet": _write_parquet}

"""From a file to a table: decompression, format detection, workbooks and Parquet."""

import datetime
import io
import json
import re
import tempfile
from itertools import accumulate
from pathlib import Path, PurePath
from typing import Any
lazy import zipfile
lazy from compression import bz2, gzip, lzma, zlib, zstd

import pandas as pd
import pyarrow as pa
lazy import pyarrow.parquet as pq
lazy import python_calamine as calamine

from ..threads import MEMORY_POOL
from . import table as limits
from .decoding import convert_to_utf8, detect_encoding
from .delimited import SEPARATORS, read_delimited, read_lines, reject_label_lines
from .options import ReadOptions, choose_sheet
from .records import is_json, read_records
from .table import RawTable, convert_frame, require_shape, require_size

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
TABLE_SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet", *WORKBOOK_SUFFIXES)
UNSUPPORTED_FORMATS = {  # the start of a file that would otherwise be parsed as CSV
    "a Git LFS pointer": rb"version https://git-lfs",
    "HTML or XML": rb"(?is)\s*+(<!--.*?-->\s*)*+<(!doctype|html|head|body|table|\?xml)\b",
    "ARFF": rb"(?is)(\s*+%[^\n]*)*+\s*@relation\s.*@attribute\s",
    "Markdown": rb"(?=\s*(#|.*\|))(.*\n){1,10}? *\|?( *:?-+:? *\|)+ *:?-+:? *\|? *\r?\n",
    "from R's write.table": rb'"[^"\n]*"( ("[^"\n]*"|\d+))+\r?\n"',
    "in Orange's format": rb".*\t.*\n(.*\t)?string(\t.*)?\r?\n((class|meta|ignore|\w+=\S+)?[\t ])+",
    "LIBSVM": rb"\S+( \d+:[\d.]+){3}",
}


def read_file(path: Path, options: ReadOptions, is_one_class: bool = False) -> RawTable:
    """Read a file. With `is_one_class`, it has one text per line unless named as a table."""
    try:
        data, suffix, notes = _decompress_file(path, options.sheet)
        if suffix == ".parquet" or data[:4] == data[-4:] == b"PAR1":
            table = _read_parquet(data)
        elif suffix in WORKBOOK_SUFFIXES:
            table = _read_workbook(data, options.sheet)
        else:
            encoding = options.encoding or detect_encoding(data)
            data, replacement_count = convert_to_utf8(data, encoding, bool(options.encoding))
            table = _read_text(data, suffix, options, is_one_class)
            table.format += f", {encoding}"
            table.replacement_count = replacement_count
    except PermissionError, MemoryError:
        raise
    except _list_format_errors() as error:
        message = f"The file is damaged, encrypted, or not what its suffix says ({error})."
        raise ValueError(f"{message} Save or download it again.") from None
    table.notes += notes
    return table


def convert_arrow(data: pa.Table, format: str) -> RawTable:
    """Return the table of Arrow data. Integers stay exact even beside nulls."""
    table = convert_frame(data.to_pandas(integer_object_nulls=True), format)
    metadata = json.loads((data.schema.metadata or {}).get(b"huggingface", "{}"))
    for name, feature in metadata.get("info", {}).get("features", {}).items():
        if isinstance(feature, dict) and "names" in feature:
            record_class_names(table, name, feature["names"])
    return table


def record_class_names(table: RawTable, column_name: str, class_names: list[str]) -> None:
    """Report the names of a Hugging Face ClassLabel, and blank its -1, which means no label."""
    if table.names and column_name in table.names:
        index = table.names.index(column_name)
        table.notes.append(f"the source defines {column_name!r} as {dict(enumerate(class_names))}")
        table.cells[index] = table.cells[index].replace("-1", "")


def _list_format_errors() -> tuple[type[Exception], ...]:
    """Return what the libraries raise on a bad file. RuntimeError is for an encrypted zip."""
    compression_errors = (zipfile.BadZipFile, lzma.LZMAError, zlib.error, zstd.ZstdError, EOFError)
    parquet_errors = (pa.ArrowException, json.JSONDecodeError, UnicodeDecodeError)
    return (*compression_errors, *parquet_errors, OSError, RuntimeError, calamine.CalamineError)


def _decompress_file(path: Path, sheet: str | None) -> tuple[bytes, str, list[str]]:
    """Return the uncompressed bytes, their suffix, and a note on archive members left unread."""
    suffix = path.suffix.lower()
    if re.search(r"(?i)\.(tar(\.\w+)?|tgz|7z|rar)$", path.name):
        raise ValueError("It is an archive. Unpack it, and pass a file or directory from it.")
    if suffix == ".zip":
        with zipfile.ZipFile(path) as archive:
            names = [n for n in archive.namelist() if not re.search(r"/$|^__MACOSX|(^|/)\.", n)]
            files = [n for n in names if not re.match(r"(?i)readme|licen[cs]e", PurePath(n).name)]
            name = choose_sheet("files", names, files, sheet)
            require_size(archive.getinfo(name).file_size)
            notes = _describe_unread_parts("files", names, name)
            return archive.read(name), PurePath(name).suffix.lower(), notes
    if suffix not in (".gz", ".xz", ".bz2", ".zst"):
        require_size(path.stat().st_size)
        return path.read_bytes(), suffix, []
    codec: Any = {".gz": gzip, ".xz": lzma, ".bz2": bz2, ".zst": zstd}[suffix]
    # A stream does not declare its size, so it is spooled to disk until that is known.
    with codec.open(path) as stream, tempfile.SpooledTemporaryFile(10**8) as spool:
        while chunk := stream.read(2**22):
            spool.write(chunk)
            require_size(spool.tell())
        spool.seek(0)
        return spool.read(), PurePath(path.stem).suffix.lower(), []


def _describe_unread_parts(kind: str, names: list[str], chosen: str) -> list[str]:
    others = [name for name in names if name != chosen]
    return [f"{kind} not read: {others[:20]}"] if others else []


def _read_text(data: bytes, suffix: str, options: ReadOptions, is_one_class: bool) -> RawTable:
    if not data or data.isspace():
        raise ValueError("The file is empty.")
    for description, pattern in UNSUPPORTED_FORMATS.items():
        if re.match(pattern, data[:20_000]):
            raise ValueError(f"It is {description}. Download the data itself, or save it as CSV.")
    if len(data) > limits.MAX_CELLS:  # a cell takes at least one byte
        row_count = max(data.count(b"\n"), data.count(b"\r"), 1)
        field_count = max(data.count(each.encode()) for each in options.sep or SEPARATORS)
        require_shape(row_count, min(field_count // row_count + 1, limits.MAX_COLUMNS))
    is_lines = is_one_class and suffix not in TABLE_SUFFIXES
    if not is_lines and is_json(data, suffix):
        return read_records(data, options.sheet)
    if options.sep is None:
        reject_label_lines(data)
    return read_lines(data) if is_lines else read_delimited(data, options, suffix in TABLE_SUFFIXES)


def _read_workbook(raw: bytes, sheet: str | None) -> RawTable:
    if raw.startswith(b"PK"):
        _require_workbook_limits(raw)
    workbook = calamine.CalamineWorkbook.from_filelike(io.BytesIO(raw))
    sizes = {}
    for each in workbook.sheets_metadata:
        is_visible = each.visible == calamine.SheetVisibleEnum.Visible
        is_candidate = each.name == sheet if sheet in workbook.sheet_names else is_visible
        if is_candidate and each.typ == calamine.SheetTypeEnum.WorkSheet:
            loaded = workbook.get_sheet_by_name(each.name, load_merged_cells=False)
            if loaded.start is not None:
                sizes[each.name], worksheet = loaded.height * loaded.width, loaded
    if not sizes:
        raise ValueError("It is empty.")
    candidates = sorted(sizes, key=lambda name: -sizes[name])
    name = choose_sheet("sheets", candidates, candidates, sheet)
    rows: list[list[Any]] = worksheet.to_python(skip_empty_area=False, preserve_errors=True)
    frame = pd.DataFrame([list(map(_convert_cell, row)) for row in rows], dtype=object)
    table = convert_frame(frame, f"sheet {name!r}", has_names=False)
    for row_index, row in enumerate(rows):  # an error such as #N/A is neither a text nor a label
        for index, cell in enumerate(row):
            if isinstance(cell, calamine.CellError):
                frame.iat[row_index, index] = cell.value
    table.notes += _describe_unread_parts("sheets", workbook.sheet_names, name)
    return table


def _convert_cell(cell: Any) -> Any:
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)
    if type(cell) is datetime.date:
        return datetime.datetime(cell.year, cell.month, cell.day)
    return "" if isinstance(cell, calamine.CellError) else cell


def _require_workbook_limits(raw: bytes) -> None:
    """Measure each sheet in its XML: calamine allocates the whole range, or aborts the process."""
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        require_size(sum(member.file_size for member in archive.infolist()))
        for name in archive.namelist():
            if re.fullmatch(r"(?i)xl/worksheets/[^/]+\.xml", name):
                require_shape(*_measure_xlsx_sheet(archive.read(name)))
            elif name == "content.xml":
                for xml in archive.read(name).split(b"</table:table>"):
                    require_shape(*_measure_ods_sheet(xml))


def _measure_xlsx_sheet(xml: bytes) -> tuple[int, int, int]:
    """Return the counts of rows, columns and filled cells."""
    row_count, letters, filled_count = 0, set(), 0
    cell = rb"""<(?:\w+:)?c\s[^>]*?\br=["']([A-Za-z]{1,7})(\d{1,10})["'][^>]*(?<!/)>"""
    for match in re.finditer(cell, xml):
        letters.add(match[1])
        row_count, filled_count = max(row_count, int(match[2])), filled_count + 1
    column_count = 0
    for letter in max(letters, key=lambda each: (len(each), each), default=b"").upper():
        column_count = column_count * 26 + letter - ord("A") + 1
    return row_count, column_count, filled_count


def _measure_ods_sheet(xml: bytes) -> tuple[int, int, int]:
    """Return the counts of rows, columns and filled cells. One element can stand for many."""
    row = column = row_count = column_count = filled_count = 0
    for match in re.finditer(rb"<table:(?:covered-)?table-(row|cell)(\s[^>]*|/?)>", xml):
        repeated = re.search(rb"""-repeated=["'](\d{1,10})""", match[2])
        count = int(repeated[1]) if repeated else 1
        if match[1] == b"row":
            row, column = row + count, 0
            continue
        column += count
        if b"value" in match[2]:
            row_count, column_count, filled_count = row, max(column_count, column), filled_count + 1
    return row_count, column_count, filled_count


def _read_parquet(raw: bytes) -> RawTable:
    file = pq.ParquetFile(pa.BufferReader(raw), memory_pool=MEMORY_POOL)
    require_shape(file.metadata.num_rows, len(file.schema_arrow))
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    require_size(sum(group.total_byte_size for group in groups))
    # Parquet stores a repeated text once, so only decoding it shows the expanded size.
    names = [field.name for field in file.schema_arrow if not pa.types.is_dictionary(field.type)]
    batches = file.iter_batches(1024, columns=names, use_threads=False)
    for size in accumulate(batch.get_total_buffer_size() for batch in batches):
        require_size(size)
    (data := file.read()).validate(full=True)
    return convert_arrow(data, "Parquet")

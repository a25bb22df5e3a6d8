"""JSON Lines, and JSON documents that hold a table."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import pandas as pd

from .options import choose_sheet
from .patterns import has_name
from .table import MAX_DEPTH, TOO_DEEP, RawTable, convert_frame, repair_surrogates, require_shape

SCHEMA_KEYS = ("schema.fields", "features")  # pandas and Hugging Face describe the columns there


def is_json(data: bytes, suffix: str) -> bool:
    """Return whether `data` is meant as JSON, even if invalid. A review can start with "[" too."""
    start = r"[\[{]" if "json" in suffix else r"""(\[\s*)?\{\s*u?["'][^\n]*?["']\s*:"""
    return bool(re.match(rf"(?:\s|(?:#|//|```).*)*+{start}".encode(), data))


def read_records(data: bytes, sheet: str | None) -> RawTable:
    """Read the table in `data`. If a document holds several lists, `sheet` names one."""
    try:
        values = list(_parse_json(data.decode()))
    except RecursionError:
        raise ValueError(TOO_DEEP) from None
    document, notes = values[0] if len(values) == 1 else values, []
    if isinstance(document, dict):
        fields = _flatten_record(document)
        lists = [key for key, value in fields.items() if _is_record_list(value)]
        if lists and not _is_keyed_by_row(document):
            name = choose_sheet("lists", lists, [k for k in lists if k not in SCHEMA_KEYS], sheet)
            document = fields.pop(name)
            notes = [f"keys not read: {list(fields)[:20]}"] if fields else []
    frame = _convert_dict(document) if isinstance(document, dict) else _convert_list(document)
    has_names = not isinstance(frame.columns, pd.RangeIndex)
    table = convert_frame(frame, "JSON", has_names)
    table.notes += notes
    return table


def _parse_json(text: str) -> Iterator[Any]:
    """Yield consecutive values: one whole document, or one per line."""
    decoder = json.JSONDecoder(strict=False, object_pairs_hook=_build_object)
    gap, end = re.compile(r"[\s,]*"), 0
    while (match := gap.match(text, end)) and match.end() < len(text):
        try:
            value, end = decoder.raw_decode(text, match.end())
        except json.JSONDecodeError as error:
            message = f"Invalid JSON on line {error.lineno:,}: {error.msg}."
            raise ValueError(f"{message} Save it as JSON, without comments.") from None
        yield value


def _build_object(pairs: list[tuple[str, Any]]) -> dict:
    if len(result := dict(pairs)) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"A JSON object repeats the key {key!r}. Make its keys distinct.")
    return result


def _is_record_list(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _flatten_record(record: dict, prefix: str = "", depth: int = 1) -> dict[str, Any]:
    """Return {"review": {"text": "Fine"}} as {"review.text": "Fine"}."""
    if depth > MAX_DEPTH:
        raise ValueError(TOO_DEEP)
    fields: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            fields |= _flatten_record(value, f"{prefix}{key}.", depth + 1)
        else:
            fields[f"{prefix}{key}"] = value
    return fields


def _convert_list(rows: list) -> pd.DataFrame:
    """Return a row for each record, list of cells or single value."""
    kinds = [type(row) if isinstance(row, dict | list) else str for row in rows if row is not None]
    if len(set(kinds)) > 1:
        raise ValueError("Its JSON list mixes records, lists and single values. Use one kind.")
    if dict not in kinds:
        rows = [row if isinstance(row, list) else [row] for row in rows]
        require_shape(len(rows), max(map(len, rows), default=0), sum(map(len, rows)))
        return pd.DataFrame(rows, dtype=object)
    records = [_flatten_record(row or {}) for row in rows]
    keys = dict.fromkeys(key for record in records for key in record)
    require_shape(len(records), len(keys), sum(map(len, records)))
    columns = {repair_surrogates(key): [record.get(key) for record in records] for key in keys}
    return pd.DataFrame(columns, range(len(records)), dtype=object)


def _convert_dict(document: dict) -> pd.DataFrame:
    """Convert the layouts of pandas' `to_json` and `to_dict`, or a single record."""
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        frame = _convert_list(document["data"]).set_axis(
            list(map(str, document["columns"])), axis=1
        )
        return _set_row_keys(frame, document.get("index"))
    parts = [part for part in document.values() if isinstance(part, list | dict)]
    is_wrapper = len(document) == 1 or not document.keys().isdisjoint(("data", "rows", "values"))
    if is_wrapper and len(parts) == 1 and isinstance(parts[0], list):
        return _convert_list(parts[0])
    if not parts and len(document) > 1 and _are_ids(document):
        texts = [{"text": text} for text in document.values()]
        return _set_row_keys(_convert_list(texts), list(document))
    if not document or len(parts) < len(document):
        return _convert_list([document])
    if _is_keyed_by_row(document):
        return _set_row_keys(_convert_list(parts), list(document))
    if len({len(part) for part in parts if isinstance(part, list)}) > 1:
        raise ValueError(f"Its JSON lists {list(document)[:10]} differ in length. Save one table.")
    rows: dict[str, dict] = {}
    for name, part in document.items():
        for key, value in part.items() if isinstance(part, dict) else enumerate(part):
            rows.setdefault(str(key), {})[name] = value
    return _set_row_keys(_convert_list(list(rows.values())), list(rows))


def _is_keyed_by_row(document: dict) -> bool:
    """Return whether the outer keys name rows, and the inner keys columns."""
    if not document or not all(isinstance(part, dict) for part in document.values()):
        return False
    first = next(iter(document.values()))

    def score_as_rows(keys: dict) -> tuple[bool, bool, int]:
        return _are_ids(keys), not any(has_name(str(key), "text") for key in keys), len(keys)

    return score_as_rows(document) > score_as_rows(first)


def _are_ids(keys: dict) -> bool:
    return all(re.search(r"\d", str(key)) for key in keys)


def _set_row_keys(frame: pd.DataFrame, keys: Any) -> pd.DataFrame:
    """Keep the keys of the rows as an index named "key", unless they only count the rows."""
    if not isinstance(keys, list) or list(map(str, keys)) == list(map(str, range(len(keys)))):
        return frame
    return frame.set_axis(pd.Index([repair_surrogates(str(key)) for key in keys], name="key"))

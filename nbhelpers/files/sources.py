"""The kinds of source: bundled data, data frames, files, directories and dicts of classes."""

import codecs
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from ..bundled import DATA_SETS, load_data_set
from ..progress import progress
from ..validation import InputError
from .decoding import convert_to_utf8, detect_encoding, is_valid_utf8, unescape_texts
from .formats import convert_arrow, read_file, record_class_names
from .labels import normalize_label, normalize_mapping, require_class_count
from .options import AmbiguousInputError, ReadOptions, format_excerpt
from .patterns import NAMES, UNLABELLED, has_name, is_label_value
from .selection import select_columns
from .table import RawTable, convert_frame, require_size

type Source = str | os.PathLike | pd.DataFrame | Mapping[Any, Any]

# Old collections end their file names in a number or a checksum instead of a suffix.
REVIEW_SUFFIX = r"(?i)|\.(txt|text|md|eml|pos|neg|\d+|\w{8,})"
HIDDEN_FILE = r"(?i)\..*|__\w+|thumbs\.db|desktop\.ini"
SPLIT_OR_COLUMN = (
    r"(?i)(train(ing)?|test(ing)?|dev|val|valid(ation)?|eval|hold_?out)([ _-]?(set|data))?"
    rf"|[xy]|({NAMES['text']}|{NAMES['label']})s?"
)


def list_sources(source: Any) -> list[Any]:
    """Return `source` as a list of sources."""
    is_several = isinstance(source, Sequence) and not isinstance(source, str)
    sources = list(source) if is_several else [source]
    if not (sources and all(_is_frame(each) or list_paths(each) for each in sources)):
        raise TypeError(
            f"source must be the path of a file or directory, one of {DATA_SETS}, a DataFrame, a "
            "dict with a path for each class, or a list of those."
        )
    return [_name_series(each) if isinstance(each, pd.Series) else each for each in sources]


def list_paths(source: Any) -> list[Any]:
    """Return the paths that `source` names, or none if it is not made of paths."""
    paths = [path for _, path in _list_classes(source)] if isinstance(source, Mapping) else [source]
    return paths if all(isinstance(path, str | os.PathLike) for path in paths) else []


def get_source_name(source: Source) -> str:
    """Return a short name for messages and charts, never a whole path."""
    names = [os.path.basename(os.path.abspath(path)) for path in list_paths(source)]
    if len(names) > 3:
        return f"{names[0]} and {len(names) - 1} more"
    return " + ".join(names) or "your DataFrame"


@contextmanager
def prefix_errors(name: str) -> Iterator[None]:
    """Re-raise a ValueError as an InputError whose message starts with `name`."""
    try:
        yield
    except AmbiguousInputError as error:
        raise AmbiguousInputError(f"{name}: {error}", *error.suggestions) from None
    except ValueError as error:
        raise InputError(f"{name}: {error}") from None


def read_source(source: Any, options: ReadOptions, cache: dict) -> RawTable:
    """Read one source, and select its text and label. `cache` keeps the last file's table."""
    if _is_frame(source):
        table = _read_frame(source)
    elif isinstance(source, Mapping):
        table = _read_classes(source, options)
    elif isinstance(source, str) and source in DATA_SETS:
        table = _convert_reviews(load_data_set(source), "")
    elif (path := _find_path(source)).is_dir():
        table = _read_directory(path, options)
    else:
        key = (path, options.encoding, options.sheet)
        if key not in cache or cache[key].separator:  # delimited text depends on other options
            cache.clear()
            cache[key] = read_file(path, options)
        table = replace(cache[key], notes=cache[key].notes.copy(), skipped=Counter())
    return select_columns(table, options)


def _is_frame(source: object) -> bool:
    protocols = ("__arrow_c_stream__", "to_pandas")
    return isinstance(source, pd.DataFrame) or any(hasattr(source, name) for name in protocols)


def _name_series(series: pd.Series) -> pd.DataFrame:
    return series.to_frame("text" if series.name is None else series.name)


def _read_frame(source: Any) -> RawTable:
    """Read a data frame of pandas or of another library."""
    if isinstance(source, pd.DataFrame):
        return convert_frame(source, "DataFrame")
    if hasattr(source, "__arrow_c_stream__") and len(getattr(source, "shape", "2D")) == 2:
        return convert_arrow(pa.table(source), "DataFrame")
    frame = source.to_pandas()
    table = convert_frame(_name_series(frame) if frame.ndim == 1 else frame, "DataFrame")
    for name, feature in (getattr(source, "features", None) or {}).items():  # Hugging Face
        if hasattr(feature, "names"):
            record_class_names(table, name, feature.names)
    return table


def _convert_reviews(reviews: pd.DataFrame, format: str) -> RawTable:
    return replace(convert_frame(reviews, format), has_fixed_columns=True)


def _find_path(source: str | os.PathLike) -> Path:
    """Return the path with ~ expanded, or raise if it does not exist."""
    name = os.fspath(source)
    if name and os.path.exists(path := os.path.expanduser(name)):
        return Path(path)
    raise FileNotFoundError(
        f"There is no file {format_excerpt(name, 300)}. Pass a local path with forward slashes, "
        f"absolute or from {Path.cwd()}, or one of the bundled data sets {DATA_SETS}."
    )


def _list_classes(classes: Mapping) -> list[tuple[str, Any]]:
    return [
        (str(label), path)
        for label, paths in classes.items()
        for path in (paths if isinstance(paths, list | tuple) else [paths])
    ]


def _require_class_names(names: list[str], options: ReadOptions) -> None:
    """Raise if the keys of a dict, or the subdirectories, are too many or are not classes."""
    if options.labels is not None:
        return
    require_class_count(names)
    if options.needs_label and all(re.fullmatch(SPLIT_OR_COLUMN, name) for name in names):
        raise AmbiguousInputError(
            f"{names} name splits or columns, but would become the classes. Load each split on its "
            "own, or pass a list to merge them. Put texts and their labels in one DataFrame.",
            ("If they are classes", {"labels": {name: name for name in names}}),
        )


def _read_classes(classes: Mapping, options: ReadOptions) -> RawTable:
    """Read a dict that has a file, a directory or a list of those for each class."""
    _require_class_names(list(map(str, classes)), options)
    paths = [(label, _find_path(path)) for label, path in _list_classes(classes)]
    require_size(sum(path.stat().st_size for _, path in paths))
    parts, tables = [], []
    for label, path in paths:
        with prefix_errors(path.name):
            tables.append(table := _read_class(path, label, options))
        if unused := table.report.get("columns not used"):
            table.notes.append(f"columns not used in {path.name}: {unused}")
        parts.append(pd.DataFrame({"text": table.texts, "label": label}))
        require_size(sum(part.text.nbytes for part in parts))
    formats = "; ".join(dict.fromkeys(table.format for table in tables))
    merged = _convert_reviews(pd.concat(parts, ignore_index=True), formats)
    for table in tables:
        merged.notes += table.notes
        merged.skipped += table.skipped
        merged.replacement_count += table.replacement_count
    return merged


def _read_class(path: Path, label: str, options: ReadOptions) -> RawTable:
    checks_labels = options.needs_label and options.labels is None
    options = replace(options, label=None, needs_label=False)
    if path.is_dir():
        files = [(file, label) for file in _list_files_recursively(path)]
        return select_columns(_read_review_files(files, path, options), options)
    table = read_file(path, options, is_one_class=True)
    is_lines = table.separator == "\n"
    table = select_columns(table, replace(options, text=None) if is_lines else options)
    if is_lines:
        table.texts = table.texts[table.texts != ""]
    sample = table.texts[:100].tolist()
    has_labels = len(set(sample)) < len(sample) / 2 and all(map(is_label_value, sample))
    for index, name in enumerate(table.names or []):
        has_labels |= has_name(name, "label") and table.cells[index].nunique() > 1
    if checks_labels and has_labels:
        raise ValueError(
            f"It holds labels of its own, but all its rows would get the class {label!r}. To merge "
            "labelled files, pass a list. If the keys are the classes, name them in labels=."
        )
    return table


def _read_directory(directory: Path, options: ReadOptions) -> RawTable:
    """Read a review from each text file in the subdirectories, whose names are the labels."""
    subdirectories, other_files = _list_directory(directory)
    if not subdirectories:
        raise IsADirectoryError(
            f"{directory.name} has no subdirectory for each class. Pass a file in it, a list of "
            'files, or one for each class, as in {"good": "pos.txt", "bad": "neg.txt"}.'
        )
    files: list[tuple[str, str]] = []
    skipped: Counter[str] = Counter()
    mapping = normalize_mapping(options.labels)
    for each in subdirectories:
        nested, class_files = _list_directory(each)
        if re.fullmatch(UNLABELLED, each.name) and normalize_label(each.name) not in mapping:
            skipped["without a label"] += len(class_files)
        elif nested:
            raise ValueError(
                f"Its subdirectory {each.name!r} holds more directories, such as "
                f"{nested[0].name!r}. If those are the classes, pass {each.as_posix()!r}. If it "
                f"is a class itself, pass a dict, as in { {each.name: each.as_posix()} }."
            )
        else:
            files += [(file, each.name) for file in class_files]
    _require_class_names([each.name for each in subdirectories], options)
    table = _read_review_files(files, directory, options)
    table.skipped += skipped
    if names := [os.path.basename(file) for file in other_files]:
        table.notes.append(f"files outside the subdirectories, not read: {names[:10]}")
    return table


def _list_directory(directory: Path) -> tuple[list[Path], list[str]]:
    """Return the sorted subdirectories and files, without hidden and system ones."""
    entries = [each for each in os.scandir(directory) if not re.fullmatch(HIDDEN_FILE, each.name)]
    entries.sort(key=lambda entry: entry.name)
    subdirectories = [directory / entry.name for entry in entries if entry.is_dir()]
    return subdirectories, [entry.path for entry in entries if not entry.is_dir()]


def _list_files_recursively(directory: Path) -> list[str]:
    subdirectories, files = _list_directory(directory)
    for each in subdirectories:
        files += [] if each.is_symlink() else _list_files_recursively(each)
    return files


def _read_review_files(files: list[tuple[str, str]], root: Path, options: ReadOptions) -> RawTable:
    """Read a review from each (file, label). One review is too short for chardet on its own."""
    is_review = re.compile(REVIEW_SUFFIX).fullmatch
    labels = {file: label for file, label in files if is_review(os.path.splitext(file)[1])}
    if not labels:
        raise ValueError("It has no .txt files. For tables, pass a list of their paths.")
    require_size(sum(map(os.path.getsize, labels)))
    prefix = os.path.join(root, "")
    names = {file: file.removeprefix(prefix).replace(os.sep, "/") for file in labels}
    groups: dict[object, dict[str, bytes]] = defaultdict(dict)  # files that can share an encoding
    for file in progress("Reading files", labels):
        raw = Path(file).read_bytes()
        has_bom = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        groups[raw[:2] if has_bom else is_valid_utf8(raw)][file] = raw
    texts, encodings, replacement_count = dict.fromkeys(labels, ""), set(), 0
    for group in groups.values():
        with prefix_errors(names[next(iter(group))]):
            encodings.add(encoding := options.encoding or detect_encoding(b"".join(group.values())))
        for file, raw in group.items():
            with prefix_errors(names[file]):
                data, count = convert_to_utf8(raw, encoding, bool(options.encoding))
            texts[file] = data.decode().replace("\r\n", "\n")
            replacement_count += count
    reviews = pd.DataFrame(dict(text=texts.values(), label=labels.values(), file=names.values()))
    table = _convert_reviews(reviews, f"a review a file, {' and '.join(sorted(encodings))}")
    table.cells[0], _ = unescape_texts(table.cells[0], has_backslash_escapes=False)
    table.replacement_count = replacement_count
    table.skipped["in files that are not .txt"] = len(files) - len(labels)
    return table

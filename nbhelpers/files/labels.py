"""From labels as typed to classes. Each row that is no labelled review is skipped and counted."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from ..validation import MAX_CLASSES
from .options import AmbiguousInputError, Labels
from .patterns import MISSING, NUMBER, is_column_name
from .table import RawTable

EXCLUDED = "left out by labels="
TOTAL = (
    r"(?i)(grand |overall )?(total|sum|average|avg\.?|mean|median|count)s?"
    r"( (rating|score|star|review)s?)?:?"
)


def normalize_label(label: object) -> str | float:
    """Return what all spellings of a label share: "Fresh " and "fresh." give "fresh", "1.0" 1."""
    key = unicodedata.normalize("NFKC", _strip_label(str(label))).casefold().replace("−", "-")
    key = re.sub(r"(?<=\w)\.$", "", key)
    if not re.fullmatch(NUMBER, key):
        return key
    number = float(key.replace(",", "."))
    return int(number) if number.is_integer() else number


def normalize_mapping(labels: Labels | None) -> dict[str | float, Any]:
    """Return the dict `labels` by normalized label. A class name needs no entry of its own."""
    if not isinstance(labels, Mapping):
        return {}
    classes = {normalize_label(new): new for new in labels.values() if new is not None}
    return classes | {normalize_label(old): new for old, new in labels.items()}


def _renames_classes(labels: Labels | None) -> bool:
    """Return whether `labels` does more than leave labels out."""
    return callable(labels) or any(new is not None for new in (labels or {}).values())


def select_reviews(table: RawTable, labels: Labels | None) -> pd.DataFrame:
    """Return the `text` and `label` of the reviews, and count the other rows as skipped."""
    texts, mapping = table.texts, normalize_mapping(labels)
    codes, distinct = pd.factorize(table.labels)  # each distinct label is processed once
    if labels is None and len(distinct) > 100 * MAX_CLASSES:  # too many to be spellings
        require_class_count(distinct.tolist())
    found = [_strip_label(label) for label in distinct.tolist()]
    is_kept = np.ones(len(texts), bool)

    def skip(mask: np.ndarray, reason: str) -> None:
        table.skipped[reason] += int((is_kept & mask).sum())
        is_kept[mask] = False

    is_blank = (texts == "").to_numpy(bool)
    if is_blank.any() and table.format != "DataFrame":  # an empty row of a file is only a gap
        is_filled = table.cells[is_blank].apply(lambda cells: cells.str.strip().str.len() > 0)
        is_kept[is_blank] = is_filled.any(axis=1)
    skip(is_blank, "without text")
    if not table.has_fixed_columns:  # a directory or a key that is named NA is a class
        label_name = table.report["label column"]
        is_header = np.array([label.lstrip("\ufeff") == label_name for label in found])[codes]
        text_name = table.report["text column"].replace(" + ", " ")
        is_header[is_header] = texts[is_header].str.lstrip("\ufeff") == text_name
        skip(is_header, "repeating the header")
        markers = [label for label in found if re.fullmatch(MISSING, label)]
        missing = {"", *(label for label in markers if normalize_label(label) not in mapping)}
        skip(np.array([label in missing for label in found])[codes], "without a label")
        skip(_find_totals(texts, codes, found, is_kept), "giving a total")
    present = pd.unique(codes[is_kept])
    mapped = _map_labels([found[code] for code in present], labels)
    classes = dict(zip(present, mapped, strict=True))
    class_codes, names = pd.factorize(np.array([classes.get(i) for i in range(len(found))], object))
    skip(class_codes[codes] < 0, EXCLUDED)
    if not is_kept.any():
        raise ValueError(f"No row has both a text and a label. Skipped: {table.format_skipped()}.")
    require_class_count(list(dict.fromkeys(map(normalize_label, names))))
    if not table.has_fixed_columns and (callable(labels) or not _renames_classes(labels)):
        keys = {code: normalize_label(found[code]) for code in present}
        if outliers := _find_outlier_labels(codes[is_kept], keys, callable(labels)):
            kept = {keys[code]: classes[code] for code in present}
            raise AmbiguousInputError(
                f"The labels {outliers[:10]} are rare and unlike the others. Map each to a class, "
                "or to None, with labels=.",
                ("To leave them out", {"labels": kept | dict.fromkeys(outliers)}),
                ("To keep them", {"labels": kept}),
            )
    column = pd.Categorical.from_codes(class_codes[codes], names)
    rows = pd.DataFrame({"text": texts, "label": column}, copy=False)
    return rows if is_kept.all() else rows[is_kept]


def merge_reviews(parts: list, names: list[str], labels: Labels | None) -> pd.DataFrame:
    """Concatenate the reviews of the sources `names`, and give a label's spellings one class."""
    found = [set(map(normalize_label, part.label.unique())) for part in parts]
    for (name_a, a), (name_b, b) in combinations(zip(names, found, strict=True), 2):
        if not (a <= b or b <= a or len(a) == len(b) == 1 or _renames_classes(labels)):
            example = ", ".join(f"{key!r}: ..." for key in sorted(a | b, key=str)[:10])
            raise ValueError(
                f"{name_a} has the labels {sorted(a, key=str)[:10]} but {name_b} has "
                f"{sorted(b, key=str)[:10]}. To merge them, map each label to its class: "
                f"labels={{{example}}}."
            )
    reviews = parts[0] if len(parts) == 1 else pd.concat(parts, ignore_index=True)
    codes, spellings = pd.factorize(reviews.label)
    classes: list[Any] = [normalize_label(spelling) for spelling in spellings]
    require_class_count(list(dict.fromkeys(classes)))
    if any(isinstance(key, str) for key in classes):
        ranked = sorted(zip(np.bincount(codes), spellings, classes, strict=True))
        commonest = {key: unicodedata.normalize("NFC", spelling) for _, spelling, key in ranked}
        classes = [commonest[key] for key in classes]
    return reviews.assign(label=pd.Series(classes).take(codes).array)


def require_class_count(classes: list) -> None:
    """Raise if there are more than MAX_CLASSES."""
    if len(classes) > MAX_CLASSES:
        raise ValueError(
            f"The labels have {len(classes):,} different values, such as {classes[:3]}. "
            f"The limit is {MAX_CLASSES} classes: name another column with label=, or group the "
            "values with labels=."
        )


def _strip_label(label: str) -> str:
    """Remove outer spaces, fastText's prefix, and the brackets of a list of at most one label."""
    label = label.strip().removeprefix("__label__")
    single = re.fullmatch(r"""\[\s*(?:'([^']*)'|"([^"]*)"|(-?[\d.]+|True|False))?\s*\]""", label)
    return "".join(single.groups("")).strip() if single else label


def _find_totals(
    texts: pd.Series, codes: np.ndarray, found: list[str], is_kept: np.ndarray
) -> np.ndarray:
    """Mark the closing rows that pair a word such as "Total" with a number that is no class."""
    is_total, counts = np.zeros(len(texts), bool), np.bincount(codes[is_kept])
    for index in np.flatnonzero(is_kept)[1:][::-1][:5]:
        text, label = texts.iloc[index], found[codes[index]]
        pairs = [(text, label), (label, text)]
        is_summary = any(re.fullmatch(TOTAL, a) and re.match(NUMBER, b) for a, b in pairs)
        is_review = text.casefold() in ("average", "mean") and re.fullmatch("[1-5]", label)
        if counts[codes[index]] > 1 or is_review or not is_summary:
            break
        is_total[index] = True
    return is_total


def _map_labels(found: list[str], labels: Labels | None) -> list[str | None]:
    """Return the class of each label, or None to leave its rows out."""
    keys, mapping = [normalize_label(label) for label in found], normalize_mapping(labels)
    pairs = list(zip(found, keys, strict=True))
    if callable(labels):  # it receives booleans, numbers, or else strings
        if set(keys) <= {"true", "false"}:
            classes = [labels(key == "true") for key in keys]
        else:
            classes = [labels(label if isinstance(key, str) else key) for label, key in pairs]
    elif not _renames_classes(labels):
        classes = [mapping.get(key, label) for label, key in pairs]
        if lists := [each for each in classes if each and re.fullmatch(r"\[.*[,'\"].*\]", each)]:
            raise ValueError(
                f"A row has several labels, {lists[0][:60]}, and a review can have only one. "
                "Flatten the lists and pass a DataFrame, or map each list to a class with labels=."
            )
    elif unmapped := sorted(set(keys) - set(mapping), key=str):
        given = dict(labels or {})
        require_class_count(unmapped)
        raise AmbiguousInputError(
            f"labels= has no entry for {unmapped[:20]}. Map each to a class, or to None.",
            ("To leave them out", {"labels": given | dict.fromkeys(unmapped)}),
            ("To keep them as classes", {"labels": given | {key: key for key in unmapped}}),
        )
    else:
        classes = [mapping[key] for key in keys]
    return [None if each is None else str(each) for each in classes]


def _find_outlier_labels(codes: np.ndarray, keys: dict[int, Any], has_function: bool) -> list:
    """Return the labels that are likelier a typo, a survey's question or a total than a class."""
    counts: Counter[Any] = Counter()
    for code, count in pd.Series(codes).value_counts().items():
        counts[keys[code]] += count
    words = [key for key in counts if isinstance(key, str)]
    numbers = [key for key in counts if not isinstance(key, str)]
    first, last = keys[codes[0]], keys[codes[-1]]
    outliers = words if sum(counts[word] for word in words) < len(codes) / 20 else []
    if first in words and counts[first] == 1 and len(counts) < len(codes):
        is_longest = all(first.count(" ") > word.count(" ") for word in words if word != first)
        outliers = outliers or ([first] if is_longest or is_column_name(first) else [])
    outliers = [] if has_function else outliers  # a function decides about words itself
    scale = [number for number in numbers if number != last]
    is_whole_stars = len(codes) > 3 and all(number in range(-10, 11) for number in scale)
    is_off_scale = last in numbers and scale and (last % 1 or last > max(10, 2 * max(scale)))
    return [*outliers, last] if is_whole_stars and is_off_scale and counts[last] == 1 else outliers

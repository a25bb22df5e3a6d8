"""Choosing the text and label columns: by request, by a known name, or by elimination."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import NoReturn
lazy import difflib

import numpy as np

from ..validation import MAX_CLASSES
from .options import AmbiguousInputError, ColumnKey, ReadOptions, Suggestion, format_excerpt
from .patterns import DATE, LABEL_WORD, MISSING, SENTIMENT, has_name, has_word
from .table import RawTable

SAMPLE_ROWS = 2000
WORD_START = r" [^\W\d_]|[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]"  # Thai and CJK have no spaces
CODE = r"(?=.*[\d_/@])[!-~]+"
RATING = r"[-+]?(10|\d)([.,]\d+)?(/\d+| (stars?|out of \d+)\D*)?"  # 4, 4.5, 4/5, 4 stars
RECORDS = r"""(?s)\[?\{["'].*\}\]?|\[\]"""
VERDICT = r"verdict(_\d+)?"  # from label_file: a model's answer, not a label
FLATTEN = "Flatten it to one row per review, as with pandas.json_normalize, and pass the DataFrame."


@dataclass(eq=False)
class Column:
    """A column, and what a sample of its cells shows."""

    position: int
    name: str  # "" if it has none
    sample: list[str]

    @property
    def title(self) -> str:
        return self.name or f"column {self.position + 1}"

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(filter(None, self.sample))

    @cached_property
    def examples(self) -> list[str]:
        return [value[:1000] for value in list(self.counts)[:100]]

    @cached_property
    def mean_word_count(self) -> float:
        """The mean over distinct values. A date, a URL or a code such as "A17" has no words."""
        texts = [text for text in self.examples if not re.fullmatch(f"{DATE}|{CODE}", text)]
        return len(re.findall(WORD_START, " " + " ".join(texts))) / max(len(self.examples), 1)

    @cached_property
    def is_prose(self) -> bool:
        """Whether many words after the first are in lower case, unlike in names and titles."""
        starts = [start[-1] for text in self.examples for start in re.findall(WORD_START, text)]
        lower_count = sum(not letter.isupper() for letter in starts)
        threshold = max(len(starts) / 3, len(self.examples) / 4)
        return self.mean_word_count > 0 and lower_count > threshold

    @property
    def is_categorical(self) -> bool:
        max_count = min(MAX_CLASSES, max(2, len(self.sample) * 0.7))
        return 1 < len(self.counts) <= max_count and not self.matches(DATE)

    @cached_property
    def is_id(self) -> bool:
        """Whether it is named as an id, or has distinct codes that are too many to be ratings."""
        if has_name(self.name, "id"):
            return not self.has_label_name
        are_codes = len(self.counts) == len(self.sample) and self.matches(rf"(?!{DATE})\S*\d\S*")
        is_counter = self.sample[:3] in (["0", "1", "2"], ["1", "2", "3"])
        return are_codes and (is_counter or not self.matches(RATING))

    @cached_property
    def has_sentiment(self) -> bool:
        """Whether its values are ratings, or words such as "positive" or "yes"."""
        return len(self.counts) <= 25 and self.matches(f"{LABEL_WORD}|[ynYN]|{RATING}")

    @property
    def has_free_text(self) -> bool:
        is_label = self.has_sentiment or (self.has_label_name and self.is_categorical)
        return self.mean_word_count > 0 and not is_label

    @property
    def has_records(self) -> bool:
        return self.matches(RECORDS) and set(self.counts) != {"[]"}

    @property
    def has_label_name(self) -> bool:
        name = re.sub(r"(?i)[ _]index$", "", self.name)
        is_known = has_name(name, "label", "rating") or has_name(name, "class", is_exact=True)
        return is_known and not has_word(name, "metadata")

    def matches(self, pattern: str) -> bool:
        """Return whether nearly all values match `pattern`, apart from missing ones."""
        values = [value for value in list(self.counts)[:200] if not re.fullmatch(MISSING, value)]
        match_count = sum(self.counts[value] for value in values if re.fullmatch(pattern, value))
        return match_count > 0.9 * sum(self.counts[value] for value in values)


def list_columns(table: RawTable) -> list[Column]:
    """Return the columns that have a name or a filled cell."""
    row_count, names = len(table.cells), dict(enumerate(table.names or []))
    is_sampled = np.zeros(row_count, bool)
    indices = np.random.default_rng(0).choice(row_count, min(row_count, SAMPLE_ROWS), False)
    is_sampled[indices] = True
    columns = []
    for position, cells in table.cells.items():
        sample = [cell.strip() for cell in cells.array[is_sampled].to_numpy(object, na_value="")]
        if names.get(position) or any(sample) or cells.str.strip().str.len().any():
            columns.append(Column(position, names.get(position, ""), sample))
    return columns


def choose_columns(
    candidates: list[Column], columns: list[Column], options: ReadOptions
) -> tuple[list[Column], Column | None]:
    """Return the text columns and the label column. Only `candidates` are chosen unrequested."""
    texts = [_find_column("text", key, columns, options) for key in options.text_keys]
    label = None
    if options.label is not None:
        others = [column for column in columns if column not in texts]
        label = _find_column("label", options.label, others, options)
    if not texts:
        others = [column for column in candidates if column is not label]
        texts = [_choose_text(others, options.needs_label) or _raise_ambiguity("text", others)]
    if label is None and options.needs_label:
        others = [column for column in candidates if column not in texts]
        unused = [column for column in columns if column not in texts]
        label = _choose_label(others) or _raise_ambiguity("label", unused)
    for column in filter(None, [*texts, label]):
        if column.has_records:
            raise ValueError(f"{column.title!r} holds nested records. {FLATTEN}")
    return texts, label


def _choose_text(columns: list[Column], needs_label: bool) -> Column | None:
    """Return the column with a known name, or the only one that holds prose."""
    worded = [column for column in columns if column.has_free_text]
    prose = [column for column in worded if column.is_prose]
    named = [column for column in columns if has_name(column.name, "text", is_exact=True)]
    named = [column for column in named if column in worded] or named
    if len(named) == 1 and (named[0] in prose or not prose):
        return named[0]
    if len(columns) == 1:
        return columns[0]
    if not worded or any(column in worded for column in named):
        return None
    longest = max(worded, key=lambda column: column.mean_word_count * len(column.counts))
    others = [column for column in columns if column.mean_word_count and column is not longest]
    if any(_is_text_candidate(column, longest) for column in others):
        return None
    # Short texts are not prose, so every other column of words must be the label.
    are_labels = all(not column.has_free_text or column.is_categorical for column in others)
    return longest if longest in prose or (are_labels and len(others) <= needs_label) else None


def _is_text_candidate(column: Column, longest: Column) -> bool:
    """Return whether `column` could be the text instead of `longest`."""
    if has_word(column.name, "response"):
        return True
    is_short = column.mean_word_count < longest.mean_word_count / 3
    if not column.has_free_text or (is_short and has_name(column.name, "title")):
        return False
    if len(column.counts) <= min(len(longest.counts) / 2, 25) and column.mean_word_count <= 3:
        return False
    return column.is_prose or column.mean_word_count > 2.5 or has_word(longest.name, "response")


def _choose_label(columns: list[Column]) -> Column | None:
    """Return the column with a known name, or the only one apart from ids."""
    named = [column for column in columns if column.has_label_name]
    others = [column for column in columns if not column.is_id and column not in named]
    categorical = [column for column in others if column.is_categorical]
    if len(named) == 1:  # "label" is certain, but the values must support "score" or "class"
        candidates = [column for column in categorical if not has_word(column.name, "metadata")]
        is_supported = named[0].has_sentiment and not any(c.has_sentiment for c in candidates)
        is_certain = has_name(named[0].name, "label") or is_supported or not candidates
        return named[0] if is_certain else None
    if named or any(re.fullmatch(VERDICT, column.name) for column in columns):
        return None
    others = others or [column for column in columns if not has_name(column.name, "id")]
    if len(others) == 1:
        return None if others[0].matches(DATE) else others[0]
    if len(categorical) != 1:
        return None
    only = categorical[0]  # that alone is not enough: it could be an airline or a shop
    has_clear_values = only.matches(SENTIMENT) or (only.has_sentiment and not only.name)
    return only if has_clear_values or has_name(only.name, "topic", is_exact=True) else None


def _find_column(role: str, key: ColumnKey, columns: list[Column], options: ReadOptions) -> Column:
    """Return the column whose name is `key`, or else whose position is."""
    folded = str(key).strip().casefold()
    matches = (
        [column for column in columns if column.name == key]
        or [column for column in columns if column.title.casefold() == folded]
        or [column for column in columns if column.position == key]
    )
    if len(matches) == 1:
        return matches[0]
    titles = {column.title.casefold(): column for column in columns}
    close = [titles[title] for title in difflib.get_close_matches(folded, titles, 1, 0.75)]
    suggestions = _suggest_columns(role, matches or close or columns)
    if role == "text" and len(options.text_keys) > 1:  # the other text columns stay
        for _, changes in suggestions:
            changes["text"] = [changes["text"] if k == key else k for k in options.text_keys]
    available = [column.title for column in columns[:50]]
    message = f"{role}={key!r} matches {len(matches) or 'none'} of the free columns {available}."
    raise AmbiguousInputError(message, *suggestions)


def _raise_ambiguity(role: str, columns: list[Column]) -> NoReturn:
    ids = [column for column in columns if column.is_id and has_name(column.name, "id")]
    columns = [column for column in columns if column not in ids and not column.matches(DATE)]
    if not columns:
        raise ValueError(f"No column but ids and dates is left to be the {role}. Add one.")
    titles = [column.title for column in columns[:50]]
    message = f"It is unclear which of {titles} is the {role}. Pass {role}=."
    if role == "label" and any(re.fullmatch(VERDICT, title) for title in titles):
        message += " A 'verdict' from label_file is a model's own answer, unless it was corrected."
    if nested := [column for column in columns if column.has_records]:
        message += f" {nested[0].title!r} holds nested records. {FLATTEN}"
    raise AmbiguousInputError(message, *_suggest_columns(role, columns))


def _suggest_columns(role: str, columns: list[Column]) -> list[Suggestion]:
    """Suggest the plausible columns, the likeliest first. The order never decides anything."""

    def score(column: Column) -> tuple:
        if role == "text":
            is_named = has_name(column.name, "text", is_exact=True) and not column.is_categorical
            is_named |= column.name.casefold() in ("answer", "response")
            word_count = column.mean_word_count * len(column.counts)
            return word_count > 0, is_named, column.is_prose, word_count
        is_sentiment = column.has_sentiment and not has_word(column.name, "metadata")
        is_plausible = (
            column.has_label_name or column.is_categorical or (is_sentiment and not column.is_id)
        )
        is_named = column.has_label_name or column.matches(SENTIMENT)
        return is_plausible, is_sentiment, is_named, -len(column.counts)

    plausible = [column for column in columns if score(column)[0]] or columns
    names = Counter(column.name for column in columns)
    suggestions: list[Suggestion] = []
    for column in sorted(plausible, key=score, reverse=True)[:10]:
        key = column.name if column.name and names[column.name] == 1 else column.position
        values = ", ".join(map(format_excerpt, column.examples[:2])) or "nothing"
        suggestions.append((f"{column.title!r} holds {values}", {role: key}))
    return suggestions

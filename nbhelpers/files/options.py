"""The caller's read options, and the errors that suggest options that work."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any
lazy import difflib

import numpy as np

from ..validation import InputError, truncate_text

type Labels = Mapping[Any, Any] | Callable[[Any], Any]
type ColumnKey = str | int
type Arguments = dict[str, Any]
type Suggestion = tuple[str, Arguments]  # a description, and the arguments to set (None removes)

OPTION_NAMES = ("text", "label", "labels", "encoding", "header", "sheet", "sep", "quote")
MAX_SUGGESTIONS = 5
MAX_ATTEMPTS = 20  # reads spent on verifying the suggestions of one error


class AmbiguousInputError(InputError):
    """A problem that an argument can resolve. `suggestions` has the likeliest first."""

    def __init__(self, message: str, *suggestions: Suggestion) -> None:
        super().__init__(message)
        self.suggestions = suggestions


class UnknownOptionError(AmbiguousInputError, TypeError):
    """A keyword argument that `load_reviews` does not take."""


@dataclass(frozen=True)
class ReadOptions:
    """The arguments of `load_reviews` that control reading. None means: detect."""

    text: ColumnKey | Sequence[ColumnKey] | None = None
    label: ColumnKey | None = None
    labels: Labels | None = None
    encoding: str | None = None
    header: bool | None = None
    sheet: str | None = None
    sep: str | None = None
    quote: str | None = None
    needs_label: bool = True

    @property
    def text_keys(self) -> list[Any]:
        """The requested text columns."""
        return [] if self.text is None else np.atleast_1d(np.array(self.text, object)).tolist()


def parse_options(arguments: Arguments, needs_label: bool) -> ReadOptions:
    """Validate `arguments`, from which those that are None have been removed."""
    for name, value in arguments.items():
        if name not in OPTION_NAMES:
            close = difflib.get_close_matches(name.lower(), OPTION_NAMES, 1, 0.5)
            renames = ["sep"] if name == "delimiter" else close
            raise UnknownOptionError(
                f"{name!r} is not an option. The options are {list(OPTION_NAMES)}.",
                *[(f"As {new!r}", {name: None, new: value}) for new in renames],
                ("Without it", {name: None}),
            )
    options = ReadOptions(**arguments, needs_label=needs_label)
    is_mapping = isinstance(options.labels, Mapping) or callable(options.labels)
    requirements = {
        "text": (bool(options.text_keys), "a column, or a non-empty list of columns"),
        "label": (np.isscalar(options.label), "one column's name or position"),
        "labels": (is_mapping, 'a dict, as in {0: "negative", 1: "positive"}, or a function'),
        "encoding": (isinstance(options.encoding, str), "a name, such as 'cp1252'"),
        "header": (isinstance(options.header, bool | np.bool_), "True or False"),
        "sep": (
            isinstance(options.sep, str) and options.sep not in ("", '"', "\r"),
            'a string such as ";"',
        ),
        "quote": (options.quote in ("", *"\"'`|~^$%*#"), 'one quote character, or "" for none'),
    }
    for name, (is_valid, expected) in requirements.items():
        if name in arguments and not is_valid:
            value, other = arguments[name], {"label": "labels", "labels": "label"}.get(name)
            swaps = [(f"As {other!r}", {name: None, other: value})] if other else []
            message = f"{name} must be {expected}, got {value!r}."
            raise AmbiguousInputError(message, *swaps, ("Without it", {name: None}))
    return options


def read_or_ask[T](read: Callable[[ReadOptions], T], arguments: Arguments, needs_label: bool) -> T:
    """Return `read(options)`, or raise an error that ends in the suggestions that work.

    Each suggestion is verified by reading with it. If it leads to another question, it is completed
    with the likeliest answer that works.
    """
    attempts = iter(range(MAX_ATTEMPTS))
    failures: list[str] = []

    def verify(current: Arguments, suggestions: Sequence[Suggestion]) -> Iterator[Suggestion]:
        for (description, changes), _ in zip(suggestions, attempts, strict=False):
            changed = _drop_none(current | changes)
            try:
                read(parse_options(changed, needs_label))
            except Exception as error:  # a labels function can raise anything on a wrong column
                failures.append(f"{description}: {error}")
                follow_ups = getattr(error, "suggestions", ())
            else:
                yield description, changed
                continue
            if completed := next(verify(changed, follow_ups), None):
                yield f"{description}. {completed[0]}", completed[1]

    arguments = _drop_none(arguments)
    try:
        return read(parse_options(arguments, needs_label))
    except AmbiguousInputError as error:
        error_type, lines, suggestions = type(error), [str(error)], error.suggestions
    verified: dict[str, str] = {}
    for description, changed in verify(arguments, suggestions):
        verified.setdefault(_format_line(changed, needs_label), description)
        if len(verified) == MAX_SUGGESTIONS:
            break
    for line, description in reversed(verified.items()):  # a reader sees the last line first
        lines += [f"  {description}:", f"      {line}"]
    if failures and not verified:
        lines.append(f"No option resolves this. {failures[0]}")
    raise error_type("\n".join(lines))


def choose_sheet(kind: str, names: list[str], candidates: list[str], sheet: str | None) -> str:
    """Return the sheet, archive member or JSON list to read: `sheet`, or the only candidate."""
    matches = candidates if sheet is None else [name for name in names if name == sheet]
    if len(matches) == 1:
        return matches[0]
    if not names:
        raise ValueError("It is empty.")
    likely = difflib.get_close_matches(str(sheet or ""), names) or candidates or names
    raise AmbiguousInputError(
        f"It holds {len(names):,} {kind}: {names[:20]}. Choose one with sheet=.",
        *[(f"To read {name!r}", {"sheet": name}) for name in likely],
    )


def format_excerpt(text: str, length: int = 60) -> str:
    """Return the start of `text`, in quotes."""
    return repr(truncate_text(text, length))


def _drop_none(arguments: Arguments) -> Arguments:
    return {name: value for name, value in arguments.items() if value is not None}


def _format_line(arguments: Arguments, needs_label: bool) -> str:
    """Return the notebooks' READ line, or the keyword arguments for `label_file`."""
    if needs_label:
        return f"READ = {_format_value(arguments)}"
    return ", ".join(f"{name}={_format_value(value)}" for name, value in arguments.items())


def _format_value(value: Any) -> str:
    """Return `value` as Python source."""
    if isinstance(value, Mapping):
        items = (f"{_format_value(key)}: {_format_value(item)}" for key, item in value.items())
        return "{" + ", ".join(items) + "}"
    if callable(value):
        return 'READ["labels"]'
    if np.ndim(value):
        return "[" + ", ".join(map(_format_value, value)) + "]"
    is_number = isinstance(value, Real | np.bool_) and np.isfinite(float(value))
    return str(value) if is_number or value is None else json.dumps(str(value), ensure_ascii=False)

"""Checks for the notebooks' exercises.

Each check compares the reader's function with an oracle on many seeded inputs, from small to large,
and reports the first difference. The oracles use other methods than the notebooks' solutions.
"""

import copy
import itertools
import math
import random
import re
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from numbers import Real
from typing import Any

import pandas as pd

from .display.report import Finding, say
from .validation import truncate_text

MAX_VALUE_LENGTH = 400  # characters of a value in a report


class _Mismatch(Exception):
    """A wrong answer. The arguments describe the input, the expected and the actual value."""


def check(test: Callable[[], object]) -> Finding:
    """Run a test of your own, without stopping the notebook while its exercise is unsolved.

    The checks for the notebooks' own exercises are in `nbhelpers.exercises`.

    Parameters
    ----------
    test : function
        It calls the reader's code, and makes assertions. A failed assertion is raised as usual.
        Code that is not written yet raises `NotImplementedError`.

    Returns
    -------
    Finding
        A sentence that says whether the exercise is solved.

    Examples
    --------
    >>> import nbhelpers as nb
    >>> def double(x):
    ...     raise NotImplementedError
    >>> def test_double():
    ...     assert double(2) == 4
    >>> nb.check(test_double)
    Not solved yet. Write your code, run its cell, then run this one again.
    """
    try:
        test()
    except NotImplementedError:
        return say("Not solved yet. Write your code, run its cell, then run this one again.")
    return say("Solved: your code passes the check.")


def check_bernoulli(bernoulli: Callable) -> Finding:
    """Check an implementation of Bernoulli Naive Bayes against exact fractions.

    Parameters
    ----------
    bernoulli : function
        `bernoulli(bag, bags, labels)` trains on the lists of words `bags` and their `labels`, and
        returns a dict of each class's posterior for the list of words `bag`.

    Returns
    -------
    Finding
        "Solved", or the first input that fails, with the expected and the actual value.

    Examples
    --------
    >>> from nbhelpers.exercises import check_bernoulli
    >>> check_bernoulli(lambda bag, bags, labels: {"fresh": 0.5, "rotten": 0.5})
    Not solved. Input: bernoulli(['fun'], [['fun'], ['dull']], ['fresh', 'rotten'])
    Expected: {'fresh': 0.8, 'rotten': 0.2}
    Actual: {'fresh': 0.5, 'rotten': 0.5}
    """

    def check_case(*arguments: list) -> None:
        expected = _compute_bernoulli_posteriors(*arguments)
        call = f"bernoulli({', '.join(map(repr, arguments))})"
        actual = _call_solution(bernoulli, arguments, call, repr(expected))
        if not _is_close(actual, expected):
            raise _Mismatch(call, repr(expected), repr(actual))

    return _run_cases(check_case, _generate_bernoulli_cases())


def _generate_bernoulli_cases() -> Iterator[tuple]:
    yield ["fun"], [["fun"], ["dull"]], ["fresh", "rotten"]
    rng = random.Random(0)
    words = ["fun", "dull", "great", "story", "slow", "warm", "flat", "cast"]
    for index in range(199):
        size = 2 + index // 30
        classes = ["fresh", "rotten"] if index < 100 else ["good", "mixed", "poor"]
        labels = classes + rng.choices(classes, k=size - 1)
        rng.shuffle(labels)
        bags = [rng.choices(words[:size], k=rng.randint(1, size)) for _ in labels]
        yield rng.choices([*words[:size], "unseen"], k=rng.randint(0, size)), bags, labels


def _compute_bernoulli_posteriors(bag: list, bags: list, labels: list) -> dict[str, float]:
    joint = {}
    for name in sorted(set(labels)):
        class_size = labels.count(name)
        joint[name] = Fraction(class_size, len(labels))
        for word in set(itertools.chain(*bags)):
            # The smoothed fraction of the class that agrees with `bag` about this word.
            agreeing = sum(
                label == name and (word in other) == (word in bag)
                for other, label in zip(bags, labels, strict=True)
            )
            joint[name] *= Fraction(agreeing + 1, class_size + 2)
    return {name: float(value / sum(joint.values())) for name, value in joint.items()}


def _is_close(actual: object, expected: dict[str, float]) -> bool:
    if not isinstance(actual, Mapping) or actual.keys() != expected.keys():
        return False
    return all(
        isinstance(actual[name], Real) and math.isclose(actual[name], value, rel_tol=1e-6)
        for name, value in expected.items()
    )


def check_stratified_split(stratified_split: Callable) -> Finding:
    """Check that a split keeps every row, keeps the class mix, and shuffles by its seed.

    Parameters
    ----------
    stratified_split : function
        `stratified_split(table, test_fraction, seed)` returns a training and a test DataFrame.
        A class's number of test rows may be rounded either way.

    Returns
    -------
    Finding
        "Solved", or the first input that fails, with the expected and the actual value.

    Examples
    --------
    >>> from nbhelpers.exercises import check_stratified_split
    >>> check_stratified_split(lambda table, test_fraction, seed: (table[:-4], table[-4:]))
    Not solved. Input: stratified_split(table, 0.25, 0), with rows per label {'a': 12, 'b': 4}
    Expected: test rows per label {'a': 3, 'b': 1}
    Actual: test rows per label {'a': 0, 'b': 4}
    """

    def check_case(table: pd.DataFrame, fraction: float, seed: int) -> None:
        sizes = _count_labels(table, table)
        call = f"stratified_split(table, {fraction}, {seed}), with rows per label {sizes}"

        def get_test_part(seed: int) -> pd.DataFrame:
            parts = _call_solution(
                stratified_split, (table, fraction, seed), call, "two DataFrames"
            )
            _require_partition(table, parts, call)
            return parts[1]

        test = get_test_part(seed)
        counts = _count_labels(test, table)
        if any(abs(counts[name] - fraction * size) > 0.999 for name, size in sizes.items()):
            expected = {name: round(fraction * size) for name, size in sizes.items()}
            raise _Mismatch(
                call, f"test rows per label {expected}", f"test rows per label {counts}"
            )
        if set(get_test_part(seed).text) != set(test.text):
            raise _Mismatch(call, "the same test rows from the same seed", "different rows")
        if len(table) > 60 and set(get_test_part(seed + 1).text) == set(test.text):
            raise _Mismatch(call, f"other test rows from seed {seed + 1}", "the same rows")

    return _run_cases(check_case, _generate_split_cases())


def _generate_split_cases() -> Iterator[tuple]:
    yield (
        pd.DataFrame({"text": list("ABCDEFGHIJKLMNOP"), "label": list(12 * "a" + 4 * "b")}),
        0.25,
        0,
    )
    rng = random.Random(0)
    for seed in range(1, 30):
        names = "abcd"[: rng.randint(2, 4)]
        labels = [name for name in names for _ in range(rng.randint(10, 10 + 4 * seed))]
        rng.shuffle(labels)
        texts = [f"review {number}" for number in range(len(labels))]
        index = rng.sample(range(1000), len(labels))  # as after filtering and shuffling
        table = pd.DataFrame({"text": texts, "label": labels}, index)
        yield table, rng.choice([0.1, 0.2, 0.25, 0.3, 0.5, 0.75]), seed


def _count_labels(part: pd.DataFrame, table: pd.DataFrame) -> dict[str, int]:
    labels = part.label.tolist()
    return {name: labels.count(name) for name in sorted(set(table.label))}


def _require_partition(table: pd.DataFrame, parts: Any, call: str) -> None:
    expected = "two DataFrames with the columns text and label"
    if not isinstance(parts, tuple | list) or len(parts) != 2:
        raise _Mismatch(call, expected, f"one {type(parts).__name__}")
    for part in parts:
        if not isinstance(part, pd.DataFrame):
            raise _Mismatch(call, expected, f"a part of type {type(part).__name__}")
        if not {"text", "label"} <= set(part.columns):
            raise _Mismatch(call, expected, f"a part with the columns {list(part.columns)}")
    rows = [row for part in parts for row in zip(part.text, part.label, strict=True)]
    found_count = len(set(rows) & set(zip(table.text, table.label, strict=True)))
    if not len(rows) == found_count == len(table):
        actual = f"{len(table) - found_count} rows missing, and {len(rows) - found_count} extra"
        raise _Mismatch(call, "each row, with its own label, in exactly one part", actual)


def check_small_stem(small_stem: Callable) -> Finding:
    """Check a stemmer against the rules of the exercise, on real and on generated words.

    Parameters
    ----------
    small_stem : function
        `small_stem(word)` returns the word without its suffix.

    Returns
    -------
    Finding
        "Solved", or the first input that fails, with the expected and the actual value.

    Examples
    --------
    >>> from nbhelpers.exercises import check_small_stem
    >>> check_small_stem(lambda word: word.removesuffix("ing"))
    Not solved. Input: small_stem('thing')
    Expected: 'thing'
    Actual: 'th'
    """

    def check_case(word: str) -> None:
        call, expected = f"small_stem({word!r})", _stem_by_pattern(word)
        actual = _call_solution(small_stem, (word,), call, repr(expected))
        if not isinstance(actual, str) or actual != expected:
            raise _Mismatch(call, repr(expected), repr(actual))

    return _run_cases(check_case, _generate_stem_cases())


def _generate_stem_cases() -> Iterator[tuple]:
    real_words = """acting thing acted acts badly film feelings stunning flopped thrilled missed
        oddly mess was red only bed used eggs singing kingdom supposedly buzzed a"""
    yield from ((word,) for word in real_words.split())
    rng = random.Random(0)
    for _ in range(2000):
        stem = "".join(rng.choices("adegilnpsty", k=rng.randint(1, 5)))
        doubled = stem[-1] * rng.randint(0, 1)
        suffixes = rng.choices(["ing", "ed", "ly", "s"], k=rng.randint(0, 2))
        yield (stem + doubled + "".join(suffixes),)


def _stem_by_pattern(word: str) -> str:
    rules = [r"(.+([^ls]))\2(?:ing|ed)", r"(.{3,})(?:ing|ed|ly)", r"(.{2,}[^s])s"]
    matches = (re.fullmatch(rule, word) for rule in rules)
    return next((match[1] for match in matches if match), word)


def _call_solution(function: Callable, arguments: tuple, call: str, expected: str) -> Any:
    """Call the reader's function on copies of `arguments`. An exception is a wrong answer."""
    try:
        return function(*copy.deepcopy(arguments))
    except NotImplementedError:
        raise
    except Exception as error:
        raise _Mismatch(call, expected, f"raised {type(error).__name__}: {error}") from None


def _run_cases(check_case: Callable[..., None], cases: Iterator[tuple]) -> Finding:
    all_cases = list(cases)
    try:
        for arguments in all_cases:
            check_case(*arguments)
    except NotImplementedError:
        return say("Not solved yet. Write the function, then run this cell again.")
    except _Mismatch as mismatch:
        lines = (" ".join(value.splitlines()) for value in mismatch.args)
        call, expected, actual = (truncate_text(line, MAX_VALUE_LENGTH) for line in lines)
        return say(f"Not solved. Input: {call}\nExpected: {expected}\nActual: {actual}")
    return say(f"Solved: your code is right on all {len(all_cases):,} inputs.")

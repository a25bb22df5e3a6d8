"""Each check passes the notebook's solution and other right answers, and reports wrong ones."""

import re
from collections import Counter
from math import exp, log

import nbformat
import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import BernoulliNB

import nbhelpers as nb
from nbhelpers import exercises
from rerun import NOTEBOOK_PATHS

NAMES = ["bernoulli", "stratified_split", "small_stem"]  # in the order of the notebooks
MISTAKES = {
    "bernoulli": [
        ("else 1 - p", "else 1"),
        ("size + 2", "size + len(vocabulary)"),
        ("size + 2", "size + len(set(labels))"),
        ("update(set(each))", "update(each)"),
        ("log(size / len(labels))", "0"),
        ("for each in bags for", "for each in [*bags, bag] for"),
        ("log(p if word in bag else 1 - p)", "bag.count(word) * log(p) or log(1 - p)"),
        (" / sum(relative.values())", ""),
        ("for c in score}\n    return", 'for c in ("fresh", "rotten")}\n    return'),
    ],
    "stratified_split": [
        ("random_state=seed", "random_state=0"),
        ("random_state=seed", "random_state=None"),
        (".sample(frac=1, random_state=seed)", ""),
        ("frac=1,", "frac=1, replace=True,"),
        ("rows.iloc[cut:]", "rows"),
        ("rows.iloc[cut:]", "rows.iloc[cut + 1 :]"),
        ("len(rows) * test_fraction", "len(rows) * 0.25"),
        ("len(rows) * test_fraction", "len(rows) * (1 - test_fraction)"),
        ("table.label.unique()", '"ab"'),
        ("pd.concat(test_parts)", "test_parts"),
        ("pd.concat(test_parts)", "pd.concat(test_parts)[['text']]"),
        ("return pd.concat(train_parts), ", "return "),
    ],
    "small_stem": [
        (">= 3", ">= 2"),
        (">= 3", "> 3"),
        ("len(stem) >= 3", '(len(stem) >= 3 or word == "thing")'),
        (' and not word.endswith("ss")', ""),
        ('not in "ls"', 'not in "s"'),
        ('not in "ls"', 'not in "l"'),
        ('ending in ("ing", "ed") and ', ""),
        ("word.removesuffix(ending)", "word.rstrip(ending)"),
        ("word.removesuffix(ending)", 'word.replace(ending, "")'),
        ("if doubled else stem", "if doubled else small_stem(stem)"),
        ("    return word\n", ""),
    ],
}


def load_solution(name, old="", new=""):
    """Return the function in a notebook's folded solution, after one replacement."""
    cells = nbformat.read(NOTEBOOK_PATHS[NAMES.index(name)], 4).cells
    [source] = [*re.findall(r"(?s)```python\n(.*?)```", cell.source) for cell in cells]
    assert old in source
    namespace = {"Counter": Counter, "exp": exp, "log": log, "pd": pd}
    exec(source.replace(old, new), namespace)
    return namespace[name]


def run_check(name, function):
    return getattr(exercises, f"check_{name}")(function).text


@pytest.mark.parametrize("name", NAMES)
def test_folded_solution_passes(name):
    assert run_check(name, load_solution(name)).startswith("Solved")


@pytest.mark.parametrize("name, old, new", [(n, *m) for n, each in MISTAKES.items() for m in each])
def test_wrong_solution_gets_three_line_report(name, old, new):
    report = run_check(name, load_solution(name, old, new))
    assert re.fullmatch(rf"Not solved\. Input: {name}\(.+\nExpected: .+\nActual: .+", report)


def test_constant_answer_is_refused():
    for answer in ({"fresh": 96 / 221, "rotten": 125 / 221}, {"fresh": 0.8, "rotten": 0.2}):
        assert exercises.check_bernoulli(lambda *_, a=answer: a).text.startswith("Not solved.")


@pytest.mark.parametrize("name", NAMES)
def test_exception_is_reported_without_traceback(name):
    def raise_error(*_):
        raise KeyError("oops")

    assert run_check(name, raise_error).splitlines()[2:] == ["Actual: raised KeyError: 'oops'"]


@pytest.mark.parametrize("name", NAMES)
def test_unwritten_solution_is_not_an_error(name):
    def raise_error(*_):
        raise NotImplementedError

    assert run_check(name, raise_error).startswith("Not solved yet")


def test_bernoulli_oracle_agrees_with_scikit_learn():
    def bernoulli(bag, bags, labels):
        vectorizer = CountVectorizer(analyzer=list)
        model = BernoulliNB().fit(vectorizer.fit_transform(bags), labels)
        [posteriors] = model.predict_proba(vectorizer.transform([bag]))
        return dict(zip(model.classes_, posteriors, strict=True))

    assert run_check("bernoulli", bernoulli).startswith("Solved")


def test_split_check_accepts_other_right_answers():
    def split_by_new_column(table, test_fraction, seed):
        test = table.groupby("label").sample(frac=test_fraction, random_state=seed)
        table["in_test"] = table.index.isin(test.index)
        return table[~table.in_test].reset_index(), test

    def split_by_scikit_learn(table, fraction, seed):
        return train_test_split(table, test_size=fraction, random_state=seed, stratify=table.label)

    round_down = load_solution("stratified_split", "round(", "int(")
    for function in (split_by_new_column, split_by_scikit_learn, round_down):
        assert run_check("stratified_split", function).startswith("Solved")


def test_check_runs_a_test_function():
    assert nb.check(lambda: None).text.startswith("Solved")
    with pytest.raises(ZeroDivisionError):
        nb.check(lambda: 1 / 0)

"""Computed sentences."""

import html
import re

import pandas as pd
import pytest

import nbhelpers as nb


@pytest.mark.parametrize("text", ["<b>loud</b>", "</blockquote><img src=x>", "fish &amp; chips"])
def test_say_escapes_html(text):
    markup = nb.say(text)._repr_html_()
    opening_tag, content = re.fullmatch("(<blockquote.*?>)(.*)</blockquote>", markup).groups()
    assert "<" not in content and html.unescape(content) == text
    assert "mathjax_ignore" in opening_tag


def test_say_keeps_line_breaks():
    assert ">one<br>two<" in nb.say("one\ntwo")._repr_html_()


@pytest.mark.parametrize(
    "difference, significant, expected",
    [
        (0.012, True, "gains 1.2 points, a significant difference"),
        (-0.004, False, "loses 0.4 points, which may be chance"),
        (0.0, False, "scores about the same"),
    ],
)
def test_verdict(difference, significant, expected):
    assert nb.verdict(pd.Series({"difference": difference, "significant": significant})) == expected


@pytest.mark.parametrize(
    "significant, expected",
    [
        ([], "There is only one row, so nothing to compare."),
        ([False, False], "No difference from a is significant: each may be chance."),
        ([True, True], "Significant against a: “b” loses 2.0 points; “c” gains under 0.1 points."),
        (
            [True, False],
            "Significant against a: “b” loses 2.0 points. Any other difference may be chance.",
        ),
    ],
)
def test_findings(significant, expected):
    results = pd.DataFrame({"difference": [0, -0.02, 0.0002]}, list("abc"))[: 1 + len(significant)]
    results = results.assign(significant=[False, *significant])
    results.attrs["against"] = "a"
    assert nb.findings(results).text == expected


def test_winner_reports_tie_despite_rounding_error():
    assert nb.winner(pd.Series({"a": 0.3, "b": 0.1 + 0.2, "c": 0.3})) == "a tie between a, b and c"
    assert nb.winner(pd.Series({"a": 0.3, "b": 0.30001})) == "b"


def build_results(**accuracies):
    accuracy = pd.Series(accuracies)
    difference = accuracy - accuracy.iloc[0]
    results = accuracy.to_frame("accuracy").assign(
        low=accuracy - 0.0096,
        high=accuracy + 0.009,
        macro_f1=0.5,
        difference=difference,
        difference_low=difference - 0.01,
        difference_high=difference + 0.02,
    )
    results.attrs["against"] = accuracy.index[0]
    return results


def test_describe_best_finds_the_best_row_at_any_position():
    assert nb.describe_best(build_results(base=0.7, best=0.8, mine=0.75)).text == (
        "The highest score measured here is that of “best”: 80.0% (95% interval 79.0% to 80.9%; "
        "mean F1 0.50). It is 10.0 points above “base” (9.0 to 12.0). Next is “mine”, at 75.0%."
    )


def test_describe_best_reports_tie():
    text = nb.describe_best(build_results(base=0.8, mine=0.8)).text
    assert text.endswith("Level with it is “mine”, at 80.0%.")


def test_describe_best_does_not_compare_the_baseline_with_itself():
    text = nb.describe_best(build_results(base=0.8, mine=0.7)).text
    assert "that of “base”" in text and text.endswith("0.50). Next is “mine”, at 70.0%.")


@pytest.mark.parametrize(
    "accuracies, expected",
    [
        ([], "0.50)."),
        ([0.814], "Every quoted figure is below its interval."),
        ([0.814, 0.815, 0.835], "above its interval: c. Quoted figures within its interval: b."),
    ],
)
def test_describe_best_ranks_quoted_figures_by_the_printed_interval(accuracies, expected):
    published = pd.DataFrame({"accuracy": accuracies}, list("abc")[: len(accuracies)])
    text = nb.describe_best(build_results(only=0.825), published).text
    assert "81.5% to 83.4%" in text and text.endswith(expected)

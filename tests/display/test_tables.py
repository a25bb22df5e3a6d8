"""The summary of a data set, and the HTML of tables."""

import re

import pandas as pd

import nbhelpers as nb
from nbhelpers.display.tables import format_table_html


def get_summary(reviews):
    return nb.summarize(reviews)[""].to_dict()


def test_summary_shows_first_review_and_unused_columns():
    frame = pd.DataFrame({"id": [1, 2, 3], "review": ["", " Loved it ", "Too salty"], "label": 1})
    summary = get_summary(nb.load_reviews(frame.assign(town="Lyon"), warn=False))
    assert (summary["first review"], summary["its label"]) == ("Loved it", "1")
    assert summary["columns not used"] == "id, town"
    assert (summary["rows skipped"], summary["rows kept"]) == ("1 without text", "2")


def test_summary_of_plain_table_counts_duplicates():
    long_text = "word " * 100
    table = pd.DataFrame({"text": [long_text, "Good", "good", "Bad"], "label": list("aabb")})
    summary = get_summary(table)
    assert "source" not in summary and summary["first review"] == long_text[:300] + "…"
    assert summary["classes"] == "a: 2 (50%), b: 2 (50%)"
    assert summary["rows that repeat a text"] == "1"
    assert summary["texts whose duplicates differ in label"] == "1"


def test_summary_names_all_merged_sources():
    assert get_summary(nb.load_reviews(["imdb", "yelp"]))["source"] == "imdb; yelp"


def test_summary_of_labelled_file_counts_verdicts():
    labelled = pd.DataFrame({"comment": list("abcd"), "verdict_2": [10, "needs a human", 2, 10]})
    labelled.attrs = {"read": [{"source": "new.csv"}], "verdict_column": "verdict_2"}
    assert get_summary(labelled) == {
        "source": "new.csv",
        "rows kept": "4",
        "verdicts": "2: 1 (25%), 10: 2 (50%), needs a human: 1 (25%)",
    }


def test_only_text_cells_are_boxed_and_they_stay_escaped():
    table = pd.DataFrame({"text": ["</td><b>x", "جيد"], "p": [-1.5e-9, None], "n": [1, 2]})
    markup = format_table_html(table)
    boxes = re.findall(
        '<div dir="auto" style="text-align: start; max-height.*?">(.*?)</div>', markup
    )
    assert boxes == ["&lt;/td&gt;&lt;b&gt;x", "جيد"]
    assert re.findall('<th style="text-align: start">(.*?)<', markup) == ["text"]
    assert format_table_html(pd.DataFrame({"": ["none", "10,662"]})).count('dir="auto"') == 2

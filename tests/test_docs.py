"""The README's example runs, and its figures are what the code gives."""

import re
from pathlib import Path

import pandas as pd
import pytest

import nbhelpers as nb
from nbhelpers import Features, NaiveBayes, NBLogistic
from nbhelpers.bundled import DATA_SETS

ROOT = Path(__file__).parent.parent
README = (ROOT / "README.md").read_text("utf-8")
GUIDE = (ROOT / "nbhelpers" / "README.md").read_text("utf-8")
MODELS = {  # in the order of the README's rows
    "baseline": NaiveBayes(),
    "clean-up": NaiveBayes(Features(stop_words=True, min_length=3, lemmatize=True, stem=True)),
    "pairs": NaiveBayes(Features(binary=True, punctuation=True, ngrams=2)),
    "no lexicons": NBLogistic(lexicons=False),
    "default": NBLogistic(),
    "encoder": NBLogistic(encoder="intfloat/e5-small-v2"),
}


def read_table(heading):
    lines = README[README.index(f"| {heading}") :].split("\n\n")[0].splitlines()
    return [line.strip("| ").split(" | ") for line in lines[2:]]


def measure_results(data):
    runs = [nb.compare(MODELS, nb.load_reviews(data), 10, seed) for seed in range(3)]
    mean = sum(run[["accuracy", "low", "high"]] for run in runs) / len(runs) * 100
    return [f"{row.accuracy:.1f} ± {(row.high - row.low) / 2:.1f}" for row in mean.itertuples()]


def test_readme_workflow_runs():
    nb.load_reviews("yelp").to_csv("my_reviews.csv", index=False)
    Path("new_reviews.csv").write_text(
        "id,shop,comment\n007,A,Lovely food\n008,A,\n009,B,Rude and slow\n"
    )
    workflow, shares, *_ = re.findall(r"(?s)```python\n(.*?)```", README)
    exec(workflow + shares, names := {})
    written = pd.read_excel("labelled.xlsx", dtype=str, engine="openpyxl")
    assert written.id.tolist() == ["007", "008", "009"]
    assert written.verdict.tolist() == ["positive", "needs a human", "negative"]
    assert names["complaint_share"]["A"] < 0.2 < 0.8 < names["complaint_share"]["B"]


def test_guide_lists_every_public_name():
    assert [name for name in nb.__all__ if f"`{name}`" not in GUIDE] == []


@pytest.mark.parametrize("page", ["README.md", "nbhelpers/README.md", "CHANGELOG.md"])
def test_links_resolve(page):
    for file, anchor in re.findall(
        r"\]\((?!http)([^#)]*)#?(.*?)\)", (ROOT / page).read_text("utf-8")
    ):
        target = (ROOT / page).parent / file if file else ROOT / page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("column, data", list(enumerate(DATA_SETS, 1)))
def test_readme_results_are_current(column, data):
    assert [row[column] for row in read_table("Measured here")] == measure_results(data)


def test_readme_quotes_bundled_figures():
    figures = nb.quoted("rotten_tomatoes").accuracy.items()
    assert read_table("Quoted") == [[name, f"{100 * x:.1f}"] for name, x in figures]

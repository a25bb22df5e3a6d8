"""Notebook v1 says only what is true, whatever the reader edits."""

from fractions import Fraction

import pandas as pd
import pytest

import nbhelpers as nb

SENTENCE = "A clever and moving story, but the ending is a mess."
LOAD, SPLIT, FIT = "nb.load_data", "train, validation, test =", "model = NaiveBayes(Features()"
EXPLAIN, LAST_CHART = "plot_explanation", "majority = {"


def fit_model(open_notebook, **parameters):
    return open_notebook("v1", **parameters).run_all(until=SPLIT).run_cells(FIT)


def test_pencil_example_matches_the_code(open_notebook):
    v1 = open_notebook("v1", DATA="yelp").run_all(until="def add_twins")
    prior, likelihood = v1["train_naive_bayes"](v1["tiny_bags"], v1["tiny_labels"], Fraction(1))
    rows = [line.strip("| ").split(" | ") for line in v1.prose.splitlines() if line[:2] == "| "]
    assert len(rows[1:]) == len(likelihood["fresh"]) == 4
    for word, *figures in rows[1:]:
        assert [*map(Fraction, figures[1::2])] == [likelihood[c][word] for c in ("fresh", "rotten")]
        classes = v1["tiny_texts"][:3], v1["tiny_texts"][3:]
        assert [*map(int, figures[::2])] == [" ".join(c).split().count(word) for c in classes]
    assert prior == {"fresh": 3 / 5, "rotten": 2 / 5}
    assert "**2/5 for fresh and 3/5 for rotten**" in v1.prose and "3/5 grows to 27/35" in v1.prose
    assert v1.get_result("question = ").rotten.item() == pytest.approx(3 / 5)
    assert v1.get_result("def add_twins").rotten.item() == pytest.approx(27 / 35)


@pytest.mark.parametrize("total, is_equal", [("len(vocabulary)", True), ("7", False)])
def test_classifier_by_hand_is_compared_with_the_package(open_notebook, total, is_equal):
    v1 = open_notebook("v1", DATA="yelp").replace_code("* len(vocabulary)", f"* {total}")
    table = v1.run_all(until="by_hand =").get_result("by_hand =")
    assert (table["by hand"].tolist() == pytest.approx(table.NaiveBayes.tolist())) == is_equal


def test_other_features_change_the_model_but_not_write_up_b(open_notebook):
    v1 = open_notebook("v1", DATA="yelp")
    v1.replace_code("(Features(), alpha", "(Features(stem=True, ngrams=2), alpha").run_all()
    assert "; the end: " in v1.describe_chart(EXPLAIN)
    assert f"Our model, test set: {v1['result'].accuracy:.1%}" in v1.describe_chart(LAST_CHART)
    assert "unknown words tie: 27." in v1.describe_chart("results_b =")


def test_one_cell_updates_both_table_and_chart(open_notebook):
    v1 = fit_model(open_notebook).replace_code(SENTENCE, "Not bad at all").run_cells(EXPLAIN)
    assert v1.get_result(EXPLAIN).verdict.tolist() == ["rotten", "needs a human"]
    pulls = v1["model"].explain("Not bad at all").pull
    assert 0 < pulls["not"] < pulls["bad"] / 4  # as the answer to exercise 1 says
    assert f"bad: {pulls['bad']:.2f} for rotten" in v1.describe_chart(EXPLAIN)


def test_alpha_changes_the_pull_as_exercise_2_says(open_notebook):
    v1, pulls = fit_model(open_notebook).replace_code(SENTENCE, "strenuously"), []
    for old, new in ((1, 0.01), (0.01, 10), (10, 0)):
        v1.replace_code(f"(), alpha={old})", f"(), alpha={new})").run_cells(FIT, EXPLAIN)
        pulls.append(v1.describe_chart(EXPLAIN).split("strenuously: ")[1].split()[0])
    assert float(pulls[0]) > 4 and 0 < float(pulls[1]) < 0.3 and pulls[2] == "infinite"


def test_name_alone_changes_the_verdict(open_notebook):
    verdicts = fit_model(open_notebook).run_cells("names =").get_result("names =").verdict
    assert verdicts.tolist() == ["rotten", "rotten", "fresh", "fresh"]


def test_old_model_on_new_data_names_both(open_notebook):
    v1 = fit_model(open_notebook, DATA="imdb")
    v1.parameters["DATA"] = "yelp"
    v1.run_cells("DATA =", LOAD, SPLIT, "say(result)", "plot_confusion", LAST_CHART)
    assert "trained on imdb, tested on yelp" in v1.get_result("say(result)").text
    assert "Data: yelp, after training on imdb." in v1.describe_chart("plot_confusion")
    assert "mixes data sets: yelp; yelp, after training on imdb." in v1.describe_chart(LAST_CHART)


def test_official_test_set_is_scored_whole_and_never_trained_on(open_notebook):
    yelp = nb.load_reviews("yelp")
    yelp[:800].to_csv("train.csv", index=False)
    yelp[700:].to_csv("test.csv", index=False)
    v1 = fit_model(open_notebook, DATA="train.csv", TEST="test.csv")
    v1.run_cells("say(result)", LAST_CHART)
    bags = yelp.text.map(lambda text: tuple(nb.Features().words(text)))
    result, rest = v1["result"], yelp[~bags.isin(bags[700:])]
    assert result.correct + result.incorrect + result.undecided == 300
    assert set(pd.concat([v1["train"], v1["validation"]]).text) <= set(rest.text)
    expected = nb.evaluate(nb.NaiveBayes().fit(rest.text, rest.label), yelp[700:]).accuracy
    chart = v1.describe_chart(LAST_CHART)
    assert f"as in papers: {expected:.1%}" in chart
    assert "Data: test.csv, after training on train.csv." in chart
    assert f"trained and tested on: {800 - len(rest)}." in chart


def test_balancing_trades_accuracy_for_recall(open_notebook):
    v1 = fit_model(open_notebook).run_section("When a class is rare")
    assert (v1["imbalanced"].label == v1["rare_class"]).mean() == pytest.approx(0.1, abs=0.005)
    table = v1.get_result("for balanced in")
    change = table["balanced=True"] - table["balanced=False"]
    assert change["accuracy"] < 0 and change[f"recall of {v1['rare_class']}"] > 0.3


def test_accuracy_with_ties_matches_direct_multiplication(open_notebook):
    v1 = open_notebook("v1", DATA="yelp").run_all(until="tokenize = ")
    v1.run_section("Write-up B: how to lose to a coin")
    train, validation, tokenize = v1["train_b"], v1["validation_b"], v1["tokenize"]
    scores = {}
    for label, texts in train.groupby("label").text:
        frequencies = texts.map(tokenize).map(set).explode().value_counts() / len(texts)
        scores[label] = validation.text.map(
            lambda text, p=frequencies: p.reindex(set(tokenize(text)), fill_value=0).prod()
        )
    lead = (scores["positive"] - scores["negative"]).where(validation.label == "positive")
    lead = lead.fillna(scores["negative"] - scores["positive"])
    assert v1["accuracy_with_ties"] == pytest.approx((lead > 0).mean(), abs=0.006)

"""Notebook v3 names each model correctly, and puts its model to work."""

import re
from pathlib import Path

import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn.naive_bayes import GaussianNB

import nbhelpers as nb
from nbhelpers import Features, NaiveBayes

IMPORTS, LOAD, RECIPES, FINAL = "import Counter", "nb.load_data", "recipes = {", "final ="
CLOSING_SECTION = "The results against the references"


def load_recipes(open_notebook, **parameters):
    return (
        open_notebook("v3", **parameters).replace_code("(10, 20)", "(3, 3)").run_all(until=RECIPES)
    )


def assert_findings_match(finding, table):
    changes = re.findall(r"“(.*?)” (gains|loses) ([\d.]+) points", finding.text)
    assert changes and [name for name, *_ in changes] == list(table.index[table.significant])
    for name, direction, size in changes:
        points = float(size) if direction == "gains" else -float(size)
        assert points == pytest.approx(100 * table.difference[name], abs=0.051)


def test_added_recipe_gets_its_own_bar_and_name(open_notebook):
    v3 = load_recipes(open_notebook, DATA="yelp")
    v3.replace_code("write_up_a,\n}", 'write_up_a,\n    "Mine": Features(min_length=9),\n}')
    v3.run_cells(RECIPES).run_section("Does cleaning help?")
    assert f"; Mine: {v3['cleaning'].accuracy['Mine']:.1%}*" in v3.describe_chart("cleaning =")
    assert_findings_match(v3.get_result("cleaning ="), v3["cleaning"])


def test_steps_may_have_any_name(open_notebook):
    v3 = load_recipes(open_notebook, DATA="yelp")
    v3.replace_code('"+ bigrams": {"ngrams": 2}', '"long words only": {"min_length": 7}')
    v3.run_section("One step at a time")
    assert "“long words only” loses" in v3.get_result("ablation =").text
    assert_findings_match(v3.get_result("ablation ="), v3["ablation"])


def test_added_finalist_leaves_the_closing_sentence_true_and_nothing_is_tested_twice(open_notebook):
    v3 = load_recipes(open_notebook, DATA="yelp")
    v3.replace_code("NBLogistic(),\n}", 'NBLogistic(),\n    "Mine": NaiveBayes(alpha=0),\n}')
    accuracy = v3.run_section(CLOSING_SECTION)["final"].accuracy
    sentence, chart = v3.get_result(FINAL).text, v3.describe_chart(FINAL)
    assert f"“NBLogistic with embeddings”: {accuracy.max():.1%}" in sentence
    assert sentence.endswith(f"Next is “NBLogistic”, at {accuracy['NBLogistic']:.1%}.")
    assert f"Mine: {accuracy['Mine']:.1%};" in chart and "*" not in chart


def test_gain_chart_keeps_every_size(open_notebook, three_classes):
    v3 = load_recipes(open_notebook, DATA=three_classes.sample(1028, random_state=1))
    v3.run_cells("cleaning =", "plot_gain")
    assert v3["curve"].index.unique("size").tolist() == v3["sizes"]


def test_p_value_by_hand_matches_scipy(open_notebook):
    v3 = load_recipes(open_notebook, DATA="amazon").run_section("Is a difference real?")
    train, validation = v3["train"], v3["validation"].drop_duplicates("text")
    plain, stems = (
        NaiveBayes(features).fit(train.text, train.label).score(validation.text, validation.label)
        for features in (Features(), Features(stem=True))
    )
    assert v3["wins"] - v3["losses"] == round((stems - plain) * len(validation)) != 0
    assert v3["p_value"] == pytest.approx(binomtest(v3["wins"], v3["tosses"]).pvalue)


def test_small_regression_matches_the_prose(open_notebook):
    v3 = open_notebook("v3").run_cells(IMPORTS).run_section("Logistic regression")
    texts, labels = zip(*v3["tiny"], strict=True)
    bayes = NaiveBayes(alpha=0).fit(texts, labels)
    assert bayes.predict_proba("too long")[0, 1] == pytest.approx(0.9)
    assert v3["predict_rotten"]("too long") == pytest.approx(0.75)
    assert v3["weight"]["too"] == v3["weight"]["long"] == pytest.approx(1.1 / 2, abs=0.001)


def test_gaussian_naive_bayes_by_hand_agrees_with_scikit_learn_and_the_package(open_notebook):
    v3 = open_notebook("v3").run_all(until=IMPORTS).run_cells("E5 = ", "fresh_score =")
    train, validation = v3["snippet_train"], v3["snippet_validation"]
    oracle = GaussianNB().fit(v3["train_vectors"], train.label)
    model = nb.GaussianBayes(naive=True).fit(train.text, train.label)
    assert (oracle.predict(v3["validation_vectors"]) == v3["predicted"]).mean() > 0.97
    assert (model.predict(validation.text) == v3["predicted"]).mean() > 0.99


@pytest.mark.parametrize("data", ["rotten_tomatoes", ["imdb", "amazon", "yelp"]])
def test_answer_to_exercise_1(data):
    models = {
        "no stop words": NaiveBayes(Features(stop_words=True)),
        "baseline": NaiveBayes(),
        "both": NaiveBayes(Features(stop_words=True, negation=True)),
        "negation": NaiveBayes(Features(negation=True)),
    }
    assert nb.compare(models, nb.load_reviews(data), 10).accuracy.is_monotonic_increasing


def test_answers_to_exercises_2_and_3(open_notebook):
    v3 = open_notebook("v3").run_all(until=LOAD).run_cells("changes = {")
    options = {**change for change in v3["changes"].values()}
    models = {stem: NaiveBayes(Features(**options, stem=stem)) for stem in (False, True)}
    step = nb.compare(models, v3["reviews"], 10).iloc[1]
    assert abs(step.difference) < 0.005 and not step.significant

    [sarcasm] = re.findall('sarcastic, as in "(.*?)"', v3.prose)
    assert v3.run_cells("review = ")["logistic"].predict(sarcasm) == ["fresh"]


def test_test_set_is_scored_whole_and_an_output_file_is_not_replaced(open_notebook):
    Path("new.csv").write_text("id,comment\n007,Great food and lovely staff\n008,\n")
    parameters = {"DATA": "yelp", "TEST": "amazon", "NEW": "new.csv", "SAVE_AS": "labelled.csv"}
    v3 = load_recipes(open_notebook, **parameters)
    v3.run_section(CLOSING_SECTION).run_section("Put it to work")
    assert set(v3["final"].reviews) == {1000}
    assert "Data: amazon, after training on yelp." in v3.describe_chart(FINAL)
    written = pd.read_csv("labelled.csv", dtype=str, encoding="utf-8-sig")
    assert written.set_index("id").verdict.to_dict() == {"007": "positive", "008": "needs a human"}

    Path("labelled.csv").write_text("corrected by a person")
    with pytest.raises(FileExistsError):
        v3.run_cells("label_file")
    assert Path("labelled.csv").read_text() == "corrected by a person"

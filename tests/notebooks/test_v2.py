"""Notebook v2 names each ratio correctly, and its loops agree with the package."""

import re

import pytest

import nbhelpers as nb

A, B, C = (0.6, 0.2, 0.2), (0.7, 0.15, 0.15), (0.8, 0.1, 0.1)
LOAD, LAST_CHART = "nb.load_data", "majority = {"


@pytest.mark.parametrize(
    "ratios, names",
    [
        ([C, [0.5, 0.5], C, (0.98, 0.01, 0.01)], ["80/10/10", "50/50", "98/1/1"]),
        ([B], ["70/15/15"]),
    ],
)
def test_sentences_agree_with_their_tables(open_notebook, ratios, names):
    v2 = open_notebook("v2", DATA="yelp", RATIOS=ratios, SEED=23)
    v2.replace_code("100 if", "3 if").run_all()
    scores, table = v2["scores"], v2["on_reviews"]
    assert list(scores.index) == list(table.index) == names
    assert scores["seed 23"].tolist() == [v2["on_sentences"].attrs["runs"][n][23] for n in names]

    winners = v2.get_result("winners =").text.split(": ")[1].split("; ")
    for seed, winner in zip(scores, winners, strict=True):
        assert re.findall(r"[\d/]+", winner) == list(
            scores.index[scores[seed] == scores[seed].max()]
        )

    differences = v2.get_result("100 * on_reviews").difference
    expected = 100 * (table.accuracy - table.accuracy.iloc[0])
    assert differences.tolist() == pytest.approx(expected.tolist(), abs=0.051)
    for name in names:
        assert f"{name}: {table.accuracy[name]:.1%}" in v2.describe_chart(LAST_CHART)
    assert not re.search(r"(\d+\.\d%) to \1", v2.describe_outputs())


def test_bootstrap_and_fold_loop_agree_with_the_package(open_notebook):
    v2 = open_notebook("v2").run_all(until=LOAD).run_cells("resampled =", "make_folds")
    intervals, folds = v2.get_result("resampled ="), v2.get_result("make_folds")
    assert intervals.bootstrap.tolist() == pytest.approx(intervals.evaluate.tolist(), abs=0.003)
    assert folds["by hand"].tolist() == folds.cross_validate.tolist()


def test_chart_of_partly_rerun_results_names_both_data_sets(open_notebook):
    v2 = open_notebook("v2", DATA="yelp", RATIOS=[A]).replace_code("100 if", "2 if").run_all()
    v2.parameters["DATA"] = "imdb"
    chart = v2.run_cells("DATA =", LOAD, "pooled =", LAST_CHART).describe_chart(LAST_CHART)
    assert "mixes data sets: yelp; imdb" in chart


def test_only_the_careless_split_leaks(open_notebook):
    v2 = open_notebook("v2", DATA="amazon").run_all(until=LOAD)
    v2.run_section("Duplicates inflate the score")
    assert not v2["clean_test"].text.isin(v2["clean_train"].text).any()
    assert v2["is_leaked"].mean() > 0.3 and v2["leakage"]["Words, leaky split"].left_out == 0


def test_each_group_fold_tests_one_whole_site(open_notebook):
    v2 = open_notebook("v2").run_all(until="import numpy").run_section("When not to shuffle")
    for name, (train, test) in zip(["imdb", "amazon", "yelp"], v2["folds_by_site"], strict=True):
        assert v2["three_sites"].text.iloc[test].tolist() == nb.load_reviews(name).text.tolist()
        assert sorted([*train, *test]) == list(range(3000))

    [time_split] = re.findall("a single fold such as `(.*?)`", v2.prose)
    results = nb.compare(
        {"later": nb.NaiveBayes()}, v2["three_sites"], eval(time_split, v2.namespace)
    )
    assert results.reviews.tolist() == [600]


def test_answers_to_exercises_1_and_2(open_notebook, snippets):
    v2 = open_notebook("v2").run_all(until="import numpy")
    ratios = [*v2["RATIOS"], (0.98, 0.01, 0.01)]
    results = nb.compare_splits(nb.NaiveBayes(), snippets, ratios, range(100))
    extreme = results.loc["98/1/1"]
    assert results.on_top.idxmax() == results.worst.idxmin() == "98/1/1"
    assert min(extreme.accuracy - extreme.worst, extreme.best - extreme.accuracy) >= 0.08

    small = nb.compare_splits(nb.NaiveBayes(), nb.load_reviews("yelp"), [A], range(100))
    assert round((small.high - small.low).item() / (results.high - results.low).iloc[0]) == 3

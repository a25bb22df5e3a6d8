"""The charts of experiments: bars and differences, curves, seeds and the confusion matrix."""

import numpy as np
import pandas as pd
import pytest

import nbhelpers as nb
from nbhelpers import Features, NaiveBayes

MODELS = {"smoothed": NaiveBayes(), "raw": NaiveBayes(alpha=0)}


@pytest.fixture(scope="module")
def results(snippets):
    return nb.compare(MODELS, snippets)


def get_intervals(ax, axis=0):
    return np.array([line[:, axis] for lines in ax.collections for line in lines.get_segments()])


def get_legend_labels(ax):
    return [text.get_text() for text in ax.figure.legends[0].texts]


def test_bars_show_values_intervals_and_quoted_figures(results):
    ax = nb.plot_accuracy(results, nb.quoted("rotten_tomatoes"))
    assert ax.get_xlim() == (0, 100)
    widths = [bar.get_width() for bar in ax.patches]
    assert widths[:3] == pytest.approx([*results.accuracy * 100, 77.9])
    assert [bool(bar.get_hatch()) for bar in ax.patches] == [False] * 2 + [True] * 6
    assert [t.get_text() for t in ax.texts[1:3]] == [f"{results.accuracy['raw']:.1%}*", "77.9%"]
    assert get_intervals(ax) == pytest.approx(100 * results[["low", "high"]].to_numpy())
    assert "* significant against smoothed" in get_legend_labels(ax)
    assert "Data: rotten_tomatoes." in repr(ax.figure) and "large: 84.9%" in repr(ax.figure)
    assert ax.figure.get_suptitle().startswith("Highest measured: smoothed, at 77.")


def test_only_compared_rows_get_a_difference(results, snippets):
    alone, quoted = nb.compare({"alone": NaiveBayes()}, snippets), nb.quoted("rotten_tomatoes")
    positioned = quoted[:1].assign(difference=0.25)
    _, panel = nb.plot_accuracy(alone, results[::-1], positioned, quoted[1:]).figure.axes
    raw = 100 * results.loc["raw", ["difference", "difference_low", "difference_high"]]
    assert get_intervals(panel).tolist() == [pytest.approx(raw.tolist()[1:])]
    markers = {(line.get_marker(), *line.get_xydata()[0]) for line in panel.lines}
    expected = {("o", raw.difference, 1), ("o", 0, 2), ("D", 25, 3)}
    assert {marker for marker in markers if marker[0] in "oD"} == expected
    assert panel.get_xlabel() == "Points against smoothed"
    assert len(nb.plot_accuracy(alone).figure.axes) == 1


def test_differences_false_hides_panel_and_stars(results):
    ax = nb.plot_accuracy(results, differences=False)
    assert len(ax.figure.axes) == 1 and len(get_intervals(ax)) == 2
    assert "*" not in repr(ax.figure) + "".join(get_legend_labels(ax))


def test_default_title_qualifies_an_insignificant_lead(results):
    reversed_results = results.assign(accuracy=[0.7, 0.8], difference=[0, 0.1])
    for significant, ending in ((True, "at 80.0%"), (False, "but the lead may be chance")):
        ax = nb.plot_accuracy(reversed_results.assign(significant=significant))
        assert ax.figure.get_suptitle().endswith(ending)


def test_default_title_of_stepwise_comparison_gives_both_ends():
    steps = nb.compare(MODELS, nb.load_reviews("yelp"), stepwise=True)
    first, last = steps.accuracy
    assert f"goes from {first:.1%} to {last:.1%}" in nb.plot_accuracy(steps).figure.get_suptitle()


def test_bars_from_different_data_each_name_it():
    parts = {name: nb.load_reviews(name) for name in ("yelp", "imdb")}
    ax = nb.plot_accuracy({f"on {name[0]}": nb.majority(part) for name, part in parts.items()})
    assert [label.get_text() for label in ax.get_yticklabels()] == ["on y (yelp)", "on i (imdb)"]
    assert "Take care, this chart mixes data sets: yelp; imdb" in repr(ax.figure)
    assert ax.figure.get_suptitle() == "Highest accuracy: on y and on i, at 50.0%"


def test_charts_name_the_training_data_when_it_differs():
    imdb, yelp = nb.load_reviews("imdb"), nb.load_reviews("yelp")
    model = NaiveBayes().fit(imdb.text, imdb.label)
    for ax in [
        nb.plot_confusion(nb.evaluate(model, yelp)),
        nb.plot_accuracy(nb.evaluate(model, yelp)),
        nb.plot_accuracy(nb.compare(MODELS, imdb, held_out=yelp)),
        nb.plot_curve(nb.calibration(model, yelp), "confidence"),
    ]:
        assert "Data: yelp, after training on imdb." in repr(ax.figure)


def test_accuracy_above_one_is_refused():
    with pytest.raises(ValueError, match="between 0 and 1"):
        nb.plot_accuracy({"mine": 77.9})


@pytest.fixture(scope="module")
def curve():
    models = {"words": NaiveBayes(), "stems": NaiveBayes(Features(stem=True)), "raw": MODELS["raw"]}
    return nb.learning_curve(models, nb.load_reviews("yelp"), [50, 400], range(3))


def test_gain_is_drawn_for_each_model_but_the_first(curve):
    ax, stems = nb.plot_gain(curve.drop("raw", level=0)), 100 * curve.loc["stems"]
    assert get_intervals(ax, 1) == pytest.approx(
        stems[["difference_low", "difference_high"]].values
    )
    assert ax.lines[1].get_xydata() == pytest.approx(stems.difference.reset_index().values)
    with pytest.raises(ValueError, match="second model"):
        nb.plot_gain(curve.loc[["words"]])


def test_gain_title_is_the_mean_of_the_curves(curve):
    accuracy = curve.accuracy.unstack("model")
    gain = 100 * ((accuracy.stems + accuracy.raw) / 2 - accuracy.words)
    expected = f"words: {gain[50]:+.1f} points at 50 reviews, {gain[400]:+.1f} at 400."
    assert expected in repr(nb.plot_gain(curve).figure)


def test_learning_curve_is_drawn_per_model(curve):
    ax = nb.plot_curve(curve)
    assert get_legend_labels(ax) == ["words", "stems", "raw"]
    assert get_intervals(ax, 1) == pytest.approx(100 * curve[["low", "high"]].values)
    assert f"and raw {curve.accuracy['raw', 50]:.1%}. Data: yelp." in repr(ax.figure)
    first, last = curve.accuracy["words"]
    expected = f"from {first:.1%} with 50 training reviews to {last:.1%} with 400."
    assert expected in repr(nb.plot_curve(curve.loc["words"]).figure)


def test_twelve_curves_have_distinct_styles(curve):
    ax = nb.plot_curve({f"model {index}": curve.loc["words"] for index in range(12)})
    styles = [(each.lines[0].get_color(), each.lines[0].get_marker()) for each in ax.containers]
    assert len(set(styles)) == 12 and not set(styles[0]) & set(styles[5])


def test_every_seed_is_a_dot_in_its_own_row():
    ratios = [(0.5, 0.5), (0.9, 0.1)]
    results = nb.compare_splits(NaiveBayes(), nb.load_reviews("yelp"), ratios, range(7))
    ax = nb.plot_seeds(results[::-1])
    assert [label.get_text() for label in ax.get_yticklabels()] == ["90/10", "50/50"]
    for row, name in enumerate(["90/10", "50/50"]):
        x, y = np.array(ax.collections[2 * row].get_offsets()).T
        assert x / 100 == pytest.approx(list(results.attrs["runs"][name].values()))
        assert set(y.round()) == {row}


def test_confusion_matrix_positions_counts_and_shades_ties_grey():
    model = NaiveBayes().fit(["good", "bad"], ["pos", "neg"])
    texts = ["so good", "very good", "not good", "so bad", "hmm"]
    test = pd.DataFrame({"text": texts, "label": ["pos", "pos", "neg", "neg", "pos"]})
    ax = nb.plot_confusion(nb.evaluate(model, test))
    assert [label.get_text() for label in ax.get_xticklabels()] == ["neg", "pos", "a tie"]
    counts = {text.get_position(): int(text.get_text()) for text in ax.texts}
    assert counts == {(0, 0): 1, (1, 0): 1, (2, 0): 0, (0, 1): 0, (1, 1): 2, (2, 1): 1}
    shades = ax.collections[0].get_array()
    assert (shades[1, 0] == 1).all() and shades[1, 1].sum() < shades[0, 1].sum()
    assert len(set(shades[1, 2])) == 1 and shades[1, 2, 0] < 1

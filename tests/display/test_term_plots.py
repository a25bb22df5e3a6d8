"""The charts of a model's vocabulary, and of one explanation."""

import itertools

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from matplotlib.path import Path
from sklearn.decomposition import PCA

import nbhelpers as nb
from nbhelpers import NaiveBayes
from nbhelpers.display.figure import CLASS_COLORS

FIRST_COLOR, SECOND_COLOR, THIRD_COLOR = (color.lower() for color in CLASS_COLORS[:3])
TEXTS, LABELS = ["dull dull film", "fine fine film"], ["bad", "good"]


@pytest.fixture
def model():
    return NaiveBayes().fit(TEXTS, LABELS)


@pytest.fixture(scope="module")
def snippet_model(snippets):
    return NaiveBayes().fit(snippets.text, snippets.label)


def get_annotations(ax):
    return [text for text in ax.texts if hasattr(text, "xy")]


def sort_left_to_right(texts):
    return [text.get_text() for text in sorted(texts, key=lambda t: t.get_window_extent().x0)]


@pytest.mark.parametrize("text", ["dull dull fine", "dull fine fine"])
def test_class_keeps_its_side_and_color_whichever_wins(model, text):
    _, dull, fine = nb.plot_explanation(model.explain(text)).patches
    assert dull.get_width() < 0 < fine.get_width()
    assert [to_hex(bar.get_facecolor()) for bar in (dull, fine)] == [FIRST_COLOR, SECOND_COLOR]
    words = nb.plot_review(model.explain(text)).texts
    colors = {word.get_text(): to_hex(word.get_bbox_patch().get_facecolor()) for word in words}
    assert colors == {"dull": FIRST_COLOR, "fine": SECOND_COLOR}


def test_colors_follow_the_class_among_three():
    model = NaiveBayes().fit(["x", "y y", "z z"], ["a", "b", "c"])
    _, y, z = nb.plot_explanation(model.explain("y z z y z")).patches
    assert [to_hex(bar.get_facecolor()) for bar in (y, z)] == [SECOND_COLOR, THIRD_COLOR]


@pytest.mark.parametrize("plot", [nb.plot_explanation, nb.plot_review])
@pytest.mark.parametrize(
    "alpha, text, expected",
    [
        (1, "dull fine", "A tie between bad and good"),
        (1, "zxqv", "knows too few of these words"),
        (1, "", "knows too few of these words"),
        (1, "zxqv film dull", "zxqv: unknown; film: "),
        (0, "dull film", "rules out good, so the verdict is bad"),
        (0, "dull fine", "A tie between bad and good"),
    ],
)
def test_ties_unknown_words_and_zero_likelihoods_are_described(plot, alpha, text, expected):
    figure = plot(NaiveBayes(alpha=alpha).fit(TEXTS, LABELS).explain(text)).figure
    figure.draw_without_rendering()
    assert expected in repr(figure) and "nan" not in repr(figure)


def test_bars_of_a_long_explanation_sum_to_its_total(snippet_model, snippets):
    explanation = snippet_model.explain(" ".join(snippets.text[:9]))
    bars = nb.plot_explanation(explanation).patches
    assert len(bars) == 14 and explanation.attrs["classes"][0] == "fresh"  # which is on the left
    assert sum(bar.get_width() for bar in bars) == pytest.approx(-explanation.pull.sum())


def test_long_review_is_whole_and_no_words_overlap(snippet_model, snippets):
    text = " ".join(snippets.text[:8])
    ax = nb.plot_review(snippet_model.explain(text))
    boxes = [word.get_window_extent() for word in ax.texts]
    assert [word.get_text() for word in ax.texts] == snippet_model.features.words(text)
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
    assert all(ax.figure.bbox.contains(*corner) for box in boxes for corner in box.corners())


@pytest.mark.parametrize(
    "text, expected",
    [
        ("סרט טוב מאוד", "מאוד טוב סרט"),
        ("مطعم new york رائع جدا", "جدا رائع new york مطعم"),
        ("we said סרט טוב twice", "we said טוב סרט twice"),
    ],
)
def test_review_follows_the_direction_of_its_script(model, text, expected):
    assert sort_left_to_right(nb.plot_review(model.explain(text)).texts) == expected.split()


def test_right_to_left_class_is_named_on_the_side_of_its_bars():
    model = NaiveBayes().fit(TEXTS, ["جيد", "سيء"])
    ax = nb.plot_explanation(model.explain("dull"))
    ax.figure.draw_without_rendering()
    ends = sort_left_to_right(text for text in ax.texts if text.get_fontweight() == "bold")
    assert ax.patches[1].get_width() < 0
    assert ends == ["\u200e← جيد", "\u200eسيء\u200e →"]


def test_words_are_positioned_by_smoothed_frequency_as_the_axes_say(model):
    ax = nb.plot_words(model)
    positions = {word.get_text(): word.xy for word in get_annotations(ax)}
    rare, common = 100_000 * 1 / 6, 100_000 * 3 / 6  # counts of 0 and 2, plus 1, in 3 + 3 words
    assert positions["dull"] == pytest.approx((rare, common))
    assert positions["fine"] == pytest.approx((common, rare))
    assert ax.get_xlabel().endswith("of good\n(smoothed: 1 added to every count)")
    assert ax.get_ylabel().endswith("of bad\n(smoothed: 1 added to every count)")


def test_annotation_lines_do_not_cross(snippet_model):
    ax = nb.plot_words(snippet_model)
    lines = [
        Path([ax.transData.transform(word.xy), ax.transAxes.transform(word.xyann)])
        for word in get_annotations(ax)
    ]
    assert len(lines) == 16
    for a, b in itertools.combinations(lines, 2):
        assert (a.vertices[0] == b.vertices[0]).all() or not a.intersects_path(b, filled=False)


def test_named_words_separate_the_pair_shown():
    texts = ["slow " * 9 + "film", "cold " * 9 + "film", "slow " * 10]
    model = NaiveBayes().fit(texts, ["a", "b", "c"])  # "slow" is most frequent in c
    description = repr(nb.plot_words(model, classes=["b", "a"]).figure)
    assert description == "The words that tell a from b. a: slow; b: cold"
    with pytest.raises(ValueError, match="must be two of"):
        nb.plot_words(model, classes=["a", "d"])


def test_embeddings_are_projected_on_their_principal_components():
    reviews = nb.load_reviews("yelp")[:200]
    embeddings = nb.embed_texts(reviews.text)
    dots = nb.plot_embeddings(embeddings, reviews).collections[0]
    expected = PCA(2, svd_solver="full").fit_transform(embeddings)
    assert np.abs(dots.get_offsets().data) == pytest.approx(np.abs(expected), abs=1e-4)
    colors = pd.Series(map(to_hex, dots.get_facecolors()))
    assert ((colors == FIRST_COLOR) == (reviews.label == "negative")).all()
    with pytest.raises(ValueError, match="one row for each of the 199 reviews"):
        nb.plot_embeddings(embeddings, reviews[1:])


def test_embedding_pull_is_shown_apart_from_the_terms():
    reviews = nb.load_reviews("yelp")
    model = nb.NBLogistic(encoder="intfloat/e5-small-v2").fit(reviews.text[2:], reviews.label[2:])
    explanation = model.explain(reviews.text[1])
    ax = nb.plot_explanation(explanation, most=0)
    assert [label.get_text() for label in ax.get_yticklabels()][:2] == ["(prior)", "(embedding)"]
    assert abs(sum(bar.get_width() for bar in ax.patches)) == pytest.approx(explanation.pull.sum())

    ax = nb.plot_review(explanation)
    assert [text.get_position()[1] for text in ax.texts if "embedding" in text.get_text()] == [1]
    assert repr(ax.figure).endswith(f"(embedding): {explanation.pull['(embedding)']:+.2f}")

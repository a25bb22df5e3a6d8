"""Users' text stays text in every chart: whole, in order, and in a font that has its letters."""

import base64
import io
import subprocess
import sys

import pandas as pd
from matplotlib import font_manager
from matplotlib.image import imread
from matplotlib.text import Text

import nbhelpers as nb
from nbhelpers.display import figure

LONG_NAME = "Complaint about the delivery of an order that was placed online, from the "


def plot_all_charts(label, word="_x", other_label="other"):
    reviews = pd.DataFrame({"text": [f"{word} {word}", "bad bad"], "label": [label, other_label]})
    model = nb.NaiveBayes().fit(reviews.text, reviews.label)
    curve = pd.DataFrame({"n": [2, 4], "accuracy": 0.5, "low": 0.4, "high": 0.6})
    return [
        nb.plot_accuracy({label: 0.5, other_label: 1.0}),
        nb.plot_confusion(nb.evaluate(model, reviews, allow_seen=True)),
        nb.plot_curve({label: curve, other_label: curve}, "n", title="A curve", xlabel="n"),
        nb.plot_explanation(model.explain(word)),
        nb.plot_review(model.explain(word)),
        nb.plot_words(model),
    ]


def get_drawn_texts(ax):
    ax.figure.draw_without_rendering()  # a warning would fail the test
    return [text for text in ax.figure.findobj(Text) if text.get_visible() and text.get_text()]


def test_label_is_not_parsed_as_formula_or_hidden_by_underscore():
    label = r"_$\oops$"
    for ax in plot_all_charts(label):
        texts = [text for text in get_drawn_texts(ax) if label in text.get_text()]
        assert texts and not any(text.get_parse_math() for text in texts)


def test_long_labels_are_wrapped_and_fit_in_the_figure():
    for ax in plot_all_charts(LONG_NAME + "north", other_label=LONG_NAME + "south"):
        titles = ax.figure.texts
        labels = [t for t in get_drawn_texts(ax) if "Complaint" in t.get_text() and t not in titles]
        assert any("north" in text.get_text() for text in labels)
        assert any("south" in text.get_text() for text in labels)
        for text in labels + titles:
            corners = Text.get_window_extent(text).corners()
            assert all(ax.figure.bbox.contains(*corner) for corner in corners), text


def test_labels_that_collide_after_truncation_are_numbered():
    names = [f"{'word ' * 40}{middle}{' word' * 40}" for middle in "ab"]
    first, second, third = figure.wrap_labels([*names, "short"], 24)
    assert first.endswith("(#1)") and second.endswith("(#2)") and third == "short"
    assert first.count("\n") == figure.MAX_LABEL_LINES - 1


def test_wide_characters_wrap_at_half_the_count():
    assert figure.wrap_label("好" * 20, 20) == "好" * 10 + "\n" + "好" * 10


def test_only_lines_of_mixed_direction_get_a_direction_mark():
    assert figure.wrap_label("جيد gets 80%", 40) == "\u200eجيد gets 80%"
    assert figure.wrap_label("جيد جدا", 40) == "جيد جدا"


def test_missing_glyphs_give_one_hint_and_no_warning(monkeypatch):
    monkeypatch.setattr(figure, "_list_installed_fonts", list)
    for ax in plot_all_charts("好评", "किताब"):
        assert sum("install a font" in text.get_text() for text in get_drawn_texts(ax)) == 1
        ax.figure.savefig(io.BytesIO(), dpi=20, bbox_inches="tight")


def test_font_installed_after_the_font_cache_is_used(monkeypatch, caplog):
    manager, label = font_manager.fontManager, "ⓐ"  # matplotlib's STIX has it, but not DejaVu Sans
    new_font = font_manager.findfont("STIXGeneral")
    stale_cache = [entry for entry in manager.ttflist if entry.name == "DejaVu Sans"]
    installed_paths = []
    monkeypatch.setattr(manager, "ttflist", stale_cache)
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: installed_paths)
    assert figure.FONT_HINT.rstrip(".") in repr(nb.plot_accuracy({label: 0.5}).figure)

    installed_paths.append(new_font)
    ax = nb.plot_accuracy({label: 0.5})
    assert "install a font" not in repr(ax.figure)
    assert ax.get_yticklabels()[0].get_fontfamily()[1:] == ["STIXGeneral"]
    get_drawn_texts(ax)
    assert caplog.messages == []  # although the title is bold, and the new font has no bold face


def test_notebook_gets_an_opaque_png_with_alt_text_from_one_draw(monkeypatch):
    chart, messages, draws = nb.plot_accuracy({"mine": 0.8}).figure, [], []
    chart.canvas.mpl_connect("draw_event", draws.append)
    monkeypatch.setattr(figure, "display", lambda data, **options: messages.append(data | options))
    chart._ipython_display_()
    [message] = messages
    pixels = imread(io.BytesIO(base64.b64decode(message["image/png"])))
    assert len(draws) == 1 and (pixels[..., 3] == 1).all()
    assert message["metadata"]["image/png"]["alt"].endswith("mine: 80.0%")


def test_import_loads_neither_matplotlib_nor_ipython():
    script = "import sys, nbhelpers; nbhelpers.readable_tables(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"nbhelpers", "matplotlib", "IPython"} & set(modules) == {"nbhelpers"}

"""Charts of what a model sees: its vocabulary, its embeddings, and one prediction's explanation."""

from collections.abc import Sequence
from itertools import combinations, groupby
from typing import Any

import numpy as np
import pandas as pd
lazy from matplotlib.axes import Axes
lazy from matplotlib.colors import to_rgba
lazy from matplotlib.patches import Patch
lazy from matplotlib.text import Text

from ..models.base import Classifier
from ..models.explanations import EMBEDDING_ROW, PRIOR_ROW, SHRINKAGE_COUNT
from ..validation import get_columns, get_data_name, truncate_text
lazy from . import figure

RATE_BASE = 100_000  # word frequencies are per this many words
MAX_REVIEW_WORDS = 3000  # a longer review would make too tall a picture
MAX_WORD_LENGTH = 60
MAX_POINTS = 3000  # of plot_embeddings
REVIEW_WIDTH, REVIEW_LINE_HEIGHT, WORD_GAP = 7.6, 0.32, 0.1  # inches


def plot_words(model: Classifier, named: int = 8, classes: Sequence | None = None) -> Axes:
    """Draw each word's frequency in one class against that in another, and name the telling ones.

    The scales are logarithmic, so 1 is added to each count. A word on the diagonal does not
    separate the two classes.

    Parameters
    ----------
    model : NaiveBayes or NBLogistic
        A fitted model.
    named : int, default 8
        How many words to name for each class: those furthest from the diagonal, with rare words
        discounted as in `top_words`.
    classes : pair of classes, optional
        The two to show. By default, the two most frequent.

    Returns
    -------
    matplotlib.axes.Axes
        Its `figure` has the title and the named words as its alt text.

    Examples
    --------
    >>> import nbhelpers as nb
    >>> model = nb.NaiveBayes().fit(["a fine film", "a dull film"], ["good", "bad"])
    >>> nb.plot_words(model).figure
    The words that tell bad from good. bad: dull; good: fine
    """
    table = model.word_table()
    y_index, x_index = _select_class_pair(model, classes)
    y_class, x_class = model.classes_[[y_index, x_index]].tolist()
    counts = table.iloc[:, [x_index, y_index]].set_axis(["x", "y"], axis=1)
    if counts.empty:
        raise ValueError("Every term of this loaded model is hashed, so there is none to plot.")
    class_totals = model.term_counts_[[x_index, y_index]].sum(axis=1)  # includes hashed terms
    rates = RATE_BASE * (counts + 1) / (class_totals + len(model.vocabulary_))
    totals = counts.x + counts.y
    strength = np.log(rates.y / rates.x) * totals / (totals + SHRINKAGE_COUNT)

    [ax] = figure.create_axes(4.4)
    points = rates[totals > 0].drop_duplicates()
    ax.scatter(points.x, points.y, 9, "#BBBBBB", alpha=0.6, linewidths=0)
    limits = (points.min(axis=None) / 2, points.max(axis=None) * 2)
    ax.plot(limits, limits, "--", color=figure.MUTED_COLOR, linewidth=1)
    ax.set(xscale="log", yscale="log", xlim=limits, ylim=limits)
    ax.minorticks_off()
    values = []
    for name, axis, scores in ((y_class, ax.yaxis, strength), (x_class, ax.xaxis, -strength)):
        words = scores[scores > 0].nlargest(named).index
        color = figure.get_class_color(name, model.classes_)
        _annotate_words(ax, rates.loc[words], name, color, is_above=axis is ax.yaxis)
        axis.set_major_formatter(lambda rate, _: f"{rate:,.10g}")
        label = figure.wrap_label(f"Uses per {RATE_BASE:,} words of {name}", 56)
        axis.set_label_text(f"{label}\n(smoothed: 1 added to every count)")
        values.append((name, ", ".join(words)))
    title = f"The words that tell {y_class} from {x_class}"
    return figure.finish_chart(ax, title, [model.data_], values)


def _select_class_pair(model: Classifier, classes: Sequence | None) -> list[int]:
    """Return the indices of the two classes to show, in order, so that each keeps its side."""
    if classes is None:
        return sorted(np.argsort(-model.class_sizes_, kind="stable")[:2])
    indices = [i for i, name in enumerate(model.classes_.tolist()) if name in list(classes)]
    if len(indices) != 2 or len(classes) != 2:
        raise ValueError(f"classes must be two of {model.classes_.tolist()}, got {classes!r}.")
    return indices


def _annotate_words(ax: Axes, rates: pd.DataFrame, name: Any, color: str, is_above: bool) -> None:
    """Highlight one class's words, and list them in the corner on its side of the diagonal."""
    ax.scatter(rates.x, rates.y, 26, color, zorder=3)
    if "\n" not in (heading := figure.wrap_label(name, 20)):  # a longer name would cover the words
        x, y, side = (0.02, 0.96, "left") if is_above else (0.98, 0.03, "right")
        ax.text(x, y, heading, c=color, weight="bold", size=12, ha=side, transform=ax.transAxes)

    start, end = ((0.14, 0.62), (0.52, 0.9)) if is_above else ((0.56, 0.05), (0.85, 0.48))
    anchors = np.linspace(start, end, len(rates))
    points = (ax.transScale + ax.transLimits).transform(rates.to_numpy())
    line = {"arrowstyle": "-", "color": color, "lw": 0.6, "relpos": (int(is_above), 0.5)}
    line |= {"patchA": None, "shrinkA": 2, "shrinkB": 0}  # clipping to the text's box is slow
    style: Any = {"ha": "right" if is_above else "left", "va": "center", "arrowprops": line}
    style["textcoords"] = ax.transAxes
    for (x, y), index in zip(anchors, _match_without_crossings(anchors, points), strict=True):
        label = figure.wrap_label(rates.index[index], 18)
        ax.annotate(label, tuple(rates.iloc[index]), (x, y), **style)


def _match_without_crossings(anchors: np.ndarray, points: np.ndarray) -> list[int]:
    """Return a point's index for each anchor. Two lines that cross get shorter when swapped."""
    distances = np.linalg.norm(anchors[:, None] - points, axis=2)
    order, has_changed = list(range(len(points))), True
    while has_changed:
        has_changed = False
        for i, j in combinations(range(len(order)), 2):
            current = distances[i, order[i]] + distances[j, order[j]]
            if distances[i, order[j]] + distances[j, order[i]] < current - 1e-12:
                order[i], order[j], has_changed = order[j], order[i], True
    return order


def plot_embeddings(embeddings: np.ndarray, reviews: pd.DataFrame) -> Axes:
    """Draw each review as a point, on the two principal components of the embeddings.

    Those are the directions in which the embeddings vary most; the labels only colour the points.
    Three short reviews are quoted: from the left end, the middle and the right end.

    Parameters
    ----------
    embeddings : array
        The result of `embed_texts(reviews.text)`.
    reviews : DataFrame
        With `text` and `label` columns. At most 3,000 rows are drawn, evenly spaced.

    Returns
    -------
    matplotlib.axes.Axes
        Its `figure` has the title and the quoted reviews as its alt text.

    Examples
    --------
    >>> import nbhelpers as nb
    >>> reviews = nb.load_reviews("yelp")
    >>> nb.plot_embeddings(nb.embed_texts(reviews.text), reviews).figure
    1,000 embeddings, along the two directions in which they vary most. Data: yelp.
    left: ...; middle: ...; right: ...
    """
    if np.ndim(embeddings) != 2 or len(embeddings) != len(reviews):
        raise ValueError(
            f"embeddings must have one row for each of the {len(reviews):,} reviews, got shape "
            f"{np.shape(embeddings)}. Pass embed_texts(reviews.text)."
        )
    step = -(-len(reviews) // MAX_POINTS)
    texts, labels = get_columns(reviews.iloc[::step])
    points = _project_on_principal_components(embeddings[::step])
    classes = sorted(set(labels))

    [ax] = figure.create_axes(3.4)
    colors = [figure.get_class_color(label, classes) for label in labels]
    ax.scatter(points[:, 0], points[:, 1], 9, colors, alpha=0.6, linewidths=0)
    legend: list[tuple[str, Any]] = [
        (name, Patch(color=figure.get_class_color(name, classes))) for name in classes
    ]
    lengths = texts.str.len().to_numpy()
    short = np.flatnonzero(lengths <= np.quantile(lengths, 0.1))
    short = short[points[short, 0].argsort()]
    examples = {"left": short[0], "middle": short[len(short) // 2], "right": short[-1]}
    for index, marker in zip(examples.values(), "<s>", strict=True):
        [artist] = ax.plot(*points[index], marker, c=figure.TEXT_COLOR, mfc=colors[index], ms=9)
        legend.append((f"“{texts.iloc[index]}”", artist))
    ax.set(xlabel="First principal component", ylabel="Second principal component")
    ax.set(xticks=[], yticks=[])
    figure.add_legend(ax, legend)
    values = [(position, texts.iloc[index]) for position, index in examples.items()]
    title = f"{len(texts):,} embeddings, along the two directions in which they vary most"
    return figure.finish_chart(ax, title, [get_data_name(reviews)], values)


def _project_on_principal_components(vectors: np.ndarray) -> np.ndarray:
    centred = vectors - vectors.mean(axis=0, dtype=float)
    _, eigenvectors = np.linalg.eigh(centred.T @ centred)  # in order of increasing variance
    points = centred @ eigenvectors[:, [-1, -2]]
    return points * np.where(points[0] > 0, -1, 1)  # an eigenvector's sign varies by platform


def plot_explanation(explanation: pd.DataFrame, most: int = 12) -> Axes:
    """Draw each term's pull (its contribution to the log odds) as a bar towards its class.

    A class has the same colour in every chart, and the earlier of two in sorted order is always
    on the left. A term that the model does not know is marked "unknown". With `alpha=0` a pull
    can be "infinite", and its bar is cut off.

    Parameters
    ----------
    explanation : DataFrame
        The result of `model.explain(text)`.
    most : int, default 12
        How many of the strongest terms get a bar. The others are summed in one.

    Returns
    -------
    matplotlib.axes.Axes
        Its `figure` has the title and all values as its alt text.

    Examples
    --------
    >>> import nbhelpers as nb
    >>> model = nb.NaiveBayes().fit(["fine", "dull"], ["good", "bad"])
    >>> nb.plot_explanation(model.explain("so dull")).figure
    The pulls add up to 0.69 for bad, against good. (prior): 0.00; so: unknown; dull: 0.69 for bad
    """
    names, pulls, is_known = zip(*_select_strongest_rows(explanation, most), strict=True)
    left_class, right_class = _sort_class_pair(explanation)
    max_length = 1.2 * max([0.1, *(abs(pull) for pull in pulls if np.isfinite(pull))])
    lengths = np.nan_to_num(pulls, posinf=max_length, neginf=-max_length)
    widths = lengths if right_class == explanation.attrs["classes"][0] else -lengths
    favored = [_get_favored_class(explanation, pull) for pull in pulls]
    colors = [figure.get_class_color(name, explanation.attrs["all_classes"]) for name in favored]
    sizes = [_format_pull(pull, known) for pull, known in zip(pulls, is_known, strict=True)]

    labels = figure.wrap_labels(names, 40)
    [ax] = figure.create_axes(figure.compute_rows_height(labels, 0.27))
    ax.bar_label(ax.barh(range(len(names)), widths, color=colors), sizes, padding=3)
    ax.axvline(0, color=figure.TEXT_COLOR, linewidth=0.8)
    limit = max_length if np.isfinite(pulls).all() else 1.25 * max_length
    ax.set_xlim(-limit, limit)
    ax.xaxis.set_major_formatter(lambda x, _: f"{abs(round(x, 9)):g}")
    _label_axis_ends(ax, left_class, right_class)
    figure.set_row_labels(ax, labels)
    values = [
        (name, f"{size} for {favored_class}" if abs(length) >= 0.005 else size)
        for name, size, length, favored_class in zip(names, sizes, lengths, favored, strict=True)
    ]
    title = _describe_outcome(explanation)
    return figure.finish_chart(ax, title, [explanation.attrs.get("data")], values)


def _select_strongest_rows(explanation: pd.DataFrame, most: int) -> list[tuple[str, float, bool]]:
    """Return (name, pull, is_known) for the non-terms, the `most` strongest terms, and the rest."""
    is_term = ~explanation.index.isin([PRIOR_ROW, EMBEDDING_ROW])
    rank = explanation.pull.abs().where(is_term).rank(method="first", ascending=False)
    shown, rest = explanation[~(rank > most)], explanation[rank > most]
    rows = [
        (f"{term} ×{count:g}" if count > 1 else term, pull, favours != "unknown")
        for term, count, pull, favours in shown[["count", "pull", "favours"]].itertuples()
    ]
    if len(rest):
        rows.append((f"({len(rest):,} more)", sum(rest.pull), any(rest.favours != "unknown")))
    return rows


def _label_axis_ends(ax: Axes, left_class: object, right_class: object) -> None:
    """Name a class at each end of the x axis. As separate texts, no script can reorder them."""
    mark = figure.LEFT_TO_RIGHT_MARK
    left, right = figure.wrap_labels([left_class, right_class], 26)
    extra_line_count = max(left.count("\n"), right.count("\n"))
    xlabel = ax.set_xlabel("Pull (log odds)" + "\n " * extra_line_count)
    ends = [(f"{mark}← {left}", 0, "left"), (f"{mark}{right}{mark} →", 1, "right")]
    for text, x, side in ends:
        coordinates: Any = ("axes fraction", xlabel)
        ax.annotate(text, (x, 1), xycoords=coordinates, ha=side, va="top", weight="bold")


def plot_review(explanation: pd.DataFrame, title: str | None = None) -> Axes:
    """Write out a review as the model read it, with each word shaded by its pull.

    The shade has the colour of the class that the word favours, and is deeper the larger the pull.
    An n-gram's pull is shared among its words. Unknown words are grey, in a dotted box. An
    embedding's pull has a line of its own. A review in Arabic or Hebrew runs from the right.

    Parameters
    ----------
    explanation : DataFrame
        The result of `model.explain(text)`.
    title : str, optional
        By default it gives the sum of the pulls, including the prior's.

    Returns
    -------
    matplotlib.axes.Axes
        Its `figure` has the title and each word's pull towards the verdict as its alt text.

    Examples
    --------
    >>> import nbhelpers as nb
    >>> model = nb.NaiveBayes().fit(["fine", "dull"], ["good", "bad"])
    >>> nb.plot_review(model.explain("so dull")).figure
    The pulls add up to 0.69 for bad, against good. so: unknown; dull: +0.69
    """
    all_words, classes = explanation.attrs["words"], explanation.attrs["all_classes"]
    words = list(all_words[:MAX_REVIEW_WORDS])
    embedding = (
        [(EMBEDDING_ROW, explanation.pull[EMBEDDING_ROW], True)]
        if EMBEDDING_ROW in explanation.index
        else []
    )
    max_pull = max([1, *(abs(pull) for _, pull, _ in words + embedding if np.isfinite(pull))])
    unknown_style: Any = {"facecolor": "white", "edgecolor": figure.MUTED_COLOR, "linestyle": ":"}
    [ax] = figure.create_axes(1)

    def draw_word(word: str, pull: float, is_known: bool) -> Text:
        class_color = figure.get_class_color(_get_favored_class(explanation, pull), classes)
        shade = to_rgba(class_color, 0.7 * min(1, abs(pull) / max_pull))
        style = {"facecolor": shade, "linewidth": 0} if is_known else unknown_style
        color = figure.TEXT_COLOR if is_known else figure.MUTED_COLOR
        label = truncate_text(word, MAX_WORD_LENGTH)
        return ax.text(0, 0, label, size=11, c=color, bbox={"boxstyle": "round,pad=0.18"} | style)

    paragraphs = [[draw_word(*entry) for entry in entries] for entries in (words, embedding)]
    line_count = _arrange_paragraphs(paragraphs)
    ax.figure.set_figheight(0.1 + REVIEW_LINE_HEIGHT * line_count)  # type: ignore[union-attr]
    ax.set(xlim=(-0.05, REVIEW_WIDTH + 0.05), ylim=(line_count - 0.6, -0.7))
    ax.set_axis_off()

    legend = [
        (f"pulls for {name}", Patch(color=figure.get_class_color(name, classes), alpha=0.7))
        for name in _sort_class_pair(explanation)
    ]
    if not all(is_known for _, _, is_known in words):
        legend.append(("unknown", Patch(**unknown_style)))
    figure.add_legend(ax, legend)
    values = [
        (word, f"{pull:+z.2f}" if is_known else "unknown")
        for word, pull, is_known in words + embedding
    ]
    note = f"The first {len(words):,} of {len(all_words):,} words"
    return figure.finish_chart(
        ax,
        title or _describe_outcome(explanation),
        [explanation.attrs.get("data")],
        values,
        note if len(words) < len(all_words) else "",
    )


def _arrange_paragraphs(paragraphs: list[list[Text]]) -> int:
    """Position the words, with x in inches and y in lines, and return the number of lines."""
    line_count = 0
    for texts in paragraphs:
        fonts, _ = figure.select_fonts("".join(text.get_text() for text in texts))
        widths = {text: _measure_word(text, fonts) for text in texts}
        directions = [figure.detect_direction(text.get_text()) for text in texts]
        direction = -1 if sum(directions) < 0 else 1
        for line in _break_lines(widths):
            offset = 0.0
            for text in _reorder_bidi_runs(line, direction):
                x = offset if direction == 1 else REVIEW_WIDTH - offset - widths[text]
                text.set_position((x, line_count))
                offset += widths[text] + WORD_GAP
            line_count += 1
    return max(1, line_count)


def _measure_word(text: Text, fonts: list[str]) -> float:
    text.set_parse_math(False)
    text.set_fontfamily(fonts)
    with figure.ignore_font_warnings():
        return text.get_window_extent().width / text.figure.dpi


def _break_lines(widths: dict[Text, float]) -> list[list[Text]]:
    lines: list[list[Text]] = []
    offset = np.inf
    for text, width in widths.items():
        if offset + width > REVIEW_WIDTH:
            lines.append([])
            offset = 0
        lines[-1].append(text)
        offset += width + WORD_GAP
    return lines


def _reorder_bidi_runs(line: list[Text], direction: int) -> list[Text]:
    """Reverse each run of words against `direction`, such as "New York" in an Arabic review."""
    ordered: list[Text] = []
    runs = groupby(line, lambda text: figure.detect_direction(text.get_text()) == -direction)
    for is_opposite, run in runs:
        ordered += reversed(list(run)) if is_opposite else run
    return ordered


def _sort_class_pair(explanation: pd.DataFrame) -> list:
    """Return the two classes that the pulls are between, in the model's order."""
    return sorted(explanation.attrs["classes"], key=list(explanation.attrs["all_classes"]).index)


def _get_favored_class(explanation: pd.DataFrame, pull: float) -> object:
    predicted, runner_up = explanation.attrs["classes"]
    return predicted if pull >= 0 else runner_up


def _describe_outcome(explanation: pd.DataFrame) -> str:
    predicted, runner_up = explanation.attrs["classes"]
    if explanation.attrs["unknown"]:
        return "The model knows too few of these words, so this needs a human"
    if explanation.attrs["tied"]:
        return "A tie between {} and {}, so this needs a human".format(
            *_sort_class_pair(explanation)
        )
    if not np.isfinite(explanation.pull).all():
        return f"A likelihood of 0 rules out {runner_up}, so the verdict is {predicted}"
    return f"The pulls add up to {explanation.pull.sum():.2f} for {predicted}, against {runner_up}"


def _format_pull(pull: float, is_known: bool) -> str:
    if not is_known:
        return "unknown"
    return f"{abs(pull):.2f}" if np.isfinite(pull) else "infinite"

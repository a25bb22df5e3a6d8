"""Charts of experiments: accuracy bars, curves, single splits and the confusion matrix."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from math import isnan, nan
from typing import Any

import numpy as np
import pandas as pd
lazy from matplotlib.axes import Axes
lazy from matplotlib.colors import to_rgb

from ..experiments.evaluation import Evaluation
lazy from . import figure

# The lengths are coprime, so 56 curves get 56 different pairs.
CURVE_COLORS = (
    *("#00795C", "#7B3294", "#B2182B", "#555555"),
    *("#A6761D", "#1F78B4", "#E7298A", "#66A61E"),
)
CURVE_MARKERS = "os^DvPX"
X_LABELS = {
    "train": "Training reviews (logarithmic scale)",
    "test": "Test reviews (logarithmic scale)",
    "confidence": "Confidence (%)",
    "left_to_human": "Left to a human (%)",
}
MAX_ANNOTATED_CLASSES = 15  # with more, a cell of the confusion matrix has no room for its count
STEPWISE = "the one above"  # attrs["against"] of compare(..., stepwise=True)


@dataclass
class _Bar:
    """One row of the accuracy chart. A value that the result lacks is NaN, and is not drawn."""

    name: str
    accuracy: float
    low: float = nan
    high: float = nan
    difference: float = nan
    difference_low: float = nan
    difference_high: float = nan
    significant: bool | None = None
    against: str = "its baseline"
    source: str | None = None
    data: str | None = None
    training_data: str | None = None
    left_out: int = 0

    @property
    def is_quoted(self) -> bool:
        return isinstance(self.source, str)

    @property
    def is_compared(self) -> bool:
        return self.difference_high > self.difference_low

    @property
    def star(self) -> str:
        return "*" if self.significant is True else ""

    def format_difference(self) -> str:
        return f"{100 * self.difference:+z.1f}"


def plot_accuracy(
    *results: pd.DataFrame | Mapping, title: str | None = None, differences: bool = True
) -> Axes:
    """Draw a bar for each result, with its 95% interval.

    Figures from `quoted` are hatched. A row that was compared with a baseline also gets its
    difference from it, with its own interval, around a zero line. That interval is for a single
    comparison, while a star corrects for all the rows of the table, so an interval can just miss
    zero without earning a star. The chart names its data, and each bar's if they differ.

    Parameters
    ----------
    *results : DataFrame or dict
        Tables from `compare`, `compare_splits`, `cross_validate` or `quoted`, or dicts from a name
        to an evaluation or to an accuracy between 0 and 1. Give quoted figures a `difference`
        column to place them beside the zero line too, without an interval.
    title : str, optional
        By default it names the highest measured bar, or the two ends of a stepwise comparison.
    differences : bool, default True
        False leaves out the differences and the stars.

    Returns
    -------
    matplotlib.axes.Axes
        The axes of the bars. Their `figure` has the title and all values as its alt text.

    Examples
    --------
    >>> import nbhelpers as nb
    >>> ax = nb.plot_accuracy({"mine": 0.81, "yours": 0.78})
    >>> ax.figure
    Highest accuracy: mine, at 81.0%. mine: 81.0%; yours: 78.0%
    >>> ax.figure.savefig("accuracy.png")
    """
    bars = [bar for result in results for bar in _convert_to_bars(result)]
    if not bars or not all(0 <= bar.accuracy <= 1 for bar in bars):
        raise ValueError("plot_accuracy needs one or more accuracies, each between 0 and 1.")
    if not differences:
        for bar in bars:
            bar.difference_low, bar.significant = nan, None
    baselines = {bar.against for bar in bars if bar.is_compared or bar.star}
    baseline = str(*baselines) if len(baselines) == 1 else "its baseline"
    has_differences = any(bar.is_compared for bar in bars)

    data_names = [_format_data_name(vars(bar)) for bar in bars]
    is_mixed = len(set(data_names) - {None}) > 1
    names = [
        f"{bar.name} ({data_name})" if is_mixed and data_name else bar.name
        for bar, data_name in zip(bars, data_names, strict=True)
    ]
    labels = figure.wrap_labels(names, 40)
    height = figure.compute_rows_height(labels, 0.34)
    panels = figure.create_axes(height, (3, 2) if has_differences else (1,))
    ax = panels[0]
    legend = _draw_bars(ax, bars)
    if has_differences:
        _draw_differences(panels[1], bars, baselines)
        panels[1].set_xlabel(figure.wrap_label(f"Points against {baseline}", 30))
    if any(bar.star for bar in bars):
        legend[f"* significant against {baseline}"] = ax.plot([], [], " ")[0]
    figure.add_legend(ax, legend.items())
    figure.set_row_labels(ax, labels)

    values = []
    for bar in bars:
        difference = f" ({bar.format_difference()})" if bar.is_compared else ""
        values.append((bar.name, f"{bar.accuracy:.1%}{bar.star}{difference}"))
    left_out = max(bar.left_out for bar in bars)
    note = f"Rows left out, so that no text is both trained and tested on: {left_out:,}"
    title = title or _describe_bars(bars)
    return figure.finish_chart(ax, title, data_names, values, note if left_out else "", 0.65)


def _convert_to_bars(result: Any) -> Iterator[_Bar]:
    entries = {"model": result} if isinstance(result, Evaluation) else result
    if isinstance(result, pd.DataFrame):
        prefix = "fold " if result.index.name == "fold" else ""
        for name, row in zip(result.index, result.to_dict("records"), strict=True):
            yield _create_bar(f"{prefix}{name}", result.attrs | row)
    elif isinstance(entries, Mapping | pd.Series):
        for name, entry in entries.items():
            values = vars(entry) if isinstance(entry, Evaluation) else {"accuracy": entry}
            low, high = values.get("interval", (nan, nan))
            yield _create_bar(str(name), values | {"low": low, "high": high})
    else:
        raise TypeError("plot_accuracy takes tables of results, or dicts of evaluations by name.")


def _create_bar(name: str, values: dict) -> _Bar:
    return _Bar(name, **{f.name: values[f.name] for f in fields(_Bar)[1:] if f.name in values})


def _draw_bars(ax: Axes, bars: list[_Bar]) -> dict[str, Any]:
    """Draw the bars with their intervals and values, and return the legend's entries."""
    widths = [100 * bar.accuracy for bar in bars]
    patches = ax.barh(range(len(bars)), widths, 0.7, color=figure.RESULT_COLOR)
    legend: dict[str, Any] = {}
    for y, (bar, patch) in enumerate(zip(bars, patches, strict=True)):
        if bar.is_quoted:
            patch.set(facecolor=figure.GRID_COLOR, hatch="//", edgecolor="#999999")
        legend["quoted, not re-run" if bar.is_quoted else "measured here"] = patch
        end = 100 * (bar.high if bar.high > bar.low else bar.accuracy)
        label = f"{bar.accuracy:.1%}{bar.star}"
        ax.annotate(label, (end, y), (5, 0), textcoords="offset points", va="center")
    rows = [
        (y, bar.accuracy, bar.low, bar.high) for y, bar in enumerate(bars) if bar.high > bar.low
    ]
    if rows:
        legend["95% interval"] = _draw_intervals(ax, rows, fmt="none")
    ax.set(xlim=(0, 100), xlabel="Accuracy (%)")
    return legend


def _draw_differences(ax: Axes, bars: list[_Bar], baselines: set[str]) -> None:
    intervals = []
    for y, bar in enumerate(bars):
        if bar.is_compared:
            intervals.append((y, bar.difference, bar.difference_low, bar.difference_high))
        elif bar.is_quoted and not isnan(bar.difference):
            ax.plot(100 * bar.difference, y, "D", c=figure.MUTED_COLOR, mfc="white", markersize=5)
        else:
            if bar.difference == 0 and bar.against in baselines:  # the baseline's own row
                ax.plot(0, y, "o", c=figure.MUTED_COLOR, mfc="white")
            continue
        label = bar.format_difference() + bar.star
        ax.annotate(label, (1.02, y), xycoords=("axes fraction", "data"), va="center")
    _draw_intervals(ax, intervals, fmt="o", mfc=figure.RESULT_COLOR)
    ax.axvline(0, color=figure.MUTED_COLOR, linewidth=1, zorder=1)
    ax.grid(axis="x", color=figure.GRID_COLOR, linewidth=0.6)
    ax.margins(x=0.1)
    ax.locator_params(axis="x", nbins=5, steps=[1, 2, 5, 10])
    ax.spines["left"].set_visible(False)
    ax.set(yticks=[], ylim=(len(bars) - 0.4, -0.6), facecolor="none")  # "100.0%" may overlap it


def _draw_intervals(ax: Axes, rows: list[tuple[int, float, float, float]], **style: Any) -> Any:
    """Draw horizontal error bars in percent, from rows of (y, value, low, high)."""
    y, value, low, high = np.array(rows).T
    errors = 100 * np.maximum(0, [value - low, high - value])
    return ax.errorbar(100 * value, y, xerr=errors, color=figure.TEXT_COLOR, capsize=3, **style)


def _describe_bars(bars: list[_Bar]) -> str:
    if len(bars) > 1 and all(bar.against == STEPWISE for bar in bars):
        first, last = bars[0].accuracy, bars[-1].accuracy
        return f"Step by step, the accuracy goes from {first:.1%} to {last:.1%}"
    measured = [bar for bar in bars if not bar.is_quoted] or bars
    highest = f"{max(bar.accuracy for bar in measured):.1%}"
    best = [bar for bar in measured if f"{bar.accuracy:.1%}" == highest]
    prefix = "Highest accuracy" if len(measured) == len(bars) else "Highest measured"
    title = f"{prefix}: {' and '.join(bar.name for bar in best)}, at {highest}"
    if all(bar.is_compared and bar.significant is False and bar.difference > 0 for bar in best):
        return f"{title}, but the lead may be chance"
    return title


def plot_curve(
    results: pd.DataFrame | Mapping[str, pd.DataFrame],
    x: str = "train",
    *,
    title: str | None = None,
    xlabel: str | None = None,
) -> Axes:
    """Draw accuracy, with its 95% interval, against another column.

    Parameters
    ----------
    results : DataFrame, or dict of DataFrames by name
        Tables from `compare_splits`, `calibration` or `triage`, each of which becomes a curve; or
        the result of `learning_curve`, with a curve for each model.
    x : str, default "train"
        The column for the x axis. Fractions are shown in percent, and sizes on a logarithmic
        scale. With "confidence", a dashed line shows perfect calibration.
    title : str, optional
        By default it gives the ends of the curves, or each model's mean confidence and accuracy.
    xlabel : str, optional
        The label of the x axis. By default it describes `x`.

    Returns
    -------
    matplotlib.axes.Axes
        Its `figure` has the title and all values as its alt text.

    Examples
    --------
    >>> import nbhelpers as nb
    >>> train, test = nb.split(nb.load_reviews("yelp"))
    >>> groups = nb.calibration(nb.NaiveBayes().fit(train.text, train.label), test)
    >>> nb.plot_curve({"NaiveBayes": groups}, "confidence").figure
    NaiveBayes claims ...% and gets ...%. Data: yelp. NaiveBayes at ...
    """
    curves = _split_curves(results)
    positions = np.concatenate([table[x] for table in curves.values()])
    scale, unit = (100, "%") if positions.max() <= 1 else (1, "")
    [ax] = figure.create_axes(2.8)
    legend, values = [], []
    for index, (name, table) in enumerate(curves.items()):
        artist = _draw_curve(ax, table[x] * scale, table[["accuracy", "low", "high"]], index)
        legend.append((name, artist))
        for position, accuracy in zip(table[x] * scale, table.accuracy, strict=True):
            values.append((f"{name} at {position:,.0f}{unit}", f"{accuracy:.1%}"))
    if x == "confidence":
        ends = [100 * positions.min(), 100]
        [diagonal] = ax.plot(ends, ends, "--", color=figure.TEXT_COLOR, linewidth=1)
        legend.append(("as claimed", diagonal))
    if scale == 1:
        _set_size_ticks(ax, positions)
    ax.set(xlabel=xlabel or X_LABELS.get(x, x), ylabel="Accuracy (%), with 95% interval")
    if len(legend) > 1 or not isinstance(results, pd.DataFrame):
        figure.add_legend(ax, legend)
    data_names = [_format_data_name(table.attrs) for table in curves.values()]
    title = title or _describe_curves(curves, x)
    return figure.finish_chart(ax, title, data_names, values, right_margin=0.3)


def _split_curves(results: pd.DataFrame | Mapping[str, pd.DataFrame]) -> Mapping[str, pd.DataFrame]:
    if not isinstance(results, pd.DataFrame):
        return results
    if results.index.nlevels == 1:
        return {"accuracy": results}
    return {name: results.xs(name, level=0) for name in results.index.unique(0)}


def _describe_curves(curves: Mapping[str, pd.DataFrame], x: str) -> str:
    if x == "confidence":
        return "; ".join(
            f"{'The model' if name == 'accuracy' else name} claims {table.confidence.mean():.0%} "
            f"and gets {table.accuracy.mean():.0%}"
            for name, table in curves.items()
        )
    if x != "train":
        return f"Accuracy against {x}"
    tables = {name: table.sort_values("train") for name, table in curves.items()}
    if len(tables) > 1:
        first_rows = pd.DataFrame([table.iloc[0] for table in tables.values()], list(tables))
        best, worst = first_rows.accuracy.idxmax(), first_rows.accuracy.idxmin()
        return (
            f"With {first_rows.train[best]:,.0f} training reviews, {best} gets "
            f"{first_rows.accuracy[best]:.1%}, and {worst} {first_rows.accuracy[worst]:.1%}"
        )
    [table] = tables.values()
    first, last = table.iloc[0], table.iloc[-1]
    return (
        f"Accuracy goes from {first.accuracy:.1%} with {first.train:,.0f} training reviews "
        f"to {last.accuracy:.1%} with {last.train:,.0f}"
    )


def plot_gain(curve: pd.DataFrame, title: str | None = None) -> Axes:
    """Draw each model's difference from the first, against the size of the training set.

    Parameters
    ----------
    curve : DataFrame
        The result of `learning_curve`, for two or more models.
    title : str, optional
        By default it gives the mean difference at the smallest and at the largest size.

    Returns
    -------
    matplotlib.axes.Axes
        Its `figure` has the title and all values as its alt text.

    Examples
    --------
    >>> import nbhelpers as nb
    >>> models = {"words": nb.NaiveBayes(), "stems": nb.NaiveBayes(nb.Features(stem=True))}
    >>> curve = nb.learning_curve(models, nb.load_reviews("yelp"), [100, 400], range(3))
    >>> nb.plot_gain(curve).figure
    Mean gain over words: ... points at 100 reviews, ... at 400. Data: yelp. stems at 100: ...
    """
    baseline = curve.attrs["against"]
    curves = {name: table for name, table in _split_curves(curve).items() if name != baseline}
    if not curves:
        raise ValueError(f"plot_gain needs a second model, to compare with {baseline}.")
    [ax] = figure.create_axes(2.8)
    ax.axhline(0, color=figure.TEXT_COLOR, linewidth=1)
    ax.update_datalim([(1, -0.3), (1, 0.3)], updatex=False)  # a gain of 0.01 should look flat
    legend, values = [], []
    offsets = 1.05 ** (np.arange(len(curves)) - (len(curves) - 1) / 2)  # separate the error bars
    for index, (name, table) in enumerate(curves.items()):
        gains = table[["difference", "difference_low", "difference_high"]]
        legend.append((name, _draw_curve(ax, table.index * offsets[index], gains, index)))
        values += [(f"{name} at {n:,}", f"{100 * x:+z.1f}") for n, x in table.difference.items()]
    _set_size_ticks(ax, curve.index.unique(1))
    ax.set_xlabel(X_LABELS["train"])
    ax.set_ylabel(figure.wrap_label(f"Points against {baseline}", 34) + "\n(with 95% interval)")
    figure.add_legend(ax, legend)

    mean = 100 * pd.concat(table.difference for table in curves.values()).groupby(level=0).mean()
    finding = f"Mean gain over {baseline}: {mean.iloc[0]:+z.1f} points at {mean.index[0]:,} reviews"
    if len(mean) > 1:
        finding += f", {mean.iloc[-1]:+z.1f} at {mean.index[-1]:,}"
    return figure.finish_chart(ax, title or finding, [_format_data_name(curve.attrs)], values)


def _draw_curve(ax: Axes, positions: Any, values: pd.DataFrame, index: int) -> Any:
    """Draw one curve in percent. The columns of `values` are a fraction and its interval's ends."""
    y, low, high = 100 * values.to_numpy().T
    color, marker = (each[index % len(each)] for each in (CURVE_COLORS, CURVE_MARKERS))
    ax.grid(color=figure.GRID_COLOR, linewidth=0.6)
    errors = np.abs([y - low, high - y])
    return ax.errorbar(np.asarray(positions), y, errors, capsize=3, color=color, marker=marker)


def _set_size_ticks(ax: Axes, sizes: Any) -> None:
    sizes = np.unique(sizes)
    ax.set_xscale("log")
    ax.set_xticks(sizes, [f"{size:,.0f}" for size in sizes])
    ax.minorticks_off()


def plot_seeds(results: pd.DataFrame, title: str | None = None) -> Axes:
    """Draw a row for each ratio, with a dot for each seed's accuracy and a line for their mean.

    Parameters
    ----------
    results : DataFrame
        The result of `compare_splits`, or some of its rows.
    title : str, optional
        By default it gives the lowest and the highest dot.

    Returns
    -------
    matplotlib.axes.Axes
        Its `figure` has the title, and each row's range and mean, as its alt text.

    Examples
    --------
    >>> import nbhelpers as nb
    >>> ratios = [(0.6, 0.4), (0.9, 0.1)]
    >>> results = nb.compare_splits(nb.NaiveBayes(), nb.load_reviews("yelp"), ratios, range(5))
    >>> nb.plot_seeds(results).figure
    A single split scores anything from ... Data: yelp. 60/40: ...
    """
    runs = pd.DataFrame(results.attrs["runs"])[results.index]  # shape (seeds, ratios)
    [ax] = figure.create_axes(0.1 + 0.6 * len(results))
    jitter = np.linspace(-0.27, 0.27, len(runs))  # so that equal scores do not overlap
    values = []
    for y, (name, scores) in enumerate(runs.items()):
        dots = ax.scatter(100 * scores, y + jitter, 16, figure.RESULT_COLOR, alpha=0.75, lw=0)
        mean = ax.vlines(100 * scores.mean(), y - 0.38, y + 0.38, figure.TEXT_COLOR, linewidth=2)
        values.append((name, f"{scores.min():.1%} to {scores.max():.1%}, mean {scores.mean():.1%}"))
    ax.set_xlabel("Accuracy (%)")
    ax.grid(axis="x", color=figure.GRID_COLOR, linewidth=0.6)
    figure.set_row_labels(ax, list(results.index))
    figure.add_legend(ax, [("one seed", dots), (f"the mean of {len(runs)} seeds", mean)])
    lowest, highest = runs.min(axis=None), runs.max(axis=None)
    title = title or f"A single split scores anything from {lowest:.1%} to {highest:.1%}"
    return figure.finish_chart(ax, title, [_format_data_name(results.attrs)], values)


def plot_confusion(result: Evaluation, title: str | None = None) -> Axes:
    """Draw the confusion matrix: how often each label got each verdict (predicted class).

    A cell has its verdict's colour, the deeper the larger its share of the row. Ties, if there
    are any, have a grey column of their own.

    Parameters
    ----------
    result : Evaluation
        The result of `evaluate` or `majority`.
    title : str, optional
        By default it counts the correct verdicts.

    Returns
    -------
    matplotlib.axes.Axes
        Its `figure` has the title and the counts as its alt text.

    Examples
    --------
    >>> import nbhelpers as nb
    >>> train, test = nb.split(nb.load_reviews("yelp"))
    >>> nb.plot_confusion(nb.majority(train, test)).figure
    100 of 200 verdicts are right. Data: yelp. negative called negative: 100; ...
    """
    table, counts = result.confusion, result.confusion.to_numpy()
    classes = list(table.columns[:-1] if result.undecided else table.columns)
    verdicts = [*classes, "a tie"] if result.undecided else classes
    saturation = 0.85 * counts / np.maximum(1, counts.sum(axis=1, keepdims=True))
    colors = np.array([to_rgb(figure.get_class_color(name, classes)) for name in table.columns])
    shades = 1 - saturation[..., None] * (1 - colors)

    labels = figure.wrap_labels(table.index, 24)
    [ax] = figure.create_axes(np.clip(figure.compute_rows_height(labels, 0.42), 1.4, 13))
    ax.pcolormesh(range(len(verdicts)), range(len(table)), shades, ec="white", linewidth=1.5)
    if len(table) <= MAX_ANNOTATED_CLASSES:
        for (y, x), count in np.ndenumerate(counts):
            is_dark = shades[y, x].mean() < 0.58 and shades[y, x, 0] < 0.7
            color = "white" if is_dark else figure.TEXT_COLOR
            ax.text(x, y, f"{count:,}", ha="center", va="center", color=color, size=11)
    if len(verdicts) > 5:
        ax.set_xticks(range(len(verdicts)), figure.wrap_labels(verdicts, 24), rotation=90)
    else:
        ax.set_xticks(range(len(verdicts)), figure.wrap_labels(verdicts, 66 // len(verdicts)))
    ax.set_yticks(range(len(table)), labels)
    ax.set(xlabel="The model's verdict", ylabel="The label", ylim=(len(table) - 0.5, -0.5))
    ax.tick_params(length=0, labelsize=10 if len(table) <= 40 else 6)
    ax.spines[:].set_visible(False)

    values = [
        (f"{table.index[y]} called {verdicts[x]}", f"{count:,}")
        for (y, x), count in np.ndenumerate(counts)
        if count
    ]
    title = title or f"{result.correct:,} of {counts.sum():,} verdicts are right"
    return figure.finish_chart(ax, title, [_format_data_name(vars(result))], values)


def _format_data_name(metadata: Mapping) -> str | None:
    """Name the data that was scored, and the training data too if that is different."""
    test_data, training_data = metadata.get("data"), metadata.get("training_data")
    if training_data in (None, test_data):
        return test_data
    return f"{test_data or 'your table'}, after training on {training_data}"

"""The layout, colours and fonts that all charts share.

Importing this module imports matplotlib, so the other modules import it lazily.
"""

import base64
import io
import logging
import textwrap
import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import matplotlib.pyplot as plt
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text
lazy from IPython.display import display

TEXT_COLOR, MUTED_COLOR, GRID_COLOR = "#222222", "#666666", "#DDDDDD"
RESULT_COLOR = "#4FAE98"  # no class has this colour
# The first five are from Okabe and Ito's palette for colour-blind readers.
CLASS_COLORS = (
    *("#0072B2", "#E69F00", "#CC79A7", "#56B4E9", "#D55E00"),
    *("#999933", "#882255", "#332288", "#8C613C", "#117733"),
)
WIDTH, PADDING, LINE_HEIGHT = 8, 0.1, 0.17  # inches
MAX_LABEL_LINES = 4
# Starts a line whose first letter may be Arabic or Hebrew, which would reverse the line's order.
LEFT_TO_RIGHT_MARK = "\u200e"
FONT_HINT = (
    "Some letters show as boxes: install a font for their script, such as one of Noto's, "
    "then run this cell again."
)


class ChartFigure(Figure):
    """A figure whose `description` is its repr, and its alt text in a notebook."""

    description = ""

    def __repr__(self) -> str:
        return self.description

    def _ipython_display_(self) -> None:
        # IPython's own formatter draws a figure twice in order to crop it. This one needs no crop.
        png = io.BytesIO()
        self.savefig(png, format="png", dpi=self.dpi)
        data = {"image/png": base64.b64encode(png.getvalue()).decode(), "text/plain": repr(self)}
        display(data, raw=True, metadata={"image/png": {"alt": self.description}})

    def draw(self, renderer: Any) -> None:
        with ignore_font_warnings():
            super().draw(renderer)

    def get_tightbbox(self, *args: Any, **kwargs: Any) -> Any:
        with ignore_font_warnings():
            return super().get_tightbbox(*args, **kwargs)


def create_axes(height: float, relative_widths: Sequence[float] = (1,)) -> list[Axes]:
    """Create axes side by side, `height` inches tall, on an opaque white figure."""
    figure = plt.figure(
        figsize=(WIDTH, height), facecolor="white", layout="none", FigureClass=ChartFigure
    )
    [panels] = figure.subplots(1, len(relative_widths), width_ratios=relative_widths, squeeze=False)
    for ax in panels:
        ax.set(facecolor="white", axisbelow=True)
        ax.spines[["top", "right"]].set_visible(False)
    return list(panels)


def finish_chart(
    ax: Axes,
    title: str,
    data_names: Iterable[str | None],
    values: Iterable[tuple],
    note: str = "",
    right_margin: float = 0.2,
) -> Axes:
    """Add the title, the `data_names` and a `note`, list `values` in the alt text, and lay out.

    Call this last: it also sets the fonts of all text, and turns off formula parsing.
    """
    figure: Any = ax.figure
    names = [name for name in dict.fromkeys(data_names) if name]
    prefix = "Data" if len(names) == 1 else "Take care, this chart mixes data sets"
    notes = [f"{prefix}: {'; '.join(names)}"] if names else []
    if note:
        notes.append(note)

    texts = figure.findobj(Text)
    fonts, is_covered = select_fonts("".join([title, *notes, *(text.get_text() for text in texts)]))
    if not is_covered:
        notes.append(FONT_HINT)
    heading = figure.suptitle(wrap_label(title, 74), size=12, weight="bold", ha="left")
    subheading = "\n".join(wrap_label(note, 110) for note in notes)
    subtitle = figure.text(0, 0, subheading, size=9, color=MUTED_COLOR, va="top")
    for text in [*texts, heading, subtitle]:
        text.set_parse_math(False)
        text.set_fontfamily(fonts)
    with ignore_font_warnings():
        _set_margins(figure, heading, subtitle, right_margin)

    listed_values = "; ".join(f"{name}: {value}" for name, value in values)
    figure.description = ". ".join(part.rstrip(".") for part in (title, *notes, listed_values))
    figure.stale = False  # or IPython draws it once more before it displays it
    return ax


def _set_margins(figure: Any, heading: Text, subtitle: Text, right_margin: float) -> None:
    """Grow the figure around its axes, to fit their labels, the legend and the titles.

    This measures each label once, where matplotlib's layout engines do so on every draw.
    """
    left = bottom = 0.0
    for ax in figure.axes:
        if ax.axison and (box := ax.yaxis.get_tightbbox()):
            left = max(left, (ax.bbox.x0 - box.x0) / figure.dpi)
        if ax.axison and (box := ax.xaxis.get_tightbbox()):
            bottom = max(bottom, (ax.bbox.y0 - box.y0) / figure.dpi)
    for legend in figure.legends:
        bottom += legend.get_window_extent().height / figure.dpi + PADDING / 2
    heading_height = 0.21 * len(heading.get_text().splitlines())
    top = heading_height + LINE_HEIGHT * len(subtitle.get_text().splitlines()) + 2 * PADDING

    height = PADDING + bottom + figure.get_figheight() + top
    figure.set_figheight(height)
    figure.subplots_adjust(
        left=min(0.6, (PADDING + left) / WIDTH),
        right=1 - right_margin / WIDTH,
        bottom=(PADDING + bottom) / height,
        top=1 - top / height,
        wspace=0.3,
    )
    heading.set_position((PADDING / WIDTH, 1 - PADDING / height))
    subtitle.set_position((PADDING / WIDTH, 1 - (PADDING + heading_height) / height))


def set_row_labels(ax: Axes, labels: Sequence[str]) -> None:
    """Label the rows of a chart, from the top down."""
    ax.set_yticks(range(len(labels)), labels)
    ax.set_ylim(len(labels) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)


def compute_rows_height(labels: Sequence[str], row_height: float) -> float:
    """Return the inches for one row per label, at least `row_height` each and more if wrapped."""
    line_count = max(label.count("\n") + 1 for label in labels)
    return 0.1 + len(labels) * max(row_height, 0.06 + LINE_HEIGHT * line_count)


def add_legend(ax: Axes, entries: Iterable[tuple[str, Any]]) -> None:
    """Add a legend below the chart, from pairs of a label and an artist."""
    names, artists = zip(*entries, strict=True)
    labels = wrap_labels(names, 48)
    widths = [_measure_width(label) + 8 for label in labels]  # with the symbol and the gap
    column_count = len(labels) if sum(widths) < 115 else max(1, 115 // max(widths))
    legend = ax.figure.legend(
        artists,
        [" "] * len(labels),  # matplotlib would drop a label that starts with "_"
        loc="lower center",
        ncols=column_count,
        fontsize=9,
        frameon=False,
        columnspacing=1.2,
        handlelength=1.5,
    )
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set_text(label)


def get_class_color(name: object, classes: Iterable) -> str:
    """Return the colour for a class's index among the sorted `classes`, or grey for a non-class."""
    colors = {c: CLASS_COLORS[index % len(CLASS_COLORS)] for index, c in enumerate(classes)}
    return colors.get(name, "#999999")


def wrap_label(name: object, width: int) -> str:
    """Wrap `name` at about `width` Latin letters. Lines beyond the limit go from the middle."""
    text = " ".join(str(name).split())
    character_count = max(1, width * len(text) // max(1, _measure_width(text)))
    lines = textwrap.wrap(text, character_count)
    if len(lines) > MAX_LABEL_LINES:
        lines = [*lines[: MAX_LABEL_LINES - 1], f"… {lines[-1]}"]
    return "\n".join(LEFT_TO_RIGHT_MARK + line if _is_bidi(line) else line for line in lines)


def wrap_labels(names: Iterable, width: int) -> list[str]:
    """Wrap each name, and number those that would otherwise look the same."""
    labels = [wrap_label(name, width) for name in names]
    counts = Counter(labels)
    return [
        f"{label} (#{number})" if counts[label] > 1 else label
        for number, label in enumerate(labels, 1)
    ]


def detect_direction(text: str) -> int:
    """Return -1 if `text` has right-to-left letters, else 1 if it has other letters, else 0."""
    directions = set(map(unicodedata.bidirectional, text))
    return -1 if directions & {"R", "AL"} else int("L" in directions)


def _is_bidi(text: str) -> bool:
    return {-1, 1} <= set(map(detect_direction, text))


def _measure_width(text: str) -> int:
    """Return the width of the longest line in Latin letters. A CJK character counts as two."""
    return max(
        sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in line)
        for line in text.split("\n")
    )


@contextmanager
def ignore_font_warnings() -> Iterator[None]:
    """Silence matplotlib about missing glyphs, which FONT_HINT reports, and missing bold faces."""

    def keep_record(record: logging.LogRecord) -> bool:
        return "Failed to find font weight" not in record.getMessage()

    logger = logging.getLogger("matplotlib.font_manager")
    logger.addFilter(keep_record)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            yield
    finally:
        logger.removeFilter(keep_record)


def select_fonts(text: str) -> tuple[list[str], bool]:
    """Return the default font family and fallbacks for `text`, and whether they cover all of it."""
    families = list(plt.rcParams["font.family"])
    default_font = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    missing = _find_missing_glyphs(default_font, set(filter(str.isprintable, text)))
    for entry in _list_installed_fonts() if missing else []:
        with suppress(OSError, RuntimeError):  # removed or damaged since matplotlib listed it
            remaining = _find_missing_glyphs(FT2Font(entry.fname, face_index=entry.index), missing)
            if remaining != missing:
                families.append(entry.name)
                missing = remaining
        if not missing:
            break
    return families, not missing


def _find_missing_glyphs(font: FT2Font, characters: set[str]) -> set[str]:
    return {character for character in characters if not font.get_char_index(ord(character))}


def _list_installed_fonts() -> list[font_manager.FontEntry]:
    """List the regular fonts, sans-serif first, with those newer than matplotlib's font cache."""
    manager = font_manager.fontManager
    for path in set(font_manager.findSystemFonts()) - {entry.fname for entry in manager.ttflist}:
        with suppress(OSError, RuntimeError):  # damaged, or a bitmap font
            manager.addfont(path)
    entries = [
        entry
        for entry in manager.ttflist
        # "Last Resort" has a box for every character.
        if (entry.style, entry.weight) == ("normal", 400) and "Last Resort" not in entry.name
    ]
    return sorted(entries, key=lambda entry: ("Sans" not in entry.name, entry.name))

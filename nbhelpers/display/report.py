"""Sentences computed from results, so that a notebook's text stays true on any data and seed."""

import html
from dataclasses import dataclass

import numpy as np
import pandas as pd

MIN_DIFFERENCE = 0.0005  # anything smaller rounds to 0.0 points


@dataclass(frozen=True)
class Finding:
    """Plain `text` that a notebook shows as a block quote. `say` creates one."""

    text: str

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        content = html.escape(self.text).replace("\n", "<br>")
        return f'<blockquote class="tex2jax_ignore mathjax_ignore">{content}</blockquote>'


def say(*sentences: object) -> Finding:
    """Join sentences into a paragraph, which a notebook shows as a block quote.

    Parameters
    ----------
    *sentences : str
        Plain text, never interpreted as HTML or as a formula. Empty strings are skipped.

    Returns
    -------
    Finding
        Leave it as the last line of a cell. Its `text` is the paragraph.

    Examples
    --------
    >>> import nbhelpers as nb
    >>> nb.say(f"It gets {0.8:.0%} right.", "", "Not bad.")
    It gets 80% right. Not bad.
    """
    return Finding(" ".join(str(sentence) for sentence in sentences if sentence))


def verdict(result: pd.Series) -> str:
    """Describe one model's difference from its baseline, and whether it is significant.

    Parameters
    ----------
    result : Series
        A row of `compare`.

    Returns
    -------
    str
        The rest of a sentence that starts with the model's name.

    Examples
    --------
    >>> import pandas as pd
    >>> import nbhelpers as nb
    >>> nb.verdict(pd.Series({"difference": 0.012, "significant": False}))
    'gains 1.2 points, which may be chance'
    """
    if abs(result.difference) < MIN_DIFFERENCE:
        return "scores about the same"
    significance = "a significant difference" if result.significant else "which may be chance"
    return f"{_describe_change(result.difference)}, {significance}"


def findings(results: pd.DataFrame) -> Finding:
    """List the rows of a comparison that differ significantly from their baseline.

    Parameters
    ----------
    results : DataFrame
        The whole result of `compare`.

    Returns
    -------
    Finding
        A paragraph, as from `say`, with each such row's name and difference.

    Examples
    --------
    >>> import nbhelpers as nb
    >>> models = {"smoothed": nb.NaiveBayes(), "unsmoothed": nb.NaiveBayes(alpha=0)}
    >>> nb.findings(nb.compare(models, nb.load_reviews("yelp")))
    Significant against smoothed: “unsmoothed” loses ... points.
    """
    baseline, differences = results.attrs["against"], results.difference[results.significant]
    if len(results) < 2:
        return say("There is only one row, so nothing to compare.")
    if differences.empty:
        return say(f"No difference from {baseline} is significant: each may be chance.")
    changes = [f"“{name}” {_describe_change(value)}" for name, value in differences.items()]
    return say(
        f"Significant against {baseline}: {'; '.join(changes)}.",
        "Any other difference may be chance." if len(changes) < len(results) - 1 else "",
    )


def describe_best(results: pd.DataFrame, published: pd.DataFrame | None = None) -> Finding:
    """Describe the most accurate row of a comparison, and rank published figures against it.

    Parameters
    ----------
    results : DataFrame
        The whole result of `compare`.
    published : DataFrame, optional
        Figures from `quoted` for the same data. Each is above, within or below the row's interval.

    Returns
    -------
    Finding
        A paragraph, as from `say`.

    Examples
    --------
    >>> import nbhelpers as nb
    >>> models = {"unsmoothed": nb.NaiveBayes(alpha=0), "smoothed": nb.NaiveBayes()}
    >>> results = nb.compare(models, nb.load_reviews("rotten_tomatoes"))
    >>> nb.describe_best(results, nb.quoted(results, "Sentence-BERT"))
    The highest score measured here is that of “smoothed”: 77.5% (95% interval ...). It is ...
    points above “unsmoothed” (...). Quoted figures above its interval: Sentence-BERT, base;
    Sentence-BERT, large.
    """
    ranking = results.sort_values("accuracy", ascending=False, kind="stable")
    best, baseline = ranking.iloc[0], results.attrs["against"]
    sentences = [
        f"The highest score measured here is that of “{best.name}”: {best.accuracy:.1%} "
        f"(95% interval {best.low:.1%} to {best.high:.1%}; mean F1 {best.macro_f1:.2f})."
    ]
    if baseline in ranking.index[1:]:
        sentences.append(
            f"It is {100 * best.difference:.1f} points above “{baseline}” "
            f"({100 * best.difference_low:z.1f} to {100 * best.difference_high:z.1f})."
        )
    if len(ranking) > 1 and (runner_up := ranking.iloc[1]).name != baseline:
        relation = "Level with it" if runner_up.accuracy == best.accuracy else "Next"
        sentences.append(f"{relation} is “{runner_up.name}”, at {runner_up.accuracy:.1%}.")
    if published is not None and len(published):
        sentences += _rank_published(published.accuracy, round(best.low, 3), round(best.high, 3))
    return say(*sentences)


def winner(scores: pd.Series) -> str:
    """Name the highest score, or all that tie for it.

    Parameters
    ----------
    scores : Series
        Scores, by name.

    Returns
    -------
    str
        The name, or the words "a tie between" and the names.

    Examples
    --------
    >>> import pandas as pd
    >>> import nbhelpers as nb
    >>> nb.winner(pd.Series({"words": 0.8, "stems": 0.8, "pairs": 0.7}))
    'a tie between words and stems'
    """
    *others, last = map(str, scores.index[np.isclose(scores, scores.max(), rtol=0, atol=1e-9)])
    return f"a tie between {', '.join(others)} and {last}" if others else last


def _describe_change(difference: float) -> str:
    size = f"{abs(difference) * 100:.1f}" if abs(difference) >= MIN_DIFFERENCE else "under 0.1"
    return f"{'gains' if difference > 0 else 'loses'} {size} points"


def _rank_published(accuracies: pd.Series, low: float, high: float) -> list[str]:
    if (accuracies < low).all():
        return ["Every quoted figure is below its interval."]
    groups = {"above": accuracies > high, "within": accuracies.between(low, high)}
    return [
        f"Quoted figures {position} its interval: {'; '.join(accuracies.index[mask])}."
        for position, mask in groups.items()
        if mask.any()
    ]

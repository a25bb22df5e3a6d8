"""Repeated random splits: comparisons of split ratios, and learning curves."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import batched
from numbers import Integral

import numpy as np
import pandas as pd

from ..models.corpus import Corpus
from ..progress import progress
from .adapters import Model
from .metrics import Scores, attach_metadata, pool_scores
from .partitions import allocate_rows, assign_partitions, parse_fractions, shuffle_ids
from .runner import run_splits, unpack_models
from .splits import Split, build_corpus
from .statistics import (
    FOLD_DESIGN_EFFECT,
    compute_accuracy_interval,
    compute_difference_interval,
    compute_difference_variance,
    compute_student_factor,
)

TEST_FRACTION = 0.2  # at every point of a learning curve


def compare_splits(
    model: Model,
    reviews: pd.DataFrame,
    ratios: Iterable[Sequence[float]],
    seeds: Iterable[int] = range(20),
) -> pd.DataFrame:
    """For each ratio and each seed: `split`, fit on the first part, and score on the last.

    Parameters
    ----------
    model : a model or a factory
        As in `compare`. It is left unchanged.
    reviews : DataFrame
        With `text` and `label` columns.
    ratios : list of tuples
        Each as the `fractions` of `split`. One that is listed twice gets one row.
    seeds : iterable of int
        Two or more.

    Returns
    -------
    DataFrame
        One row per ratio, under its `ratio_name`, with these columns:

        - `train`, `test`: the mean sizes of the two parts.
        - `accuracy` over all the seeds, with a 95% interval from `low` to `high`.
        - `difference` from the first ratio, between `difference_low` and `difference_high`.
        - `spread` (the standard deviation), `worst` and `best` of the seeds' accuracies.
        - `on_top`: the fraction of the seeds on which it scores highest. Ties are divided.

        `attrs["runs"][name][seed]` is each single accuracy. `attrs` also names the first ratio
        (`against`) and the `data`.

    Notes
    -----
    More seeds average out the variance of the split, but add no new reviews. A text that is tested
    again is therefore discounted, which makes the intervals slightly conservative.

    Examples
    --------
    >>> from nbhelpers import NaiveBayes, compare_splits, load_reviews
    >>> ratios = [(0.8, 0.2), (0.1, 0.7, 0.2)]
    >>> results = compare_splits(NaiveBayes(), load_reviews("yelp"), ratios, seeds=range(5))
    >>> results.on_top.to_dict()
    {'80/20': 1.0, '10/70/20': 0.0}
    >>> list(results.attrs["runs"]["80/20"])
    [0, 1, 2, 3, 4]
    """
    corpus, by_name, seeds = build_corpus(reviews), _name_ratios(ratios), _parse_seeds(seeds)
    splits = _split_by_ratios(corpus, by_name, seeds)
    [scores] = run_splits([model], corpus, [*by_seed for by_seed in splits.values()])
    by_ratio = list(batched(scores, len(seeds), strict=True))
    rows = [
        _summarize_runs(ratio_splits, by_seed, by_ratio[0])
        for ratio_splits, by_seed in zip(splits.values(), by_ratio, strict=True)
    ]
    runs = pd.DataFrame([_get_accuracies(by_seed) for by_seed in by_ratio], list(splits), seeds)
    is_highest = runs == runs.max()
    table = pd.DataFrame(rows, list(splits)).assign(
        spread=runs.std(axis=1),
        worst=runs.min(axis=1),
        best=runs.max(axis=1),
        on_top=(is_highest / is_highest.sum()).mean(axis=1),
    )
    extra = {"against": table.index[0], "runs": runs.to_dict("index")}
    return attach_metadata(table, reviews, 0, scores[-1].overlap_checked, **extra)


def learning_curve(
    models: Mapping[Hashable, Model],
    reviews: pd.DataFrame,
    sizes: Iterable[int],
    seeds: Iterable[int] = range(20),
) -> pd.DataFrame:
    """Measure each model's accuracy, and its gain over the first, by training set size.

    Each seed holds out a fifth of the reviews for testing, and draws a stratified training part
    of each size from the rest. All the models get the same parts.

    Parameters
    ----------
    models : dict
        Each model under its name, as in `compare`. They are left unchanged.
    reviews : DataFrame
        With `text` and `label` columns.
    sizes : iterable of int
        Numbers of reviews to train on. A size above four fifths of the rows becomes that maximum,
        and one too small to contain two classes is doubled until it does.
    seeds : iterable of int
        Two or more. With under five, the intervals at the smallest sizes are a little too narrow.

    Returns
    -------
    DataFrame
        One row for each `model` and `size`, from small to large; `.loc[name]` is one model's curve.

        - `train`, `test`: the mean sizes of the two parts, as they really came out.
        - `accuracy` over all the seeds, with a 95% interval from `low` to `high`.
        - `difference` from the first model at that size, text by text, with a 95% interval from
          `difference_low` to `difference_high`. It is not corrected for the number of rows.

        `attrs` names the first model (`against`) and the `data`.

    Examples
    --------
    >>> from nbhelpers import Features, NaiveBayes, learning_curve, load_reviews
    >>> models = {"words": NaiveBayes(), "stems": NaiveBayes(Features(stem=True))}
    >>> curves = learning_curve(models, load_reviews("yelp"), [100, 800, 5000], seeds=range(5))
    >>> curves.loc["stems"].accuracy.round(1).to_dict()
    {100: 0.7, 800: 0.8}
    """
    names, estimators = unpack_models(models)
    corpus, seeds = build_corpus(reviews), _parse_seeds(seeds)
    splits = _split_by_sizes(corpus, list(sizes), seeds)
    scores = run_splits(estimators, corpus, [*by_seed for by_seed in splits.values()])
    curves = [list(batched(by_split, len(seeds), strict=True)) for by_split in scores]
    rows = [
        _summarize_runs(size_splits, by_seed, baseline)
        for curve in curves
        for size_splits, by_seed, baseline in zip(splits.values(), curve, curves[0], strict=True)
    ]
    levels = [pd.Index(names, tupleize_cols=False), list(splits)]
    table = pd.DataFrame(rows, pd.MultiIndex.from_product(levels, names=["model", "size"]))
    overlap_checked = all(by_split[-1].overlap_checked for by_split in scores)
    return attach_metadata(table, reviews, 0, overlap_checked, against=names[0])


def ratio_name(ratio: Sequence[float]) -> str:
    """Format a ratio as its row label in `compare_splits`.

    Parameters
    ----------
    ratio : sequence of float
        The parts' fractions, which sum to 1.

    Returns
    -------
    str
        The fractions in percent, to six digits at most.

    Examples
    --------
    >>> from nbhelpers import ratio_name
    >>> ratio_name((0.64, 0.16, 0.2)), ratio_name((0.9875, 0.0125))
    ('64/16/20', '98.75/1.25')
    """
    return "/".join(f"{100 * fraction:g}" for fraction in parse_fractions(ratio))


def _name_ratios(ratios: Iterable[Sequence[float]]) -> dict[str, Sequence[float]]:
    ratios = list(ratios)
    if not ratios or any(np.ndim(ratio) != 1 or len(ratio) < 2 for ratio in ratios):
        raise ValueError(f"ratios must be a list such as [(0.8, 0.2), (0.5, 0.5)], got {ratios}.")
    by_name: dict[str, Sequence[float]] = {}
    for ratio in ratios:
        first = by_name.setdefault(ratio_name(ratio), ratio)
        if not np.allclose(ratio, first, rtol=0, atol=1e-12):
            raise ValueError(f"{first} and {ratio} are too close to have distinct names. Drop one.")
    return by_name


def _parse_seeds(seeds: Iterable[int]) -> list[int]:
    distinct = list(dict.fromkeys(seeds)) if isinstance(seeds, Iterable) else []
    if len(distinct) < 2 or not all(isinstance(seed, Integral) for seed in distinct):
        raise ValueError(f"seeds must be two or more integers, such as range(20), got {seeds!r}.")
    return [int(seed) for seed in distinct]


def _split_by_ratios(
    corpus: Corpus, ratios: dict[str, Sequence[float]], seeds: list[int]
) -> dict[str, list[Split]]:
    """Return, for each ratio and seed, the split of the first part against the last."""
    splits: dict[str, list[Split]] = {name: [] for name in ratios}
    for seed in progress("Splitting", seeds):
        ids = shuffle_ids(corpus, seed)
        for name, ratio in ratios.items():
            partitions = assign_partitions(corpus, ratio, ids)
            splits[name].append(Split(partitions == 0, partitions == len(ratio) - 1))
    return splits


def _split_by_sizes(corpus: Corpus, sizes: list[int], seeds: list[int]) -> dict[int, list[Split]]:
    """Return a split for each seed, at the nearest feasible size to each of `sizes`."""
    if not sizes or not all(isinstance(size, Integral) and size > 0 for size in sizes):
        raise ValueError(f"sizes must be positive integers, such as [100, 1000], got {sizes}.")
    shuffles = [shuffle_ids(corpus, seed) for seed in seeds]
    # Rounding within each class can make the full training part a few rows larger than 80%.
    max_size = round((1 - TEST_FRACTION) * len(corpus))
    if max(sizes) > max_size:
        full_splits = (_split_by_size(corpus, len(corpus), ids) for ids in shuffles)
        max_size = max(max_size, *(int(split.train.sum()) for split in full_splits))
    splits = {}
    for size in progress("Splitting", sorted({min(int(size), max_size) for size in sizes})):
        while size not in splits:
            by_seed = [_split_by_size(corpus, size, ids) for ids in shuffles]
            if all(_is_valid_split(corpus, split) for split in by_seed):
                splits[size] = by_seed
            elif size < max_size:
                size = min(2 * size, max_size)
            else:
                raise ValueError(
                    f"{len(corpus):,} reviews are too few for a learning curve: each split needs "
                    "two classes to train on, and a row to test."
                )
    return dict(sorted(splits.items()))


def _split_by_size(corpus: Corpus, size: int, ids: np.ndarray) -> Split:
    train = min(size / len(corpus), 1 - TEST_FRACTION)
    unused = 1 - TEST_FRACTION - train
    fractions = [train, unused, TEST_FRACTION] if unused else [train, TEST_FRACTION]
    partitions = allocate_rows(corpus, np.array(fractions), ids)
    return Split(partitions == 0, partitions == len(fractions) - 1)


def _is_valid_split(corpus: Corpus, split: Split) -> bool:
    return bool(split.test.any() and np.count_nonzero(np.bincount(corpus.y[split.train])) > 1)


def _get_accuracies(by_seed: Sequence[Scores]) -> np.ndarray:
    return np.array([scores.accuracy for scores in by_seed])


def _summarize_runs(
    splits: list[Split], by_seed: Sequence[Scores], baseline_by_seed: Sequence[Scores]
) -> dict[str, float]:
    """Return the mean sizes, the pooled accuracy and the difference from the baseline."""
    train, test = np.mean([list(map(np.count_nonzero, split[:2])) for split in splits], axis=0)
    pooled = pool_scores(by_seed)
    baseline = pooled if baseline_by_seed is by_seed else pool_scores(baseline_by_seed)
    seed_variance = _get_accuracies(by_seed).var(ddof=1) / len(by_seed)
    low, high = compute_accuracy_interval(*pooled.outcomes, FOLD_DESIGN_EFFECT, seed_variance)
    training_variance = _estimate_training_variance(by_seed, baseline_by_seed)
    difference = compute_difference_interval(
        pooled.outcomes, baseline.outcomes, FOLD_DESIGN_EFFECT, training_variance
    )
    sizes = {"train": round(train), "test": round(test)}
    return sizes | {"accuracy": pooled.accuracy, "low": low, "high": high} | difference


def _estimate_training_variance(by_seed: Sequence[Scores], baseline: Sequence[Scores]) -> float:
    """Return the variance of the mean difference that the choice of test texts does not explain.

    It matters for a tiny training set, whose sampling changes many predictions at once.
    """
    differences = _get_accuracies(by_seed) - _get_accuracies(baseline)
    pairs = zip(by_seed, baseline, strict=True)
    explained = np.mean([compute_difference_variance(a.outcomes, b.outcomes) for a, b in pairs])
    unexplained = max(0.0, differences.var(ddof=1) - explained)
    return unexplained / len(differences) * compute_student_factor(len(differences))

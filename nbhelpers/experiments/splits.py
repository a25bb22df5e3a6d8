"""Train-test splits and folds in which no test text has a duplicate in training."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..models.corpus import Corpus
from ..threads import map_in_threads
from ..validation import get_columns
from .partitions import assign_folds, assign_partitions, parse_fractions, shuffle_ids

type Folds = int | Iterable[tuple[Any, Any]]


class Split(NamedTuple):
    """The training and test rows, each as indices or as a mask, which takes less memory."""

    train: np.ndarray
    test: np.ndarray
    left_out: int = 0  # training rows that were removed as duplicates of test rows

    def get_rows(self) -> list[np.ndarray]:
        """Return the training and the test indices."""
        return [np.flatnonzero(rows) if rows.dtype == bool else rows for rows in self[:2]]


def split(
    reviews: pd.DataFrame,
    fractions: Sequence[float] = (0.8, 0.2),
    seed: int = 0,
    *,
    held_out: pd.DataFrame | None = None,
) -> tuple[pd.DataFrame, ...]:
    """Shuffle the reviews and divide them into stratified parts, each with the same class mix.

    Duplicates stay in one part, so that no model is tested on a text that it trained on. They are
    texts with the same words, ignoring case, punctuation, links, handles and retweet markers. A
    text with hundreds of duplicates goes to a part that has the capacity, and the other texts even
    out the sizes and the mix. Apart from such texts, with one seed a larger first or last part
    contains the smaller one.

    Parameters
    ----------
    reviews : DataFrame
        With `text` and `label` columns, as `load_reviews` returns.
    fractions : sequence of float
        Each part's fraction of the rows. They sum to 1.
    seed : int
        The same seed gives the same parts.
    held_out : DataFrame, optional
        An official test set, which is returned as the last part. The reviews that do not duplicate
        it fill the other parts, in proportion to their `fractions`.

    Returns
    -------
    tuple of DataFrame
        A shuffled table for each fraction, with the columns, index and `attrs` of `reviews`.

    Examples
    --------
    >>> from nbhelpers import load_reviews, split
    >>> train, dev, test = split(load_reviews("yelp"), (0.6, 0.2, 0.2), seed=1)
    >>> [round(len(part), -1) for part in (train, dev, test)]
    [600, 200, 200]
    """
    if held_out is not None:
        others = parse_fractions(fractions)[:-1]
        remaining = without_copies(reviews, of=held_out)
        return *split(remaining, (others / others.sum()).tolist(), seed), held_out
    corpus = build_corpus(reviews)
    partitions = assign_partitions(corpus, fractions, shuffle_ids(corpus, seed))
    shuffled = np.random.default_rng([seed, 1]).permutation(len(reviews))
    rows_by_part = [shuffled[partitions[shuffled] == k] for k in range(len(fractions))]
    return tuple(map_in_threads(reviews.take, rows_by_part))


def without_copies(reviews: pd.DataFrame, of: pd.DataFrame) -> pd.DataFrame:
    """Remove the reviews that duplicate a text of another table, which is to be the test set.

    Parameters
    ----------
    reviews, of : DataFrame
        With `text` and `label` columns.

    Returns
    -------
    DataFrame
        The rows of `reviews` whose text has no duplicate in `of`. It is an error if there is none.

    Examples
    --------
    >>> import pandas as pd
    >>> from nbhelpers import without_copies
    >>> reviews = pd.DataFrame({"text": ["Good!", "fine", "bad"], "label": [1, 1, 0]})
    >>> test = pd.DataFrame({"text": ["good", "poor"], "label": [1, 0]})
    >>> without_copies(reviews, of=test).text.tolist()
    ['fine', 'bad']
    """
    _, holdout_split = build_holdout(reviews, of)
    return reviews.iloc[holdout_split.train]


def make_folds(
    reviews: pd.DataFrame, folds: int = 5, seed: int = 0
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Return the folds of `compare` as index pairs, for scikit-learn's `cv=` argument.

    The folds are stratified, and duplicates share one. scikit-learn's own folds put duplicates on
    both sides, which inflates the score.

    Parameters
    ----------
    reviews : DataFrame
        With `text` and `label` columns.
    folds : int
        The number of folds: 2 or more.
    seed : int
        The same seed gives the same folds.

    Returns
    -------
    list of (array, array)
        The positions of each fold's training rows and test rows, as `iloc` takes them.

    Examples
    --------
    >>> from sklearn.model_selection import GridSearchCV
    >>> from nbhelpers import NaiveBayes, load_reviews, make_folds
    >>> reviews = load_reviews("yelp")
    >>> search = GridSearchCV(NaiveBayes(), {"alpha": [0.001, 1]}, cv=make_folds(reviews))
    >>> search.fit(reviews.text, reviews.label).best_params_
    {'alpha': 1}
    """
    assigned = fold_numbers(reviews, folds, seed)
    return [(np.flatnonzero(assigned != k), np.flatnonzero(assigned == k)) for k in range(folds)]


def fold_numbers(reviews: pd.DataFrame, folds: int = 5, seed: int = 0) -> np.ndarray:
    """Return the fold of `make_folds` in which each row is tested.

    Parameters
    ----------
    reviews, folds, seed
        As for `make_folds`.

    Returns
    -------
    ndarray
        An integer from 0 to `folds - 1` for each row.

    Examples
    --------
    >>> import pandas as pd
    >>> from nbhelpers.experiments.splits import fold_numbers
    >>> reviews = pd.DataFrame({"text": ["good", "fine", "bad", "poor"], "label": [1, 1, 0, 0]})
    >>> fold_numbers(reviews, folds=2).tolist()
    [0, 1, 0, 1]
    """
    return assign_folds(build_corpus(reviews), folds, seed).astype(int)


def build_corpus(reviews: pd.DataFrame) -> Corpus:
    """Convert a table of reviews to a Corpus."""
    return Corpus(*get_columns(reviews))


def build_folds(corpus: Corpus, folds: Folds, seed: int) -> list[Split]:
    """Return the splits for a number of folds, or for the caller's index pairs."""
    if isinstance(folds, str) or hasattr(folds, "split"):
        raise TypeError(
            f"folds must be a number or (train_indices, test_indices) pairs, got {folds!r}. With a "
            "scikit-learn splitter, pass splitter.split(reviews, reviews.label, groups)."
        )
    if not isinstance(folds, Iterable):
        assigned = assign_folds(corpus, folds, seed)
        return [Split(assigned != k, assigned == k) for k in range(folds)]
    splits = [_remove_overlap(corpus, *_parse_index_pair(pair, len(corpus))) for pair in folds]
    if not splits:
        raise ValueError("folds contains no pair. A generator works only once: make it a list.")
    return splits


def build_holdout(reviews: pd.DataFrame, held_out: pd.DataFrame) -> tuple[Corpus, Split]:
    """Return both tables as one corpus, and the split that tests on `held_out`."""
    columns = zip(get_columns(reviews), get_columns(held_out), strict=True)
    corpus = Corpus(*(pd.concat(pair, ignore_index=True) for pair in columns))
    return corpus, _remove_overlap(corpus, *np.split(np.arange(len(corpus)), [len(reviews)]))


def _remove_overlap(corpus: Corpus, train_rows: np.ndarray, test_rows: np.ndarray) -> Split:
    is_overlap = np.isin(corpus.duplicate_ids[train_rows], corpus.duplicate_ids[test_rows])
    if is_overlap.all():
        raise ValueError(
            "Nothing is left to train on: every training text is also in the test part. "
            "Use split() or make_folds()."
        )
    return Split(train_rows[~is_overlap], test_rows, int(is_overlap.sum()))


def _parse_index_pair(pair: Any, row_count: int) -> list[np.ndarray]:
    arrays = [np.asarray(part) for part in pair] if isinstance(pair, Iterable) else []
    arrays = [np.flatnonzero(a) if a.dtype == bool and a.size == row_count else a for a in arrays]
    is_valid = [
        a.ndim == 1 and a.size and a.dtype.kind in "iu" and a.min() >= 0 and a.max() < row_count
        for a in arrays
    ]
    if len(arrays) != 2 or not all(is_valid):
        raise ValueError(
            "Each item of folds must be a pair (train_indices, test_indices) of non-empty row "
            f"positions from 0 to {row_count - 1:,}, got {pair!r:.80}."
        )
    return arrays

"""Loading and checking the data that the parameters of a notebook's first cell name."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ..bundled import ENCODER_NAME, list_bundled_texts
from ..experiments.splits import without_copies
from ..files.load import load_reviews
from ..text.duplicates import hash_texts
from ..validation import InputError, get_columns

# With fewer, a fold or a validation set can lack a class, and one review is worth over ten points.
MIN_TEXT_COUNT, MIN_CLASS_SIZE = 50, 10


class InsufficientDataError(InputError):
    """The reviews are too few, or too unlike their test set, for a meaningful score."""


def load_data(
    data: Any, read: Mapping[str, Any] | None = None, test: Any = None
) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """Load a notebook's reviews and their official test set, and check them with `big_enough`.

    Parameters
    ----------
    data : str, path, list or DataFrame
        A source, as for `load_reviews`. Rows that it skips are listed by `summarize`.
    read : dict, optional
        Keyword arguments for `load_reviews` other than `warn`, which apply to both sources.
    test : str, path, list or DataFrame, optional
        The source of an official test set.

    Returns
    -------
    reviews : DataFrame
    official_test : DataFrame or None
        Ready for the `held_out` parameter of `split` and `compare`.

    Examples
    --------
    >>> import nbhelpers as nb
    >>> reviews, official_test = nb.load_data("yelp")
    >>> len(reviews), official_test
    (1000, None)
    """
    read = read or {}
    reviews = load_reviews(data, **read, warn=False)
    official_test = None if test is None else load_reviews(test, **read)
    return big_enough(reviews, official_test), official_test


def choose_encoder(requested: str | None, *tables: pd.DataFrame | None) -> str | None:
    """Return the `requested` encoder, or else one that needs no download for these reviews.

    Parameters
    ----------
    requested : str or None
        A value for `NBLogistic(encoder=...)`. If it is given, it is returned.
    *tables : DataFrame or None
        All the tables whose `text` will be embedded. None is skipped.

    Returns
    -------
    str or None
        Without a request: the encoder of the bundled embeddings if they cover every text, and
        otherwise None.

    Examples
    --------
    >>> import nbhelpers as nb
    >>> reviews = nb.load_reviews("yelp")
    >>> nb.choose_encoder(None, reviews)
    'intfloat/e5-small-v2'
    >>> nb.choose_encoder(None, reviews.assign(text="My own review")) is None
    True
    """
    if requested:
        return requested
    bundled_texts = set(list_bundled_texts())
    is_covered = all(bundled_texts.issuperset(table.text) for table in tables if table is not None)
    return ENCODER_NAME if is_covered else None


def big_enough(reviews: pd.DataFrame, test: pd.DataFrame | None = None) -> pd.DataFrame:
    """Raise an error if there are too few reviews to both train and test on.

    The notebooks need 50 distinct texts, and two classes with 10 each. A model can be fitted on
    fewer, but its scores would mean nothing.

    Parameters
    ----------
    reviews : DataFrame
        The result of `load_reviews`.
    test : DataFrame, optional
        An official test set. Duplicates of its texts cannot be trained on, so they do not count.
        It is refused if each table has a label that the other lacks, as with "neg" and "negative".

    Returns
    -------
    DataFrame
        The same `reviews`, if there are enough.

    Examples
    --------
    >>> import nbhelpers as nb
    >>> reviews = nb.big_enough(nb.load_reviews("yelp"))
    >>> nb.big_enough(reviews.head(10))
    Traceback (most recent call last):
    nbhelpers.display.inputs.InsufficientDataError: This data is too small ... 10 distinct texts ...
    """
    if test is not None:
        _require_same_labels(reviews, test)
    texts, labels = get_columns(reviews if test is None else without_copies(reviews, of=test))
    class_sizes = labels[~pd.Index(hash_texts(texts)).duplicated()].value_counts()
    if class_sizes.sum() < MIN_TEXT_COUNT or (class_sizes >= MIN_CLASS_SIZE).sum() < 2:
        largest = ", ".join(f"{name}: {size:,}" for name, size in class_sizes.head(5).items())
        besides = "" if test is None else " besides those of the test set"
        raise InsufficientDataError(
            f"This data is too small to both train and test on. It has {class_sizes.sum():,} "
            f"distinct texts{besides} ({largest}). The notebook needs at least {MIN_TEXT_COUNT}, "
            f"with {MIN_CLASS_SIZE} in each of two classes; for reliable scores, bring 1,000."
        )
    return reviews


def _require_same_labels(reviews: pd.DataFrame, test: pd.DataFrame) -> None:
    train_labels = set(get_columns(reviews)[1].unique().tolist())
    test_labels = set(get_columns(test)[1].unique().tolist())
    if train_labels - test_labels and test_labels - train_labels:
        raise InsufficientDataError(
            f"Only the test set has the labels {sorted(test_labels - train_labels, key=str)}, and "
            f"only the data has {sorted(train_labels - test_labels, key=str)}. Map every label of "
            'both to its class, as in READ = {"labels": {"neg": "bad", "negative": "bad", ...}}.'
        )

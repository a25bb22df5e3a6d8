"""Seeded, stratified assignment of rows to partitions, with all duplicates of a text in one.

The distinct texts are ordered by class, and shuffled within each class. Each partition has a
capacity for each class, and takes the next interval of that class's order. A text with many
duplicates could overflow a partition, so such texts are assigned first.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ..models.corpus import Corpus
from ..validation import require_integer

LARGE_CLUSTER_FRACTION = 0.02  # of a partition's capacity


def parse_fractions(fractions: Sequence[float]) -> np.ndarray:
    """Return `fractions` as an array, if they are positive and sum to 1."""
    values = np.array(fractions, float)
    if values.ndim != 1 or (values <= 0).any() or abs(values.sum() - 1) > 1e-5:
        raise ValueError(f"fractions must be above 0 and sum to 1, as (0.8, 0.2), got {fractions}.")
    return values


def assign_partitions(corpus: Corpus, fractions: Sequence[float], ids: np.ndarray) -> np.ndarray:
    """Return each row's partition, given `shuffle_ids`. Raise if a partition would be empty."""
    partitions = allocate_rows(corpus, parse_fractions(fractions), ids)
    if not np.bincount(partitions, minlength=len(fractions)).all():
        raise ValueError(
            f"{len(corpus.duplicate_counts):,} distinct texts are too few to split {fractions}: a "
            "part would be empty. Use more reviews, or fewer and larger parts."
        )
    return partitions


def allocate_rows(corpus: Corpus, fractions: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """Return each row's partition. A very small fraction may get no row."""
    return _fill_partitions(corpus, ids, capacity=np.outer(corpus.class_sizes, fractions))


def assign_folds(corpus: Corpus, fold_count: int, seed: int) -> np.ndarray:
    """Return each row's fold. Round-robin assignment spreads a small class over many folds."""
    require_integer("folds", fold_count, 2)
    error = ValueError(
        f"{len(corpus.duplicate_counts):,} distinct texts are too few for {fold_count} folds. "
        "Use more reviews, or fewer folds."
    )
    if fold_count > len(corpus.duplicate_counts):
        raise error
    ids = shuffle_ids(corpus, seed)
    ids = _sort_by_class(corpus, np.concatenate([ids[k::fold_count] for k in range(fold_count)]))
    class_offsets = np.append(0, corpus.class_sizes.cumsum())
    rows_before = np.ceil((class_offsets[:, None] - np.arange(fold_count)) / fold_count)
    folds = _fill_partitions(corpus, ids, capacity=np.diff(rows_before, axis=0))
    if not np.bincount(folds, minlength=fold_count).all():
        raise error
    return folds


def shuffle_ids(corpus: Corpus, seed: int) -> np.ndarray:
    """Return the duplicate ids ordered by class, and shuffled within each class."""
    rng = np.random.default_rng(require_integer("seed", seed, 0))
    return _sort_by_class(corpus, rng.permutation(len(corpus.duplicate_counts)))


def _sort_by_class(corpus: Corpus, ids: np.ndarray) -> np.ndarray:
    return ids[corpus.class_by_id.take(ids).argsort(kind="stable")]


def _fill_partitions(corpus: Corpus, ids: np.ndarray, capacity: np.ndarray) -> np.ndarray:
    """Return each row's partition, for a `capacity` of shape (classes, partitions)."""
    partition_by_id = np.empty(len(ids), np.min_scalar_type(capacity.shape[1]))
    partition_by_id[ids] = _split_intervals(corpus, ids, capacity)
    max_cluster_size = np.maximum(1, LARGE_CLUSTER_FRACTION * capacity.min(axis=1))
    if corpus.duplicate_counts.max() > max_cluster_size.min():
        is_large = (corpus.duplicate_counts > max_cluster_size[corpus.class_by_id])[ids]
        large, others = ids[is_large], ids[~is_large]
        partition_by_id[large], remaining = _assign_large_clusters(
            corpus, large, partition_by_id[large], capacity
        )
        partition_by_id[others] = _split_intervals(corpus, others, remaining.clip(min=0))
    return partition_by_id.take(corpus.duplicate_ids)


def _split_intervals(corpus: Corpus, ids: np.ndarray, capacity: np.ndarray) -> np.ndarray:
    """Return the partition of each of the ordered `ids`, dividing each class by its capacity."""
    classes, sizes = corpus.class_by_id.take(ids), corpus.duplicate_counts.take(ids)
    class_offsets = classes.searchsorted(np.arange(len(capacity) + 1, dtype=classes.dtype))
    numbers = np.arange(capacity.shape[1], dtype=np.min_scalar_type(capacity.shape[1]))
    partitions = np.empty(len(ids), numbers.dtype)
    for (start, stop), limits in zip(pairwise(class_offsets), capacity.cumsum(axis=1), strict=True):
        if stop > start:
            ends = sizes[start:stop].cumsum()
            midpoints = (ends - sizes[start:stop] / 2) / ends[-1]  # from 0 to 1 within the class
            stops = midpoints.searchsorted((limits / limits[-1]).round(9), "right")
            partitions[start:stop] = numbers.repeat(np.diff(stops, prepend=0))
    return partitions


def _assign_large_clusters(
    corpus: Corpus, ids: np.ndarray, partitions: np.ndarray, capacity: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Move each cluster that overflows its partition to the emptiest one, the largest first.

    Return the new partitions of `ids`, and the remaining capacity.
    """
    positions = np.full(len(corpus.duplicate_counts), -1)
    positions[ids] = np.arange(len(ids))
    rows = np.flatnonzero(positions[corpus.duplicate_ids] >= 0)
    class_counts = np.zeros((len(ids), len(capacity)), int)
    np.add.at(class_counts, (positions[corpus.duplicate_ids[rows]], corpus.y[rows]), 1)
    partitions, capacity = partitions.copy(), capacity.copy()
    for i in np.argsort(-corpus.duplicate_counts[ids], kind="stable"):
        if (class_counts[i] > capacity[:, partitions[i]].clip(min=0)).any():
            # The most capacity in the cluster's classes wins, then the most capacity overall.
            partitions[i] = np.lexsort([capacity.sum(axis=0), class_counts[i] @ capacity])[-1]
        capacity[:, partitions[i]] -= class_counts[i]
    return partitions, capacity

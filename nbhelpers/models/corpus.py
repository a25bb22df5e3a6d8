"""Training data: a labelled corpus, and the counted rows of it that a model is fitted on."""

from collections.abc import Iterable
from copy import copy
from functools import cached_property

import numpy as np
import pandas as pd
lazy from scipy import sparse

from ..text.counts import Counts
from ..text.duplicates import hash_texts
from ..validation import MAX_CLASSES, Texts, copy_texts, encode_labels

ROWS_PER_BLOCK = 50_000  # bounds the temporary arrays of `find_text_id_ranges`
NO_IDS = 2**31 - 1, -1


class Corpus:
    """Labelled texts. Row `i` has the text `texts[i]` and the label `classes[y[i]]`."""

    def __init__(self, texts: Texts, labels: Iterable):
        self.texts = copy_texts(texts)
        self.classes, self.y = encode_labels(labels, len(self.texts))

    def __len__(self) -> int:
        return len(self.y)

    @cached_property
    def class_sizes(self) -> np.ndarray:
        """For each class, its number of rows."""
        return np.bincount(self.y)

    @cached_property
    def hashes(self) -> np.ndarray:
        """For each row, the hash of its text."""
        return hash_texts(self.texts)

    @cached_property
    def duplicate_ids(self) -> np.ndarray:
        """For each row, an id that its duplicates share."""
        return pd.factorize(self.hashes)[0]

    @cached_property
    def duplicate_counts(self) -> np.ndarray:
        """For each duplicate id, its number of rows."""
        return np.bincount(self.duplicate_ids)

    @cached_property
    def class_by_id(self) -> np.ndarray:
        """For each duplicate id, its class index: the highest, if its labels conflict."""
        dtype = np.min_scalar_type(len(self.classes))  # small integers sort fastest
        class_indices = np.zeros(len(self.duplicate_counts), dtype)
        np.maximum.at(class_indices, self.duplicate_ids, self.y.astype(dtype))
        return class_indices

    def find_label_conflicts(self) -> np.ndarray:
        """Return, for each row, whether one of its duplicates has another label."""
        differs = self.y != self.class_by_id[self.duplicate_ids]
        return np.isin(self.duplicate_ids, self.duplicate_ids[differs])

    def find_training_classes(self, rows: np.ndarray) -> np.ndarray:
        """Return the indices of the classes among `rows`. Raise if there are fewer than two."""
        sizes = np.bincount(self.y[rows], minlength=len(self.classes))
        if np.count_nonzero(sizes) >= 2:
            return sizes.nonzero()[0]
        if len(sizes) < 2:
            raise ValueError(f"A model needs at least two classes, got {self.classes.tolist()}.")
        text_count = len(np.unique(self.duplicate_ids[self.y == sizes.argmin()]))
        raise ValueError(
            f"A training part has no row of the class {self.classes.tolist()[sizes.argmin()]!r} "
            f"({text_count:,} distinct texts in all), and a model needs at least two classes. Add "
            "rows, or split another way."
        )


class TrainingSet:
    """The `rows` of a corpus to fit on, at first all of them. `counts` covers the whole corpus.

    Experiments count a corpus once for all folds and models. Nothing leaks through the shared
    vocabulary: a model treats a term that is absent from its rows as unknown.
    """

    def __init__(self, corpus: Corpus, counts: Counts):
        self.corpus, self.counts = corpus, counts
        self._set_rows(np.arange(len(corpus)))
        # With a separate range of columns for each class, one product sums the rows of all classes.
        entries, column_count = counts.entries, len(corpus.classes) * len(counts.vocabulary)
        starts = (corpus.y * len(counts.vocabulary)).astype("i4" if column_count < 2**31 else "i8")
        columns = starts.repeat(np.diff(entries.indptr))
        columns += entries.indices
        shape = column_count, len(corpus)
        self._by_class = sparse.csc_array((entries.data, columns, entries.indptr), shape)

    def select_rows(self, rows: np.ndarray) -> TrainingSet:
        """Return the training set of these `rows` of the corpus."""
        subset = copy(self)
        subset._set_rows(rows)
        return subset

    @cached_property
    def term_counts(self) -> np.ndarray:
        """n(w, c): the count of each term (a column) in each class (a row)."""
        if len(self.classes) > MAX_CLASSES:
            raise ValueError(
                f"A model takes at most {MAX_CLASSES} classes, got {len(self.classes):,}, such as "
                f"{self.classes[:5].tolist()}."
            )
        return self.count_terms_by_class(self.rows)

    def count_terms_by_class(self, rows: np.ndarray) -> np.ndarray:
        """Return n(w, c) in some of `self.rows`."""
        repeats = np.bincount(rows, minlength=len(self.corpus)).astype(self._by_class.dtype)
        return (self._by_class @ repeats).reshape(len(self.corpus.classes), -1)[self._class_indices]

    def _set_rows(self, rows: np.ndarray) -> None:
        self.rows, self._class_indices = rows, self.corpus.find_training_classes(rows)
        self.classes = self.corpus.classes[self._class_indices]
        positions = self._class_indices.searchsorted(np.arange(len(self.corpus.classes)))
        self.y = positions[self.corpus.y[rows]]  # indices into `self.classes`
        self.class_sizes = np.bincount(self.y)
        vars(self).pop("term_counts", None)


class TrainingTexts:
    """What a fitted model keeps for `has_seen` and `save`: its corpus, and each text's terms."""

    def __init__(self, corpus: Corpus, counts: Counts):
        entries = counts.entries
        ones = np.broadcast_to(True, entries.nnz)  # takes no memory
        self.corpus = corpus
        self._terms = sparse.csr_array((ones, entries.indices, entries.indptr), entries.shape)

    def find_single_text_terms(self) -> np.ndarray:
        """Return, for each term, whether only one distinct text contains it."""
        ids = self.corpus.duplicate_ids
        lowest_ids, highest_ids = find_text_id_ranges(self._terms, ids, ids)
        return lowest_ids >= highest_ids


def find_text_id_ranges(
    matrix: sparse.csr_array, lowest_ids: np.ndarray, highest_ids: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return each column's lowest and highest text id, given those of each row.

    The two are equal for a column that only one distinct text contains. NO_IDS is the empty range.
    """
    lowest, highest = (np.full(matrix.shape[1], bound, np.int32) for bound in NO_IDS)
    for start in range(0, len(lowest_ids), ROWS_PER_BLOCK):
        rows = slice(start, start + ROWS_PER_BLOCK)
        offsets = matrix.indptr[start : start + ROWS_PER_BLOCK + 1]
        columns, lengths = matrix.indices[offsets[0] : offsets[-1]], np.diff(offsets)
        np.minimum.at(lowest, columns, lowest_ids[rows].astype(np.int32).repeat(lengths))
        np.maximum.at(highest, columns, highest_ids[rows].astype(np.int32).repeat(lengths))
    return lowest, highest

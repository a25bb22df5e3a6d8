"""From token ids to a sparse document-term matrix."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
lazy from scipy import sparse

from .tokens import Tokens
from .vocabulary import Vocabulary
from .words import is_unspaced

type SparseMatrix = sparse.csr_array  # as a dataclass field's type, it keeps the import lazy


@dataclass(frozen=True, eq=False)
class Counts:
    """The document-term matrix that `Features.count` returns.

    Attributes
    ----------
    matrix : scipy.sparse.csr_array
        `matrix[i, j]` is the count of term `j` in text `i`.
    vocabulary : Vocabulary
        The terms, in column order: see `vocabulary.terms()`.
    entries : scipy.sparse.csr_array
        The same matrix, in which a repeated term may be several entries of its row. Matrix
        products sum such entries, so the models use this form and avoid sorting.
    embeddings : array or None
        One vector per text, which a model with an encoder adds.

    Examples
    --------
    >>> from nbhelpers import Features
    >>> Features().count(["good good film", "bad film"]).matrix.toarray()
    array([[2, 1, 0],
           [0, 1, 1]], dtype=int32)
    """

    entries: SparseMatrix
    vocabulary: Vocabulary
    embeddings: np.ndarray | None = None

    @cached_property
    def matrix(self) -> sparse.csr_array:
        matrix = self.entries.copy()
        matrix.sum_duplicates()
        return matrix

    def take(self, rows: np.ndarray) -> Counts:
        """Select some of the texts.

        Parameters
        ----------
        rows : array of int
            Their indices.

        Returns
        -------
        Counts
            With the same vocabulary.

        Examples
        --------
        >>> from nbhelpers import Features
        >>> Features().count(["good", "bad"]).take([1]).table()
           good  bad
        0     0    1
        """
        embeddings = None if self.embeddings is None else self.embeddings[rows]
        return Counts(self.entries[rows], self.vocabulary, embeddings)

    def table(self) -> pd.DataFrame:
        """Return the counts as a dense table, to inspect a few texts.

        Returns
        -------
        DataFrame
            One row per text, and one column per term.

        Examples
        --------
        >>> from nbhelpers import Features
        >>> Features().count(["good good film", "bad film"]).table()
           good  film  bad
        0     2     1    0
        1     0     1    1
        """
        return pd.DataFrame(self.entries.toarray(), columns=self.vocabulary.terms())


class Ngrams(NamedTuple):
    """The n-grams of one length. `is_start` and `ids` have one item per token occurrence."""

    keys: np.ndarray  # the distinct n-grams, as `Vocabulary` stores them
    is_start: np.ndarray  # whether an n-gram starts at this token
    ids: np.ndarray  # if so, its index in `keys`


def count_terms(tokens: Tokens, ngram_levels: list[Ngrams], binary: bool) -> Counts:
    """Build the matrix of word and n-gram counts.

    Nothing is summed: each token is one entry, in the column of its id, followed by one entry for
    each n-gram that starts there.
    """
    weights = np.ones(len(tokens.ids), np.int32) if tokens.weights is None else tokens.weights
    columns, values, column_count = [tokens.ids], [weights], len(tokens.words)
    for ngrams in ngram_levels:
        columns.append((column_count + ngrams.ids) * ngrams.is_start)
        values.append(weights * ngrams.is_start)
        column_count += len(ngrams.keys)
    offsets = tokens.offsets * len(columns)
    if offsets[-1] < 2**31:  # with 64-bit offsets, SciPy would also widen the column indices
        offsets = offsets.astype(np.int32)
    shape = len(offsets) - 1, column_count
    entries = sparse.csr_array(
        (_interleave_arrays(values), _interleave_arrays(columns), offsets), shape
    )
    if ngram_levels:
        entries.eliminate_zeros()  # where no n-gram starts
    elif binary:
        entries = entries.copy()  # it shares the arrays of `tokens`, which must not change
    if binary:
        entries.sum_duplicates()
        np.minimum(entries.data, 1, out=entries.data)
    return Counts(entries, Vocabulary(tokens.words, [ngrams.keys for ngrams in ngram_levels]))


def find_ngrams(tokens: Tokens, max_words: int, max_characters: int) -> list[Ngrams]:
    """Return the bigrams, the trigrams and so on. Each extends a shorter n-gram by one token.

    An n-gram longer than `max_words` must consist of characters of unspaced scripts.
    """
    characters = set(filter(is_unspaced, tokens.words)) if max_characters > max_words else set()
    is_character = tokens.match_words(characters) if characters else np.zeros(0, bool)
    levels, prefix_ids, is_run = [], tokens.ids, is_character.copy()
    for length in range(2, (max_characters if characters else max_words) + 1):
        is_start, shift = tokens.find_ngram_starts(length), length - 1
        is_run[:-shift] &= is_character[shift:]
        if length > max_words:
            is_start &= is_run
        keys = prefix_ids[is_start] * np.int64(len(tokens.words))
        keys += tokens.ids[shift:][is_start[:-shift]]
        prefix_ids = np.zeros(len(tokens.ids), np.int32)
        prefix_ids[is_start], keys = pd.factorize(keys, size_hint=len(keys) // 4)
        levels.append(Ngrams(keys, is_start, prefix_ids))
    return levels


def _interleave_arrays(arrays: list[np.ndarray]) -> np.ndarray:
    """Interleave `arrays` item by item, and clear the list to free their memory."""
    interleaved = np.column_stack(arrays).ravel() if len(arrays) > 1 else arrays[0]
    arrays.clear()
    return interleaved

"""The mapping between terms (words and word n-grams) and columns of the count matrix."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import blake2b
from itertools import repeat

import numpy as np
import pyarrow.compute as pc

from ..validation import convert_to_arrow
from .hashing import hash_words_securely, mix_bits

HASHED_TERM = "(hashed)"


@dataclass(frozen=True, eq=False, repr=False)
class Vocabulary:
    """The terms in column order: words, bigrams, trigrams and so on, and then any hashed terms.

    An n-gram is stored as one integer key, and converted to a string only on request:
    (index of the n-gram without its last word) * len(words) + (index of its last word).

    Attributes
    ----------
    words : list of str
    phrases : list of arrays
        The keys of the bigrams, of the trigrams, and so on.
    hashes : array
        In a loaded model, the sorted hashes of the terms that only one training text contained.
    salt : str
        The salt of those hashes.

    Examples
    --------
    >>> from nbhelpers import Features
    >>> vocabulary = Features(ngrams=2).count("far too long").vocabulary
    >>> len(vocabulary), vocabulary.words
    (5, ['far', 'too', 'long'])
    """

    words: list[str]
    phrases: list[np.ndarray]
    hashes: np.ndarray = field(default_factory=lambda: np.zeros(0, np.uint64))
    salt: str = ""

    def __len__(self) -> int:
        return len(self.words) + sum(map(len, self.phrases)) + len(self.hashes)

    def terms(self, columns: Iterable[int] | None = None) -> list[str]:
        """Return terms as strings.

        Parameters
        ----------
        columns : sequence of int, optional
            Their column indices. By default, all columns.

        Returns
        -------
        list of str
            A hashed term is "(hashed)".

        Examples
        --------
        >>> from nbhelpers import Features
        >>> Features(ngrams=2).count("far too long").vocabulary.terms([0, 4])
        ['far', 'too long']
        """
        indices = range(len(self)) if columns is None else np.fromiter(columns, int).tolist()
        return list(map(self._format_term, indices))

    @cached_property
    def word_indices(self) -> dict[str, int]:
        """The column of each word."""
        return dict(zip(self.words, range(len(self.words)), strict=True))

    @cached_property
    def sorted_phrases(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each n-gram length, the sorted keys and their original indices, followed by -1."""
        orders = [keys.argsort() for keys in self.phrases]
        return [(keys[o], np.append(o, -1)) for keys, o in zip(self.phrases, orders, strict=True)]

    def _format_term(self, column: int) -> str:
        prefix_start, start = 0, len(self.words)
        if column < start:
            return self.words[column]
        for keys in self.phrases:
            if column < start + len(keys):
                prefix, last = divmod(keys[column - start], len(self.words))
                return f"{self._format_term(prefix_start + prefix)} {self.words[last]}"
            prefix_start, start = start, start + len(keys)
        if column < len(self):
            return HASHED_TERM
        raise IndexError(f"Column {column} is out of range for {len(self)} terms.")


def split_ngram_keys(vocabulary: Vocabulary) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield, for each n-gram length, the indices of the n-grams' prefixes and last words."""
    for keys in vocabulary.phrases:
        yield np.divmod(keys, len(vocabulary.words))


def find_columns(terms: Vocabulary, within: Vocabulary) -> np.ndarray:
    """Return the column of each of `terms` in the vocabulary `within`, or -1."""
    if terms is within:
        return np.arange(len(terms))
    word_columns = np.fromiter(map(within.word_indices.get, terms.words, repeat(-1)), np.int64)
    columns = np.full(len(terms), -1)
    columns[: len(word_columns)] = indices = word_columns
    start, within_start = len(terms.words), len(within.words)
    levels = zip(split_ngram_keys(terms), within.sorted_phrases, strict=False)
    for (prefixes, lasts), (sorted_keys, original_indices) in levels:
        prefixes, lasts = indices[prefixes], word_columns[lasts]
        keys = np.where(lasts < 0, -1, prefixes * len(within.words) + lasts)
        indices = original_indices[find_keys(keys, sorted_keys)]
        columns[start : start + len(keys)] = np.where(indices < 0, -1, indices + within_start)
        start, within_start = start + len(keys), within_start + len(sorted_keys)
    if len(within.hashes) and len(missing := np.flatnonzero(columns < 0)):
        indices = find_keys(_hash_terms(terms, missing, within.salt), within.hashes)
        columns[missing] = np.where(indices < 0, -1, indices + len(within) - len(within.hashes))
    return columns


def find_keys(keys: np.ndarray, sorted_keys: np.ndarray) -> np.ndarray:
    """Return the index of each key in `sorted_keys`, or -1."""
    if not len(sorted_keys):
        return np.full(len(keys), -1)
    order, indices = keys.argsort(), np.empty(len(keys), int)  # sorted lookups stay in cache
    indices[order] = sorted_keys.searchsorted(keys[order])
    indices[sorted_keys.take(indices, mode="clip") != keys] = -1
    return indices


def take_columns(table: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Return `table[:, columns]`, with zeros where the column index is -1."""
    values = table[:, columns] if table.size else np.zeros((len(table), len(columns)))
    return np.where(columns < 0, 0, values)


def sort_terms(
    vocabulary: Vocabulary, mask: np.ndarray | None = None
) -> tuple[Vocabulary, np.ndarray]:
    """Return the unhashed terms in alphabetical order by length, and their original columns.

    `mask` selects a subset, which must include the prefix and the last word of its n-grams.
    """
    mask = np.ones(len(vocabulary), bool) if mask is None else mask
    order = pc.sort_indices(convert_to_arrow(vocabulary.words)).to_numpy().astype(np.int64)
    order = order[mask[order]]
    words = [vocabulary.words[i] for i in order.tolist()]
    ranks = word_ranks = _invert_order(order, len(vocabulary.words))
    columns, phrases, start = [order], [], len(vocabulary.words)
    for prefixes, lasts in split_ngram_keys(vocabulary):
        keys = ranks[prefixes] * len(words) + word_ranks[lasts]
        selected = np.flatnonzero(mask[start : start + len(keys)])
        order = selected[keys[selected].argsort()]
        ranks = _invert_order(order, len(keys))
        phrases.append(keys[order])
        columns.append(order + start)
        start += len(keys)
    return Vocabulary(words, phrases), np.concatenate(columns)


def redact_terms(vocabulary: Vocabulary, mask: np.ndarray) -> tuple[Vocabulary, np.ndarray]:
    """Replace the terms in `mask` by hashes. Return the new vocabulary and the original columns.

    Both kinds of term are sorted, because the order of first appearance reveals training texts.
    """
    readable, columns = sort_terms(vocabulary, ~mask)
    salt = blake2b("\n".join(sorted(vocabulary.words)).encode(), digest_size=16).hexdigest()
    hashes = _hash_terms(vocabulary, hashed_columns := np.flatnonzero(mask), salt)
    order = hashes.argsort()
    redacted = replace(readable, hashes=hashes[order], salt=salt)
    return redacted, np.concatenate([columns, hashed_columns[order]])


def _hash_terms(vocabulary: Vocabulary, columns: np.ndarray, salt: str) -> np.ndarray:
    """Hash the terms in `columns`. An n-gram's hash derives from its prefix's and last word's."""
    if not vocabulary.phrases:
        return hash_words_securely(vocabulary.terms(columns), salt)
    hashes = [word_hashes := hash_words_securely(vocabulary.words, salt)]
    for prefixes, lasts in split_ngram_keys(vocabulary):
        hashes.append(mix_bits(mix_bits(hashes[-1][prefixes]) + word_hashes[lasts]))
    return np.concatenate(hashes)[columns]


def _invert_order(order: np.ndarray, size: int) -> np.ndarray:
    ranks = np.full(size, -1)
    ranks[order] = np.arange(len(order))
    return ranks

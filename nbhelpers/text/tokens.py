"""Tokenized texts as arrays of token ids, with vectorized operations on them."""

from collections.abc import Callable, Collection, Container
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import pandas as pd

from ..progress import progress


@dataclass(frozen=True)
class Tokens:
    """Text `i` is `[words[j] for j in ids[offsets[i]:offsets[i + 1]]]`.

    A *mask* has one boolean for each item of `ids`.
    """

    words: list[str]
    ids: np.ndarray
    offsets: np.ndarray
    weights: np.ndarray | None = None  # the count of each occurrence, if not always 1

    @classmethod
    def from_list(cls, tokens: list[str]) -> Tokens:
        """Return the tokens of one text."""
        indices: dict[str, int] = {}
        ids = [indices.setdefault(token, len(indices)) for token in tokens]
        return cls(list(indices), np.array(ids, np.int32), np.array([0, len(ids)]))

    def match_words(self, words: Container[str]) -> np.ndarray:
        """Return a mask of the occurrences of `words`."""
        return np.fromiter(map(words.__contains__, self.words), bool, len(self.words)).take(
            self.ids
        )

    def match_ngrams(self, ngrams: Collection[tuple[str, ...]]) -> np.ndarray:
        """Return a mask of the tokens inside any occurrence of `ngrams`."""
        mask, word_ids = np.zeros(len(self.ids), bool), {w: i for i, w in enumerate(self.words)}
        for length in {len(ngram) for ngram in ngrams}:
            targets = [ngram for ngram in ngrams if len(ngram) == length]
            is_start = self.match_words({ngram[0] for ngram in targets})
            is_start &= self.find_ngram_starts(length)
            windows = np.flatnonzero(is_start)[:, None] + np.arange(length)
            target_ids = [tuple(word_ids.get(word, -1) for word in ngram) for ngram in targets]
            mask[windows[pd.MultiIndex.from_arrays(self.ids[windows].T).isin(target_ids)]] = True
        return mask

    def find_ngram_starts(self, length: int) -> np.ndarray:
        """Return a mask of the positions where an n-gram of `length` fits inside its text."""
        mask = np.ones(len(self.ids), bool)
        for shift in range(1, length):
            mask[self.offsets[self.offsets >= shift] - shift] = False
        return mask

    def apply_mask(self, mask: np.ndarray) -> Tokens:
        """Keep only the occurrences where `mask` is true."""
        offsets = mask.nonzero()[0].searchsorted(self.offsets)
        weights = None if self.weights is None else self.weights[mask]
        return Tokens(self.words, self.ids[mask], offsets, weights)

    def drop_unused_words(self) -> Tokens:
        """Remove the `words` that do not occur, and renumber the others."""
        occurs = np.zeros(len(self.words), bool)
        occurs[self.ids] = True
        new_ids = occurs.cumsum(dtype=np.int32) - 1
        words = list(compress(self.words, occurs.tolist()))
        return Tokens(words, new_ids.take(self.ids), self.offsets, self.weights)

    def map_words(self, function: Callable[[str], str]) -> Tokens:
        """Apply `function` to each distinct word. Words with equal results are merged."""
        mapped = list(map(function, progress("Normalizing words", self.words)))
        new_ids, words = pd.factorize(np.array(mapped, object))
        return replace(self, words=words.tolist(), ids=new_ids.astype(np.int32).take(self.ids))

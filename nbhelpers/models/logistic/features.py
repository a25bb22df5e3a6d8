"""Derived features, which terms share: character n-grams, lexicon scores and bigram patterns.

A derived feature is identified by a 64-bit key, so that NumPy can look up many at once. Saved
models contain these keys, so the way to compute them must never change.
"""

from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import repeat
from typing import NamedTuple

import numpy as np
import pandas as pd
lazy from scipy import sparse

from ...bundled import load_sentiment_lexicons
from ...text.hashing import MULTIPLIER, get_code_points, hash_words
from ...text.morphology import get_root_finder
from ...text.vocabulary import Vocabulary
from ...text.words import NEGATION_PREFIX, split_negation

MIN_NGRAM, MAX_NGRAM, MAX_WORD_LENGTH = 3, 5, 40  # characters
PREFIX_LENGTH = 5  # "disappointingly" is in no lexicon, but words that start with "disap" are
KINDS = WORD, WORD_NGRAM, CHARACTER_NGRAM, LEXICON, PATTERN = range(5)  # in column order


@dataclass(frozen=True)
class DerivedOptions:
    """Which derived features to use, and how lexicon entries are reduced to match the terms."""

    letters: bool
    lexicons: bool
    lemmatize: bool | str
    stem: bool | str


class DerivedFeatures(NamedTuple):
    """Features of one kind, in coordinate form: term `terms[i]` has `values[i]` for `keys[i]`."""

    kind: int
    terms: np.ndarray
    keys: np.ndarray
    values: np.ndarray


def derive_features(
    vocabulary: Vocabulary, mask: np.ndarray, options: DerivedOptions
) -> list[DerivedFeatures]:
    """Return the derived features of the terms in `mask`."""
    columns, derived = mask[: len(vocabulary.words)].nonzero()[0], []
    if options.letters and len(columns):
        derived.append(_derive_character_ngrams(vocabulary, columns))
    if options.lexicons:
        scores = look_up_valences(vocabulary.words, options)
        if len(columns):
            derived.append(_derive_lexicon_scores(vocabulary, columns, scores))
        if vocabulary.phrases:
            derived.append(_derive_patterns(vocabulary, mask, scores[:, 0] + scores[:, 1]))
    return derived


@lru_cache(maxsize=1)  # the folds of an experiment share one vocabulary
def build_feature_matrix(
    vocabulary: Vocabulary, options: DerivedOptions
) -> tuple[sparse.csr_array, np.ndarray, np.ndarray]:
    """Return the (terms, features) matrix, each feature's kind, and the derived features' keys.

    The first columns are an identity matrix: each term is also a feature of its own.
    """
    term_count, word_count = len(vocabulary), len(vocabulary.words)
    matrices = [sparse.eye_array(term_count, dtype=np.float32, format="csr")]
    kinds = [np.array([WORD, WORD_NGRAM], np.int8).repeat([word_count, term_count - word_count])]
    keys = [np.zeros(0, np.uint64)]
    for derived in derive_features(vocabulary, np.ones(term_count, bool), options):
        columns, distinct_keys = pd.factorize(derived.keys)
        indices, shape = np.array([derived.terms, columns], "i4"), (term_count, len(distinct_keys))
        matrices.append(sparse.csr_array((derived.values, indices), shape, np.float32))
        kinds.append(np.full(len(distinct_keys), derived.kind, np.int8))
        keys.append(distinct_keys)
    return sparse.hstack(matrices, format="csr"), np.concatenate(kinds), np.concatenate(keys)


def _derive_character_ngrams(vocabulary: Vocabulary, columns: np.ndarray) -> DerivedFeatures:
    """The word "dull" has " du", "dul", ... " dull" and "dull ". "NOT_dull" has its own keys."""
    tokens = [vocabulary.words[i] for i in columns.tolist()]
    padded = [f" {token.removeprefix(NEGATION_PREFIX)[:MAX_WORD_LENGTH]} " for token in tokens]
    indices, keys = hash_character_ngrams(padded, _find_negated_tokens(tokens))
    return DerivedFeatures(CHARACTER_NGRAM, columns[indices], keys, np.ones(len(keys)))


def hash_character_ngrams(
    strings: list[str], is_negated: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the string index and the key of each character n-gram, by position, then length."""
    padding = " " * MAX_NGRAM  # for the last slices
    code_points, offsets = get_code_points([*strings, padding])
    indices = np.arange(len(strings)).repeat(offsets[1:-1] - offsets[:-2])
    remaining = offsets[1:][indices] - np.arange(len(indices))  # characters left in the string
    keys, keys_by_length = is_negated[indices] + MULTIPLIER, []
    for shift in range(MAX_NGRAM):  # a rolling hash: each key extends the previous one
        keys = keys * MULTIPLIER + code_points[shift : shift + len(indices)]
        keys_by_length.append(keys)
    lengths = range(MIN_NGRAM, MAX_NGRAM + 1)
    fits = np.column_stack([remaining >= length for length in lengths])
    ngram_counts = (remaining - (MIN_NGRAM - 1)).clip(0, len(lengths))
    return indices.repeat(ngram_counts), np.column_stack(keys_by_length[MIN_NGRAM - 1 :])[fits]


def _derive_lexicon_scores(
    vocabulary: Vocabulary, columns: np.ndarray, scores: np.ndarray
) -> DerivedFeatures:
    """Keys 0 to 3 are a word's scores, 4 to 7 those of a negated word, and 8 indicates negation."""
    is_negated = _find_negated_tokens([vocabulary.words[i] for i in columns.tolist()])[:, None]
    values = np.hstack([scores[columns] * ~is_negated, scores[columns] * is_negated, is_negated])
    rows, keys = values.nonzero()
    return DerivedFeatures(LEXICON, columns[rows], keys.astype(np.uint64), values[rows, keys])


def _derive_patterns(
    vocabulary: Vocabulary, mask: np.ndarray, valence: np.ndarray
) -> DerivedFeatures:
    """The bigrams "too sweet" and "too clever" share the pattern "too GOOD"."""
    word_count, bigrams = len(vocabulary.words), vocabulary.phrases[0]
    first, second = np.divmod(bigrams, word_count)
    is_polar = valence != 0
    is_selected = mask[word_count : word_count + len(bigrams)]
    selected = np.flatnonzero(is_selected & (is_polar[first] | is_polar[second]))
    generalized = [
        split_negation(word)[0] + ("GOOD" if score > 0 else "BAD") if score else word
        for word, score in zip(vocabulary.words, valence.tolist(), strict=True)
    ]
    keys = hash_word_pairs(generalized, first[selected], second[selected])
    return DerivedFeatures(PATTERN, word_count + selected, keys, np.ones(len(keys)))


def _find_negated_tokens(tokens: list[str]) -> np.ndarray:
    return np.array([token.startswith(NEGATION_PREFIX) for token in tokens])


def hash_word_pairs(words: list[str], first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return a key for each pair of `words[first[i]]` and `words[second[i]]`."""
    hashes = hash_words(words)
    return hashes[first] * MULTIPLIER + hashes[second]


def look_up_valences(tokens: list[str], options: DerivedOptions) -> np.ndarray:
    """Return shape (tokens, 4): the two lexicons' scores for each word, then for its prefix."""
    words = [token.removeprefix(NEGATION_PREFIX) for token in tokens]
    prefixes = [word[:PREFIX_LENGTH] for word in words]
    by_word, by_prefix = _load_lexicons(options.lemmatize, options.stem)
    return np.concatenate([by_word.get_scores(words), by_prefix.get_scores(prefixes)], axis=1)


class _Lexicon:
    def __init__(self, table: pd.DataFrame):
        self._rows = {word: row for row, word in enumerate(table.index.tolist())}
        self._scores = np.vstack([table.to_numpy(), np.zeros(table.shape[1])])  # row -1: unlisted

    def get_scores(self, words: list[str]) -> np.ndarray:
        return self._scores.take(np.fromiter(map(self._rows.get, words, repeat(-1)), int), axis=0)


@cache
def _load_lexicons(lemmatize: bool | str, stem: bool | str) -> tuple[_Lexicon, _Lexicon]:
    lexicons = load_sentiment_lexicons()
    table = lexicons.groupby(get_root_finder(lemmatize, stem)).mean().fillna(0)
    return _Lexicon(table), _Lexicon(table.groupby(table.index.str[:PREFIX_LENGTH]).mean())

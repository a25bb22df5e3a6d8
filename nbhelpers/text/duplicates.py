"""Duplicate detection.

Two texts are duplicates if they have the same words in the same order, ignoring case, whitespace,
punctuation, links, handles and retweet markers. A text without other words, such as ":)" or a bare
link, is compared by all of its tokens.
"""

from collections.abc import Sequence
from functools import lru_cache, partial
from hashlib import sha256

import numpy as np

from ..threads import map_in_threads
from ..validation import Texts, convert_to_arrow, copy_texts
from .hashing import hash_sequences, hash_words
from .tokenize import get_utf8_bytes, tokenize_texts
from .tokens import Tokens

BLOCK_SIZE = 15_000  # texts per thread task
# RE2 syntax. A link ends at the first non-ASCII character, since Chinese may follow directly.
_DOMAIN = r"\b[a-z0-9-]+(\.[a-z0-9-]+)*\.([a-z]{2,6}/|(com|org|net|info|edu|gov|io)\b)"
_LINK = rf"(https?://|\bwww\.|{_DOMAIN})[!-~]*"
_HANDLE = r"(\b(rt|mt|qt|via|cc)[ :]*|\B)[@＠][\pL\pM\pN_]+(?-i:[-.@][a-z0-9]\w*)*"
SOCIAL_MARKUP = rf"(?i){_LINK}|{_HANDLE}|^\W*rt\b"


def hash_texts(texts: Texts, format_1: bool = False) -> np.ndarray:
    """Return a 64-bit hash of each text, equal for duplicates.

    Saved models contain these hashes. `format_1` selects the rules of stored format 1, under which
    links, handles and letter variants distinguish texts.

    >>> hashes = hash_texts(["Good film", ":)", "RT @bob: good  film! http://t.co/x", ":("])
    >>> (hashes == hashes[0]).tolist()
    [True, False, True, False]
    """
    column = copy_texts(texts)
    digests = map_in_threads(partial(_compute_digest, column), range(0, len(column), BLOCK_SIZE))
    if not (cached := _get_cache_entry(format_1, *digests)):
        cached.append(_compute_hashes(column, format_1))
    return cached[0].copy()


@lru_cache(maxsize=8)  # a notebook's experiments hash one column many times
def _get_cache_entry(*key: object) -> list[np.ndarray]:
    return []


def _compute_digest(column: Sequence[str], start: int) -> tuple[bytes, ...]:
    """Return a digest of the exact texts in one block."""
    arrays = get_utf8_bytes(convert_to_arrow(column[start : start + BLOCK_SIZE]))
    return tuple(sha256(array.data).digest() for array in arrays)


def _compute_hashes(column: Sequence[str], format_1: bool) -> np.ndarray:
    tokens = tokenize_texts(column, False, not format_1, ignore="" if format_1 else SOCIAL_MARKUP)
    hashes = _hash_token_sequences(tokens)
    wordless = np.flatnonzero(np.diff(tokens.offsets) == 0)
    if len(wordless):
        symbols = tokenize_texts([column[i] for i in wordless.tolist()], True, not format_1)
        hashes[wordless] = _hash_token_sequences(symbols)
    return hashes


def _hash_token_sequences(tokens: Tokens) -> np.ndarray:
    word_hashes = hash_words(tokens.words)

    def hash_block(start: int) -> np.ndarray:
        offsets = tokens.offsets[start : start + BLOCK_SIZE + 1]
        items = word_hashes.take(tokens.ids[offsets[0] : offsets[-1]])
        return hash_sequences(items, offsets - offsets[0])

    starts = range(0, len(tokens.offsets), BLOCK_SIZE)
    return np.concatenate(map_in_threads(hash_block, starts))

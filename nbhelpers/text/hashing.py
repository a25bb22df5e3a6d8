"""Vectorized 64-bit hashes that are identical on every platform.

Saved models contain these hashes, so the functions must never change. All arithmetic is modulo
2**64.
"""

from functools import cache
from hashlib import blake2b

import numpy as np

MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # 2**64 divided by the golden ratio


def get_code_points(strings: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Return the concatenated code points of `strings`, and the offset of each string."""
    code_points = np.frombuffer("".join(strings).encode("utf-32-le"), "<u4")
    return code_points, np.array([0, *map(len, strings)]).cumsum()


def hash_words(words: list[str]) -> np.ndarray:
    """Return a fast, non-cryptographic hash of each word."""
    return hash_sequences(*get_code_points(words))


def hash_words_securely(words: list[str], salt: str) -> np.ndarray:
    """Return a salted BLAKE2 hash of each word, from which the word cannot be computed."""
    digests = [blake2b((salt + word).encode(), digest_size=8).digest() for word in words]
    return np.frombuffer(b"".join(digests), "<u8")


def hash_sequences(items: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Hash each `items[offsets[i]:offsets[i + 1]]`, as a sum of item × position coefficient."""
    lengths = offsets[1:] - offsets[:-1]
    positions = np.arange(len(items)) - offsets[:-1].repeat(lengths)
    coefficients = _get_position_coefficients(int(lengths.max(initial=0)).bit_length())
    cumulative = np.zeros(len(items) + 1, np.uint64)
    (items * coefficients.take(positions)).cumsum(out=cumulative[1:])
    return mix_bits(cumulative[offsets[1:]] - cumulative[offsets[:-1]])


def mix_bits(values: np.ndarray) -> np.ndarray:
    """Apply a bijective multiply and xor-shift to each value."""
    values = values * MULTIPLIER
    return values ^ (values >> np.uint64(32))


@cache
def _get_position_coefficients(bit_count: int) -> np.ndarray:
    return mix_bits(mix_bits(np.arange(1, 2**bit_count + 1, dtype=np.uint64))) | np.uint64(1)

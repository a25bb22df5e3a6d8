"""Detection of out-of-domain text, such as another language, by vocabulary coverage.

A text's coverage is the fraction of its words that the model knows. What is normal depends on the
training set: about 0.9 after 800 English sentences, and under 0.5 after 20.
"""

from collections.abc import Callable

import numpy as np

from ..text.counts import Counts
from ..text.vocabulary import Vocabulary
from ..text.words import NEGATION_PREFIX, is_punctuation

# A text is out of domain if its coverage is below this factor times the square of the expected
# coverage. The square allows for small vocabularies, under which coverage varies more.
THRESHOLD_FACTOR, MAX_THRESHOLD = 0.58, 0.5


def estimate_coverage(vocabulary: Vocabulary, term_counts: np.ndarray) -> float:
    """Return the Good-Turing estimate of a new text's coverage: 1 - the mass of words seen once."""
    words = vocabulary.words
    counts = term_counts[:, : len(words)].sum(axis=0) * _find_content_words(words)
    return float(counts[counts > 1].sum() / (counts.sum() or 1))


def find_unknown_texts(
    counts: Counts,
    find_trained: Callable[[Vocabulary], np.ndarray],
    is_in_lexicon: np.ndarray,
    get_expected_coverage: Callable[[], float],
) -> np.ndarray:
    """Return, for each text, whether it has no known word or far fewer than expected.

    A word that only a lexicon knows counts neither way: "horrible" is Spanish too.
    """
    tokens = counts.vocabulary.words
    unnegated = [token.removeprefix(NEGATION_PREFIX) for token in tokens]
    is_trained = find_trained(Vocabulary(tokens, []))
    if unnegated != tokens:
        is_trained |= find_trained(Vocabulary(unnegated, []))
    is_known = (is_trained | is_in_lexicon) & ~np.array(list(map(is_punctuation, tokens)), bool)
    is_counted = _find_content_words(tokens) & (is_trained | ~is_in_lexicon)
    indicators = np.zeros((len(counts.vocabulary), 3), np.float32)
    indicators[: len(tokens)] = np.column_stack([is_known, is_counted & is_trained, is_counted])
    known_count, trained_count, word_count = (counts.entries @ indicators).T
    is_low = trained_count < MAX_THRESHOLD * word_count
    if is_low.any():  # the first estimate reads the model's whole vocabulary
        is_low &= trained_count < THRESHOLD_FACTOR * get_expected_coverage() ** 2 * word_count
    return (known_count == 0) | is_low


def _find_content_words(tokens: list[str]) -> np.ndarray:
    """Numbers and punctuation occur in every language, so they do not count towards coverage."""
    mask = [word.isalpha() or not (word[-1].isdigit() or is_punctuation(word)) for word in tokens]
    return np.array(mask, bool)

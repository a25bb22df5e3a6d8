"""Rules for the scope of negation and contrast in English."""

from dataclasses import replace

import numpy as np

from .tokens import Tokens
from .words import NEGATION_PREFIX, is_emoji

NEGATORS = frozenset(
    {"not", "no", "never", "nor", "neither", "none", "nothing", "nobody", "nowhere", "cannot"}
    | {"without", "hardly", "barely", "scarcely", "rarely", "less", "few", "little"}
    | {"lack", "lacks", "lacking", "fails", "failed"}
    | {"dont", "doesnt", "didnt", "isnt", "wasnt", "cant", "wont"}
)
NEGATION_SCOPE = 3  # tokens
CONTRAST_WORDS = frozenset({"but", "yet", "however"})
HEDGE_WORDS = frozenset(
    {"although", "though", "while", "whilst", "despite", "if"}
    | {"may", "might", "could", "should", "would"}
)
SENTENCE_ENDS = frozenset(".!?")
CLAUSE_ENDS = SENTENCE_ENDS | CONTRAST_WORDS | frozenset(",;:()")
CONCESSION_WEIGHT = 0.4


def mark_negation(tokens: Tokens) -> Tokens:
    """Add NEGATION_PREFIX to the tokens that closely follow a negator in the same clause."""
    contractions = [word for word in tokens.words if word.endswith("n't")]
    negators = _find_positions(tokens, NEGATORS.union(contractions))
    clause_ends = _find_boundaries(tokens, CLAUSE_ENDS.union(filter(is_emoji, tokens.words)))
    next_ends = clause_ends[clause_ends.searchsorted(negators, "right")]
    stops = np.minimum(next_ends, negators + (1 + NEGATION_SCOPE))
    is_negated = _mask_ranges(tokens, negators + 1, stops)
    words = tokens.words + [NEGATION_PREFIX + word for word in tokens.words]
    return replace(tokens, words=words, ids=tokens.ids + is_negated * np.int32(len(tokens.words)))


def weight_concessions(tokens: Tokens) -> Tokens:
    """Down-weight a sentence before "but", and a clause from "although" or "if" on."""
    contrasts, hedges = (_find_positions(tokens, words) for words in (CONTRAST_WORDS, HEDGE_WORDS))
    sentences, clauses = (_find_boundaries(tokens, ends) for ends in (SENTENCE_ENDS, CLAUSE_ENDS))
    starts = np.concatenate([sentences[sentences.searchsorted(contrasts, "right") - 1], hedges])
    stops = np.concatenate([contrasts, clauses[clauses.searchsorted(hedges, "right")]])
    weights = np.where(_mask_ranges(tokens, starts, stops), CONCESSION_WEIGHT, 1.0)
    return replace(tokens, weights=weights)


def _find_positions(tokens: Tokens, words: frozenset[str]) -> np.ndarray:
    return tokens.match_words(words).nonzero()[0]


def _find_boundaries(tokens: Tokens, delimiters: frozenset[str]) -> np.ndarray:
    """Return the positions of `delimiters`, and of the start and end of each text."""
    is_boundary = np.empty(len(tokens.ids) + 1, bool)
    is_boundary[:-1], is_boundary[tokens.offsets] = tokens.match_words(delimiters), True
    return is_boundary.nonzero()[0]


def _mask_ranges(tokens: Tokens, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    """Return a mask of the positions inside any `range(start, stop)`."""
    furthest_stop = np.zeros(len(tokens.ids) + 1, np.int64)
    np.maximum.at(furthest_stop, starts, stops)
    return np.maximum.accumulate(furthest_stop)[:-1] > np.arange(len(tokens.ids))

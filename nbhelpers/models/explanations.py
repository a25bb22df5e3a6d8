"""Attribution of predictions to terms.

A score is a sum, so each term has its own contribution to the log-odds of the predicted class
against the runner-up: its *pull*.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
lazy from scipy import sparse

from ..text.counts import Counts
from ..text.vocabulary import Vocabulary, sort_terms, split_ngram_keys
from ..text.words import NEGATION_PREFIX, is_punctuation, is_unspaced
from ..threads import map_in_threads
from ..validation import Texts, require_fitted
from .estimator import LinearClassifier
from .predictions import TIE_TOLERANCE, Decisions, subtract_logs

MAX_REASONS = 3
ENTRIES_PER_BLOCK = 500_000
SHRINKAGE_COUNT = 20  # `top_words` halves the weight of a term seen this often
PRIOR_ROW, EMBEDDING_ROW = "(prior)", "(embedding)"


class ScoreComponents(NamedTuple):
    """`total = prior + term_scale × (counts @ weights.T) + embedding`, with one row per text."""

    total: np.ndarray
    prior: np.ndarray
    term_scale: np.ndarray
    embedding: np.ndarray | None = None


class ExplanationMixin(LinearClassifier):
    """The methods that show what a model has learned, and why it predicts a class."""

    def explain(self, text: str) -> pd.DataFrame:
        """Return each term's pull: its contribution to the log-odds of the predicted class.

        Parameters
        ----------
        text : str

        Returns
        -------
        DataFrame
            One row for the prior, the embedding if there is an encoder, and each term, with its
            `count`, its `pull`, and the class that it `favours` (or "neither", or "unknown"). The
            pulls add up to the difference in `log_scores` between the predicted class and the
            runner-up, which `attrs["classes"]` names.

        Examples
        --------
        >>> from nbhelpers import NaiveBayes
        >>> model = NaiveBayes().fit(["good film", "bad film"], ["pos", "neg"])
        >>> model.explain("a good good film").round(2)
                 count  pull  favours
        word
        (prior)      1  0.00  neither
        a            1  0.00  unknown
        good         2  1.39      pos
        film         1  0.00  neither
        """
        if not isinstance(text, str):
            raise TypeError(f"explain takes one text as a str, got {type(text).__name__}.")
        counts, weights, components, decisions = self._predict_with_components(text)
        vocabulary, pair = counts.vocabulary, (decisions.best, decisions.runner_up)
        pulls = components.term_scale * _compute_term_pulls(counts.matrix, weights, *pair)
        is_known = self._find_trained_terms(vocabulary) | (pulls != 0)
        is_known[: len(vocabulary.words)] |= self._find_lexicon_words(vocabulary.words)

        rows = [(PRIOR_ROW, 1, _compute_pulls(components.prior, decisions)[0], True)]
        if components.embedding is not None:
            rows.append(
                (EMBEDDING_ROW, 1, _compute_pulls(components.embedding, decisions)[0], True)
            )
        rows += zip(terms := vocabulary.terms(), counts.matrix.data, pulls, is_known, strict=True)
        classes = decisions.classes[np.concatenate(pair)].tolist()
        table = _build_explanation(rows, *classes)

        words = self._fitted_features.words(text)
        pull_by_term = dict(zip(terms, pulls, strict=True))
        word_pulls = _distribute_pulls(words, pull_by_term, len(vocabulary.phrases) + 1)
        word_is_known = [bool(is_known[vocabulary.word_indices[word]]) for word in words]
        table.attrs = {
            "classes": classes,
            "all_classes": decisions.classes.tolist(),
            "tied": bool(decisions.tied[0]),
            "unknown": bool(decisions.unknown[0]),
            "words": tuple(zip(words, word_pulls, word_is_known, strict=True)),
            "text": text,
            "data": self.data_,
        }
        return table

    def reasons(
        self, texts: Texts, confidence: float = 0.0, *, probabilities: bool = False
    ) -> pd.DataFrame:
        """Return a verdict for each text, with the terms that contribute most to it.

        Parameters
        ----------
        texts : str or sequence of str
        confidence : float, default 0
            As for `classify`.
        probabilities : bool, default False
            Add a column of probabilities for each class.

        Returns
        -------
        DataFrame
            One row per text: the `verdict`, the `confidence` that the predicted class is correct,
            and `because`, up to three terms that favour that class. With an encoder, `because`
            starts with "(embedding)" if that outweighs the terms, and names no term if it decided
            the class. With too few known words, the confidence and probabilities are missing.

        Examples
        --------
        >>> from nbhelpers import NaiveBayes
        >>> model = NaiveBayes().fit(["good good fun", "a bad film"], ["pos", "neg"])
        >>> model.reasons(["fun and good", "hmm"]).round(2)
                 verdict  confidence    because
        0            pos        0.86  good, fun
        1  needs a human         NaN
        """
        counts, weights, components, decisions = self._predict_with_components(texts)
        table = {
            "verdict": decisions.verdicts(confidence),
            "confidence": np.where(decisions.unknown, np.nan, decisions.confidence),
            "because": _add_embedding_reason(
                _list_reasons(counts, weights, decisions), components, decisions
            ),
        }
        if probabilities:
            values = np.where(decisions.unknown[:, None], np.nan, decisions.probabilities)
            table |= self._name_probabilities(values)
        result = pd.DataFrame(table)
        return result.set_axis(texts.index) if isinstance(texts, pd.Series) else result

    def word_table(self) -> pd.DataFrame:
        """Return the training counts of each term.

        Returns
        -------
        DataFrame
            One row per term, the most frequent first, with its count in each class and in `total`.
            `NaiveBayes` adds P(word), and the likelihoods P(word|class). A loaded model lists only
            the terms that several training texts contained: see `save`.

        Examples
        --------
        >>> from nbhelpers import NaiveBayes
        >>> NaiveBayes().fit(["good film", "bad film"], ["pos", "neg"]).word_table()
              neg  pos  total  P(word)  P(word|neg)  P(word|pos)
        word
        film    1    1      2     0.50          0.4          0.4
        bad     1    0      1     0.25          0.4          0.2
        good    0    1      1     0.25          0.2          0.4
        """
        require_fitted(self)
        totals = self.term_counts_.sum(axis=0)
        order = _sort_descending(totals, sort_terms(self.vocabulary_)[1])
        terms = pd.Index(self.vocabulary_.terms(order), name="word")
        counts = np.vstack([self.term_counts_, totals])[:, order].T
        table = pd.DataFrame(counts, terms, [*self.classes_, "total"])
        extra = {name: values[order] for name, values in self._get_word_table_columns().items()}
        return pd.concat([table, pd.DataFrame(extra, terms)], axis=1) if extra else table

    def top_words(self, n: int = 10) -> pd.DataFrame:
        """Return each class's strongest terms. A term seen k times is discounted by k / (k + 20).

        Parameters
        ----------
        n : int, default 10
            How many for each class, at most.

        Returns
        -------
        DataFrame
            One column per class, the strongest term first. A loaded model omits hashed terms.

        Examples
        --------
        >>> from nbhelpers import NaiveBayes
        >>> NaiveBayes().fit(["good film", "bad film"], ["pos", "neg"]).top_words()
           neg   pos
        1  bad  good
        """
        require_fitted(self)
        terms = _rank_top_terms(self.vocabulary_, self.term_counts_, self.weights_, n)
        columns = [pd.Series(ranked, range(1, len(ranked) + 1), object) for ranked in terms]
        return pd.DataFrame(dict(zip(self.classes_, columns, strict=True))).fillna("")

    def _predict_with_components(
        self, texts: Texts
    ) -> tuple[Counts, np.ndarray, ScoreComponents, Decisions]:
        """Return the counts of `texts`, their terms' weights, and the resulting predictions."""
        counts = self._extract_features(texts)
        weights = self._get_term_weights(counts.vocabulary)
        components = self._decompose_scores(counts, weights)
        return counts, weights, components, self._build_decisions(counts, components.total)

    def _decompose_scores(self, counts: Counts, weights: np.ndarray) -> ScoreComponents:
        total = self._compute_scores(counts, weights)
        return ScoreComponents(total, np.broadcast_to(self.bias_, total.shape), np.ones(len(total)))

    def _get_word_table_columns(self) -> dict[str, np.ndarray]:
        return {}


def _compute_term_pulls(
    matrix: sparse.csr_array, weights: np.ndarray, winners: np.ndarray, runners_up: np.ndarray
) -> np.ndarray:
    """Return, for each stored entry, count × (winner's weight - runner-up's weight)."""
    lengths, terms = np.diff(matrix.indptr), matrix.indices
    first, second = (weights[classes.repeat(lengths), terms] for classes in (winners, runners_up))
    return matrix.data * subtract_logs(first, second)


def _compute_pulls(scores: np.ndarray, decisions: Decisions) -> np.ndarray:
    """Return, for each text, the pull of one additive component of its scores."""
    rows = np.arange(len(scores))
    return scores[rows, decisions.best] - scores[rows, decisions.runner_up]


def _build_explanation(rows: list[tuple], winner: object, runner_up: object) -> pd.DataFrame:
    """Return the table for `rows` of (name, count, pull, is_known)."""

    def name_favoured(pull: float) -> object:
        return "neither" if abs(pull) <= TIE_TOLERANCE else winner if pull > 0 else runner_up

    names, counts, pulls, _ = map(list, zip(*rows, strict=True))
    favoured = [name_favoured(pull) if is_known else "unknown" for *_, pull, is_known in rows]
    columns = {"count": counts, "pull": pulls, "favours": favoured}
    return pd.DataFrame(columns, pd.Index(names, name="word"))


def _distribute_pulls(words: list[str], pulls: dict[str, float], max_length: int) -> list[float]:
    """Divide each term's pull equally among the tokens of its occurrences."""
    positions: dict[str, list[int]] = {term: [] for term in pulls}
    for length in range(1, max_length + 1):
        for start in range(len(words) - length + 1):
            if (term := " ".join(words[start : start + length])) in positions:
                positions[term] += range(start, start + length)
    word_pulls = [0.0] * len(words)
    for term, indices in positions.items():
        for index in indices:
            word_pulls[index] += float(pulls[term]) / len(indices)
    return word_pulls


def _list_reasons(counts: Counts, weights: np.ndarray, decisions: Decisions) -> pd.Series:
    """Return, for each text, its strongest terms for the predicted class: "term, term, term"."""
    winners, runners_up = decisions.best, decisions.runner_up
    weights = np.where(_contains_punctuation(counts.vocabulary), 0, weights)

    def rank_block(rows: np.ndarray) -> np.ndarray:
        matrix = counts.take(rows).matrix
        pulls = _compute_term_pulls(matrix, weights, winners[rows], runners_up[rows])
        return _find_top_columns(matrix, pulls)

    blocks = np.array_split(np.arange(len(winners)), counts.entries.nnz // ENTRIES_PER_BLOCK + 1)
    columns = np.vstack(map_in_threads(rank_block, blocks))
    is_listed = (columns >= 0) & ~decisions.unknown[:, None]
    indices, distinct_columns = pd.factorize(columns[is_listed])
    terms = pa.array(map(_format_reason, counts.vocabulary.terms(distinct_columns)), pa.string())
    offsets = np.append(0, is_listed.sum(axis=1).cumsum())
    return pc.binary_join(pa.ListArray.from_arrays(offsets, terms.take(indices)), ", ").to_pandas()


def _add_embedding_reason(
    reasons: pd.Series, components: ScoreComponents, decisions: Decisions
) -> pd.Series:
    """Name the embedding alone where it decided the class, and first where it pulls hardest."""
    if components.embedding is None:
        return reasons
    embedding_pulls = _compute_pulls(components.embedding, decisions)
    prior_pulls = _compute_pulls(components.prior, decisions)
    other_pulls = decisions.margin - embedding_pulls
    is_strongest = embedding_pulls > np.maximum(0, other_pulls - prior_pulls)
    is_strongest &= ~decisions.unknown
    is_decisive = (other_pulls <= 0) & ~decisions.unknown
    reasons = reasons.mask(is_strongest, EMBEDDING_ROW + ", " + reasons).str.removesuffix(", ")
    return reasons.mask(is_decisive, EMBEDDING_ROW)


def _contains_punctuation(vocabulary: Vocabulary) -> np.ndarray:
    levels = [by_word := np.array(list(map(is_punctuation, vocabulary.words)), bool)]
    for prefixes, lasts in split_ngram_keys(vocabulary):
        levels.append(levels[-1][prefixes] | by_word[lasts])
    return np.concatenate(levels)


def _find_top_columns(matrix: sparse.csr_array, pulls: np.ndarray) -> np.ndarray:
    """Return, for each row, the columns of its largest positive pulls, padded with -1."""
    lengths = np.diff(matrix.indptr)
    entry_rows, is_nonempty = np.arange(len(lengths)).repeat(lengths), lengths > 0
    columns, largest = np.full((len(lengths), MAX_REASONS), -1), np.zeros(len(lengths))
    for rank in range(MAX_REASONS):
        largest[is_nonempty] = np.maximum.reduceat(pulls, matrix.indptr[:-1][is_nonempty])
        entries = np.flatnonzero((pulls == largest[entry_rows]) & (pulls > TIE_TOLERANCE))
        first_entries = entries[np.diff(entry_rows[entries], prepend=-1) > 0]
        columns[entry_rows[first_entries], rank] = matrix.indices[first_entries]
        pulls[first_entries] = 0
    return columns


def _format_reason(term: str) -> str:
    """Restore a term's spelling: "not NOT_good" is "not good", and "好 吃" is "好吃"."""
    words = term.replace(NEGATION_PREFIX, "")
    if all(map(is_unspaced, words.split())):
        words = words.replace(" ", "")
    return f"(not) {words}" if term.startswith(NEGATION_PREFIX) else words


def _rank_top_terms(
    vocabulary: Vocabulary, term_counts: np.ndarray, weights: np.ndarray, limit: int
) -> list[list[str]]:
    """Return, for each class, up to `limit` terms that favour it most, discounting rare terms."""
    totals, (_, alphabetical) = term_counts.sum(axis=0), sort_terms(vocabulary)
    second, highest = np.sort(weights, axis=0)[-2:]
    margins = np.nan_to_num(subtract_logs(highest, second), posinf=np.log(SHRINKAGE_COUNT))
    strengths = margins * totals / (totals + SHRINKAGE_COUNT)
    orders = (_sort_descending(strengths * (row == highest), alphabetical) for row in weights)
    return [vocabulary.terms(order[:limit]) for order in orders]


def _sort_descending(values: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Return the `columns` with positive values, highest first. Equal values keep their order."""
    columns = columns[values[columns] > 0]
    return columns[np.argsort(-values[columns], kind="stable")]

"""NBLogistic's options, scoring and saved state. trainer.py fits its weights."""

import os
import threading
from dataclasses import asdict, dataclass, replace

import numpy as np
lazy from scipy import sparse

from ...text.counts import Counts
from ...text.embeddings import Encoder, resolve_encoder
from ...text.features import Features
from ...text.vocabulary import Vocabulary, find_columns, find_keys, take_columns
from ...validation import Texts
from ..base import Classifier
from ..corpus import NO_IDS, TrainingSet, find_text_id_ranges
from ..explanations import ScoreComponents
from ..persistence import State
from .calibration import Calibration
from .features import (
    LEXICON,
    DerivedOptions,
    build_feature_matrix,
    derive_features,
    look_up_valences,
)
from .trainer import LENGTH_POWER, Trainer, compute_length_factors

DEFAULT_FEATURES = Features(binary=True, punctuation=True, ngrams=2, negation=True, contrast=True)
CHARACTER_RUNS = 4  # about the length of a long Thai or Japanese word
_FEATURE_MATRIX_LOCK = threading.Lock()


@dataclass(eq=False)
class NBLogistic(Classifier):
    """The most accurate model here, in any language, with calibrated probabilities.

    It is logistic regression in which Naive Bayes sets the regularization of each weight, after
    Wang and Manning. A term's weight is the sum of the weights of its features: the term itself,
    its character n-grams, and its scores in two lexicons. So related terms share evidence, and an
    unseen word can have a weight.

    Cross-validation inside the training data decides how much of Naive Bayes' own weights to add,
    and calibrates the probabilities. Then it refits on all rows. A text's score is a sum of pulls,
    which `explain` shows. All pulls of a text are scaled down alike if it is long, or one-sided.

    Parameters
    ----------
    features : Features
        By default binary words, punctuation and bigrams, with negation and contrast.
    C : float, default 0.2
        The inverse regularization strength: a larger C fits the training texts more closely.
    lexicons : bool, default True
        Use two English sentiment lexicons (VADER, and Hu and Liu's), and a list of emoji.
    letters : bool, default True
        Let words share weight through their character n-grams of length three to five. In the
        scripts that are tokenized by character, count n-grams of up to four characters.
    balanced : bool, default False
        Predict as if all classes were equally frequent. That raises a rare class's recall, and
        lowers its precision. Probabilities and confidence still use the real class frequencies.
    encoder : str or path, optional
        A sentence-transformers model, such as "intfloat/e5-small-v2": see `embed_texts`. It adds
        the evidence of one Gaussian per class on the texts' embeddings. That is more accurate,
        above all with few labels, and about a thousand times slower.

    Attributes
    ----------
    classes_, vocabulary_, bias_, weights_
        Set by `fit`: see `NaiveBayes`. The weights are those before a text's pulls are scaled.

    Examples
    --------
    >>> from nbhelpers import NBLogistic, load_reviews
    >>> reviews = load_reviews("yelp")
    >>> model = NBLogistic().fit(reviews.text, reviews.label)
    >>> model.predict(["Superb soup :)", "The soup was not good"]).tolist()
    ['positive', 'negative']
    """

    features: Features = DEFAULT_FEATURES
    C: float = 0.2
    lexicons: bool = True
    letters: bool = True
    balanced: bool = False
    encoder: str | os.PathLike | None = None

    def __post_init__(self) -> None:
        self._check_booleans("lexicons", "letters", "balanced")
        if not 0 < self.C < np.inf:
            raise ValueError(f"C must be finite and above 0, got {self.C}.")
        if not (
            self.encoder is None or (isinstance(self.encoder, str | os.PathLike) and self.encoder)
        ):
            raise TypeError(
                f"encoder must be a model name or a directory, got {self.encoder!r:.60}."
            )

    @property
    def recipe(self) -> Features:
        """The features that the model counts: `letters` adds character n-grams."""
        features = super().recipe
        longest = max(features.character_runs, CHARACTER_RUNS if self.letters else 1)
        return replace(features, character_runs=longest)

    def _fit_weights(self, training: TrainingSet) -> None:
        self._derived_options = DerivedOptions(
            bool(self.letters), bool(self.lexicons), self.features.lemmatize, self.features.stem
        )
        self._length_power = LENGTH_POWER
        ids = training.corpus.duplicate_ids[training.rows]  # first, while little memory is in use
        with _FEATURE_MATRIX_LOCK:  # concurrent folds wait for one cached result
            matrix, kinds, keys = build_feature_matrix(
                training.counts.vocabulary, self._derived_options
            )
        is_single_text = _find_single_text_features(training, ids, matrix) & (kinds != LEXICON)
        trainer = Trainer(training, matrix, kinds, float(self.C), self.balanced)

        blend_weights, self._calibration = trainer.fit_blend(ids)
        (weights, self.bias_), self._gaussian = trainer.refit_all_rows(blend_weights)
        self._max_length = trainer.max_length
        del trainer  # frees its copy of the counts
        self._encoder = None if self.encoder is None else resolve_encoder(self.encoder)
        # The calibration's bias carries the class prior, which a balanced prediction must ignore.
        self._prior_offset = self._calibration.bias if self.balanced else None

        self.weights_ = (matrix @ weights).T
        # A derived feature of a single text applies only to that text's terms. Otherwise a saved
        # model would need its key, and overlapping character n-grams would spell the term out.
        weights[is_single_text] = 0
        unseen = np.flatnonzero(training.term_counts.sum(axis=0) == 0)  # folds share a vocabulary
        self.weights_[:, unseen] = (matrix[unseen] @ weights).T
        derived_weights = weights[matrix.shape[0] :]
        nonzero = np.flatnonzero(derived_weights.any(axis=1))
        nonzero = nonzero[keys[nonzero].argsort()]
        self._derived_keys, self._derived_weights = keys[nonzero], derived_weights[nonzero].T

    def _compute_scores(self, counts: Counts, weights: np.ndarray) -> np.ndarray:
        return self._decompose_scores(counts, weights).total

    def _decompose_scores(self, counts: Counts, weights: np.ndarray) -> ScoreComponents:
        lengths = np.diff(counts.entries.indptr)
        length_factors = compute_length_factors(lengths, self._length_power, self._max_length)
        scores = self.bias_ + (counts.entries @ weights.T) * length_factors[:, None]
        embedding = None
        if self._gaussian is not None:
            if counts.embeddings is None:
                raise ValueError("A model with an encoder needs the texts: call decide(texts).")
            embedding = counts.embeddings @ self._gaussian[0] + self._gaussian[1]
            scores += embedding
        scale = self._calibration.compute_scale(scores)[:, None]
        bias = self._calibration.bias if self._prior_offset is None else 0
        return ScoreComponents(
            total=scale * scores + bias,
            prior=scale * self.bias_ + bias,
            term_scale=scale[:, 0] * length_factors,
            embedding=None if embedding is None else scale * embedding,
        )

    def _embed_texts(self, texts: Texts, for_fit: bool) -> np.ndarray | None:
        if for_fit:
            return None if self.encoder is None else resolve_encoder(self.encoder).embed(texts)
        return None if self._encoder is None else self._encoder.embed(texts)

    def _get_term_weights(self, terms: Vocabulary) -> np.ndarray:
        """An unseen term gets the weights of its derived features."""
        if terms is self.vocabulary_:
            return self.weights_
        columns = find_columns(terms, self.vocabulary_)
        weights = take_columns(self.weights_, columns).astype(float)
        for derived in derive_features(terms, columns < 0, self._derived_options):
            values = take_columns(
                self._derived_weights, find_keys(derived.keys, self._derived_keys)
            )
            for class_weights, class_values in zip(weights, values * derived.values, strict=True):
                class_weights += np.bincount(derived.terms, class_values, len(columns))
        return weights

    def _find_lexicon_words(self, words: list[str]) -> np.ndarray:
        if not self._derived_options.lexicons:
            return super()._find_lexicon_words(words)
        return np.any(look_up_valences(words, self._derived_options)[:, :2], axis=1)

    def _get_fitted_state(self) -> State:
        plain_weight, shrunk_weight, saturation, calibration_bias = self._calibration
        state = super()._get_fitted_state() | {
            "traits": asdict(self._derived_options),
            "trait_keys": self._derived_keys,
            "trait_weights": self._derived_weights,
            "length_power": self._length_power,
            "max_length": self._max_length,
            "sureness": np.array([plain_weight, shrunk_weight]),
            "saturation": saturation,
            "calibration_bias": calibration_bias,
            "encoder": self._encoder and asdict(self._encoder),
        }
        if self._gaussian is not None:
            state["embedding_weights"], state["embedding_bias"] = self._gaussian
        return state

    def _set_state(self, state: State) -> None:
        super()._set_state(state)
        self._derived_options = DerivedOptions(**state["traits"])
        self._derived_keys, self._derived_weights = state["trait_keys"], state["trait_weights"]
        self._length_power, self._max_length = state["length_power"], state["max_length"]
        plain_weight, shrunk_weight = state["sureness"]
        self._calibration = Calibration(
            plain_weight, shrunk_weight, state["saturation"], state["calibration_bias"]
        )
        self._encoder, self._gaussian = None, None
        if state["encoder"]:
            self._encoder = Encoder(**state["encoder"])
            self._gaussian = state["embedding_weights"], state["embedding_bias"]


def _find_single_text_features(
    training: TrainingSet, ids: np.ndarray, term_features: sparse.csr_array
) -> np.ndarray:
    """Return, for each feature, whether at most one distinct training text has it."""
    by_text = np.array(NO_IDS, np.int32)[:, None].repeat(len(training.corpus), axis=1)
    by_text[:, training.rows] = ids
    by_term = find_text_id_ranges(training.counts.entries, *by_text)
    lowest_ids, highest_ids = find_text_id_ranges(term_features, *by_term)
    return lowest_ids >= highest_ids

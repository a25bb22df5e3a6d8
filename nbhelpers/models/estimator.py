"""Fitting, predicting, and the rest of scikit-learn's estimator interface."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
lazy from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

from ..text.counts import Counts
from ..text.duplicates import hash_texts
from ..text.features import Features, Format1Features
from ..text.vocabulary import Vocabulary, find_columns, take_columns
from ..validation import (
    Texts,
    copy_texts,
    encode_labels,
    get_data_name,
    reject_file_name,
    require_fitted,
    require_matching_labels,
)
from .corpus import Corpus, TrainingSet, TrainingTexts
from .coverage import estimate_coverage, find_unknown_texts
from .predictions import Decisions


@dataclass(eq=False)
class LinearClassifier(ABC):
    """A linear model: each class scores a bias plus a weight for every term of the text."""

    features: Features

    if TYPE_CHECKING:  # fitted attributes, not dataclass fields
        bias_: np.ndarray = field(init=False)  # shape (classes,)
        weights_: np.ndarray = field(init=False)  # shape (classes, terms)
        _prior_offset: np.ndarray | None = field(init=False)  # log probabilities minus scores
        _training_texts: TrainingTexts | None = field(init=False)  # None once loaded

    @abstractmethod
    def _fit_weights(self, training: TrainingSet) -> None:
        """Set `bias_`, `weights_` and `_prior_offset`."""

    @abstractmethod
    def _compute_scores(self, counts: Counts, weights: np.ndarray) -> np.ndarray:
        """Return scores of shape (texts, classes). `weights` has the columns of `counts`."""

    # Fitting

    def fit(self, texts: Texts, labels: Iterable) -> Self:
        """Learn from labelled texts.

        Parameters
        ----------
        texts : sequence of str
        labels : sequence
            The class of each text, paired by position and not by index. 2 to 100 classes.

        Returns
        -------
        The model itself.

        Examples
        --------
        >>> from nbhelpers import NaiveBayes
        >>> NaiveBayes().fit(["good fun", "bad film"], ["pos", "neg"]).classes_.tolist()
        ['neg', 'pos']
        """
        corpus = Corpus(texts, labels)
        embeddings = self._embed_texts(corpus.texts, for_fit=True)
        counts = replace(self.recipe.count(corpus.texts), embeddings=embeddings)
        self.fit_counts(TrainingSet(corpus, counts))
        self._training_texts, self.data_ = TrainingTexts(corpus, counts), get_data_name(texts)
        return self

    def fit_counts(self, training: TrainingSet) -> Self:
        """Fit on counts that an experiment shares between models. Internal to the package."""
        if not training.term_counts.any():
            raise ValueError(
                f"Empty vocabulary: no token remains in {len(training.rows):,} texts with "
                f"{self.features}. Check the texts, or drop fewer words."
            )
        self._fit_weights(training)
        self.classes_, self.class_sizes_ = training.classes, training.class_sizes
        self.vocabulary_, self._fitted_features = training.counts.vocabulary, self.recipe
        self.term_counts_, self.data_ = training.term_counts, None
        self._training_texts = None
        self._text_hashes: np.ndarray | None = None  # computed on first use, like the next
        self._coverage: float | None = None
        return self

    @property
    def recipe(self) -> Features:
        """The features that the model counts, which its other options may extend."""
        if not isinstance(self.features, Features):
            raise TypeError(f"features must be a Features(...), got {self.features!r}.")
        return self.features

    def has_seen(self, texts: Texts) -> np.ndarray | None:
        """Find the duplicates of training texts.

        Parameters
        ----------
        texts : str or sequence of str

        Returns
        -------
        array of bool, or None
            None if the model has no record, as in a pickle of release 1.0.

        Examples
        --------
        >>> from nbhelpers import NaiveBayes
        >>> NaiveBayes().fit(["good fun", "bad"], [1, 0]).has_seen(["Good fun!", "good"])
        array([ True, False])
        """
        require_fitted(self)
        hashes, is_format_1 = self._get_text_hashes(), self._has_format_1_text_rules()
        return None if hashes is None else pd.Index(hash_texts(texts, is_format_1)).isin(hashes)

    # Predicting

    def decide(self, texts: Texts) -> Decisions:
        """Score some texts. The other prediction methods each return a part of the result.

        Parameters
        ----------
        texts : str or sequence of str

        Returns
        -------
        Decisions
            The `scores`, `probabilities`, `predicted` classes, `confidence`, ties and more.

        Examples
        --------
        >>> from nbhelpers import NaiveBayes
        >>> NaiveBayes().fit(["good", "bad"], [1, 0]).decide("good").confidence.round(2)
        array([0.67])
        """
        return self.decide_counts(self._extract_features(texts))

    def decide_counts(self, counts: Counts) -> Decisions:
        """Score texts that are already counted.

        Parameters
        ----------
        counts : Counts
            From `self.recipe.count`.

        Returns
        -------
        Decisions

        Examples
        --------
        >>> from nbhelpers import NaiveBayes
        >>> model = NaiveBayes().fit(["good", "bad"], [1, 0])
        >>> model.decide_counts(model.recipe.count("good")).predicted
        array([1])
        """
        scores = self._compute_scores(counts, self._get_term_weights(counts.vocabulary))
        return self._build_decisions(counts, scores)

    def predict(self, texts: Texts) -> np.ndarray:
        """Predict the class of each text. Unlike `classify`, it never abstains.

        Parameters
        ----------
        texts : str or sequence of str

        Returns
        -------
        array
            A class for each text. A tie goes to the more frequent class, then the first.

        Examples
        --------
        >>> from nbhelpers import NaiveBayes
        >>> NaiveBayes().fit(["good", "bad"], ["pos", "neg"]).predict(["so good", "bad!"]).tolist()
        ['pos', 'neg']
        """
        return self.decide(texts).predicted

    def predict_proba(self, texts: Texts) -> np.ndarray:
        """Return the posterior probability of each class, at the training data's class mix.

        Parameters
        ----------
        texts : str or sequence of str

        Returns
        -------
        array
            One row per text, and one column for each of `classes_`.

        Examples
        --------
        >>> from nbhelpers import NaiveBayes
        >>> NaiveBayes().fit(["good", "bad"], ["pos", "neg"]).predict_proba("good good")
        array([[0.2, 0.8]])
        """
        return self.decide(texts).probabilities

    def log_scores(self, texts: Texts) -> np.ndarray:
        """Return the decision scores, of which `predict` takes the highest.

        Parameters
        ----------
        texts : str or sequence of str

        Returns
        -------
        array
            One row per text, and one column for each of `classes_`: log probabilities, up to a
            constant in each row. With `balanced=True`, they assume equally frequent classes.

        Examples
        --------
        >>> from nbhelpers import NaiveBayes
        >>> NaiveBayes().fit(["good", "bad"], ["pos", "neg"]).log_scores("good").round(2)
        array([[-1.79, -1.1 ]])
        """
        return self.decide(texts).scores

    def classify(self, texts: Texts, confidence: float = 0.0) -> pd.DataFrame:
        """Return each class's probability, and a verdict: the predicted class or an abstention.

        Parameters
        ----------
        texts : str or sequence of str
            The texts themselves. For a file, see `label_file`.
        confidence : float, default 0
            The lowest probability that makes a verdict, from 0 to 1.

        Returns
        -------
        DataFrame
            One row per text. The `verdict` is "needs a human" for a tie, a lower confidence, or a
            text with far fewer known words than usual, as in another language.

        Examples
        --------
        >>> from nbhelpers import NaiveBayes
        >>> model = NaiveBayes().fit(["good", "fun", "bad"], ["pos", "pos", "neg"])
        >>> model.classify(["good fun", "muy bueno"]).round(2)
                text  P(neg)  P(pos)        verdict
        0   good fun    0.16    0.84            pos
        1  muy bueno    0.33    0.67  needs a human
        """
        reject_file_name(texts)
        column = copy_texts(texts)
        decisions = self.decide(column)
        probabilities = self._name_probabilities(decisions.probabilities)
        table = {"text": column, **probabilities, "verdict": decisions.verdicts(confidence)}
        return pd.DataFrame(table, texts.index if isinstance(texts, pd.Series) else None)

    def score(self, texts: Texts, labels: Iterable) -> float:
        """Return the accuracy of `predict`, as in scikit-learn.

        Unlike `evaluate`, it counts training texts too, and a tie that resolves correctly.

        Parameters
        ----------
        texts : str or sequence of str
        labels : sequence
            The true class of each text.

        Returns
        -------
        float
            From 0 to 1.

        Examples
        --------
        >>> from nbhelpers import NaiveBayes
        >>> NaiveBayes().fit(["good", "bad"], [1, 0]).score(["so good", "not good"], [1, 0])
        0.5
        """
        predicted = self.predict(texts)
        classes, y = encode_labels(labels, len(predicted))
        require_matching_labels(classes.tolist(), self.classes_.tolist())
        return float(np.mean(predicted == classes[y]))

    # scikit-learn's estimator interface

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the model's hyperparameters.

        Parameters
        ----------
        deep : bool, default True
            Also those of its features, with names such as "features__ngrams".

        Returns
        -------
        dict

        Examples
        --------
        >>> from nbhelpers import NaiveBayes
        >>> NaiveBayes(alpha=2).get_params(deep=False)
        {'features': Features(), 'alpha': 2, 'formula': 'multinomial', 'balanced': False}
        """
        params = {f.name: getattr(self, f.name) for f in fields(self)}
        nested = {f"features__{name}": value for name, value in asdict(self.features).items()}
        return params | nested if deep else params

    def set_params(self, **params: Any) -> Self:
        """Change hyperparameters for the next `fit`.

        scikit-learn's `GridSearchCV` works through this method. Pass it `cv=make_folds(reviews)`,
        since its own folds put duplicates on both sides.

        Parameters
        ----------
        **params
            By the names that `get_params` returns.

        Returns
        -------
        The model itself.

        Examples
        --------
        >>> from nbhelpers import NaiveBayes
        >>> NaiveBayes().set_params(features__ngrams=2).features
        Features(ngrams=2)
        """
        nested = {k.removeprefix("features__"): params.pop(k) for k in list(params) if "__" in k}
        if nested:
            params["features"] = replace(params.get("features", self.features), **nested)
        vars(self).update(vars(replace(self, **params)))
        return self

    def __sklearn_tags__(self) -> Any:
        strings = InputTags(two_d_array=False, string=True)
        return Tags("classifier", TargetTags(True), None, ClassifierTags(), input_tags=strings)

    # Steps of the methods above, which a subclass may override

    def _extract_features(self, texts: Texts) -> Counts:
        require_fitted(self)
        column = copy_texts(texts)
        counts, embeddings = self._fitted_features.count(column), self._embed_texts(column, False)
        return counts if embeddings is None else replace(counts, embeddings=embeddings)

    def _embed_texts(self, texts: Texts, for_fit: bool) -> np.ndarray | None:
        """Return embeddings by the configured encoder if `for_fit`, or else by the fitted one."""
        return None

    def _build_decisions(self, counts: Counts, scores: np.ndarray) -> Decisions:
        def find_unknown() -> np.ndarray:
            is_in_lexicon = self._find_lexicon_words(counts.vocabulary.words)
            return find_unknown_texts(
                counts, self._find_trained_terms, is_in_lexicon, self._get_coverage
            )

        log_probabilities = scores if self._prior_offset is None else scores + self._prior_offset
        return Decisions(self.classes_, scores, self.class_sizes_, log_probabilities, find_unknown)

    def _get_term_weights(self, terms: Vocabulary) -> np.ndarray:
        """Return the columns of `weights_` for `terms`, with zeros for unknown terms."""
        if terms is self.vocabulary_:
            return self.weights_
        return take_columns(self.weights_, find_columns(terms, self.vocabulary_))

    def _find_trained_terms(self, terms: Vocabulary) -> np.ndarray:
        """Return, for each of `terms`, whether it occurred in training."""
        columns = find_columns(terms, self.vocabulary_)
        return take_columns(self.term_counts_, columns).sum(axis=0) > 0

    def _find_lexicon_words(self, words: list[str]) -> np.ndarray:
        return np.zeros(len(words), bool)

    def _get_coverage(self) -> float:
        if self._coverage is None:
            self._coverage = estimate_coverage(self.vocabulary_, self.term_counts_)
        return self._coverage

    def _get_text_hashes(self) -> np.ndarray | None:
        if self._text_hashes is None and self._training_texts is not None:
            self._text_hashes = np.sort(pd.unique(self._training_texts.corpus.hashes))
        return self._text_hashes

    def _has_format_1_text_rules(self) -> bool:
        return isinstance(self._fitted_features, Format1Features)

    def _name_probabilities(self, probabilities: np.ndarray) -> dict[str, np.ndarray]:
        return {f"P({c})": column for c, column in zip(self.classes_, probabilities.T, strict=True)}

    def _check_booleans(self, *names: str) -> None:
        for name in names:
            if getattr(self, name) not in (True, False):
                raise ValueError(f"{name} must be True or False, got {getattr(self, name)!r}.")

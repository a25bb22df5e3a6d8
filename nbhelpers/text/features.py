"""The feature extractor: the same steps turn texts into counts in training and in prediction."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import groupby, pairwise
from numbers import Integral
from typing import Any, ClassVar

import numpy as np

from ..bundled import english_stop_words
from ..validation import Texts, require_integer
from .counts import Counts, count_terms, find_ngrams
from .morphology import STEMMERS, get_root_finder
from .negation import mark_negation, weight_concessions
from .tokenize import tokenize_texts
from .tokens import Tokens
from .words import is_unspaced, is_word, normalize_text, split_negation

INTEGER_OPTIONS = "min_length", "ngrams", "character_runs"
BOOLEAN_OPTIONS = {  # each is True, False, or one of these strings
    "lemmatize": ("any",),
    "stem": STEMMERS,
    **dict.fromkeys(["binary", "punctuation", "negation", "contrast"], ()),
}


@dataclass(frozen=True, kw_only=True)
class Features:
    """How texts become counts. By default: lower-case, and count each run of letters and digits.

    Accents and vowel marks stay in their word. In Chinese, Japanese, Korean, Thai, Lao, Khmer and
    Burmese, each character is a word. Variants of one letter are unified, such as Arabic and
    Persian yeh and kaf, Romanian ț and ţ, ligatures and full-width forms.

    Parameters
    ----------
    stop_words : bool or collection of str, default False
        True drops NLTK's English list, `english_stop_words()`, which includes "not". A collection
        drops those words. An entry of several tokens, such as "didn't", matches only as a whole.
    min_length : int, default 1
        Drops shorter words, except in the scripts that are tokenized by character.
    lemmatize : bool or "any", default False
        Looks each word up in WordNet, an English dictionary. True treats it as a noun: "movies" is
        "movie". "any" also tries verbs and adjectives: "was" is "be".
    stem : bool or str, default False
        Removes suffixes by rule, after lemmatizing: "boring" is "bore". True is Porter's stemmer.
        The others are "lancaster" and Snowball's, by language: "english", "german", "spanish"...
    ngrams : int, default 1
        The longest word n-gram: 2 counts words and bigrams, 3 adds trigrams.
    binary : bool, default False
        A term counts at most once in a text.
    punctuation : bool, default False
        Each punctuation character, emoticon and emoji is a token. With this option or one of the
        next two, "didn't" is one token.
    negation : bool, default False
        Prefixes up to three words after an English negator, within its clause: "not good" is
        "not", "NOT_good". This happens before stop words are dropped.
    contrast : bool, default False
        Words before "but", or from "although" or "if" to the end of the clause, count 0.4.
    character_runs : int, default 1
        The longest character n-gram, in the scripts that are tokenized by character.

    Examples
    --------
    >>> from nbhelpers import Features
    >>> Features(stop_words=True, stem=True, negation=True).words("It was not boring, but moving")
    ['NOT_bore', 'move']
    >>> Features(stem="spanish").words("Películas aburridas")
    ['pelicul', 'aburr']
    """

    stop_words: bool | Collection[str] = False
    min_length: int = 1
    lemmatize: bool | str = False
    stem: bool | str = False
    ngrams: int = 1
    binary: bool = False
    punctuation: bool = False
    negation: bool = False
    contrast: bool = False
    character_runs: int = 1

    _unifies_letters: ClassVar[bool] = True

    def __post_init__(self) -> None:
        options: dict[str, Any] = {"stop_words": _parse_stop_words(self.stop_words)}
        options |= {name: require_integer(name, getattr(self, name), 1) for name in INTEGER_OPTIONS}
        options |= {name: _parse_boolean(name, getattr(self, name)) for name in BOOLEAN_OPTIONS}
        vars(self).update(options)

    def __repr__(self) -> str:
        changed = [f.name for f in fields(self) if getattr(self, f.name) != f.default]
        return f"Features({', '.join(f'{name}={getattr(self, name)!r}' for name in changed)})"

    def words(self, text: str) -> list[str]:
        """Tokenize and normalize one text.

        Parameters
        ----------
        text : str

        Returns
        -------
        list of str
            Its tokens, in order.

        Examples
        --------
        >>> from nbhelpers import Features
        >>> Features().words("It's GREAT, 很好")
        ['it', 's', 'great', '很', '好']
        """
        tokens = self._normalize_tokens(self._tokenize([text]))
        return [tokens.words[i] for i in tokens.ids.tolist()]

    def count(self, texts: Texts) -> Counts:
        """Count the terms of some texts.

        Parameters
        ----------
        texts : str or sequence of str

        Returns
        -------
        Counts
            A sparse `matrix` with one row per text, its `vocabulary`, and a dense `table()`.

        Examples
        --------
        >>> from nbhelpers import Features
        >>> Features(ngrams=2).count(["very very good", "good"]).table()
           very  good  very very  very good
        0     2     1          1          1
        1     0     1          0          0
        """
        return self._count_tokens(self._tokenize(texts))

    def root(self, word: str) -> str:
        """Lemmatize and stem one word, according to `lemmatize` and `stem`.

        Parameters
        ----------
        word : str
            In lower case.

        Returns
        -------
        str

        Examples
        --------
        >>> from nbhelpers import Features
        >>> Features(stem=True).root("boring"), Features(lemmatize="any").root("was")
        ('bore', 'be')
        """
        return get_root_finder(self.lemmatize, self.stem)(word)

    def _tokenize(self, texts: Texts) -> Tokens:
        return tokenize_texts(texts, self._needs_punctuation, self._unifies_letters)

    def _count_tokens(self, tokens: Tokens) -> Counts:
        tokens = self._normalize_tokens(tokens)
        ngram_levels = find_ngrams(tokens, self.ngrams, self.character_runs)
        return count_terms(tokens, ngram_levels, self.binary)

    def _normalize_tokens(self, tokens: Tokens) -> Tokens:
        is_dropped = self._find_dropped_tokens(tokens)
        # Contrast and negation come first: they need "not", "but" and commas, which may be dropped.
        if self.contrast:
            tokens = weight_concessions(tokens)
        if self.negation:
            tokens = mark_negation(tokens)
        if is_dropped is not None:
            tokens = tokens.apply_mask(~is_dropped)
        if is_dropped is not None or self.negation:
            tokens = tokens.drop_unused_words()
        if self.lemmatize or self.stem:
            tokens = tokens.map_words(self._find_negated_root if self.negation else self.root)
        return tokens

    @property
    def _needs_punctuation(self) -> bool:
        return self.punctuation or self.negation or self.contrast

    def _find_negated_root(self, token: str) -> str:
        prefix, word = split_negation(token)
        return prefix + self.root(word)

    def _find_dropped_tokens(self, tokens: Tokens) -> np.ndarray | None:
        """Return a mask of the occurrences to drop, or None if these options drop nothing."""
        words = {entry[0] for entry in self._stop_entries if len(entry) == 1}
        ngrams = [entry for entry in self._stop_entries if not words.issuperset(entry)]
        if self.min_length > 1:
            words |= {w for w in tokens.words if len(w) < self.min_length and not is_unspaced(w)}
        if self._needs_punctuation and not self.punctuation:
            words |= {word for word in tokens.words if not is_word(word)}
        if ngrams:
            return tokens.match_words(words) | tokens.match_ngrams(ngrams)
        return tokens.match_words(words) if words else None

    @cached_property
    def _stop_entries(self) -> list[tuple[str, ...]]:
        """The stop words, each tokenized like a text."""
        if not self.stop_words:
            return []
        entries = english_stop_words() if self.stop_words is True else self.stop_words
        tokens = self._tokenize(entries)
        spans = pairwise(tokens.offsets)
        return [tuple(tokens.words[i] for i in tokens.ids[start:stop]) for start, stop in spans]


class Format1Features(Features):
    """The features of a model stored in format 0 or 1, in which letter variants are distinct."""

    _unifies_letters = False


def count_feature_sets(feature_sets: Iterable[Features], texts: Texts) -> Iterator[Counts]:
    """Yield `features.count(texts)` for each. Consecutive ones share a tokenization if they can."""
    for _, group in groupby(feature_sets, lambda f: (f._needs_punctuation, f._unifies_letters)):
        first, *others = group
        tokens = first._tokenize(texts)
        for each in (first, *others):  # a subclass may override `count`
            yield each._count_tokens(tokens) if type(each) is Features else each.count(texts)


def _is_boolean(value: object) -> bool:
    return value is None or (isinstance(value, Integral | np.bool_) and value in (0, 1))


def _parse_boolean(name: str, value: object) -> bool | str:
    if _is_boolean(value):
        return bool(value)
    if isinstance(value, str) and value in BOOLEAN_OPTIONS[name]:
        return str(value)
    raise ValueError(
        f"{name} must be one of {[True, False, *BOOLEAN_OPTIONS[name]]}, got {value!r}."
    )


def _parse_stop_words(value: object) -> bool | tuple[str, ...]:
    if _is_boolean(value):
        return bool(value)
    words = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [None]
    if getattr(value, "ndim", 1) != 1 or not all(isinstance(word, str) for word in words):
        raise TypeError(f"stop_words must be True or a list of strings, got {value!r:.60}.")
    return (
        tuple(sorted({normalize_text(str(word), unify_letters=False) for word in words})) or False
    )

"""Lemmatization with WordNet, and stemming with NLTK.

The lemmatizer gives the results of NLTK's `WordNetLemmatizer`, but reads only WordNet's word lists.
NLTK's reader takes seconds to load the synsets too, and refuses a group-writable or hard-linked
file, which is how many installers leave ours.
"""

import re
from collections.abc import Callable
from functools import cache, lru_cache
lazy import zipfile

lazy from nltk.stem import LancasterStemmer, PorterStemmer, SnowballStemmer

from ..bundled import DATA_DIRECTORY

SNOWBALL_LANGUAGES = (
    *("arabic", "danish", "dutch", "english", "finnish", "french", "german", "hungarian"),
    *("italian", "norwegian", "portuguese", "romanian", "russian", "spanish", "swedish"),
)
STEMMERS = ("porter", "lancaster", *SNOWBALL_LANGUAGES)
MAX_CACHED_WORDS = 2**18  # for each pair of options
# WordNet's detachment rules, by part of speech: each suffix and its possible replacements.
SUFFIX_RULES = {
    "noun": {"s": [""], "ses": ["s"], "ves": ["f"], "xes": ["x"], "zes": ["z"]}
    | {"ches": ["ch"], "shes": ["sh"], "men": ["man"], "ies": ["y"]},
    "verb": {"s": [""], "ies": ["y"], "es": ["e", ""], "ed": ["e", ""], "ing": ["e", ""]},
    "adj": {"er": ["", "e"], "est": ["", "e"]},
}


@cache
def get_root_finder(lemmatize: bool | str, stem: bool | str) -> Callable[[str], str]:
    """Return a cached function that lemmatizes a word, then stems it, as `Features` specifies."""

    @lru_cache(MAX_CACHED_WORDS)
    def find_root(word: str) -> str:
        if not lemmatize:
            return (_get_stemmer(stem)(word) or word) if stem else word
        lemma = _lemmatize_untagged(word) if lemmatize == "any" else _lemmatize_word(word, "noun")
        return get_root_finder(False, stem)(lemma)  # words that share a lemma share its stem

    return find_root


def _lemmatize_untagged(word: str) -> str:
    """Return the lemma for the first part of speech that changes `word`."""
    for part_of_speech in ("verb", "noun"):  # verbs first, or "was" is the plural of "wa"
        if (lemma := _lemmatize_word(word, part_of_speech)) != word:
            return lemma
    lemma = _lemmatize_word(word, "adj")  # "better" is "good", but the noun "owner" is not "own"
    return word if word.startswith(lemma) and _find_lemmas(word, "noun") else lemma


def _lemmatize_word(word: str, part_of_speech: str) -> str:
    return min(_find_lemmas(word, part_of_speech), key=len, default=word)


def _find_lemmas(word: str, part_of_speech: str) -> list[str]:
    """Return the dictionary entries that `word` can be a form of."""
    lemmas, irregular_forms = _load_wordnet(part_of_speech)
    candidates = irregular_forms.get(word) or [
        word.removesuffix(suffix) + replacement
        for suffix, replacements in SUFFIX_RULES[part_of_speech].items()
        if word.endswith(suffix)
        for replacement in replacements
    ]
    return [candidate for candidate in (word, *candidates) if candidate in lemmas]


@cache
def _load_wordnet(part_of_speech: str) -> tuple[set[str], dict[str, list[str]]]:
    """Return the lemmas of `part_of_speech`, and the lemmas of each irregular form."""
    with zipfile.ZipFile(DATA_DIRECTORY / "lexicons" / "wordnet.zip") as archive:
        index = archive.read(f"wordnet/index.{part_of_speech}").decode()
        exceptions = archive.read(f"wordnet/{part_of_speech}.exc").decode()
    irregular_forms = {form: lemmas for form, *lemmas in map(str.split, exceptions.splitlines())}
    return set(re.findall(r"\n(\S+)", index)), irregular_forms


@cache
def _get_stemmer(name: bool | str) -> Callable[[str], str]:
    if name == "arabic":  # a new instance for each word, since it keeps state between calls
        return lambda word: SnowballStemmer(name).stem(word)
    if name in SNOWBALL_LANGUAGES:
        return SnowballStemmer(name).stem
    return (LancasterStemmer() if name == "lancaster" else PorterStemmer()).stem

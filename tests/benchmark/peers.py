"""The peers: scikit-learn, used as its documentation recommends."""

import functools
import re
import shutil
import tempfile
from pathlib import Path

import nltk
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import LinearSVC
lazy from sentence_transformers import SentenceTransformer

import nbhelpers as nb
from nbhelpers.bundled import DATA_DIRECTORY, ENCODER_NAME


def make_bayes(token_pattern=r"\w+", **options):
    return make_pipeline(CountVectorizer(token_pattern=token_pattern, **options), MultinomialNB())


def make_character_bayes():
    return make_bayes(token_pattern=r"[\u4e00-\u9fff]|[^\W\u4e00-\u9fff]+")


@functools.cache
def load_lemmatizer():
    """Load WordNet from a private copy, since NLTK refuses a group-writable file."""
    with tempfile.TemporaryDirectory() as directory:
        (corpora := Path(directory, "corpora")).mkdir(0o700)
        shutil.copyfile(DATA_DIRECTORY / "lexicons/wordnet.zip", corpora / "wordnet.zip").chmod(
            0o600
        )
        nltk.data.path.insert(0, directory)
        nltk.corpus.wordnet.ensure_loaded()
    return nltk.stem.WordNetLemmatizer().lemmatize


def make_stemming_bayes():
    lemmatize, stem, stop_words = (
        load_lemmatizer(),
        nltk.PorterStemmer().stem,
        nb.english_stop_words(),
    )
    reduce_word, find_words = (
        functools.cache(lambda word: stem(lemmatize(word))),
        re.compile(r"\w{3,}").findall,
    )
    vectorizer = CountVectorizer(
        analyzer=lambda text: [
            reduce_word(w) for w in find_words(text.lower()) if w not in stop_words
        ]
    )
    return make_pipeline(vectorizer, MultinomialNB())


def make_logistic():
    regression = LogisticRegression(solver="newton-cg")  # the fastest solver on this data
    return make_pipeline(TfidfVectorizer(ngram_range=(1, 2)), regression)


def make_best_pipeline():
    """Return scikit-learn's most accurate general recipe that we know of."""
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, token_pattern=r"\w+|\S")
    characters = TfidfVectorizer(
        analyzer="char_wb", ngram_range=(1, 4), sublinear_tf=True, min_df=2
    )
    return make_pipeline(make_union(words, characters), LinearSVC(C=0.3))


@functools.cache
def load_encoder():
    return SentenceTransformer(ENCODER_NAME)


def make_encoder_pipeline():
    encode = FunctionTransformer(lambda texts: load_encoder().encode(texts, prompt="query: "))
    return make_pipeline(encode, LogisticRegression())

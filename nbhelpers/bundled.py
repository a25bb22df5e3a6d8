"""Loaders for the data that ships with the package: reviews, embeddings, lexicons, figures."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from .validation import get_data_name

_PACKAGE = Path(__file__).parent
# A wheel has the data inside the package; a clone has it beside the package.
DATA_DIRECTORY = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent / "data"
SENTENCE_FILES = {"imdb": "imdb", "amazon": "amazon_cells", "yelp": "yelp"}
DATA_SETS = ("rotten_tomatoes", *SENTENCE_FILES)
EMBEDDINGS_FILE = DATA_DIRECTORY / "embeddings.npz"
ENCODER_NAME, ENCODER_REVISION = "intfloat/e5-small-v2", "ffb93f3bd4047442299a41ebb6fa998a38507c52"


def load_data_set(name: str) -> pd.DataFrame:
    """Return the `text` and `label` columns of one of DATA_SETS."""
    if name in SENTENCE_FILES:
        lines = _read_lines(f"labelled_sentences/{SENTENCE_FILES[name]}_labelled.txt")
        classes = {"0": "negative", "1": "positive"}
        rows = [(line[:-1].strip(), classes[line[-1]]) for line in lines]
    else:
        files = {"fresh": "rt-polarity.pos", "rotten": "rt-polarity.neg"}
        rows = [(line, c) for c, file in files.items() for line in _read_lines(f"{name}/{file}")]
    return pd.DataFrame(rows, columns=["text", "label"])


def list_bundled_texts() -> list[str]:
    """Return the texts of all DATA_SETS, in the row order of EMBEDDINGS_FILE."""
    return [*load_data_set(name).text.tolist() for name in DATA_SETS]


def load_embeddings() -> dict[str, np.ndarray]:
    """Return the embedding of each bundled text by ENCODER_NAME, from its 8-bit form."""
    with np.load(EMBEDDINGS_FILE) as stored:
        vectors = stored["minimum"] + stored["step"] * stored["levels"]
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return dict(zip(list_bundled_texts(), vectors, strict=True))


def quoted(data: object, method: str = "") -> pd.DataFrame:
    """Look up the accuracies that others report on `data`.

    Parameters
    ----------
    data : str, list or DataFrame
        A source as passed to `load_reviews`, a table of reviews, or a result of `compare`. A table
        gets figures only if it covers as many reviews as they do, so a sample gets none.
    method : str, optional
        Keep only the methods whose name contains this string.

    Returns
    -------
    DataFrame
        One row per method, with its `accuracy`, the number of `reviews` if known, its `protocol`
        and its `source`. Empty for your own data.

    Examples
    --------
    >>> from nbhelpers import load_reviews, quoted
    >>> quoted("rotten_tomatoes", "NBSVM").accuracy.to_dict()
    {'NBSVM (Wang and Manning)': 0.794}
    >>> quoted(load_reviews("rotten_tomatoes").head(100)).empty
    True
    """
    figures = pd.read_csv(DATA_DIRECTORY / "quoted_figures.csv", index_col="name")
    if isinstance(data, pd.DataFrame):
        is_result = "data" in data.attrs and "reviews" in data
        row_count = data["reviews"].max() if is_result else len(data)
        figures = figures[figures.reviews.isna() | (figures.reviews == row_count)]
        data = (data.attrs.get("data") or get_data_name(data) or "").split(" + ")
    sources = data if isinstance(data, list | tuple) else [data]
    name = "+".join(sorted(source if isinstance(source, str) else "?" for source in sources))
    matches = (figures.data == name) & figures.index.str.contains(method, regex=False)
    return figures[matches].drop(columns="data")


@cache
def english_stop_words() -> frozenset[str]:
    """Return NLTK's English stop words, which `Features(stop_words=True)` drops.

    Returns
    -------
    frozenset of str

    Examples
    --------
    >>> from nbhelpers import english_stop_words
    >>> len(english_stop_words()), "not" in english_stop_words()
    (179, True)
    """
    return frozenset(_read_lines("lexicons/stopwords_english.txt"))


@cache
def load_sentiment_lexicons() -> pd.DataFrame:
    """Return valences of shape (words, lexicons): about +1 or -1, or NaN if not listed."""
    vader_rows = (line.split("\t") for line in _read_lines("lexicons/vader/vader_lexicon.txt"))
    vader = {word: float(mean) / 2 for word, mean, *_ in vader_rows}
    opinion = {
        word: sign
        for polarity, sign in (("negative", -1.0), ("positive", 1.0))
        for word in _read_lines(f"lexicons/opinion_lexicon/{polarity}-words.txt")
        if not word.startswith(";")
    }
    emoji = {
        symbol: 1.0 if polarity == "positive" else -1.0
        for polarity, *symbols in map(str.split, _read_lines("lexicons/emoji.txt"))
        for symbol in symbols
    }
    return pd.DataFrame({"vader": pd.Series(vader | emoji), "opinion": pd.Series(opinion | emoji)})


def _read_lines(file: str) -> list[str]:
    # Not splitlines(): two IMDb sentences contain U+0085, which it treats as a line break.
    lines = (DATA_DIRECTORY / file).read_text(encoding="utf-8").split("\n")
    return [line.strip() for line in lines if line.strip()]

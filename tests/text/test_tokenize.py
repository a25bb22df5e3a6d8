"""The vectorized tokenizer gives the same counts as tokenizing each text separately."""

import re
from collections import Counter
from unittest.mock import patch

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nbhelpers import Features
from nbhelpers.text import tokenize
from nbhelpers.text.words import TOKEN_PATTERN, WORD_PATTERN, compile_pattern, normalize_text
from nbhelpers.validation import convert_to_arrow

SIMPLE = "abAB01_'’ \n\t\r,.-!?/\0\x1c\x85\xa0éßЖж😀²½"
COMPLEX = ":;)<3´ntİ\u0301中文かー\u3099ｶﾞ좋\u1161\u11abน้ำកि्क\u200d\ufe0f𠮷。ﬁیț"


def assert_counts_match(data, alphabet, punctuation, tokenize_text):
    texts = data.draw(st.lists(st.text(alphabet, max_size=60), min_size=1, max_size=12))
    ngrams, binary = data.draw(st.integers(1, 3)), data.draw(st.booleans())
    column = pd.Series(["unused", *texts])[1:] if data.draw(st.booleans()) else texts
    size = data.draw(st.sampled_from([1, 3, 1000]))
    blocks = [slice(start, start + size) for start in range(0, len(texts), size)]
    with patch.object(tokenize, "_slice_blocks", return_value=blocks):
        table = (
            Features(ngrams=ngrams, binary=binary, punctuation=punctuation).count(column).table()
        )
    for text, (_, row) in zip(texts, table.iterrows(), strict=True):
        words, lengths = tokenize_text(text), range(1, ngrams + 1)
        terms = [" ".join(words[i : i + n]) for n in lengths for i in range(len(words) - n + 1)]
        assert row[row > 0].to_dict() == Counter(set(terms) if binary else terms)


@given(st.data())
def test_words_match_python_regex_in_simple_scripts(data):
    assert_counts_match(data, SIMPLE, False, lambda text: re.findall(r"\w+", text.lower()))


@pytest.mark.parametrize("pattern", [WORD_PATTERN, TOKEN_PATTERN], ids=["words", "punctuation"])
@given(data=st.data())
def test_chunking_does_not_change_tokens(pattern, data):
    def tokenize_text(text):
        return compile_pattern(pattern).findall(normalize_text(text.replace("\n", " ")))

    assert_counts_match(data, SIMPLE + COMPLEX, pattern is TOKEN_PATTERN, tokenize_text)


def test_unspaced_text_is_chunked_by_character():
    block = tokenize._split_chunks(convert_to_arrow(["很好很好", "ดีดี"]), keep_punctuation=False)
    assert block.chunks.to_pylist() == ["很", "好", "ดี"]

import re
from unittest.mock import Mock

import pandas as pd
import pytest

from nbhelpers.text import duplicates
from nbhelpers.text.duplicates import hash_texts


def find_duplicate_ids(texts):
    return pd.factorize(hash_texts(texts))[0]


def test_duplicates_have_same_words_in_same_order():
    texts = ["Good film", " good  FILM!", "good-film", "film good", "goodfilm", "good film film"]
    assert find_duplicate_ids(texts).tolist() == [0, 0, 0, 1, 2, 3]


@pytest.mark.parametrize(
    "form",
    [
        *("RT @bob: {}", "rt @bob: RT @ann_2: {}", "RT {}", "@bob @José {}", "{} via @bob"),
        *("RT @bob.bsky.social: {}", "QT @bob@a.social: {}", "RT ＠张三: {}", "@bob-smith {}"),
        *("{}https://t.co/a", "{} example.com", "{} shop.info/abc"),
        *("{} https://t.co/Ab3?x=1", "{} (www.example.com)", "{} pic.twitter.com/a", "bit.ly/x {}"),
    ],
)
def test_links_handles_and_retweet_markers_are_ignored(form):
    texts = ["Great food", form.format("Great food"), form.format("Awful food")]
    assert find_duplicate_ids(texts).tolist() == [0, 0, 1]


def test_similar_syntax_is_not_treated_as_markup():
    texts = [
        "mail ann@b",
        "mail ann@c",
        "art film",
        "film",
        "http://a.cn/很好",
        "http://a.cn/很差",
    ]
    assert find_duplicate_ids(texts).tolist() == list(range(6))


def test_wordless_texts_are_compared_by_all_tokens():
    texts = ["😍", "😡", " 😍 ", "", ":)", " ", "http://a.example", "http://b.example"]
    assert find_duplicate_ids(texts).tolist() == [0, 1, 0, 2, 3, 2, 4, 5]


def test_hash_depends_on_character_and_word_order():
    assert len(set(hash_texts(["ab cd", "ac bd", "ba dc", "cd ab", "ad cb"]))) == 5


@pytest.mark.parametrize("block_size", [77, 30_000])
def test_snippets_have_no_hash_collision(snippets, block_size, monkeypatch):
    monkeypatch.setattr(duplicates, "BLOCK_SIZE", block_size)
    words = snippets.text.map(lambda text: " ".join(re.findall(r"\w+", text)))
    assert find_duplicate_ids(snippets.text).tolist() == words.factorize()[0].tolist()


def test_cached_hashes_follow_content_and_rules():
    texts = ["@bob ab", "c"]
    expected = hash_texts(texts).tolist()
    hash_texts(texts)[:] = 0
    assert hash_texts(texts).tolist() == expected
    assert hash_texts(texts, format_1=True)[0] != expected[0]
    assert hash_texts(["@bob a", "bc"])[0] != expected[0]  # the same bytes, divided differently
    texts[1] = "d"
    assert hash_texts(texts)[1] != expected[1]


def test_column_is_hashed_once(monkeypatch):
    monkeypatch.setattr(duplicates, "tokenize_texts", spy := Mock(wraps=duplicates.tokenize_texts))
    for text in ("first column", "second column", "first column"):
        hash_texts([text])
    assert spy.call_count == 2

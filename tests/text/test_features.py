import shutil
import unicodedata

import nltk
import numpy as np
import pandas as pd
import pytest
from nltk.stem import SnowballStemmer, WordNetLemmatizer
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

from nbhelpers import Features
from nbhelpers.bundled import DATA_DIRECTORY
from nbhelpers.text import morphology
from nbhelpers.text.features import count_feature_sets


@pytest.mark.parametrize(
    "options, text, words",
    [
        ({}, "It's GREAT, isn't it?", "it s great isn t it"),
        ({}, "café cafe\u0301", "café café"),
        ({"stop_words": True}, "This is not a good film", "good film"),
        ({"stop_words": ["The", "FILM"]}, "the film is good", "is good"),
        ({"min_length": 3}, "it is a big hit", "big hit"),
        ({"lemmatize": True}, "movies geese boring", "movie goose boring"),
        ({"stem": True}, "movies geese boring", "movi gees bore"),
        ({"lemmatize": True, "stem": True}, "geese", "goos"),
        ({"punctuation": True}, "Wow! Didn’t 好看", "wow ! didn't 好 看"),
        ({"negation": True}, "not a very good film", "not NOT_a NOT_very NOT_good film"),
        ({"negation": True}, "isn't good, bad", "isn't NOT_good bad"),
        ({"negation": True}, "not long but dull", "not NOT_long but dull"),
        ({"negation": True, "stop_words": True}, "not good", "NOT_good"),
        ({"negation": True}, "don´t like, don‘t like", "don't NOT_like don't NOT_like"),
        ({"negation": True, "punctuation": True}, "not good :( sad", "not NOT_good :( sad"),
        ({"punctuation": True}, "ok:) :-( :D <3 http://a", "ok :) :-( :d <3 http : / / a"),
        ({"punctuation": True}, "❤️👍🏽😍", "❤ 👍 😍"),
        ({}, "किताब مُحَمَّد שָׁלוֹם می\u200cخواهم", "किताब مُحَمَّد שָׁלוֹם مي\u200cخواهم"),
        ({}, "عالی عالي کم كم عـــالي ۵ ٥", "عالي عالي كم كم عالي ٥ ٥"),
        ({}, "Preț preţ pret\u0326 Și şi", "preţ preţ preţ şi şi"),
        ({}, "ﬁne ＧＯＯＤ ｶﾞ", "fine good ガ"),
        ({"stop_words": ["și"]}, "şi și bun", "bun"),
        ({}, "İyi i\u0307yi", "iyi iyi"),
        ({}, "这iPhone很好2次。", "这 iphone 很 好 2 次"),
        ({}, "ラーメンか\u3099 좋아 น้ำดี", "ラ ー メ ン が 좋 아 น้ำ ดี"),
        ({}, unicodedata.normalize("NFD", "좋아요"), "좋 아 요"),
        ({"min_length": 3}, "很好 ok good", "很 好 good"),
        ({"stop_words": ["didn’t"]}, "I didn't, I can't", "i i can t"),
        ({"stop_words": ["didn't"], "negation": True}, "didn't go", "NOT_go"),
        ({"stop_words": ["我们", "new york"]}, "我们 我 new york is new", "我 is new"),
        ({"stop_words": pd.Series(["the"], [7])}, "the end", "end"),
        ({"stop_words": np.array(["the", "a"])}, "the end", "end"),
        ({"lemmatize": "any"}, "was movies better happier owner", "be movie good happy owner"),
        ({"stem": "german"}, "Häuser langweiligen", "haus langweil"),
        ({"stem": "english"}, "fairly generously", "fair generous"),
        ({"stem": "lancaster"}, "maximum", "maxim"),
        ({"negation": True, "stem": True}, "never boring", "never NOT_bore"),
    ],
)
def test_words_applies_options(options, text, words):
    assert Features(**options).words(text) == words.split()


def test_negation_and_contrast_stop_at_text_boundary():
    counts = (
        Features(negation=True, contrast=True).count(["fine if not", "good", "but odd"]).table()
    )
    assert counts.loc[0, "fine"] == counts.loc[1, "good"] == 1


def test_contrast_downweights_concessions():
    text = "Fine. Long but good, although loud, fun"
    row = Features(contrast=True).count(text).table().iloc[0]
    assert set(row.index[row < 1]) == {"long", "although", "loud"}


def test_stop_ngram_does_not_cross_text_boundary():
    counts = Features(stop_words=["new york"]).count(["brand new", "york"])
    assert counts.vocabulary.terms() == ["brand", "new", "york"]


@pytest.mark.parametrize(
    "options",
    [
        {"ngrams": 0},
        {"ngrams": (1, 2)},
        {"stop_words": "english"},
        {"stop_words": ["the", None]},
        {"stop_words": pd.DataFrame({"word": ["the"]})},
        {"stem": "klingon"},
        {"lemmatize": "german"},
        {"negation": {"nicht"}},
        {"contrast": ["aber"]},
        {"binary": "no"},
        {"punctuation": 2},
    ],
)
def test_invalid_option_error_names_parameter(options):
    with pytest.raises((ValueError, TypeError), match=next(iter(options))):
        Features(**options)


def test_all_snowball_languages_are_supported():
    assert set(SnowballStemmer.languages) <= set(morphology.STEMMERS)


def test_matrix_is_compatible_with_scikit_learn():
    texts = ["good good film", "bad film", "bad bad bad"]
    counts, peer = Features().count(texts), CountVectorizer().fit(texts)
    columns = [peer.vocabulary_[term] for term in counts.vocabulary.terms()]
    weigh = TfidfTransformer(sublinear_tf=True).fit_transform
    expected = weigh(peer.transform(texts)).toarray()[:, columns]
    assert weigh(counts.matrix).toarray() == pytest.approx(expected)


@pytest.mark.parametrize("ngrams, more", [(1, []), (2, ["ok 很", "吃 ok", "ok go"])])
def test_character_ngrams_apply_only_to_unspaced_scripts(ngrams, more):
    table = (
        Features(ngrams=ngrams, character_runs=3).count(["ok 很好吃 ok go", "好吃", "很"]).table()
    )
    assert set(table) == {"ok", "go", *"很好吃", "很 好", "好 吃", "很 好 吃", *more}
    assert table["很 好 吃"].tolist() == [1, 0, 0] and table["好 吃"].tolist() == [1, 1, 0]


def test_arabic_stem_is_independent_of_earlier_words():
    words = ["أعجبني", "فشلتم", "والكتاب", "سيكتبون", "كتبتم"]
    expected = [SnowballStemmer("arabic").stem(word) for word in words]
    assert Features(stem="arabic").words(" ".join(words)) == expected


def test_lemmas_match_nltk(snippets, tmp_path, monkeypatch):
    (tmp_path / "corpora").mkdir(0o700)
    copy = shutil.copyfile(
        DATA_DIRECTORY / "lexicons/wordnet.zip", tmp_path / "corpora/wordnet.zip"
    )
    copy.chmod(0o600)  # NLTK refuses a group-writable file
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    words, lemmatize = (
        Features().count(snippets.text).vocabulary.words,
        WordNetLemmatizer().lemmatize,
    )
    for name in morphology.SUFFIX_RULES:
        expected = [lemmatize(word, name[0]) for word in words]
        assert [morphology._lemmatize_word(word, name) for word in words] == expected


def test_shared_tokenization_gives_the_same_counts():
    options = [{"binary": True}, {"ngrams": 2}, {}, {"contrast": True, "binary": True}]
    feature_sets = [Features(**each) for each in [*options, {"punctuation": True}, {"stem": True}]]
    texts = ["so good, so good, but so long", "long films are not good, good!"]
    for features, counts in zip(
        feature_sets, list(count_feature_sets(feature_sets, texts)), strict=True
    ):
        assert counts.table().equals(features.count(texts).table())

"""Encodings, and damaged UTF-8."""

import json

import pytest

from files.samples import ROWS, format_csv, get_error, get_report, get_rows, get_suggestions
from nbhelpers import load_reviews


@pytest.mark.parametrize(
    "encoding, texts",
    [
        ("cp1251", ["Очень хороший фильм, всем советую", "Скучный сюжет и плохая игра актёров"]),
        ("gbk", ["这部电影非常好看，我很喜欢", "剧情很无聊，演员的表演也不好"]),
        ("cp1252", ["a plain film"] * 100_000 + ["one long cliché"]),
    ],
)
def test_code_page_is_detected(encoding, texts, read):
    rows = [(text, i % 2) for i, text in enumerate(texts * (3 if len(texts) < 9 else 1))]
    assert read(format_csv(rows).encode(encoding)) == rows


def test_encoding_option_overrides_detection(read):
    assert read(format_csv().encode("mac_roman"), encoding="mac_roman") == ROWS
    with pytest.raises(ValueError, match="encoding='ascii'"):
        read(format_csv(), encoding="ascii")


RUSSIAN = ["Очень хороший фильм, всем советую", "Скучный сюжет и плохая игра актёров"]


@pytest.mark.parametrize(
    "encoding, texts",
    [
        ("iso8859-2", ["Świetny film, gorąco polecam każdemu", "Nudna fabuła, szkoda pieniędzy"]),
        ("iso8859-5", RUSSIAN),
        ("iso8859-15", ["Un coup de cœur, une œuvre très réussie", "Déçu, 15 € pour ma sœur"]),
        ("cp866", RUSSIAN),
        ("mac_roman", ["C’était déjà vu, une vraie déception", "Un très bon film"]),
    ],
)
def test_legacy_code_page_is_detected(encoding, texts, read):
    rows = [(text, i % 2) for i, text in enumerate(texts * 3)]
    assert read(format_csv(rows).encode(encoding)) == rows


def test_original_cp1252_snippets_are_decoded(save, snippets):
    files = {
        label: save("\n".join(part.text).encode("latin-1"), f"rt-polarity.{label}")
        for label, part in snippets.groupby("label")
    }
    assert load_reviews(files).text.tolist() == [
        text.encode("latin-1").decode("cp1252") for text in snippets.text
    ]


@pytest.mark.parametrize("clean_rows", [3, 9000])
@pytest.mark.parametrize("text", ["It’s “fine”", RUSSIAN[0]])
@pytest.mark.parametrize(
    "bad, marked", [(b"cut \xe2\x80", "cut \ufffd"), (b"caf\xe9", "caf\ufffd")]
)
def test_damaged_utf8_is_rejected_or_replaced(bad, marked, text, clean_rows, save):
    rows = [(text, 1)] + [(f"plain {i}", i % 2) for i in range(clean_rows)]
    path = save(format_csv(rows).encode() + bad + b",0\r\nlast,1\r\n")
    assert f"damaged on line {clean_rows + 3:,}," in get_error(path)
    (suggestion,) = get_suggestions(path)
    with pytest.warns(UserWarning, match="invalid bytes replaced with \ufffd: 1"):
        reviews = load_reviews(path, **suggestion)
    assert get_rows(reviews) == [*rows, (marked, 0), ("last", 1)]
    assert get_report(reviews)["notes"].endswith(": 1")


def test_truncated_utf8_character_is_rejected(save):
    assert "damaged on line 3" in get_error(save("label,text\n1,It’s\n0,It’".encode()[:-1]))


def test_unknown_encoding_is_rejected(save):
    assert "no encoding='klingon'" in get_error(save(format_csv()), encoding="klingon")


def test_one_macroman_accent_is_detected(read):
    rows = [(f"the food was fine on day {i}", i % 2) for i in range(200)] + [("naïve plot", 0)]
    assert read(format_csv(rows, lineterminator="\r").encode("mac_roman")) == rows


@pytest.mark.parametrize("name", ["reviews.csv", "reviews.json"])
@pytest.mark.parametrize(
    "typed, expected",
    [
        ("I didn&#39;t like it", "I didn't like it"),
        ("I wouldn&amp;#x27;t &quot;go&quot;", 'I wouldn\'t "go"'),
        ("R&D; fish &notit; chips &copy", "R&D; fish &notit; chips &copy"),
        (r"b'I don\xe2\x80\x99t'", "I don’t"),
        ("b'day was 'fun'", "b'day was 'fun'"),
    ],
)
def test_entities_and_bytes_literals_are_decoded(typed, expected, name, save):
    records = [{"text": typed, "label": 0}, {"text": "plain one", "label": 1}]
    content = json.dumps(records) if "json" in name else format_csv(map(dict.values, records))
    assert load_reviews(save(content, name)).text.tolist() == [expected, "plain one"]


def test_escapes_are_decided_per_cell(read):
    rows = [(r"Yes \o/ \o/", 1), (r"It\u2019s bad", 0), (r"It\u2019s C:\a\b", 0), (r"no\nope", 1)]
    expected = [rows[0], ("It’s bad", 0), *rows[2:]]
    assert read(format_csv(rows)) == expected

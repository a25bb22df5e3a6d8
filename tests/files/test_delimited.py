"""Text files with a row a line: separators, quotes and escapes."""

import csv
import html
import json

import pandas as pd
import pytest

from files.samples import MANY, ROWS, format_csv, format_lines, get_error, get_rows, get_suggestions
from nbhelpers import bundled, label_file, load_reviews
from nbhelpers.files import delimited


@pytest.mark.parametrize("name, file", bundled.SENTENCE_FILES.items())
def test_uci_files_match_bundled_data(name, file):
    path = bundled.DATA_DIRECTORY / "labelled_sentences" / f"{file}_labelled.txt"
    expected = [(html.unescape(text), label) for text, label in get_rows(load_reviews(name))]
    assert get_rows(load_reviews(path, labels={0: "negative", 1: "positive"})) == expected


@pytest.mark.parametrize(
    "content",
    [
        format_csv().encode("cp1252"),
        "sep=;\n" + format_csv(delimiter=";"),
        "Exported by,me\nDate,2020-01-01\n,\n" + format_csv() + ",\n   \n",
        "What they wrote,Verdict\n" + format_csv(),
        format_csv(ROWS[:2]) + format_csv(ROWS[2:]),
        pd.DataFrame(ROWS, columns=["a", "b"]).to_csv(),
        pd.DataFrame(ROWS).to_csv(index=False),
        format_csv([(*row, "") for row in ROWS], ("text", "label", "")),
        format_csv([(*ROWS[0], "check this"), *ROWS[1:]]),
        format_csv(quoting=csv.QUOTE_ALL).replace('","', '", "'),
        format_csv().replace("warm", "wa\0rm"),
        "\n".join(json.dumps({"id": 1, "review": t, "fresh": c}) for t, c in ROWS) + "\n\n",
        json.dumps([{"text": t, "label": c} for t, c in ROWS], indent=1),
    ],
)
def test_equivalent_files_give_same_rows(content, read):
    assert read(content, warn=False) == ROWS


@pytest.mark.parametrize(
    "content, rows",
    [
        ('"bad\t0\nfine\t1\nend" ok\t1', [('"bad', 0), ("fine", 1), ('end" ok', 1)]),
        ('"a, ""b""\nc"\t0\nfine\t1\n', [('a, "b"\nc', 0), ("fine", 1)]),
        ("ham\tHi, you\nspam\tWin, now\n", [("Hi, you", "ham"), ("Win, now", "spam")]),
        ("v1,v2,,\nham,so, well,ok\nspam,win,,\n", [("so, well,ok", "ham"), ("win", "spam")]),
        (
            "text,label\nNone,1\nNA,0\nnull,1\n007,0",
            [("None", 1), ("NA", 0), ("null", 1), ("007", 0)],
        ),
        ("text,label\na,1\nb,1.0\nc,0\n", [("a", 1), ("b", 1), ("c", 0)]),
        (
            "text,label\na,Fresh\nb,fresh \nc,FRESH\n",
            [("a", "fresh"), ("b", "fresh"), ("c", "fresh")],
        ),
        ("Loved it,pos\nHated it,neg\n", [("Loved it", "pos"), ("Hated it", "neg")]),
    ],
)
def test_small_files_are_parsed(content, rows, read):
    assert read(content) == rows


@pytest.mark.parametrize("clean_row_count", [0, 20_000])
@pytest.mark.parametrize(
    "form, texts",
    [
        ("{text}\t{label}", ['"Never again.', "The strap broke.", 'Sold as ""new""."']),
        ("{label},{text}", ['"Great pizza', "Awful", 'Only 12"']),
        ("{i};{text};{label}", ['"Great pizza', "Awful", 'Only 12"']),
    ],
)
def test_rows_between_stray_quotes_are_not_merged(form, texts, clean_row_count, save):
    texts = [f"clean row {i}" for i in range(clean_row_count)] + texts + ["last one", "the end"]
    rows = [(text, i % 2) for i, text in enumerate(texts)]
    path = save(form.format(i="id", text="text", label="label") + "\n" + format_lines(form, rows))
    assert get_suggestions(path) == [{"quote": '"'}, {"quote": ""}]
    assert get_rows(load_reviews(path, quote="")) == rows
    assert len(load_reviews(path, quote='"')) == len(rows) - 2


@pytest.mark.parametrize("text", ["Great pizza\nNice, really", "I paid 1,000\nand more", "a\n1, b"])
@pytest.mark.parametrize("step", [1, -1])
def test_multiline_text_with_commas_is_one_row(text, step, read):
    rows = [(text, 1), ("so bad", 0), ("so good", 1)]
    assert read(format_csv([row[::step] for row in rows], ("text", "label")[::step])) == rows


@pytest.mark.parametrize("text", ["I wouldn&#x27;t recommend it", "nice;cheap", "nice,cheap"])
def test_single_column_header_prevents_splitting(text, save, model):
    labelled = label_file(model, save(f"review\n{text}\n{text} at all\n"))
    assert labelled.review.tolist() == [text, f"{text} at all"]
    assert "one column" in get_error("reviews.csv")


@pytest.mark.parametrize("form", ["{text}\n{label}", "{label}\n{text}\n"])
def test_labels_on_alternate_lines_are_rejected(form, save, model):
    path = save(format_lines(form), "reviews.txt")
    assert "alternate lines" in get_error(path)
    with pytest.raises(ValueError, match="alternate lines"):
        label_file(model, path)


@pytest.mark.parametrize(
    "form",
    [
        "__label__{label} {text}",
        "{text} __label__{label}",
        "__label__{label}\t{text}",
        "{text}@{label}",
        "{label} ||| {text}",
    ],
)
def test_labelled_lines_are_split(form, read):
    assert read(format_lines(form)) == MANY


@pytest.mark.parametrize(
    "content, rows",
    [
        (
            "__label__pos warm, and funny\n__label__neg dull, and long\n",
            [("warm, and funny", "pos"), ("dull, and long", "neg")],
        ),
        (
            "1 a stirring , funny film\n0 a dull , long mess\n",
            [("a stirring , funny film", 1), ("a dull , long mess", 0)],
        ),
        (
            "+1 fine; really\n-1 cost 1,000 too much\n",
            [("fine; really", 1), ("cost 1,000 too much", -1)],
        ),
        (
            "Sales rose, again .@positive\r\nWrite to a@b.fi, it said .@neutral\r\n",
            [("Sales rose, again .", "positive"), ("Write to a@b.fi, it said .", "neutral")],
        ),
        (
            "5 stars,great\n1 star,awful\n5 stars,so good\n",
            [("great", "5 stars"), ("awful", "1 star"), ("so good", "5 stars")],
        ),
        (
            "ham,so, well, ok\nspam,win, now, today\nham,fine\n",
            [("so, well, ok", "ham"), ("win, now, today", "spam"), ("fine", "ham")],
        ),
        ("'good film','pos'\n'it''s bad','neg'\n", [("good film", "pos"), ("it's bad", "neg")]),
        ("'Tis bad,0\nfine,1\nthe boys',1\n", [("'Tis bad", 0), ("fine", 1), ("the boys'", 1)]),
        (
            'text,label\n"A \\"fine\\", long film",1\nmeh,0\n',
            [('A "fine", long film', 1), ("meh", 0)],
        ),
        (
            '"text"\t"label"\n"1"\t"a fine film"\t"pos"\n"2"\t"too long"\t"neg"\n',
            [("a fine film", "pos"), ("too long", "neg")],
        ),
    ],
)
def test_other_dialects_are_parsed(content, rows, read):
    assert read(content) == rows


@pytest.mark.parametrize("space", ["\xa0", "\t"])
def test_any_whitespace_ends_leading_label(space, read):
    content = format_lines("__label__{label} {text}") + f"__label__fresh{space}so good\n"
    assert read(content) == [*MANY, ("so good", "fresh")]


def test_final_punctuation_is_not_label(read):
    rows = [(f"Who was number {i} ?", i % 6) for i in range(30)]
    assert read(format_lines("{label} {text}", rows)) == rows
    assert read(format_lines("Q{label} {text}", rows), sep=" ") == [(t, f"Q{c}") for t, c in rows]


def test_unquoted_commas_are_joined_or_rejected(read, save):
    rows = [(f"so it goes {i}" + ", on and on" * (1 + i % 5) + ",", i % 2) for i in range(40)]
    assert read(format_lines("{label},{text}", rows)) == rows
    assert read(format_lines("{i},{label},{text}", rows)) == rows
    rows = [(f"so it goes {i}" + f", on to {i}" * (i % 5), i % 2) for i in range(40)]
    assert "Row 2 has more cells" in get_error(save(format_lines("{text},{label}", rows)))


def test_multiple_fasttext_labels_are_rejected(save):
    path = save("__label__a one\n__label__a __label__b two\n")
    assert "Row 2 has several labels" in get_error(path)


@pytest.mark.parametrize("plain_rows", [2, 3000])
def test_single_quotes_are_detected_in_any_row(plain_rows, read):
    rows = [(f"Es regnete, Tag {i}", ["Web", "Sport"][i % 2]) for i in range(plain_rows)]
    rows += [('They won;"superb", he said', "Sport"), ('"Nein", sagte sie', "Web")]
    content = format_csv([row[::-1] for row in rows], None, delimiter=";", quotechar="'")
    assert read(content) == rows


@pytest.mark.parametrize(
    "form, options",
    [
        ("{label}#{text}", {"sep": "#"}),
        ("{i}::{text}::{label}", {"sep": "::"}),
        ("{text} {label}", {"sep": " "}),
        ("{label} {text}", {"sep": " "}),
        ("{label},~{text}~", {"quote": "~"}),
        ("'{text}' {label}", {"sep": " ", "quote": "'"}),
    ],
)
def test_sep_and_quote_options_are_applied(form, options, read):
    assert read(format_lines(form), **options) == MANY


def test_empty_quote_option_keeps_quotes(save):
    path = save('label,text\npos,"Wow" indeed\nneg,so, so\n')
    (suggestion,) = get_suggestions(path)
    assert get_rows(load_reviews(path, **suggestion)) == [
        ('"Wow" indeed', "pos"),
        ("so, so", "neg"),
    ]


def test_stray_quote_in_csv_is_ambiguous(save):
    path = save('text,label\n"Wow" indeed,1\nmeh,0\n')
    assert get_suggestions(path) == [{"quote": ""}]
    assert get_rows(load_reviews(path, quote="")) == [('"Wow" indeed', 1), ("meh", 0)]


def test_invalid_quoted_field_is_rejected(save):
    assert "line 2" in get_error(save('"fine","pos"\n"a "bad" one","neg"\n"good","pos"\n'))


@pytest.mark.parametrize("header", ["", "label,text\n"])
@pytest.mark.parametrize("line", [0, 8000])
@pytest.mark.parametrize(
    "typed, expected",
    [
        ("so, well, ok", "so, well, ok"),
        ("a, " * 500 + "b", "a, " * 500 + "b"),
        ("word " * 60_000 + "end", "word " * 60_000 + "end"),
        ('"' + "one, two;\n" * 30_000 + 'end"', "one, two;\n" * 30_000 + "end"),
    ],
    ids=["commas", "500 commas", "300 KB", "300 KB quoted"],
)
def test_unusual_text_is_parsed_in_any_row(typed, expected, line, header, read):
    rows = [(f"message number {i}", ["ham", "spam"][i % 2]) for i in range(8000)]
    lines = [f"{label},{text}\n" for text, label in rows]
    lines.insert(line, f"ham,{typed}\n")
    rows.insert(line, (expected, "ham"))
    assert read(header + "".join(lines)) == rows


@pytest.mark.parametrize(
    "typed, expected",
    [
        (r"I don\u2019t like it\u002c sorry", "I don’t like it, sorry"),
        (r'"A \"fine\" film."', 'A "fine" film.'),
        (r'"I don\u2019t \""love\"" it"', 'I don’t "love" it'),
        (r"Yum \ud83d\ude0d and half \ud83d", "Yum 😍 and half \ufffd"),
        (r"Good.\n\nBut slow.\nand dear", "Good.\n\nBut slow.\nand dear"),
        (r"It\u2019s here\u002c at last \o/", r"It’s here, at last \o/"),
    ],
)
def test_backslash_escapes_are_decoded(typed, expected, read):
    assert read(f"{typed}\t1\nplain one\t0\n") == [(expected, 1), ("plain one", 0)]


@pytest.mark.parametrize(
    "typed",
    [
        r"See C:\Docs\Old\n2",
        r"Saved in C:\users\new, yes\no \o/",
        r"C:\ubad1\uface0 is gone",
        r"It is in \\server\share\u2019",
        r'I typed "C:\temp\" and it froze',
        r'Use printf("a\n") there',
        r"Neither \u0041 nor \d+ matches",
    ],
)
def test_literal_backslashes_are_kept(typed, read):
    rows = [("plain one", 0), (typed, 1)]
    assert read(format_csv(rows)) == rows


def test_escaped_quotes_are_decoded_beside_stray_quote(read):
    content = '"A \\"fine\\" film."\t1\n"Wow, no\t0\n'
    assert read(content) == [('A "fine" film.', 1), ('"Wow, no', 0)]


@pytest.mark.parametrize("block", [20, 200])
def test_row_may_exceed_block_size(block, read, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_SIZE", block)
    content = format_csv([row[::-1] for row in MANY], ("label", "text")) + "fresh,so, well\n"
    assert read(content) == [*MANY, ("so, well", "fresh")]


def test_lines_with_common_prefix_are_not_split(save, model):
    lines = ["Well, it was good", "Well, a bad film", "Oh, such fun", "Oh, awful"]
    assert label_file(model, save("\n".join(lines), "new.txt")).text.tolist() == lines


def test_padded_middle_label_is_found(read):
    rows = [(f"it went on for {i} days", 1 + i % 5) for i in range(20)]
    assert read("when, stars, comment\n" + format_lines("day {i}, {label}, {text}", rows)) == rows


def test_row_over_column_limit_is_refused(save):
    content = format_csv([row[::-1] for row in MANY], ("label", "text")) + "fresh" + ", a" * 20_000
    assert "20,001 columns" in get_error(save(content))


def test_rows_of_several_widths_keep_their_order(read):
    texts = ["plain", "one, comma", ", ".join(["many"] * 1000), "so, so", "a, b, c", "last"]
    rows = [*MANY, *((text, "fresh") for text in texts)]
    lines = ["label,text", *(f"{label},{text}" for text, label in rows)]
    assert read("\n  \n".join(lines)) == rows

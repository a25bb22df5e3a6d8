"""JSON in its many layouts."""

import json

import pandas as pd
import pytest

from files.samples import MANY, ROWS, get_error, get_rows, get_suggestions
from nbhelpers import label_file, load_reviews
from nbhelpers.files import formats

TABLE = pd.DataFrame(MANY, columns=["text", "label"])
RECORDS = TABLE.to_dict("records")


@pytest.mark.parametrize(
    "content",
    [
        *(TABLE.to_json(orient=o) for o in ("columns", "index", "split", "table", "values")),
        TABLE.set_axis([f"r{i}" for i in range(20)]).to_json(),
        json.dumps(TABLE.to_dict("list")),
        json.dumps({"reviews": RECORDS}, indent=2),
        json.dumps({"count": 20, "tags": ["a"], "data": {"reviews": RECORDS}}),
        json.dumps({"features": [{"name": "text"}], "rows": [{"row": r} for r in RECORDS]}),
        "\n".join(json.dumps(record, indent=1) for record in RECORDS),
    ],
    ids=lambda content: content[:25],
)
def test_json_layouts_are_read(content, save):
    assert get_rows(load_reviews(save(content, "r.json"))) == MANY


def test_multiple_lists_are_suggested(save):
    path = save(json.dumps({"train": RECORDS, "test": RECORDS[:4]}), "r.json")
    assert get_suggestions(path) == [{"sheet": "test"}, {"sheet": "train"}]
    assert get_rows(load_reviews(path, sheet="test")) == MANY[:4]


def test_lone_surrogate_is_replaced(read):
    content = '{"text": "cut \\ud83d", "label": 0}\n{"text": "whole \\ud83d\\ude0d", "label": 1}'
    assert read(content) == [("cut \ufffd", 0), ("whole 😍", 1)]


def test_invalid_line_is_named(save):
    assert "line 2" in get_error(save('{"text": "a", "label": 1}\n{"text": oops}\n'))


@pytest.mark.parametrize("name", ["r.json", "r.txt"])
@pytest.mark.parametrize(
    "content",
    ["\n".join(map(repr, RECORDS)), repr(RECORDS), f"```json\n{json.dumps(RECORDS)}\n```\n"],
    ids=["Python dicts", "Python list", "code fence"],
)
def test_text_that_only_resembles_json_is_rejected(content, name, save):
    assert "Invalid JSON on line 1" in get_error(save(content, name))


def test_suggestions_are_verified_without_parsing_again(save, monkeypatch):
    calls, read_records = [], formats.read_records
    monkeypatch.setattr(formats, "read_records", lambda *a: calls.append(a) or read_records(*a))
    path = save(TABLE.assign(review=TABLE.text).to_json(orient="records"), "r.json")
    assert len(get_suggestions(path)) > 1
    assert len(calls) == 1


def test_text_may_start_with_bracket(read):
    assert read('["Spoiler"] he dies\t0\n{sigh} fine\t1\n') == [
        ('["Spoiler"] he dies', 0),
        ("{sigh} fine", 1),
    ]


@pytest.mark.parametrize("key", ["reviews", "items"])
@pytest.mark.parametrize("items", [RECORDS, ["good fun", "a bad film"]], ids=["records", "texts"])
def test_list_as_text_is_rejected(key, items, save, model):
    path = save("\n".join(json.dumps({"page": i, key: items}) for i in range(2)), "r.jsonl")
    with pytest.raises(ValueError, match="Flatten it .* pass the DataFrame"):
        label_file(model, path)


def test_records_as_label_are_rejected(save):
    tasks = [
        {"id": i, "data": {"text": text}, "annotations": [{"result": [{"choices": [label]}]}]}
        for i, (text, label) in enumerate(ROWS)
    ]
    assert "'annotations' holds nested records" in get_error(save(json.dumps(tasks), "r.json"))


@pytest.mark.parametrize("depth", [101, 1200, 200_000])
@pytest.mark.parametrize("opening, closing", [("[", "]"), ('{"a":', "}")])
def test_deep_nesting_is_rejected(depth, opening, closing, save):
    content = f'{{"text": "a", "label": 1, "x": {opening * depth}1{closing * depth}}}'
    assert "limit of 100 levels" in get_error(save(content, "r.json"))


def test_records_with_distinct_keys_are_rejected(save):
    content = "\n".join(json.dumps({f"key {i}": "a text"}) for i in range(5000))
    assert "5,000 rows and 5,000 columns" in get_error(save(content, "r.jsonl"))


def test_repeated_key_is_rejected(save):
    content = '{"7": {"text": "good", "label": 1}, "7": {"text": "bad", "label": 0}}'
    assert "repeats the key '7'" in get_error(save(content, "r.json"))


@pytest.mark.parametrize(
    "document",
    [{"a1": "good", "a2": "bad"}, {"ann": {"text": "good", "n": 1}, "bo": {"text": "bad", "n": 2}}],
)
def test_document_keyed_by_id_has_one_row_per_key(document, save, model):
    labelled = label_file(model, save(json.dumps(document), "r.json"))
    assert labelled.key.tolist() == list(document) and labelled.text.tolist() == ["good", "bad"]

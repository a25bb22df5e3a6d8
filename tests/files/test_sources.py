"""Bundled sets, DataFrames, dicts and lists, and what comes back for each."""

from types import SimpleNamespace

import pandas as pd
import pyarrow as pa
import pytest

from files.samples import MANY, format_csv, get_error, get_report, get_rows, get_suggestions
from nbhelpers import bundled, load_reviews
from nbhelpers.files import table


def test_bundled_data_sets_are_loaded():
    sizes = {name: load_reviews(name).label.value_counts().tolist() for name in bundled.DATA_SETS}
    assert sizes.pop("rotten_tomatoes") == [5331, 5331] and list(sizes.values()) == [[500, 500]] * 3
    assert len(load_reviews(["imdb", "amazon"])) == 2000


def test_missing_file_raises_with_hint():
    with pytest.raises(FileNotFoundError, match="no file 'nowhere/r.csv'"):
        load_reviews("nowhere/r.csv")
    with pytest.raises(FileNotFoundError, match="bundled data sets .*'rotten_tomatoes'"):
        load_reviews("rotten_tomatos")


@pytest.mark.parametrize("columns", [["text", "label"], ["Opinia", "Ocena"], [0, 1], [7, 3]])
@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_dataframe_may_have_any_column_names(columns, dtype):
    frame = pd.DataFrame(MANY, columns=columns).astype(dtype)
    before = frame.copy()
    assert get_rows(load_reviews(frame)) == MANY
    assert get_rows(load_reviews(frame, text=columns[0], label=columns[1])) == MANY
    assert frame.equals(before) and not frame.attrs


def test_dataframe_keeps_index_and_counts_skipped_rows():
    frame = pd.DataFrame(
        {"comment": ["so good", None, 10, "no stars", None], "stars": [5, 1, 1, None, None]},
        list("abcde"),
    )
    with pytest.warns(UserWarning, match="2 without text, 1 without a label"):
        reviews = load_reviews(frame)
    assert get_rows(reviews) == [("so good", 5), ("10", 1)] and reviews.index.tolist() == ["a", "c"]


def test_limits_apply_to_dataframe(monkeypatch):
    frame = pd.DataFrame({"text": [f"text number {i}" for i in range(101)], "label": range(101)})
    assert "limit is 100 classes" in get_error(frame)
    monkeypatch.setattr(table, "MAX_BYTES", 1000)
    assert "exceeds the limit" in get_error(frame) and "exceeds the limit" in get_error(
        frame.astype(object)
    )


def test_index_matches_pandas_row_numbers(save):
    path = save("id,stars,comment\n7,5,so good\n8,3,so so\n\n,,\n9,1,so bad\n")
    reviews = load_reviews(path, labels={1: "bad", 3: None, 5: "good"})
    assert reviews.join(pd.read_csv(path)).id.tolist() == [7, 9]
    assert load_reviews([path, path]).index.tolist() == list(range(6))


def test_class_file_has_one_review_per_line(save):
    good, bad = ['"Wow", 1', "text", "a\x85b,c"], ["slow, dull", "long\tand loud"]
    files = {"NA": save("\n\n".join(good), "a.pos"), "EU": save("\r\n".join(bad) + "\r\n", "a.neg")}
    reviews = load_reviews(files)
    assert get_rows(reviews) == [(t, "NA") for t in good] + [(t, "EU") for t in bad]


def test_class_may_be_tables_or_directory(save):
    tables = [save("id,review\n1,so good\n", "a.csv"), save('review\n"fine, really"\n', "b.csv")]
    directory = save("so\nbad", "bad/fold1/1.txt").parents[1]
    rows = [("so good", 1), ("fine, really", 1), ("so\nbad", 0)]
    assert get_rows(load_reviews({1: tables, 0: directory})) == rows


def test_limits_apply_to_dict(save, monkeypatch):
    path = save("a review\n" * 100, "a.txt")
    assert "limit is 100 classes" in get_error(dict.fromkeys(range(101), path))
    monkeypatch.setattr(table, "MAX_BYTES", 2500)
    assert "exceeds the limit" in get_error(dict.fromkeys("abc", path))


def test_single_class_file_suggests_dict():
    assert '{"good": ' in get_error(bundled.DATA_DIRECTORY / "rotten_tomatoes" / "rt-polarity.pos")


def test_every_source_has_short_name(save):
    pos, neg = save("so good", "films/pos/1.txt"), save("so bad", "films/neg/2.txt")
    frame = pd.DataFrame(MANY)
    sources = ["yelp", save(format_csv()), pos.parents[1], {"a": pos, "b": neg}, frame]
    names = [each["source"] for each in load_reviews(sources, labels=str).attrs["read"]]
    assert names == ["yelp", "reviews.csv", "films", "1.txt + 2.txt", "your DataFrame"]


@pytest.mark.parametrize("path", ["data\reviews.csv", "data\new.csv", "my\0.csv"])
def test_backslash_in_path_is_explained(path):
    with pytest.raises(FileNotFoundError, match="forward slashes"):
        load_reviews(path)


@pytest.mark.parametrize("source", [None, 5, [], {}, {"good": 5}, [["a.csv"]]])
def test_invalid_source_raises_type_error(source):
    with pytest.raises(TypeError, match="a DataFrame"):
        load_reviews(source)


@pytest.mark.parametrize(
    "option", [{"labels": [1]}, {"header": 0}, {"sep": ""}, {"quote": "ab"}, {"text": []}]
)
def test_invalid_option_is_named(option):
    assert f"{next(iter(option))} must be" in get_error("yelp", **option)


@pytest.mark.parametrize(
    "keys, content, cause",
    [
        (["train", "test"], "so good\n", "splits or columns"),
        (["text", "label"], "so good\n", "splits or columns"),
        (["2019", "2020"], "text,label\nso good,1\nso bad,0\n", "labels of its own"),
    ],
)
def test_dict_keys_that_are_not_classes_are_rejected(keys, content, cause, save):
    source = dict.fromkeys(keys, save(content if "," in content else "text\n" + content))
    assert cause in get_error(source)
    assert set(map(str, load_reviews(source, labels={k: k for k in keys}).label)) == set(keys)


def test_arrow_table_is_read():
    texts, labels = zip(*MANY, strict=True)
    source = pa.table({"text": pa.array(texts, pa.string_view()), "label": labels})
    assert get_rows(load_reviews(source)) == MANY


def test_dataset_with_to_pandas_is_read():
    frame = pd.DataFrame({"text": ["so good", "so bad", "secret"], "label": [1, 0, -1]})
    features = {"text": object(), "label": SimpleNamespace(names=["neg", "pos"])}
    reviews = load_reviews(SimpleNamespace(to_pandas=frame.copy, features=features), warn=False)
    assert get_rows(reviews) == [("so good", 1), ("so bad", 0)]
    assert "{0: 'neg', 1: 'pos'}" in get_report(reviews)["notes"]


@pytest.mark.parametrize(
    "options, expected",
    [
        ({"txt": "b"}, {"text": "b"}),
        ({"text_column": "b"}, {"text": "b"}),
        ({"text": "b", "delimiter": ","}, {"text": "b", "sep": ","}),
        ({"text": "b", "nrows": 5}, {"text": "b"}),
        ({"txt": "b", "lable": "stars"}, {"text": "b", "label": "stars"}),
    ],
)
def test_unknown_option_suggests_working_line(options, expected, save):
    path = save(format_csv([(t, t[::-1], c) for t, c in MANY], ("a", "b", "stars")))
    with pytest.raises(TypeError, match="is not an option"):
        load_reviews(path, **options)
    assert get_suggestions(path, **options)[-1] == expected


def test_label_and_labels_are_swapped_in_suggestion(save):
    path = save(format_csv())
    assert get_suggestions(path, labels="label")[-1] == {"label": "label"}
    assert get_suggestions(path, label={"fresh": None})[-1] == {"labels": {"fresh": None}}

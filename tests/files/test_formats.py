"""Archives, workbooks and Parquet, and the formats that are refused by name."""

import bz2
import gzip
import json
import lzma
import subprocess
import sys
import zipfile
from compression import zstd
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from files.samples import (
    MANY,
    ROWS,
    format_csv,
    get_error,
    get_report,
    get_rows,
    get_suggestions,
    save_workbook,
)
from nbhelpers import label_file, load_reviews
from nbhelpers.files import table as limits


def test_compressed_files_are_read(save):
    raw = format_csv().encode("cp1252")
    for suffix, module in {"gz": gzip, "xz": lzma, "bz2": bz2, "zst": zstd}.items():
        assert get_rows(load_reviews(save(module.compress(raw), f"r.csv.{suffix}"))) == ROWS
    with zipfile.ZipFile(path := save(b"", "archive.zip"), "w") as archive:
        for name in ("README.txt", "__MACOSX/._r.csv", "data/r.csv"):
            archive.writestr(name, raw)
    assert get_rows(load_reviews(path)) == ROWS
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("test.csv", format_csv(ROWS[:3]))
    assert get_suggestions(path) == [{"sheet": "test.csv"}, {"sheet": "data/r.csv"}]
    assert get_rows(load_reviews(path, sheet="test.csv")) == ROWS[:3]


@pytest.mark.parametrize(
    "content, name, cause",
    [
        ("", "r.csv", "empty"),
        ("\ufeff\n", "r.csv", "empty"),
        ("text,label\n", "r.csv", "header only"),
        ("just one\ncolumn here\n", "r.csv", "one column"),
        ("text,label\na good film,\na bad one,\n", "r.csv", "No row has both"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "r.csv", "Git LFS"),
        ("\n<!DOCTYPE html><html>a,b", "r.csv", "HTML"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9, "r.csv", "not a text file"),
        (gzip.compress(format_csv().encode())[:-9], "r.csv.gz", "damaged"),
        ("text,label\n", "r.bz2", "damaged"),
        ("text,label\n", "r.xlsx", "damaged"),
        ('{"text": "a", "label": 1}\n{"text', "r.jsonl", "JSON"),
        (format_csv() + '"never closed,fresh\nfine,fresh\n', "r.csv", "line 6"),
        (format_csv() + "good, really,fresh\n", "r.csv", "Row 6"),
        (format_csv([(f"a text {i}", i) for i in range(101)]), "r.csv", "limit is 100 classes"),
    ],
)
def test_errors_name_their_cause(content, name, cause, save):
    with pytest.raises(ValueError, match=cause):
        load_reviews(save(content, name))


def test_size_limit_applies_after_decompression(save, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 5000)
    raw = format_csv(ROWS * 100).encode()
    with zipfile.ZipFile(zipped := save(b"", "r.zip"), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("r.csv", raw)
    workbook = save(zipped.read_bytes(), "r.xlsx")
    for path in (save(raw), save(gzip.compress(raw), "r.csv.gz"), zipped, workbook):
        with pytest.raises(ValueError, match="exceeds the limit"):
            load_reviews(path)


@pytest.mark.parametrize("name", ["reviews.xls", "reviews.ods"])
def test_xls_and_ods_are_read(name):
    reviews = load_reviews(Path(__file__).parent / "workbooks" / name, warn=False)
    assert get_rows(reviews) == [(text, 5 if label == "fresh" else 1) for text, label in ROWS]
    assert get_report(reviews)["columns not used"] == "id"


@pytest.mark.parametrize(
    "content, name",
    [
        ("% by me\n@relation r\n@attribute t string\n@attribute c {a,b}\n@data\n'x y',a\n", "ARFF"),
        ("| text | label |\n|:---|---|\n| good | pos |\n| bad | neg |\n", "Markdown"),
        ("# Mine\n\ntext | label\n--- | ---\ngood | pos\nbad | neg\n", "Markdown"),
        ('"text" "label"\n"1" "good, really" "pos"\n"2" "bad, sadly" "neg"\n', "write.table"),
        ("9 0:9 1:1 2:4\n1 0:7 1:4 2:2\n", "LIBSVM"),
    ],
)
def test_unsupported_formats_are_named(content, name, save):
    assert name in get_error(save(content, "reviews.txt"))


def test_text_may_contain_markdown_table(read):
    rows = [("My scores:\n| a | b |\n|---|---|\n| 1 | 2 |", "fresh"), *ROWS]
    assert read(format_csv(rows)) == rows


def test_tar_archive_is_rejected(save):
    assert "Unpack it" in get_error(save(gzip.compress(b"x"), "aclImdb_v1.tar.gz"))


def test_parquet_is_read(tmp_path, save):
    table = pd.DataFrame(MANY, columns=["sentence", "mood"]).assign(idx=range(20))
    table.to_parquet(path := tmp_path / "r.parquet")
    assert get_rows(load_reviews(path)) == MANY
    assert get_rows(load_reviews(save(path.read_bytes(), "download"))) == MANY
    assert "damaged" in get_error(save(path.read_bytes()[:-20], "cut.parquet"))


def test_hugging_face_metadata_is_applied(tmp_path):
    metadata = {"info": {"features": {"label": {"names": ["neg", "pos"], "_type": "ClassLabel"}}}}
    table = pa.table({"text": ["so good", "so bad", "secret"], "label": [1, 0, -1]})
    path = tmp_path / "r.parquet"
    pq.write_table(table.replace_schema_metadata({"huggingface": json.dumps(metadata)}), path)
    with pytest.warns(UserWarning, match="1 without a label"):
        reviews = load_reviews(path)
    assert get_rows(reviews) == [("so good", 1), ("so bad", 0)]
    assert "{0: 'neg', 1: 'pos'}" in get_report(reviews)["notes"]


@pytest.mark.parametrize(
    "texts", [["long text " * 50] * 400, [f"text {i}" * 50 for i in range(400)]]
)
def test_parquet_size_counts_repeated_values(texts, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 50_000)
    pd.DataFrame({"text": texts, "label": [0, 1] * 200}).to_parquet(path := tmp_path / "r.parquet")
    assert path.stat().st_size < 50_000 and "exceeds the limit" in get_error(path)


def test_format_libraries_are_imported_lazily():
    code = "import sys, pandas; had = set(sys.modules); import nbhelpers\n"
    code += "nbhelpers.load_reviews, nbhelpers.label_file; print(*set(sys.modules) - had)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    heavy = {"chardet", "xlsxwriter", "python_calamine", "pyarrow.parquet", "pyarrow.csv"}
    assert "nbhelpers.files" in done.stdout and not heavy & set(done.stdout.split())


SHEET = [("text", "label"), *ROWS]


def test_hidden_and_empty_sheets_are_ignored():
    sheets = {"Lookup": SHEET + MANY, "Reviews": SHEET, "Sheet3": []}
    path = save_workbook("r.xlsx", sheets, hidden=["Lookup"])
    reviews = load_reviews(path)
    assert get_rows(reviews) == ROWS and "['Lookup', 'Sheet3']" in get_report(reviews)["notes"]
    assert get_rows(load_reviews(path, sheet="Lookup")) == ROWS + MANY


def test_two_visible_sheets_are_ambiguous(model):
    path = save_workbook("r.xlsx", {"Info": [["by me"]], "Reviews": SHEET})
    assert get_suggestions(path) == get_suggestions(path, sheet="reviws") == [{"sheet": "Reviews"}]
    path = save_workbook("r.xlsx", {"Jan": [["text"], ["good"]], "Feb": [["text"], ["bad"]]})
    with pytest.raises(ValueError, match=r'(?s)sheet="Feb".*sheet="Jan"'):
        label_file(model, path)
    assert label_file(model, path, sheet="Feb").text.tolist() == ["bad"]


def test_error_cell_is_neither_text_nor_label():
    path = save_workbook("r.xlsx", {"Reviews": [*SHEET, ("#REF!", "fresh"), ("so so", "#N/A")]})
    with pytest.warns(UserWarning, match="1 without text, 1 without a label"):
        assert get_rows(load_reviews(path)) == ROWS


def test_distant_xlsx_cell_is_rejected():
    path = save_workbook("r.xlsx", {"Reviews": [*SHEET, *[()] * 4994, {"XFD": "stray"}]})
    assert "5,000 rows and 16,384 columns" in get_error(path)


def test_distant_ods_cell_is_rejected():
    distant = (
        b'<table:table-row table:number-rows-repeated="4994"><table:table-cell/></table:table-row>'
        b'<table:table-row><table:table-cell table:number-columns-repeated="15999"/>'
        b'<table:table-cell office:value-type="float" office:value="1"/></table:table-row>'
    )
    with (
        zipfile.ZipFile(Path(__file__).parent / "workbooks" / "reviews.ods") as original,
        zipfile.ZipFile("r.ods", "w") as copy,
    ):
        for name in original.namelist():
            end = b"</table:table>"
            copy.writestr(name, original.read(name).replace(end, distant + end))
    assert "5,000 rows and 16,000 columns" in get_error("r.ods")


@pytest.mark.parametrize("content", [format_csv(MANY), format_csv(MANY) + "short\n"])
def test_cell_limit_applies_to_csv(content, save, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 30)
    assert "limit of 30 cells" in get_error(save(content))


def test_encrypted_zip_is_rejected(save):
    with zipfile.ZipFile("r.zip", "w") as archive:
        archive.writestr("r.csv", format_csv())
        archive.getinfo("r.csv").flag_bits |= 1
    assert "encrypted" in get_error("r.zip")

"""The files that `label_file` writes."""

import codecs
import datetime
import os
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from openpyxl.utils.escape import unescape

from files.samples import save_workbook
from nbhelpers import label_file
from nbhelpers.files import writing

FORMULAS = ["=1+1", "+good", "-bad", "@SUM(A1)", "\t=1+1", "{=1+1}"]
ODD = ['A "good" café,\nreally 😍', "bell \x07 here", "_x0041_", "<r>a & b</r>", "http://a.example"]


def read_back(path):
    if path.endswith(".parquet"):
        return pd.read_parquet(path)
    if path.endswith(".csv"):
        return pd.read_csv(path, dtype=str, na_filter=False)
    return pd.read_excel(path, dtype=str, na_filter=False, engine="openpyxl").map(unescape)


@pytest.mark.parametrize("to", ["out.csv", "out.xlsx", "out.parquet"])
def test_texts_and_ids_round_trip(to, model, monkeypatch):
    monkeypatch.setattr(writing, "BATCH_ROWS", 2)
    frame = pd.DataFrame({"id": ["007", "1e3", "", "NA", "1.50"], "text": ODD})
    labelled = label_file(model, frame, to)
    written = read_back(to)
    assert list(written) == list(labelled)
    assert written[["id", "text"]].to_numpy().tolist() == frame.to_numpy().tolist()
    assert written.verdict.tolist() == list(map(str, labelled.verdict))
    assert float(written.confidence[0]) == pytest.approx(labelled.confidence[0])


def test_csv_has_bom_and_escaped_formulas(model):
    labelled = label_file(model, pd.DataFrame({"text": FORMULAS[:5], "=x": "-5"}), "out.csv")
    assert Path("out.csv").read_bytes().startswith(codecs.BOM_UTF8)
    written = read_back("out.csv")
    assert written.text.tolist() == ["'" + text for text in FORMULAS[:5]]
    assert set(written["'=x"]) == {"-5"} and written.verdict[2] == "-1"
    assert labelled.text.tolist() == FORMULAS[:5]


def test_workbook_has_typed_cells_and_no_formula(model):
    day = datetime.datetime(2020, 1, 2, 3, 4)
    others = {"n": 5, "id": 10**17 + 1, "day": day, "zone": pd.Timestamp(day, tz="UTC"), "ok": True}
    label_file(model, pd.DataFrame({"text": FORMULAS, **others}), "out.xlsx")
    rows = list(openpyxl.load_workbook("out.xlsx").active.iter_rows(min_row=2))
    assert [(row[0].value, row[0].data_type) for row in rows] == [(t, "s") for t in FORMULAS]
    values = [cell.value for cell in rows[0][1:6]]
    assert values == [5, "100000000000000001", day, "2020-01-02 03:04:00+00:00", True]


@pytest.mark.parametrize("text", ["a" * 32_768, "😍" * 16_384], ids=["letters", "emoji"])
def test_cell_over_excel_limit_is_rejected(text, model):
    frame = pd.DataFrame({"text": ["good", text]})
    with pytest.raises(ValueError, match="32,768 in data row 2"):
        label_file(model, frame, "out.xlsx")
    assert not list(Path().iterdir())
    label_file(model, frame.assign(text=text[:-1]), "out.xlsx")
    assert read_back("out.xlsx").text[0] == text[:-1]


def test_row_count_over_excel_limit_is_rejected(model, monkeypatch):
    monkeypatch.setattr(writing, "EXCEL_ROWS", 3)
    label_file(model, pd.DataFrame({"text": ["good"] * 2}), "out.xlsx")
    with pytest.raises(ValueError, match="Excel holds 2 rows"):
        label_file(model, pd.DataFrame({"text": ["good"] * 3}), "more.xlsx")


def test_named_index_is_written(model):
    label_file(model, pd.DataFrame({"text": ["good"]}, pd.Index(["a7"], name="id")), "out.csv")
    assert read_back("out.csv").id.tolist() == ["a7"]


def test_source_is_never_overwritten(model, save):
    source = save("text\ngood\n", "new.csv")
    Path("link.csv").hardlink_to(source)
    for to in (source, "./new.csv", "link.csv"):
        with pytest.raises(ValueError, match="the source itself"):
            label_file(model, ["yelp", "new.csv"], to, overwrite=True)
    assert source.read_text() == "text\ngood\n"


def test_failed_write_keeps_previous_file(model, save, monkeypatch):
    def fail_halfway(table, path):
        path.write_text("half")
        raise OSError("The disk is full")

    old = save("old", "out.csv")
    monkeypatch.setitem(writing.WRITERS, ".csv", fail_halfway)
    with pytest.raises(OSError, match="full"):
        label_file(model, pd.DataFrame({"text": ["good"]}), old, overwrite=True)
    assert old.read_text() == "old" and list(old.parent.iterdir()) == [old]


@pytest.mark.parametrize(
    "to, cause",
    [("out.xls", "must end in"), ("no/out.csv", "no directory"), ("a\new.csv", "slashes")],
)
def test_invalid_target_is_rejected_before_reading(to, cause, model):
    with pytest.raises((ValueError, FileNotFoundError), match=cause):
        label_file(model, "nowhere.csv", to)


def test_nullable_long_ids_round_trip_through_parquet(model, save):
    source = save('{"id": 570306133677760513, "text": "good"}\n{"text": "bad"}\n', "new.jsonl")
    label_file(model, source, "out.parquet")
    ids = pd.read_parquet("out.parquet").id
    assert int(ids[0]) == 570306133677760513 and pd.isna(ids[1])


FORMATS = ["out.csv", "out.xlsx", "out.parquet"]


@pytest.mark.parametrize("to", FORMATS)
def test_existing_file_is_replaced_only_with_overwrite(to, model, save):
    existing = save("corrections", to)
    with pytest.raises(FileExistsError, match="overwrite=True"):
        label_file(model, "nowhere.csv", to)
    assert existing.read_text() == "corrections"
    label_file(model, pd.Series(["good"]), to, overwrite=True)
    assert read_back(to).text.tolist() == ["good"]


def test_file_created_during_labelling_is_kept(model, monkeypatch):
    monkeypatch.setitem(writing.WRITERS, ".csv", lambda *_: Path("out.csv").write_text("mine"))
    with pytest.raises(FileExistsError):
        label_file(model, pd.Series(["good"]), "out.csv")
    assert Path("out.csv").read_text() == "mine"


@pytest.mark.parametrize("to", FORMATS)
@pytest.mark.parametrize("other", [{}, {"id": [1.5]}])
def test_long_id_is_exact_across_sources(to, other, model):
    first = pd.DataFrame({"id": [1234567890123456789], "text": ["good"]})
    label_file(model, [first, pd.DataFrame({"text": ["bad"], **other})], to)
    assert str(read_back(to).id[0]) == "1234567890123456789"


@pytest.mark.parametrize("layout", ["parquet", "index", "columns", "split"])
@pytest.mark.parametrize("source_count", [1, 2])
def test_row_keys_are_written(layout, source_count, model):
    frame = pd.DataFrame({"text": ["good", "bad"], "n": 1}, pd.Index(["a7", "007"], name="key"))
    if layout == "parquet":
        frame.to_parquet(path := "new.parquet")
    else:
        frame.to_json(path := "new.json", orient=layout)
    label_file(model, [path] * source_count, "out.csv")
    assert read_back("out.csv").key.tolist() == ["a7", "007"] * source_count


@pytest.mark.parametrize("to", ["out.csv", "out.xlsx"])
def test_list_and_binary_cells_are_written_whole(to, model):
    vector, image = np.arange(1500) / 7, b"\x89PNG\xff"
    pd.DataFrame({"text": ["good"], "vector": [vector], "image": [image]}).to_parquet("new.parquet")
    label_file(model, "new.parquet", to)
    assert read_back(to).iloc[0, 1:3].tolist() == [str(vector.tolist()), repr(image)]


def test_error_cell_is_written(model):
    path = save_workbook("new.xlsx", {"New": [("text", "price"), ("good", "#N/A"), ("bad", 2)]})
    label_file(model, path, "out.csv")
    assert read_back("out.csv").price.tolist() == ["#N/A", "2"]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no umask")
@pytest.mark.parametrize("to", FORMATS)
def test_output_has_default_permissions(to, model, save):
    label_file(model, pd.Series(["good"]), to)
    assert Path(to).stat().st_mode == save("", "reference").stat().st_mode


def test_read_only_directory_is_rejected_before_reading(model, monkeypatch):
    def deny(path, **_):
        raise PermissionError(13, "Permission denied", str(path))

    monkeypatch.setattr(Path, "touch", deny)  # a mode would not stop the superuser
    with pytest.raises(PermissionError, match="Cannot write 'out.xlsx' .*Permission denied"):
        label_file(model, "nowhere.csv", "out.xlsx")

"""`label_file`: what it reads and what it adds. tests/files/test_writing.py has what it writes."""

import datetime
from pathlib import Path

import pandas as pd
import pytest

from nbhelpers import NaiveBayes, NBLogistic, label_file, labelling

ADDED = ["verdict", "confidence", "because"]
HUMAN = "needs a human"
TEXTS, LABELS = (
    ["good good fun", "so fine 10", "bad bad dull", "so poor 0"],
    ["pos", "pos", "neg", "neg"],
)


@pytest.fixture(scope="module")
def model():
    return NaiveBayes().fit(TEXTS, LABELS)


def save_text(content, name="new.csv"):
    Path(name).write_bytes(content.encode())
    return name


def test_rows_and_columns_are_returned_as_typed(model):
    content = 'id,comment,price,note\n007, Good fun ,1.50,NA\n008,,2,\n,,,\n009,"bad, dull",1e3,x\n'
    labelled = label_file(model, save_text(content))
    assert labelled.drop(columns=ADDED).equals(pd.read_csv("new.csv", dtype=str, na_filter=False))
    assert labelled.verdict.tolist() == ["pos", HUMAN, HUMAN, "neg"]
    assert labelled.because.tolist() == ["good, fun", "", "", "bad, dull"]
    assert labelled.confidence[0] == pytest.approx(6 / 7)


def test_model_abstains_on_blank_unknown_and_tied_texts(model):
    frame = pd.DataFrame({"text": ["good good", "fun", None, "¿qué?", "so", 10, 0]})
    assert label_file(model, frame).verdict.tolist() == [
        "pos",
        "pos",
        HUMAN,
        HUMAN,
        HUMAN,
        "pos",
        "neg",
    ]
    assert label_file(model, frame, confidence=0.8).verdict.tolist() == ["pos"] + [HUMAN] * 6


def test_dataframe_keeps_dtypes_and_index_and_is_not_mutated(model):
    frame = pd.DataFrame(
        {"n": [1, 2], "review": ["good", "bad"], "Verdict": ["?", "!"]}, ["a", "a"]
    )
    before = frame.copy()
    labelled = label_file(model, frame)
    assert frame.equals(before) and labelled[list(frame)].equals(before)
    assert list(labelled)[3:] == ["verdict_2", "confidence", "because"]
    assert labelled[labelled.attrs["verdict_column"]].tolist() == ["pos", "neg"]
    assert not frame.attrs


@pytest.mark.parametrize(
    "lines",
    [
        ["Good", "", '"Bad', "fun, fun; fun"],
        ["Good fun, fine staff", "Bad soup, dull room"],
        ["5 stars, good", "1 star and bad"],
        ["好吃,good", "bad", "fun"],
    ],
)
def test_text_file_has_one_review_per_line(lines, model):
    assert label_file(model, save_text("\n".join(lines) + "\n", "new.txt")).text.tolist() == lines


def test_series_is_labelled(model):
    assert label_file(model, pd.Series(["bad", "good"])).verdict.tolist() == ["neg", "pos"]


def test_newline_separator_reads_whole_lines(model):
    path = save_text("fun\t1\ndull\t2\n", "new.txt")
    assert label_file(model, path)["column 1"].tolist() == ["fun", "dull"]
    assert label_file(model, path, sep="\n").text.tolist() == ["fun\t1", "dull\t2"]


def test_single_column_csv_is_read(model):
    labelled = label_file(model, save_text('Comment\n"good, ""fun""\nindeed"\n\nbad, dull\n10\n'))
    assert labelled.Comment.tolist() == ['good, "fun"\nindeed', "", "bad, dull", "10"]
    assert labelled.verdict.tolist() == ["pos", HUMAN, "neg", "pos"]


def test_ambiguous_header_or_column_raises(model):
    with pytest.raises(ValueError, match="header=True"):
        label_file(model, save_text("Opinia\ngood\nbad\n"))
    assert list(label_file(model, "new.csv", header=True))[0] == "Opinia"
    with pytest.raises(ValueError, match='text="pros"') as caught:
        label_file(model, save_text("pros;cons\ngood fun;bad room\n"))
    assert "READ" not in str(caught.value)
    assert label_file(model, "new.csv", text="cons").verdict.tolist() == ["neg"]
    assert label_file(model, "new.csv", text=["pros", "cons"]).verdict.tolist() == ["pos"]


def test_unquoted_commas_do_not_shift_columns(model):
    assert (
        label_file(model, save_text("id,comment\n1,good, fun\n2,bad\n")).comment[0] == "good, fun"
    )
    with pytest.raises(ValueError, match="Row 2 has more cells"):
        label_file(model, save_text("comment,id\ngood, fun,1\nbad,2\n"))


def test_workbook_keeps_numbers_and_dates(model):
    day = datetime.datetime(2020, 1, 2)
    rows = [["007", 5, day, "good"], ["008", 1.5, day, 0]]
    pd.DataFrame(rows, columns=["id", "stars", "day", "comment"]).to_excel(
        "new.xlsx", index=False, startrow=1
    )
    labelled = label_file(model, "new.xlsx")
    assert labelled.iloc[:, :4].to_numpy().tolist() == rows
    assert labelled.verdict.tolist() == ["pos", "neg"]


def test_parquet_keeps_dtypes(model):
    frame = pd.DataFrame({"text": ["good", "bad"] * 20, "shop": pd.Categorical(["a", "b"] * 20)})
    frame.assign(id=pd.array([2**60 + 1, None] * 20, "Int64")).to_parquet("new.parquet")
    labelled = label_file(model, "new.parquet").drop(columns=ADDED)
    pd.testing.assert_frame_equal(labelled, pd.read_parquet("new.parquet"))


def test_named_numeric_column_is_preferred_to_ids(model):
    labelled = label_file(model, save_text("ref,comment\nA1,10\nB2,0\n"))
    assert labelled.verdict.tolist() == ["pos", "neg"]


def test_multiple_sources_are_concatenated(model):
    path = save_text(
        '{"id": 12345678901234567891, "text": "good \\ud83d"}\n{"text": "bad"}', "new.jsonl"
    )
    labelled = label_file(model, [path, pd.DataFrame({"text": ["fun"]})], to="out.csv")
    assert labelled.verdict.tolist() == ["pos", "neg", "pos"]
    assert "12345678901234567891" in Path("out.csv").read_text("utf-8")


@pytest.mark.parametrize("kind", [NaiveBayes, NBLogistic])
def test_batch_size_does_not_change_result(kind, snippets, monkeypatch):
    model, new = kind().fit(snippets.text[::20], snippets.label[::20]), snippets[5::200]
    monkeypatch.setattr(labelling, "BATCH_SIZE", 7)
    pd.testing.assert_frame_equal(
        label_file(model, new)[ADDED], model.reasons(new.text), check_dtype=False
    )


def test_invalid_model_is_rejected_before_reading():
    with pytest.raises(TypeError, match="first argument"):
        label_file("new.csv", "new.csv")
    with pytest.raises(Exception, match="fit"):
        label_file(NaiveBayes(), "nowhere.csv")


def test_report_names_used_and_unused_columns(model):
    labelled = label_file(model, save_text("id,comment\n1,good fun\n"))
    report = {"source": "new.csv", "format": "comma-separated, ascii", "text column": "comment"}
    report |= {"columns not used": "id", "rows skipped": "none"}
    assert labelled.attrs == {"read": [report], "verdict_column": "verdict"}


def test_probabilities_are_missing_for_unreadable_texts(model):
    texts = pd.Series(["good fun", "das Essen war kalt und bad", ""])
    labelled = label_file(model, texts, probabilities=True)
    assert list(labelled) == ["text", *ADDED, "P(neg)", "P(pos)"]
    assert labelled.loc[0, ["P(neg)", "P(pos)"]].tolist() == pytest.approx([1 / 7, 6 / 7])
    assert labelled.loc[1:, ["confidence", "P(neg)", "P(pos)"]].isna().all(axis=None)
    assert labelled.verdict.tolist() == ["pos", HUMAN, HUMAN]

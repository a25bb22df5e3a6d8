"""Properties of every read: no cell is lost, and every suggestion works."""

import csv
import json
import re
import tempfile
import warnings
from pathlib import Path

import pandas as pd
from hypothesis import event, given, settings
from hypothesis import strategies as st

from files.samples import format_csv, get_report, get_rows
from nbhelpers import label_file, load_reviews
from nbhelpers.validation import InputError

quick = settings(derandomize=True, database=None, deadline=None, max_examples=200)

TOKENS = ["good", "bad", "film", "the", "cliché", "好吃", '"so"', "it's", "NA", "1.0", "5", "<b>"]
TOKENS += [",", ";", "|", '"', "'", "\n", "\t", "text", "pos", "?"]
CLASSES = [["pos", "neg"], [0, 1], ["Très bon", "Nul", "Bof"], [1, 2, 3, 4, 5]]
TEXTS = st.lists(st.sampled_from(TOKENS), min_size=2, max_size=10).map(
    lambda tokens: " ".join(["it", *tokens, "end"])
)


@st.composite
def tables(draw):
    """Draw a table with a text, a label and other columns in any order, and those two names."""
    labels = draw(st.sampled_from(CLASSES).flatmap(lambda classes: st.permutations(classes * 3)))
    texts = draw(st.lists(TEXTS, min_size=len(labels), max_size=len(labels)))
    text, label = draw(st.sampled_from([("text", "label"), ("Review", "Stars"), ("v2", "v1")]))
    others = {
        "id": range(100, 100 + len(labels)),
        "date": [f"2024-01-{day + 1:02}" for day in range(len(labels))],
        "shop": [["North", "South"][i % 2] for i in range(len(labels))],
    }
    columns = {text: texts, label: labels}
    columns |= {name: others[name] for name in draw(st.sets(st.sampled_from(sorted(others))))}
    return pd.DataFrame(columns)[draw(st.permutations(sorted(columns)))], text, label


def write_file(frame, directory, draw):
    """Write `frame` in a drawn format and dialect."""
    writer = draw(st.sampled_from(["csv", "csv", "excel csv", "pandas", "json", "jsonl", "xlsx"]))
    path = Path(directory, "reviews." + (writer if writer in ("json", "jsonl", "xlsx") else "csv"))
    rows, separator = frame.to_numpy(object).tolist(), draw(st.sampled_from(",;\t|"))
    if writer == "csv":
        quoting = draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_NONNUMERIC, csv.QUOTE_ALL]))
        content = format_csv(rows, list(frame), delimiter=separator, quoting=quoting)
        path.write_bytes(content.encode(draw(st.sampled_from(["utf-8", "utf-16"]))))
    elif writer == "excel csv":  # a title, and padding to the right
        padded = [[*row, ""] for row in [["My export", *[""] * (frame.shape[1] - 1)], frame, *rows]]
        path.write_bytes(format_csv(padded, None, delimiter=separator).encode("utf-8-sig"))
    elif writer == "pandas":
        frame.to_csv(path, sep=separator, index=False)
    elif writer == "json":
        frame.to_json(path, orient=draw(st.sampled_from(["records", "columns", "index", "split"])))
    elif writer == "jsonl":
        path.write_text("\n".join(map(json.dumps, frame.to_dict("records"))))
    else:
        frame.to_excel(path, index=False)
    return path


def parse_suggestions(error):
    return [eval(line) for line in re.findall(r"(?m)^ +READ = (.*)", str(error))]


@quick
@given(tables(), st.data())
def test_table_is_read_exactly_or_a_suggestion_reads_it(table, data):
    frame, text, label = table
    expected = list(zip(frame[text], frame[label], strict=True))
    with tempfile.TemporaryDirectory() as directory:
        path = write_file(frame, directory, data.draw)
        try:
            results = [load_reviews(path, warn=False)]
        except InputError as error:
            event("asks")
            results = [load_reviews(path, **each, warn=False) for each in parse_suggestions(error)]
    matching = [reviews for reviews in results if get_rows(reviews) == expected]
    assert matching
    unused = get_report(matching[0]).get("columns not used", "")
    assert set(filter(None, unused.split(", "))) == set(frame) - {text, label}


@quick
@given(tables(), st.data())
def test_label_file_returns_every_cell(model, table, data):
    frame, text, _ = table
    with tempfile.TemporaryDirectory() as directory, warnings.catch_warnings(action="ignore"):
        path = write_file(frame, directory, data.draw)
        labelled = label_file(model, path, text=text, quote='"')
    assert labelled.iloc[:, :-3].map(str).to_dict("list") == frame.map(str).to_dict("list")


@quick
@given(st.lists(st.tuples(TEXTS | st.just(""), st.sampled_from(["pos", "neg", "", "NA"]))))
def test_every_row_is_returned_or_counted(rows):
    rows = [("so good", "pos"), ("so bad", "neg"), *rows]
    with tempfile.TemporaryDirectory() as directory:
        (path := Path(directory, "reviews.csv")).write_bytes(format_csv(rows).encode())
        with warnings.catch_warnings(record=True, action="always") as caught:
            reviews = load_reviews(path, quote='"')
    counts = re.findall(r"(\d+) without", "".join(str(each.message) for each in caught))
    assert len(reviews) + sum(map(int, counts)) == sum(map(any, rows))


@quick
@given(
    st.lists(st.sampled_from([*TOKENS, *',,,\n\n\n\r{}[]:\\ @"', "label"]), max_size=40),
    st.sampled_from(["csv", "txt", "json"]),
)
def test_arbitrary_text_is_read_or_raises_with_working_suggestions(tokens, suffix):
    with tempfile.TemporaryDirectory() as directory:
        (path := Path(directory, f"reviews.{suffix}")).write_bytes("".join(tokens).encode())
        try:
            assert len(load_reviews(path, warn=False))
        except InputError as error:
            assert all(len(load_reviews(path, **s, warn=False)) for s in parse_suggestions(error))

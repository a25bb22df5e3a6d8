"""Choosing the text and label columns, and the error when the choice is ambiguous."""

import csv

import pandas as pd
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


def test_wide_table_reports_columns_and_skipped_rows(save):
    rows = [(f"Critic {i}", c, ["Times", "Post"][i % 2], t, i) for i, (t, c) in enumerate(ROWS * 3)]
    rows += [("A", "fresh", "Post", "", 20), ("B", "", "Post", "no verdict yet", 21)]
    with pytest.warns(UserWarning, match="1 without text, 1 without a label"):
        reviews = load_reviews(
            save(format_csv(rows, ("critic", "fresh", "paper", "quote", "rtid")))
        )
    assert get_rows(reviews) == ROWS * 3
    assert get_report(reviews) == {
        "source": "reviews.csv",
        "format": "comma-separated, utf-8",
        "text column": "quote",
        "label column": "fresh",
        "columns not used": "critic, paper, rtid",
        "rows skipped": "1 without text, 1 without a label",
    }


def test_ambiguous_columns_are_listed(read):
    rows = [(t, t.upper(), c, i % 2) for i, (t, c) in enumerate(ROWS)]
    content = format_csv(rows, ("pros", "cons", "sentiment", "rating"))
    with pytest.raises(ValueError, match="is the text"):
        read(content)
    with pytest.raises(ValueError, match="is the label"):
        read(content, text="pros")
    with pytest.raises(ValueError, match="'cons', 'sentiment'"):
        read(content, text="prose")
    assert read(content, text="PROS", label="sentiment") == read(content, text=0, label=2) == ROWS


TEXTS = [text for text, _ in MANY]
STARS = [1, 5, 4, 2] * 5
REPLIES = [
    f"Dear customer {i}, " + "thank you for taking the time to write to us. " * 9 for i in range(20)
]
TITLES = [f"Talks end on day {i}" for i in range(20)]
LONG = [f"{text}. " * 5 + "End" for text in TEXTS]


@pytest.fixture
def save_table(save):
    return lambda columns: save(pd.DataFrame(columns).to_csv(index=False))


@pytest.mark.parametrize(
    "names", [("content", "score", "replyContent"), ("Kommentar", "Sterne", "Antwort")]
)
def test_known_name_is_preferred_to_longer_reply(names, save_table):
    path = save_table(dict(zip(names, (TEXTS, STARS, REPLIES), strict=True)))
    assert get_rows(load_reviews(path)) == list(zip(TEXTS, STARS, strict=True))


ADDRESSES = [f"{i} High Street, Little Snoring" for i in range(20)]


@pytest.mark.parametrize(
    "columns",
    [
        {"Opinia": TEXTS, "Odpowiedź": REPLIES},
        {"Teaching": TEXTS, "Coursecontent": LONG},
        {"Teaching": LONG, "Course content": TEXTS},
        {"answer": TEXTS, "Address": ADDRESSES},
        {"answer": ["Good", "Slow"] * 9 + ["Meh", "Fine"], "Address": ADDRESSES},
        {"answer": ["Good", "Bad"] * 10, "Address": ADDRESSES},
        {"text": TEXTS, "review": LONG},
    ],
    ids=" ".join,
)
def test_two_text_columns_are_ambiguous(columns, save_table, model):
    path = save_table({"id": range(20), **columns, "label": STARS})
    assert {suggestion["text"] for suggestion in get_suggestions(path)} == set(columns)
    with pytest.raises(ValueError, match="is the text"):
        label_file(model, path)


def test_only_categorical_column_is_not_assumed_to_be_label(save_table):
    dates = [f"2015-02-24 11:{i:02}:00" for i in range(20)]
    columns = {"airline": ["Delta", "United"] * 10, "text": TEXTS, "tweet_created": dates}
    assert get_suggestions(save_table({"tweet_id": range(20), **columns})) == [{"label": "airline"}]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_unnamed_column_is_selectable_and_not_joined(suffix, save):
    rows = [("10/14/2012", "Lovely warm bread", 1), ("10/15/2012", "Cold thin soup", -1)]
    header = ("date", "review", "")
    path = save(format_csv(rows, header))
    if suffix == ".xlsx":
        path = save_workbook("reviews.xlsx", {"Sheet1": [header, *rows]})
    assert get_rows(load_reviews(path)) == [row[1:] for row in rows]
    assert get_rows(load_reviews(path, label=2)) == [row[1:] for row in rows]


def test_sparse_unnamed_cells_after_text_are_ambiguous(save):
    rows = [(label, text, "check" * (i == 3)) for i, (text, label) in enumerate(MANY)]
    path = save(format_csv(rows, ("label", "text", "")))
    assert get_suggestions(path) == [{"text": [1, 2]}, {"text": "text"}]
    reviews = load_reviews(path, text="text")
    assert get_rows(reviews) == MANY and get_report(reviews)["columns not used"] == "column 3"


@pytest.mark.parametrize(
    "kept", [["text", "verdict", "confidence", "because"], ["text", "verdict"]]
)
def test_verdict_column_is_used_only_on_request(kept, model):
    labelled = label_file(model, pd.Series(["good fun", "a bad film", "", "good"]))
    labelled.assign(text=["good fun", "a bad film", "hmm", "good"])[kept].to_excel(
        "out.xlsx", index=False
    )
    assert "model's own answer" in get_error("out.xlsx")
    assert get_suggestions("out.xlsx")[-1] == {"label": "verdict"}
    with pytest.warns(UserWarning, match="1 without a label"):
        assert load_reviews("out.xlsx", label="verdict").label.tolist() == [1, -1, 1]


@pytest.mark.parametrize(
    "columns, likeliest",
    [
        ({"class": ["Economy", "Business"] * 10, "recommended": ["yes", "no"] * 10}, "recommended"),
        ({"target": ["Cars", "Tax"] * 10, "stance": ["FOR", "AGAINST"] * 10}, "target"),
    ],
)
def test_partial_label_name_is_ambiguous(columns, likeliest, save_table):
    path = save_table({"review": TEXTS, **columns})
    assert "is the label" in get_error(path)
    assert len(get_suggestions(path)) == 2 and get_suggestions(path)[-1] == {"label": likeliest}


@pytest.mark.parametrize(
    "columns",
    [
        {
            "review_id": range(20),
            "stars": STARS,
            "useful": [0, 1] * 10,
            "cool": [0, 0, 2, 1] * 5,
            "text": LONG,
        },
        {
            "userName": [f"Ann Lee{i}" for i in range(20)],
            "content": LONG,
            "score": STARS,
            "thumbsUpCount": [0, 1] * 10,
            "appVersion": ["1.0", "2.1"] * 10,
            "replyContent": ["Thanks for that"] + [""] * 19,
        },
        {"Class Index": STARS, "Title": TITLES, "Description": LONG},
        {"overall": STARS, "summary": TITLES, "reviewText": LONG},
        {
            "text": LONG,
            "label": STARS,
            "label_text": ["very bad", "very good"] * 10,
            "gold": ["yes", "no"] * 10,
        },
    ],
)
def test_common_exports_need_no_argument(columns, save_table):
    assert get_rows(load_reviews(save_table(columns))) == list(zip(LONG, STARS, strict=True))


def test_vote_count_is_not_label(save_table):
    path = save_table({"review": TEXTS, "helpful_score": [0, 1, 0, 3] * 5, "overall": STARS})
    assert load_reviews(path).label.tolist() == STARS


def test_dates_and_usernames_are_not_text(read):
    rows = [
        (
            i % 2 * 4,
            1467810369 + i,
            f"Mon Apr 06 22:19:{i:02} PDT 2009",
            "NO_QUERY",
            f"u_{i}",
            f"so very tired of it all {i}",
        )
        for i in range(20)
    ]
    assert read(format_csv(rows, None, quoting=csv.QUOTE_ALL)) == [(row[5], row[0]) for row in rows]


def test_title_column_is_reported_or_joined(save):
    path = save(format_csv(zip(STARS, TITLES, LONG, strict=True), None, quoting=csv.QUOTE_ALL))
    assert get_report(load_reviews(path, text=2))["columns not used"] == "column 2"
    joined = load_reviews(path, text=[1, 2])
    assert joined.text.tolist() == [f"{a} {b}" for a, b in zip(TITLES, LONG, strict=True)]
    assert "columns not used" not in get_report(joined)


def test_joined_text_allows_empty_parts(read):
    content = "title,body,label\nGreat,,1\n,Too dear,0\nFine,It works,1\n"
    assert read(content, text=["title", "body"]) == [
        ("Great", 1),
        ("Too dear", 0),
        ("Fine It works", 1),
    ]


def test_wrong_name_suggests_closest_column_and_keeps_options(save_table):
    path = save_table({"critic": TITLES, "quote": LONG, "stars": STARS})
    labels = {1: "bad", 2: "bad", 4: None, 5: "good"}
    (suggestion,) = get_suggestions(path, text="quotes", labels=labels)
    assert (
        suggestion == {"text": "quote", "labels": labels}
        and len(load_reviews(path, **suggestion)) == 15
    )
    assert get_suggestions(path, text="words")[-1] == {"text": "quote"}
    assert get_suggestions(path, label="mark")[-1] == {"label": "stars"}
    assert get_suggestions(path, text=["critic", "quotes"]) == [{"text": ["critic", "quote"]}]
    assert get_suggestions(path, text="quotes", labels=abs) == [{"text": "quote", "labels": abs}]


def test_duplicate_names_are_suggested_by_position(save):
    path = save(format_csv(zip(TEXTS, TEXTS[::-1], STARS, strict=True), ("text", "text", "stars")))
    assert sorted(suggestion["text"] for suggestion in get_suggestions(path)) == [0, 1]


@pytest.mark.parametrize(
    "products",
    [
        [f"Acme Wireless Headphones with Noise Cancelling, Model {i}, " * 3 for i in range(20)],
        [f"Acme headphones for home and travel, with a case, size {i % 15}" * 3 for i in range(20)],
    ],
    ids=["in title case", "recurring"],
)
def test_headerless_product_names_are_ambiguous(products, save):
    reviews = [f"Broke after {i} days" for i in range(20)]
    path = save(format_csv(zip(products, reviews, STARS, strict=True), None))
    assert sorted(suggestion["text"] for suggestion in get_suggestions(path)) == [0, 1]


def test_unknown_label_name_beside_other_column_is_ambiguous(save_table):
    shops, verdicts = [f"S{i // 100}" for i in range(20_000)], ["keep", "return"] * 10_000
    path = save_table({"shop": shops, "review": TEXTS * 1000, "then": verdicts})
    assert get_suggestions(path) == [{"label": "then"}]


def test_ids_and_dates_are_not_labels(save_table):
    dates = [f"2024-01-0{1 + i % 2}" for i in range(20)]
    for other in ({"id": range(20)}, {"date": dates}):
        assert "left to be the label" in get_error(save_table({**other, "text": TEXTS}))

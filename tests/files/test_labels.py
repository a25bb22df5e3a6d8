"""From labels as typed to classes, and the rows that are left out."""

import pandas as pd
import pytest

from files.samples import ROWS, format_csv, get_error, get_report, get_rows, get_suggestions
from nbhelpers import load_reviews


@pytest.mark.parametrize("missing", ["", "NaN", "n/a", "#DIV/0!"])
def test_missing_label_is_skipped(missing, read):
    with pytest.warns(UserWarning, match="1 without a label"):
        rows = read(f"so so\t{missing}\nvery good\t1\nvery bad\t0E+00\n")
    assert rows == [("very good", 1), ("very bad", 0)]


def test_ratings_are_mapped_to_classes(read):
    content = format_csv([(f"some review {n}", f"{n}.0") for n in range(1, 6)], ("review", "stars"))
    stars = {1: "bad", 2: "bad", 4: "good", "5": "good"}
    with pytest.raises(ValueError, match=r"(?s)\[3\].*3: None"):
        read(content, labels=stars)
    assert [c for _, c in read(content, labels=stars | {3: None})] == ["bad", "bad", "good", "good"]
    assert [c for _, c in read(content, labels=lambda n: int(n > 3))] == [0, 0, 0, 1, 1]


def test_merging_requires_matching_labels(save):
    paths = [save(format_csv()), save("good one\t1\nbad one\t0\n", "more.txt")]
    with pytest.raises(ValueError, match=r"labels=\{0: "):
        load_reviews(paths)
    merged = load_reviews(paths, labels={1: "fresh", 0: "rotten"})
    assert get_rows(merged) == [*ROWS, ("good one", "fresh"), ("bad one", "rotten")]


@pytest.mark.parametrize("total", ["Total\t2", "2\tTOTAL:"])
def test_closing_total_is_skipped(save, total):
    rows = "".join(f"{text}\t{int(label == 'fresh')}\n" for text, label in ROWS * 3)
    with pytest.warns(UserWarning, match="1 giving a total"):
        assert load_reviews(save(rows + total)).label.tolist() == [1, 0, 0, 1] * 3


def test_last_review_may_say_total(read):
    assert read(format_csv([*ROWS, ("Total", "rotten")]))[-1] == ("Total", "rotten")


def test_stray_word_among_numbers_raises(read):
    content = format_csv([(f"Review number {i}", "?" if i == 7 else i % 2) for i in range(40)])
    with pytest.raises(ValueError, match=r"\['\?'\] are rare"):
        read(content)
    assert len(read(content, labels={0: 0, 1: 1, "?": None})) == 39


RATED = [(f"review {i}", stars) for i, stars in enumerate([1, 2, 4, 5, 5, 4] * 2)]


@pytest.mark.parametrize("labels", [None, lambda stars: stars])
@pytest.mark.parametrize(
    "closing",
    [[("Average", 3.1)], [("Total", 42), ("Mean rating:", 3)]],
)
def test_closing_average_is_skipped(closing, labels, save):
    reviews = load_reviews(save(format_csv(RATED + closing)), labels=labels, warn=False)
    assert get_rows(reviews) == RATED
    assert get_report(reviews)["rows skipped"] == f"{len(closing)} giving a total"


@pytest.mark.parametrize(
    "last", [("Average", 2), ("Average", 3), ("So-so", 3), ("Average food", 3)]
)
def test_last_review_may_have_rare_rating(last, read):
    assert read(format_csv([*RATED, last]))[-1] == last


@pytest.mark.parametrize("true, false", [("True", "False"), ("TRUE", "false")])
def test_function_receives_booleans(true, false, read):
    content = format_csv([("so good", true), ("so bad", false)])
    assert read(content, labels=lambda x: "good" if x else "bad") == [
        ("so good", "good"),
        ("so bad", "bad"),
    ]


def test_true_among_other_words_stays_string(read):
    content = format_csv([("one claim", "true"), ("another claim", "half-true")])
    assert [label for _, label in read(content, labels=str.upper)] == ["TRUE", "HALF-TRUE"]


def test_mapped_na_is_class(read):
    content = format_csv([("from Ohio", "NA"), ("from Lyon", "EU")])
    assert read(content, labels={"NA": "America", "EU": "Europe"})[0] == ("from Ohio", "America")
    assert read(content, labels={"EU": "Europe"}, warn=False) == [("from Lyon", "Europe")]


def test_exclusion_only_mapping_may_be_partial(read):
    assert read(format_csv(RATED), labels={2: None}) == [row for row in RATED if row[1] != 2]


def test_suggested_mapping_works(save):
    path = save(format_csv(RATED))
    suggestion = get_suggestions(path, labels={1: "bad", 5: "good"})[-1]
    assert load_reviews(path, **suggestion).label.tolist() == ["bad", "good", "good"] * 2


@pytest.mark.parametrize("labels", [None, lambda stars: stars])
@pytest.mark.parametrize("last", [("Really good", 4.3), ("Średnia", 3.5), ("Summe", 42)])
def test_off_scale_last_rating_is_ambiguous(last, labels, save):
    path = save(format_csv([*RATED, last]))
    keep, drop = get_suggestions(path, labels=labels)
    assert get_rows(load_reviews(path, **keep)) == [*RATED, last]
    assert get_rows(load_reviews(path, **drop)) == RATED


@pytest.mark.parametrize("suffix", ["csv", "json", "parquet"])
def test_label_list_of_one_is_unwrapped(suffix):
    frame = pd.DataFrame({"text": ["Lovely bread", "Hmm", "Cold"], "label": [["pos"], [], ["neg"]]})
    getattr(frame, f"to_{suffix}")(f"r.{suffix}")
    with pytest.warns(UserWarning, match="1 without a label"):
        assert get_rows(load_reviews(f"r.{suffix}")) == [("Lovely bread", "pos"), ("Cold", "neg")]


def test_label_list_of_several_is_rejected():
    frame = pd.DataFrame({"text": ["Lovely bread", "Hmm"], "label": [["pos"], ["pos", "neg"]]})
    assert "several labels" in get_error(frame)

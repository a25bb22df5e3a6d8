"""Whether the first row is a header or a review."""

import pytest

from files.samples import (
    MANY,
    ROWS,
    format_csv,
    format_lines,
    get_error,
    get_report,
    get_rows,
    get_suggestions,
)
from nbhelpers import label_file, load_reviews


def test_ambiguous_first_row_raises(read):
    content = format_csv(header=("It is neither here nor there.", "unsure"))
    with pytest.raises(ValueError, match="could be a header or a review"):
        read(content)
    assert read(content, header=True) == read(content, header=False)[1:] == ROWS


@pytest.mark.parametrize(
    "header, labels",
    [
        ("text,toxic", ["toxic", "clean"]),
        ("tweet_text,sarcastic", ["sarcastic", "plain"]),
        ("review,positive", ["yes", "no"]),
        ("Review Text,category", ["joy", "fear"]),
        ("sms,spam", ["spam", "ham"]),
        ("Opinia,Nastrój", ["dobry", "zły"]),
        ("What did you think?,How many stars?", [1, 5]),
        ("Customer review,Overall mood", ["glad", "sad"]),
        ("Opinia,Gwiazdki", [1, 5]),
    ],
)
def test_header_is_detected(header, labels, read):
    rows = [(f"see you at {i}", labels[i % 2]) for i in range(6)]
    assert read(f"{header}\n" + format_csv(rows, None)) == rows


@pytest.mark.parametrize(
    "first",
    [
        "Great food\tunsure",
        "Great food\tMeh",
        "Terrible\tsad",
        "Nice content\tunsure",
        "好吃又很便宜\t中评",
    ],
)
def test_first_row_with_unique_label_raises(first, save):
    path = save(
        first + "\n" + "".join(f"meal {i}\t{['positive', 'negative'][i % 2]}\n" for i in range(8))
    )
    assert sorted(each["header"] for each in get_suggestions(path)) == [False, True]
    assert get_rows(load_reviews(path, header=False))[0] == tuple(first.split("\t"))


@pytest.mark.parametrize(
    "content",
    [
        "Great\tneutral\nso good\tpositive\nso bad\tnegative\n",
        "feedback\tI like it\nbug\tIt fell over\nfeedback\tMore red, please\nbug\tNo sound\n",
        "5,Five Stars\n1,It broke at once\n5,Nice\n",
        "No comment,3\nso good,5\nso bad,1\n",
        "Sport;They won it at last\nWeb;A new phone is out\n",
    ],
)
def test_first_data_row_is_kept(content, read):
    assert len(read(content)) == content.count("\n")


def test_unknown_name_beside_class_name_raises(save):
    path = save("Opinia,toxic\nyou are awful,toxic\nsee you,clean\nyou stink,toxic\nhi all,clean\n")
    assert get_suggestions(path) == [{"header": False}, {"header": True}]


def test_rare_label_below_header_is_kept(read):
    rows = [("Meh", "Unsure"), *MANY]
    assert read(format_csv(rows, ("v1", "v2"))) == rows


def test_repeated_header_is_skipped(save):
    with pytest.warns(UserWarning, match="1 repeating the header"):
        reviews = load_reviews(save(2 * format_csv(MANY, ("v1", "v2")).encode("utf-8-sig")))
    assert get_rows(reviews) == MANY * 2
    assert get_report(reviews)["rows skipped"] == "1 repeating the header"


def test_orange_metadata_rows_are_rejected(save):
    content = "Category\tText\nd\tstring\nclass\tinclude=True\n" + format_lines("{label}\t{text}")
    assert "Orange's format" in get_error(save(content, "corpus.tab"))


def test_dates_in_title_rows_are_not_data(read):
    assert read("From,2020-01-01\nTo,2020-02-01\n" + format_csv(), warn=False) == ROWS


def test_title_rows_are_counted_in_warning(read):
    with pytest.warns(UserWarning, match="2 above the table"):
        assert read("My export\n\nMade by,me\n" + format_csv()) == ROWS


@pytest.mark.parametrize("ratings", [[1, 5], ["Poor", "Great"]])
@pytest.mark.parametrize("ids", [[], [('{"ImportId":"QID1"}', '{"ImportId":"QID2_TEXT"}')]])
def test_survey_question_rows_are_skipped(ratings, ids, save, model):
    answers = [(ratings[i % 2], text) for i, (text, _) in enumerate(ROWS)]
    path = save(format_csv([("How was it?", "Tell us why"), *ids, *answers], ("Q1", "Q2")))
    with pytest.warns(UserWarning, match=f"{1 + len(ids)} continuing the header"):
        assert get_rows(load_reviews(path)) == [row[::-1] for row in answers]
    with pytest.warns(UserWarning, match="continuing the header"):
        assert label_file(model, path).Q2.tolist() == [text for text, _ in ROWS]


def test_possible_second_header_row_raises(save):
    path = save(format_csv([("Tell us why", "Rate the film"), *MANY]))
    assert get_rows(load_reviews(path, **get_suggestions(path)[-1])) == MANY


def test_caption_row_above_numeric_columns_is_skipped(read):
    header = "Respondent ID,Stars,Tell us why\n,Response,Open-Ended Response\n"
    with pytest.warns(UserWarning, match="1 continuing the header"):
        rows = read(header + "1181,5,Lovely warm bread\n1182,1,Cold thin soup\n")
    assert rows == [("Lovely warm bread", 5), ("Cold thin soup", 1)]

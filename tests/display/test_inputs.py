"""Loading and checking a notebook's parameters."""

import pandas as pd
import pytest

import nbhelpers as nb
from nbhelpers.display.inputs import InsufficientDataError


@pytest.mark.parametrize(
    "distinct_count, labels, is_enough",
    [
        (50, "a" * 40 + "b" * 10, True),
        (49, "a" * 39 + "b" * 10, False),
        (50, "a" * 41 + "b" * 9, False),
        (20, "ab" * 100, False),
        (61, "ab" * 30 + "c", True),
    ],
)
def test_big_enough_counts_distinct_texts(distinct_count, labels, is_enough):
    texts = [f"w{index % distinct_count}" for index in range(len(labels))]
    reviews = pd.DataFrame({"text": texts, "label": list(labels)})
    if is_enough:
        assert nb.big_enough(reviews) is reviews
    else:
        with pytest.raises(InsufficientDataError, match=f"{distinct_count} distinct") as error:
            nb.big_enough(reviews)
        assert error.value._render_traceback_() == [str(error.value)]


def test_choose_encoder_is_opt_in_unless_every_text_is_bundled():
    yelp = nb.load_reviews("yelp")
    edited = yelp.assign(text=["A new review", *yelp.text[1:]])  # its attrs still name yelp
    assert nb.choose_encoder(None, yelp[::2], None) == "intfloat/e5-small-v2"
    assert nb.choose_encoder(None, edited) is nb.choose_encoder(None, yelp, edited) is None
    assert nb.choose_encoder("mine", yelp) == nb.choose_encoder("mine", edited) == "mine"


def test_load_data_applies_read_to_both_sources():
    read = {"labels": {"negative": "bad", "positive": "good"}}
    reviews, official_test = nb.load_data("yelp", read, "imdb")
    assert set(reviews.label) == set(official_test.label) == {"bad", "good"}
    assert "movie" in official_test.text[0] and "place" in reviews.text[0]


def test_load_data_refuses_test_set_with_other_labels():
    renamed = nb.load_reviews("amazon").replace({"label": {"negative": "neg"}})
    with pytest.raises(InsufficientDataError, match=r"\['neg'\], and only .* \['negative'\]"):
        nb.load_data("yelp", test=renamed)


def test_load_data_does_not_count_texts_of_the_test_set():
    with pytest.raises(InsufficientDataError, match="10 distinct texts besides those of the test"):
        nb.load_data("yelp", test=nb.load_reviews("yelp")[10:])

"""A directory for each class, with a review a file."""

from pathlib import Path

import pytest

from files.samples import get_error, get_report, get_rows
from nbhelpers import load_reviews
from nbhelpers.files import sources, table

FILMS = [("Dull,\nand long", "neg"), ("Warm\tand funny", "pos"), ("A fine café", "pos")]


@pytest.fixture
def films(save):
    for i, (text, label) in enumerate(FILMS):
        save(text, f"films/train/{label}/{i}_7.txt")
    for stray in ("urls_pos.txt", "labeledBow.feat", "pos/.DS_Store", ".ipynb_checkpoints/a.txt"):
        save("not a review", f"films/train/{stray}")
    return Path("films/train")


def test_directory_is_read_and_other_files_are_reported(films):
    reviews = load_reviews(films)
    assert get_rows(reviews) == FILMS
    assert "['labeledBow.feat', 'urls_pos.txt']" in get_report(reviews)["notes"]


def test_excluded_directory_is_counted(films, save):
    save("not yet", "films/train/drafts/1.txt")
    reviews = load_reviews(films, labels={"drafts": None})
    assert (
        get_rows(reviews) == FILMS
        and get_report(reviews)["rows skipped"] == "1 left out by labels="
    )


def test_unsup_directory_is_skipped_unless_mapped(films, save):
    save("who knows", "films/train/unsup/1.txt")
    with pytest.warns(UserWarning, match="1 without a label"):
        assert get_rows(load_reviews(films)) == FILMS
    assert get_rows(load_reviews(films, labels={"unsup": None})) == FILMS
    labels = {"pos": "seen", "neg": "seen", "unsup": "new"}
    assert get_rows(load_reviews(films, labels=labels))[-1] == ("who knows", "new")


def test_nested_split_directories_are_rejected(films):
    assert "pass 'films/train'" in get_error("films")


def test_directory_without_subdirectories_is_rejected(films):
    with pytest.raises(IsADirectoryError, match="subdirectory for each class"):
        load_reviews(films / "pos")


def test_numbered_files_are_read_and_others_counted(save):
    for name in ("sci.space/60151", "rec.autos/00001.7c53336b37003a92", "rec.autos/photo.png"):
        save("From: me", f"news/{name}")
    save("", "news/sci.space/60152")
    with pytest.warns(UserWarning, match="1 in files that are not .txt, 1 without text"):
        assert load_reviews("news").label.tolist() == ["rec.autos", "sci.space"]


def test_mixed_encodings_are_decoded(save):
    text = "It’s a cliché,\nbut the décor is fine"
    for i, encoding in enumerate(["utf-8", "utf-8-sig", "utf-16", "utf-16", "cp1252"]):
        save(text.replace("\n", "\r\n").encode(encoding), f"mixed/a/{i}.txt")
    assert load_reviews("mixed").text.tolist() == [text] * 5


def test_damaged_file_is_named(films, save):
    save("It’s “fine”\nbut cut ’".encode()[:-1] + b" off", "films/train/pos/9.txt")
    assert "pos/9.txt: It is UTF-8, but damaged on line 2" in get_error(films)
    with pytest.warns(UserWarning, match="invalid bytes"):
        assert len(load_reviews(films, encoding="utf-8")) == 4


def test_reading_reports_progress(films, monkeypatch):
    shown = []
    monkeypatch.setattr(sources, "progress", lambda label, items: shown.extend(items) or items)
    load_reviews(films)
    assert len(shown) == 3


def test_limits_are_checked_before_any_file_is_read(films, save, monkeypatch):
    read_paths, read_bytes = [], Path.read_bytes
    monkeypatch.setattr(
        Path, "read_bytes", lambda path: read_paths.append(path) or read_bytes(path)
    )
    for i in range(101):
        save("a review", f"many/{i}/1.txt")
    assert "limit is 100 classes" in get_error("many")
    with monkeypatch.context() as patch:
        patch.setattr(table, "MAX_BYTES", 20)
        assert "exceeds the limit" in get_error(films)
    assert read_paths == []
    load_reviews(films)
    assert len(read_paths) == len(FILMS)


def test_split_directories_are_not_classes(save):
    save("so good", "data/train/1.txt")
    save("so bad", "data/test/1.txt")
    assert "name splits" in get_error("data")

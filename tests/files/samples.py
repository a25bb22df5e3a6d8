"""Sample reviews, and helpers that format them and inspect what was read."""

import csv
import io
import re

import openpyxl
import pytest

from nbhelpers import load_reviews

ROWS = [
    ("A cliché, but a warm and funny one", "fresh"),
    ('She said "never again", and meant it', "rotten"),
    ("Two hours; it felt like five", "rotten"),
    ("The décor is the best thing in a fine film", "fresh"),
]
MANY = [(f"{text}, take {i}", label) for i, (text, label) in enumerate(ROWS * 5)]


def format_csv(rows=ROWS, header=("text", "label"), **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows([header, *rows] if header else rows)
    return out.getvalue()


def get_rows(reviews):
    assert list(reviews.columns) == ["text", "label"]
    return list(reviews.itertuples(index=False, name=None))


def format_lines(form, rows=MANY):
    return "".join(form.format(text=t, label=c, i=i) + "\n" for i, (t, c) in enumerate(rows))


def get_report(reviews):
    return reviews.attrs["read"][0]


def get_error(source, **options):
    with pytest.raises(ValueError) as caught:
        load_reviews(source, **options)
    return str(caught.value)


def get_suggestions(source, **options):
    """Return each READ that the error suggests, as Python parses it. The likeliest is last."""
    lines = re.findall(r"(?m)^ +READ = (.*)", get_error(source, **options))
    return [eval(line, {"READ": options}) for line in lines]


def save_workbook(path, sheets, hidden=()):
    """Save a dict of rows by sheet name."""
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
    workbook.save(path)
    return path

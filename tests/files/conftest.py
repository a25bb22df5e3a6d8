import pytest

from files.samples import get_rows
from nbhelpers import NaiveBayes, load_reviews


@pytest.fixture
def save(tmp_path):
    def save(content, name="reviews.csv"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.fixture
def read(save):
    return lambda content, **options: get_rows(load_reviews(save(content), **options))


@pytest.fixture(scope="session")
def model():
    return NaiveBayes().fit(["good good fun", "a bad film"], [1, -1])

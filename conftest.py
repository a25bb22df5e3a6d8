"""Settings shared by the tests and the docstring examples."""

import matplotlib
import matplotlib.pyplot as plt
import pytest
from hypothesis import settings

matplotlib.use("agg")
settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolate_test(tmp_path, monkeypatch):
    """Run each test in a temporary directory, and close its figures."""
    monkeypatch.chdir(tmp_path)
    yield
    plt.close("all")

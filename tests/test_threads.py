"""The parallel map, and the independence of all results from the number of threads."""

import threading
import time

import numpy as np
import pyarrow as pa
import pytest

import nbhelpers as nb
from nbhelpers.models.logistic import trainer
from nbhelpers.text import tokenize
from nbhelpers.threads import map_in_threads


@pytest.fixture(autouse=True)
def restore_thread_count():
    thread_count = pa.cpu_count()
    yield
    pa.set_cpu_count(thread_count)


@pytest.mark.parametrize("thread_count", [1, 2, 5])
def test_nested_results_are_in_order_and_progress_is_reported_by_the_caller(thread_count):
    def list_products(factor):
        time.sleep(0.001 * (factor % 3))
        return map_in_threads(lambda number: factor * number, range(4))

    pa.set_cpu_count(thread_count)
    reports = []
    results = map_in_threads(
        list_products, range(30), lambda count: reports.append((threading.get_ident(), count))
    )
    thread_ids, counts = zip(*reports, strict=True)
    assert results == np.outer(range(30), range(4)).tolist()
    assert (set(thread_ids), sum(counts)) == ({threading.get_ident()}, 30)


@pytest.mark.parametrize("fails_in_caller", [True, False])
def test_error_stops_pending_items_and_leaves_workers_available(fails_in_caller):
    caller, started, barrier = threading.get_ident(), [], threading.Barrier(2, timeout=30)

    def fail_in_one_thread(index):
        started.append(index)
        if index < 2:
            barrier.wait()  # passes only if two threads run at once
        if (threading.get_ident() == caller) == fails_in_caller:
            raise KeyError(index)
        time.sleep(0.01)

    pa.set_cpu_count(2)
    with pytest.raises(KeyError):
        map_in_threads(fail_in_one_thread, range(1000))
    assert sorted(map_in_threads(lambda _: barrier.wait(), range(2))) == [0, 1]
    assert len(started) < 1000


def test_answers_do_not_depend_on_thread_count(monkeypatch):
    monkeypatch.setattr(trainer, "MIN_PARALLEL_WORK", 0)
    monkeypatch.setattr(tokenize, "MAX_BLOCK_SIZE", 5000)
    reviews, answers = nb.load_reviews("yelp"), []
    for thread_count in (1, 2, 5):
        pa.set_cpu_count(thread_count)
        model = nb.NBLogistic().fit(reviews.text, reviews.label)
        suspects = nb.suspects(nb.NBLogistic(), reviews)
        answers.append((model.predict_proba(reviews.text).tolist(), suspects.confidence.to_dict()))
    assert answers[0] == answers[1] == answers[2]

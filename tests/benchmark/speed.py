"""Time each feature beside its fastest fair peer: make bench DATA=file ARGS="--only WORD".

Each run is a new process that starts from raw strings, so nothing is cached. Imports and word
lists are loaded first, by the same work on a few synthetic reviews. The two sides alternate, and
the median round counts. Memory is the process's peak, data and imports included.
"""

import argparse
import multiprocessing
import pickle
import re
import resource
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
from tasks import TASKS

import nbhelpers as nb
from nbhelpers.bundled import DATA_SETS


def write_inputs(reviews, path):
    """Write the reviews as lists, Parquet, and CSV in Kaggle's encoding if they fit it."""
    csv = reviews.to_csv(index=False)
    data = SimpleNamespace(
        texts=reviews.text.tolist(),
        labels=[sys.intern(str(label)) for label in reviews.label],
        encoding="cp1252" if len(csv.encode("cp1252", "ignore")) > 0.9999 * len(csv) else "utf-8",
        csv=path.with_suffix(".csv"),
        small_csv=path.with_suffix(".small.csv"),
        parquet=path.with_suffix(".parquet"),
    )
    data.csv.write_bytes(csv.encode(data.encoding, "replace"))
    reviews[:1000].to_csv(data.small_csv, index=False, encoding=data.encoding, errors="replace")
    reviews.to_parquet(data.parquet, index=False)
    path.write_bytes(pickle.dumps(data))
    return data


def time_job(name, side, directory):
    """Return the seconds, the peak memory in MB and the answer of one side: 0 is ours."""
    task = TASKS[name]
    for file_name, repeats in (("warm-up", 1), ("data", task.repeats)):
        with (directory / file_name).open("rb") as file:
            function, times = task[side](pickle.load(file)), []
        for _ in range(repeats):
            start = time.perf_counter()
            answer = function()
            times.append(time.perf_counter() - start)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    return statistics.median(times), megabytes, answer if task.check else None


def measure_task(name, executor, directory, data, round_count):
    """Return the cells of one row of the table."""
    task = TASKS[name]
    sides = range(2 if task.peer else 1)
    rounds = [
        [executor.submit(time_job, name, side, directory).result() for side in sides]
        for _ in range(round_count)
    ]
    seconds, peaks = (
        [statistics.median(r[side][i] for r in rounds) for side in sides] for i in (0, 1)
    )
    if not task.peer:
        return [name, f"{seconds[0]:.3g}", "", "", f"{peaks[0]:,.0f}", "", ""]
    answers = task.check(rounds[0][0][2], rounds[0][1][2], data) if task.check else ""
    times, sizes = [f"{value:.3g}" for value in seconds], [f"{value:,.0f}" for value in peaks]
    return [name, *times, f"{seconds[1] / seconds[0]:.2f}×", *sizes, answers]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", default="rotten_tomatoes")
    parser.add_argument("--only", default="", help="a regular expression for the tasks to run")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    # A child of this process would inherit its peak memory; a child of the fork server does not.
    context = multiprocessing.get_context("forkserver")
    executor = ProcessPoolExecutor(1, context, max_tasks_per_child=1)
    executor.submit(int).result()
    with executor, tempfile.TemporaryDirectory() as path:
        directory, reviews, has_mismatch = Path(path), nb.load_reviews(args.data), False
        if args.data in DATA_SETS:
            reviews = reviews.sample(frac=1, random_state=0)  # they are sorted by class
        synthetic = [(f"a {word} café {i}", word) for i in range(400) for word in ("good", "bad")]
        write_inputs(pd.DataFrame(synthetic, columns=["text", "label"]), directory / "warm-up")
        data = write_inputs(reviews, directory / "data")
        print(f"{len(reviews):,} reviews: the first 80% train, the rest test.\n")
        print("| Work | Ours, s | Peer, s | Speed-up | Ours, MB | Peer, MB | Answers |")
        print("|---" * 7 + "|")
        for name in filter(re.compile(args.only).search, TASKS):
            cells = measure_task(name, executor, directory, data, args.rounds)
            print(f"| {' | '.join(cells)} |", flush=True)
            has_mismatch |= "DIFFER" in cells[-1]
    return "Some answers differ from the peer's." if has_mismatch else 0


if __name__ == "__main__":
    sys.exit(main())

"""Time Run All on the last release's notebooks, with this package and with that release's.

It is the last part of `make bench`, and needs the git history. The two sides alternate, each run
has a new kernel, and the median round counts. The time is from the first cell's start to the last
cell's end, so it includes the imports, but not the kernel's start and shutdown.
"""

import argparse
import compileall
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from traitlets.config import Config

ROOT = Path(__file__).parents[2]
RELEASE = "9f50195"


def time_notebook(path, package_directory, working_directory):
    config = Config(KernelManager={"transport_encryption": "auto"})
    times = []

    def record_time(**_):
        times.append(time.perf_counter())

    hooks = {"on_cell_execute": record_time, "on_cell_executed": record_time}
    client = NotebookClient(nbformat.read(path, 4), config=config, **hooks)
    client.execute(cwd=working_directory, env=os.environ | {"PYTHONPATH": str(package_directory)})
    return times[-1] - times[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    args, _ = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as directory:
        release = Path(directory, "release")
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, release], check=True)
        subprocess.run(["git", "-C", release, "checkout", "--quiet", RELEASE], check=True)
        for side in (ROOT, release):
            compileall.compile_dir(side / "nbhelpers", quiet=1)
        print("\n| Notebook | This package, s | Last release, s | Speed-up |\n" + "|---" * 4 + "|")
        rows = {}
        for path in sorted((ROOT / "tests/notebooks/released").glob("*.ipynb")):
            rounds = [
                [time_notebook(path, side, directory) for side in (ROOT, release)]
                for _ in range(args.rounds)
            ]
            rows[path.stem] = [statistics.median(times) for times in zip(*rounds, strict=True)]
    rows["All three"] = [sum(times) for times in zip(*rows.values(), strict=True)]
    for name, (ours, released) in rows.items():
        print(f"| {name} | {ours:.1f} | {released:.1f} | {released / ours:.2f}× |")


if __name__ == "__main__":
    main()

"""NBLogistic's verdicts at confidence 0.8, pooled over many training samples: make calibration.

Each cell gives the percentage of test texts that are decided, then their mean confidence and their
accuracy. In brackets is the largest gap, confidence minus accuracy, among the classes' own verdicts
that cover at least 1% of the texts.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

import nbhelpers as nb

DRAW_COUNTS = {20: 60, 50: 40, 200: 20, 1000: 10}  # by training size
TEST_SIZE = 500


def pool_verdicts(reviews, row_count, model):
    tables = []
    for seed in range(DRAW_COUNTS[row_count]):
        sample = reviews.sample(min(len(reviews), row_count + TEST_SIZE), random_state=seed)
        train, test = sample[:row_count], sample[row_count:]
        if train.label.nunique() > 1:
            table = model.fit(train.text, train.label).reasons(test.text, confidence=0.8)
            tables.append(table.assign(is_correct=table.verdict == test.label))
    return pd.concat(tables)


def format_cell(verdicts):
    decided = verdicts[verdicts.verdict != "needs a human"]
    if len(decided) < 0.005 * len(verdicts):
        return "0"
    by_class = decided.assign(gap=decided.confidence - decided.is_correct).groupby("verdict").gap
    gaps = by_class.mean()[by_class.size() >= 0.01 * len(verdicts)]
    means = 100 * np.array(
        [len(decided) / len(verdicts), decided.confidence.mean(), decided.is_correct.mean()]
    )
    largest_gap = f" ({100 * max(gaps, key=abs):+z.0f})" if len(gaps) else ""
    return "{:.0f}: {:.0f}, {:.0f}".format(*means) + largest_gap


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+")
    parser.add_argument("--balanced", action="store_true")
    parser.add_argument("--shuffle", action="store_true", help="shuffle the labels")
    parser.add_argument("--encoder", help="a sentence-transformers model")
    args = parser.parse_args()
    model = nb.NBLogistic(balanced=args.balanced, encoder=args.encoder)
    print("| Data |", " | ".join(f"{count:,} rows" for count in DRAW_COUNTS), "|")
    print("|---" * (1 + len(DRAW_COUNTS)) + "|")
    for source in args.sources:
        reviews = nb.load_reviews(source, warn=False)
        if args.shuffle:
            reviews["label"] = np.random.default_rng(0).permutation(reviews.label.tolist())
        cells = [
            format_cell(pool_verdicts(reviews, count, model)) if count < len(reviews) else ""
            for count in DRAW_COUNTS
        ]
        print(f"| {Path(source).name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()

"""NBLogistic against a peer, on any data: make accuracy DATA="a.csv b.csv".

Both get the same five folds. The peer is scikit-learn's best recipe or, with --encoder, logistic
regression on the same embeddings. The calibration error is the mean gap between confidence and
accuracy over five equal groups. The times are those of the median fold, to fit and predict.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from peers import make_best_pipeline
from sklearn.linear_model import LogisticRegressionCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import nbhelpers as nb


def measure_nblogistic(parts, encoder=None):
    """Return the accuracy, the calibration error and the median time over (train, test) `parts`."""
    is_correct, confidence, times = [], [], []
    for train, test in parts:
        start = time.perf_counter()
        decisions = nb.NBLogistic(encoder=encoder).fit(train.text, train.label).decide(test.text)
        is_correct.append(decisions.right(test.label))
        confidence.append(decisions.confidence)
        times.append(time.perf_counter() - start)
    is_correct, confidence = np.concatenate(is_correct), np.concatenate(confidence)
    groups = np.array_split(confidence.argsort(), 5)
    error = np.mean([abs(confidence[group].mean() - is_correct[group].mean()) for group in groups])
    return is_correct.mean(), error, np.median(times)


def measure_peer(parts, create_model):
    """Return the accuracy and the median time."""
    is_correct, times = [], []
    for train, test in parts:
        start = time.perf_counter()
        predicted = create_model().fit(train.text, train.label).predict(test.text)
        times.append(time.perf_counter() - start)
        is_correct.append(predicted == test.label.to_numpy())
    return np.concatenate(is_correct).mean(), np.median(times)


def make_embedding_regression(encoder):
    """Its regularization is tuned by cross-validation inside the training rows."""
    embed = FunctionTransformer(lambda texts: nb.embed_texts(texts, encoder))
    return make_pipeline(embed, LogisticRegressionCV(cv=3, scoring="neg_log_loss", max_iter=300))


def format_row(source, encoder, row_count):
    reviews = nb.load_reviews(source, warn=False)
    parts = [(reviews.iloc[train], reviews.iloc[test]) for train, test in nb.make_folds(reviews)]
    if row_count:
        parts = [(train.sample(row_count, random_state=0), test) for train, test in parts]
    accuracy, error, seconds = measure_nblogistic(parts, encoder)
    if encoder:
        peer_accuracy, _ = measure_peer(parts, lambda: make_embedding_regression(encoder))
        last = f"{100 * measure_nblogistic(parts)[0]:.1f}"
    else:
        peer_accuracy, peer_seconds = measure_peer(parts, make_best_pipeline)
        last = f"{peer_seconds / seconds:.1f}×"
    percentages = [f"{100 * value:.1f}" for value in (accuracy, peer_accuracy, error)]
    cells = Path(source).name, f"{len(reviews):,}", str(reviews.label.nunique()), *percentages, last
    return f"| {' | '.join(cells)} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+")
    parser.add_argument("--encoder", help="a sentence-transformers model")
    parser.add_argument("--rows", type=int, help="train on a sample of this size from each fold")
    args = parser.parse_args()
    last = "Without the encoder" if args.encoder else "Speed-up"
    print(f"| Data | Rows | Classes | NBLogistic | Peer | Calibration error | {last} |")
    print("|---" * 7 + "|")
    for source in args.sources:
        print(format_row(source, args.encoder, args.rows), flush=True)


if __name__ == "__main__":
    main()

"""Naive Bayes sentiment analysis from scratch.

Start with models/naive_bayes.py: counting, smoothing and scoring. Each directory has one job, and
imports only those below it. README.md in this directory is the guide; docstrings are the reference.

    labelling.py   a model's predictions for a whole file
    exercises.py   checks for the notebooks' exercises
    display/       charts, tables, and sentences computed from results
    experiments/   splits, scores, intervals and comparisons
    models/        from counts to predictions
    text/          from texts to counts
    files/         from files to tables of reviews, and back (independent of text/)
"""

from .bundled import english_stop_words, quoted
from .experiments.comparisons import compare, cross_validate
from .experiments.confidence import calibration, suspects, triage
from .experiments.evaluation import Evaluation, evaluate, majority
from .experiments.repeats import compare_splits, learning_curve, ratio_name
from .experiments.splits import make_folds, split, without_copies
from .models.gaussian import GaussianBayes
from .models.loading import load_model
from .models.logistic.model import NBLogistic
from .models.naive_bayes import NaiveBayes
from .text.embeddings import embed_texts
from .text.features import Features
lazy from .display.inputs import big_enough, choose_encoder, load_data
lazy from .display.report import describe_best, findings, say, verdict, winner
lazy from .display.result_plots import (
    plot_accuracy,
    plot_confusion,
    plot_curve,
    plot_gain,
    plot_seeds,
)
lazy from .display.tables import readable_tables, summarize
lazy from .display.term_plots import plot_embeddings, plot_explanation, plot_review, plot_words
lazy from .exercises import check
lazy from .files.load import load_reviews
lazy from .labelling import label_file

__all__ = [
    "Evaluation",
    "Features",
    "GaussianBayes",
    "NBLogistic",
    "NaiveBayes",
    "big_enough",
    "calibration",
    "check",
    "choose_encoder",
    "compare",
    "compare_splits",
    "cross_validate",
    "describe_best",
    "embed_texts",
    "english_stop_words",
    "evaluate",
    "findings",
    "label_file",
    "learning_curve",
    "load_data",
    "load_model",
    "load_reviews",
    "majority",
    "make_folds",
    "plot_accuracy",
    "plot_confusion",
    "plot_curve",
    "plot_embeddings",
    "plot_explanation",
    "plot_gain",
    "plot_review",
    "plot_seeds",
    "plot_words",
    "quoted",
    "ratio_name",
    "readable_tables",
    "say",
    "split",
    "summarize",
    "suspects",
    "triage",
    "verdict",
    "winner",
    "without_copies",
]

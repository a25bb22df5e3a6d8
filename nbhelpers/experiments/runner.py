"""The experiment runner: fits a copy of each model on each split, and predicts its test rows."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from ..models.corpus import Corpus, TrainingSet
from ..models.loading import MODELS
from ..models.predictions import Decisions
from ..progress import progress
from ..text.embeddings import embed_texts
from ..text.features import count_feature_sets
from ..threads import limit_blas_threads, map_in_threads
from .adapters import Model, ModelFitter, predict_texts
from .metrics import score_predictions
from .splits import Split

# Splits of a larger corpus (matrix entries × classes) run one at a time, to limit the memory.
MAX_CONCURRENT_WORK = 5_000_000

# Takes the predictions, the corpus, the test rows, and whether they are known to be unseen.
type Assess = Callable[[Decisions, Corpus, np.ndarray, bool], Any]


def unpack_models(models: Mapping[Hashable, Model]) -> tuple[list[Hashable], list[Model]]:
    """Return the names and the models in a non-empty dict."""
    if not isinstance(models, Mapping) or not models:
        raise TypeError('Pass the models by name, as in {"baseline": NaiveBayes(), ...}.')
    return list(models), list(models.values())


def run_splits(
    models: Sequence[Any],
    corpus: Corpus,
    splits: Sequence[Split],
    assess: Assess = score_predictions,
    with_probabilities: bool = False,
) -> list[list]:
    """Return, for each model, the result of `assess` on each split. No model is changed."""
    groups: dict[tuple, list[int]] = {}  # built-in models that share features and an encoder
    for index, model in enumerate(models):
        if type(model) in MODELS.values():  # not a subclass, which may have its own `fit`
            groups.setdefault((model.recipe, getattr(model, "encoder", None)), []).append(index)
    others = sorted(set(range(len(models))).difference(*groups.values()))
    all_counts = count_feature_sets([recipe for recipe, _ in groups], corpus.texts)
    embed = cache(partial(embed_texts, corpus.texts))  # once per encoder

    results = {}
    with progress("Fitting", total=(len(others) + len(groups)) * len(splits)) as bar:
        for index in others:
            fitter = ModelFitter(models[index], corpus)
            results[index] = _run_on_texts(fitter, splits, assess, with_probabilities, bar.update)
        for (_, encoder), indices in groups.items():
            counts = replace(next(all_counts), embeddings=embed(encoder) if encoder else None)
            group = [models[index] for index in indices]
            by_model = _run_on_counts(
                group, TrainingSet(corpus, counts), splits, assess, bar.update
            )
            results.update(zip(indices, by_model, strict=True))
            del counts  # before the next group's are built
    return [results[index] for index in range(len(models))]


def _run_on_counts(
    models: list,
    all_rows: TrainingSet,
    splits: Sequence[Split],
    assess: Assess,
    on_progress: Callable,
) -> list[list]:
    """Fit all `models` on all splits of one count matrix."""
    corpus, counts = all_rows.corpus, all_rows.counts

    def run_split(split: Split) -> list:
        train_rows, test_rows = split.get_rows()
        training, test_counts = all_rows.select_rows(train_rows), counts.take(test_rows)
        fitted = (replace(model).fit_counts(training) for model in models)
        return [assess(each.decide_counts(test_counts), corpus, test_rows, True) for each in fitted]

    is_concurrent = counts.entries.nnz * len(corpus.classes) < MAX_CONCURRENT_WORK
    batches = [splits] if is_concurrent else [[split] for split in splits]
    with limit_blas_threads() if is_concurrent and counts.embeddings is not None else nullcontext():
        by_split = [*map_in_threads(run_split, batch, on_progress) for batch in batches]
    return [list(results) for results in zip(*by_split, strict=True)]


def _run_on_texts(
    fitter: ModelFitter,
    splits: Sequence[Split],
    assess: Assess,
    with_probabilities: bool,
    on_progress: Callable,
) -> list:
    corpus, results = fitter.corpus, []
    # First, so that an invalid split is refused before any slow fit.
    by_split = [corpus.classes[corpus.find_training_classes(split.train)] for split in splits]
    for split, classes in zip(splits, by_split, strict=True):
        train_rows, test_rows = split.get_rows()
        fitted = fitter.fit_model(train_rows)
        decisions = predict_texts(fitted, corpus.texts[test_rows], classes, with_probabilities)
        results.append(assess(decisions, corpus, test_rows, fitter.overlap_checked))
        on_progress(1)
    return results

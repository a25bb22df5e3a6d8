"""Cross-validation of one model, and paired comparisons of several."""

from collections.abc import Hashable, Iterable, Mapping

import pandas as pd

from ..validation import get_data_name, require_matching_labels
from .adapters import Model
from .metrics import Scores, attach_metadata, pool_scores, summarize_accuracy
from .runner import run_splits, unpack_models
from .splits import Folds, build_corpus, build_folds, build_holdout
from .statistics import FOLD_DESIGN_EFFECT, apply_holm_correction, run_mcnemar_test


def cross_validate(
    model: Model, reviews: pd.DataFrame, folds: Folds = 5, seed: int = 0
) -> pd.DataFrame:
    """Score each fold of the reviews with a copy of the model that was fitted on the other folds.

    Parameters
    ----------
    model : a model or a factory
        As in `compare`. It is left unchanged.
    reviews : DataFrame
        With `text` and `label` columns.
    folds : int, or iterable of (train_indices, test_indices)
        A number of stratified folds that keep duplicates together, or row positions from any
        splitter, such as `GroupKFold().split(...)`. Duplicates of a test text leave training.
    seed : int
        The same seed gives the same folds, here and in `compare`.

    Returns
    -------
    DataFrame
        One row per fold, from 1: its number of `reviews`, the `accuracy` (a tie is wrong) with a
        95% interval from `low` to `high`, and `macro_f1`. `attrs["data"]` names the data.
        `compare` pools the folds into one accuracy and one interval.

    Examples
    --------
    >>> from nbhelpers import NaiveBayes, cross_validate, load_reviews
    >>> folds = cross_validate(NaiveBayes(), load_reviews("rotten_tomatoes"), folds=3)
    >>> folds.accuracy.round(1).to_dict()
    {1: 0.8, 2: 0.8, 3: 0.8}
    """
    corpus = build_corpus(reviews)
    splits = build_folds(corpus, folds, seed)
    [by_fold] = run_splits([model], corpus, splits)
    rows = [_summarize_scores(scores, design_effect=1) for scores in by_fold]
    table = pd.DataFrame(rows, pd.RangeIndex(1, len(rows) + 1, name="fold"))
    left_out = sum(split.left_out for split in splits)
    return attach_metadata(table, reviews, left_out, by_fold[-1].overlap_checked)


def compare(
    models: Mapping[Hashable, Model],
    reviews: pd.DataFrame,
    folds: Folds = 5,
    seed: int = 0,
    *,
    held_out: pd.DataFrame | None = None,
    stepwise: bool = False,
) -> pd.DataFrame:
    """Score every model on the same folds, and test each against the first.

    Parameters
    ----------
    models : dict
        Each model under its name. A model is built in, or anything with `fit(texts, labels)`
        and `predict(texts)`, such as your own class or a scikit-learn pipeline; it gets Series.
        Each fold fits a new copy. A copy that distinguishes texts before `fit` is refused: pass a
        new instance, or a factory (a class or a function) that is called for each fold. A factory
        also serves for a model that cannot be copied, or that needs no training.
    reviews : DataFrame
        With `text` and `label` columns.
    folds : int, or iterable of (train_indices, test_indices)
        A number of stratified folds that keep duplicates together, or row positions from any
        splitter, such as `GroupKFold().split(...)`. Duplicates of a test text leave training.
    seed : int
        The same seed gives the same folds.
    held_out : DataFrame, optional
        Fit on `reviews` and score on all of this, instead of on folds. Rows of `reviews` whose
        text is also in `held_out` are left out of training.
    stepwise : bool
        True tests each model against the one before it.

    Returns
    -------
    DataFrame
        One row per model, with these columns:

        - `reviews`, `accuracy` (a tie is wrong), its 95% interval `low` to `high`, `macro_f1`.
        - `wins`, `losses`: the distinct texts on which only this model, or only its baseline, is
          correct.
        - `difference` in accuracy from the baseline, from `difference_low` to `difference_high`.
        - `p_value`: McNemar's test of that difference, with Holm's correction for the number of
          models. `significant` means below 0.05. The difference's interval is not so corrected,
          and can exclude 0 for a difference that is not significant.

        `attrs` names the baseline (`against`), the `data` that was scored and the `training_data`.
        It also has the number of training rows `left_out`, summed over the folds, and
        `overlap_checked`, which is False if a factory's model distinguishes texts before `fit`.
        Those two are also columns if they differ from 0 and True.

    Notes
    -----
    Every row counts in an accuracy, but duplicates are one unit of evidence in the intervals and
    the test. On folds, each text also trains the models that predict the others, so both discount
    the evidence by a measured factor of 1.6. They describe new texts from the same groups and
    period: to see how much groups or periods differ, compare the rows of `cross_validate`.

    Examples
    --------
    >>> from nbhelpers import NaiveBayes, compare, load_reviews
    >>> models = {"smoothed": NaiveBayes(), "unsmoothed": NaiveBayes(alpha=0)}
    >>> results = compare(models, load_reviews("rotten_tomatoes"))
    >>> results[["accuracy", "significant"]].round(1)
                accuracy  significant
    smoothed         0.8        False
    unsmoothed       0.6         True
    """
    names, estimators = unpack_models(models)
    if held_out is None:
        corpus = build_corpus(reviews)
        splits = build_folds(corpus, folds, seed)
    elif isinstance(folds, Iterable):
        raise ValueError("Pass index pairs as folds, or a table as held_out, but not both.")
    else:
        corpus, split = build_holdout(reviews, held_out)
        require_matching_labels(held_out.label.unique().tolist(), reviews.label.unique().tolist())
        splits = [split]
    design_effect = FOLD_DESIGN_EFFECT if len(splits) > 1 else 1
    scores = [pool_scores(by_fold) for by_fold in run_splits(estimators, corpus, splits)]
    return attach_metadata(
        _build_paired_table(scores, stepwise, design_effect).set_axis(names),
        reviews if held_out is None else held_out,
        sum(split.left_out for split in splits),
        all(pooled.overlap_checked for pooled in scores),
        against="the one above" if stepwise else names[0],
        training_data=get_data_name(reviews),
    )


def _build_paired_table(scores: list[Scores], stepwise: bool, design_effect: float) -> pd.DataFrame:
    """Return each model's metrics and paired test. The first is compared with itself."""
    rows = []
    for index, current in enumerate(scores):
        baseline = scores[index - 1] if stepwise and index > 0 else scores[0]
        test = run_mcnemar_test(
            current.is_correct, baseline.is_correct, current.duplicate_ids, design_effect
        )
        rows.append(_summarize_scores(current, design_effect) | test)
    table = pd.DataFrame(rows)
    table.loc[1:, "p_value"] = apply_holm_correction(table.p_value.to_numpy()[1:])
    return table.assign(significant=table.p_value < 0.05)


def _summarize_scores(scores: Scores, design_effect: float) -> dict[str, float]:
    return summarize_accuracy(*scores.outcomes, design_effect) | {"macro_f1": scores.macro_f1}

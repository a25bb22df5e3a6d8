"""95% confidence intervals and paired tests.

Every row counts in an accuracy, but the unit of evidence is a distinct text: duplicates, and a text
that several splits test, are one cluster. A `design_effect` above 1 discounts the evidence further:
that many outcomes are worth one independent outcome.
"""

import numpy as np
lazy from scipy.special import betainc, stdtrit

type Outcomes = tuple[np.ndarray, np.ndarray]  # for each tested row: is_correct, duplicate id

Z = 1.959964  # the 97.5% quantile of the normal distribution
# In cross-validation each text trains the models that predict the others, so the outcomes are
# correlated. The guide has the simulation that measured this factor.
FOLD_DESIGN_EFFECT = 1.6


def compute_accuracy_interval(
    is_correct: np.ndarray,
    duplicate_ids: np.ndarray,
    design_effect: float = 1,
    extra_variance: float = 0,
) -> tuple[float, float]:
    """Return Wilson's interval for the accuracy, at Kish's effective sample size."""
    cluster_sizes, p = np.bincount(duplicate_ids).astype(float), float(is_correct.mean())
    n = float(cluster_sizes.sum() ** 2 / (cluster_sizes**2).sum()) / design_effect
    if 0 < p < 1:
        n = 1 / (1 / n + extra_variance / (p * (1 - p)))
    centre = (p + Z**2 / (2 * n)) / (1 + Z**2 / n)
    half_width = Z * (p * (1 - p) / n + Z**2 / (4 * n**2)) ** 0.5 / (1 + Z**2 / n)
    return max(0.0, min(p, centre - half_width)), min(1.0, max(p, centre + half_width))


def compute_difference_interval(
    outcomes: Outcomes, baseline: Outcomes, design_effect: float, extra_variance: float = 0
) -> dict[str, float]:
    """Return the difference in accuracy from `baseline`, and its interval."""
    difference = outcomes[0].mean() - baseline[0].mean()
    variance = design_effect * compute_difference_variance(outcomes, baseline) + extra_variance
    low, high = difference - Z * variance**0.5, difference + Z * variance**0.5
    return {
        "difference": difference,
        "difference_low": max(-1.0, low),
        "difference_high": min(1.0, high),
    }


def compute_difference_variance(outcomes: Outcomes, baseline: Outcomes) -> float:
    """Return the cluster-robust sampling variance of the difference in accuracy."""
    if outcomes[0] is baseline[0]:
        return 0.0
    id_count = max(outcomes[1].max(), baseline[1].max()) + 1
    residuals = _sum_residuals(outcomes, id_count) - _sum_residuals(baseline, id_count)
    # Agresti and Min's half a disagreement each way keeps the coverage on small samples.
    return (residuals**2).sum() + 1 / len(outcomes[0]) / len(baseline[0])


def _sum_residuals(outcomes: Outcomes, id_count: int) -> np.ndarray:
    is_correct, duplicate_ids = outcomes
    return np.bincount(duplicate_ids, is_correct - is_correct.mean(), id_count) / len(is_correct)


def compute_student_factor(run_count: int) -> float:
    """Return the factor on a variance from `run_count` runs that replaces Z by Student's t."""
    return (stdtrit(run_count - 1, 0.975) / Z) ** 2


def run_mcnemar_test(
    is_correct: np.ndarray,
    baseline: np.ndarray,
    duplicate_ids: np.ndarray,
    design_effect: float = 1,
) -> dict[str, float]:
    """Return the texts won and lost against `baseline`, the difference, and McNemar's p-value.

    Without duplicates the test is the exact one. With them, it counts rows as the difference does,
    and divides those counts by the clustering's design effect, as the interval does.
    """
    gains = np.bincount(duplicate_ids, is_correct.astype(int) - baseline)
    residuals = gains - np.bincount(duplicate_ids) * gains.sum() / len(is_correct)
    rows_won, rows_lost = gains[gains > 0].sum(), -gains[gains < 0].sum()
    p_value = 1.0
    if rows_won != rows_lost:
        variance = max((gains**2).sum(), (residuals**2).sum())
        rows_per_trial = design_effect * variance / (rows_won + rows_lost)
        fewer, more = sorted([rows_won / rows_per_trial, rows_lost / rows_per_trial])
        p_value = min(1.0, 2 * betainc(more, fewer + 1, 0.5))  # the binomial CDF
    interval = compute_difference_interval(
        (is_correct, duplicate_ids), (baseline, duplicate_ids), design_effect
    )
    counts = {"wins": int((gains > 0).sum()), "losses": int((gains < 0).sum())}
    return {**counts, **interval, "p_value": p_value}


def apply_holm_correction(p_values: np.ndarray) -> np.ndarray:
    """Return p-values adjusted to control the family-wise error rate."""
    order, adjusted = p_values.argsort(), np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)

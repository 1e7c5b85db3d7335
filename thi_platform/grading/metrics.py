"""How well probabilities of the five grades match true grades. Probabilities are (records, 5)."""

from typing import Any

import numpy as np

from thi_platform.assessment.distribution import median_grade
from thi_platform.domain.fleet import Floats, Ints
from thi_platform.domain.grades import BAD, GRADE_NAMES, GRADES

RELIABILITY_BINS = 10


def grade_of(probabilities: Floats) -> Ints:
    return median_grade(probabilities.cumsum(axis=1).T[:-1])


def base_rates(grades: Ints) -> Floats:
    """(5,) the forecast of someone who knows the grades' frequencies, and nothing about a unit."""
    return (grades[:, None] == GRADES).mean(axis=0)


def ranked_probability_scores(probabilities: Floats, truth: Ints) -> Floats:
    """(records,) the squared error of P(grade <= k), averaged over the four thresholds. 0 is perfect."""
    return ((probabilities.cumsum(axis=1) - (truth[:, None] <= GRADES))[:, :-1] ** 2).mean(axis=1)


def confusion(truth: Ints, predicted: Ints) -> Ints:
    """(5, 5) counts, with a row for each true grade."""
    counts = np.zeros((len(GRADES), len(GRADES)), int)
    np.add.at(counts, (truth - 1, predicted - 1), 1)
    return counts


def reliability(probabilities: Floats, truth: Ints) -> tuple[Floats, Floats, Ints]:
    """For bins of stated probability, over all five grades: the mean stated, the share that came true, the count."""
    stated, happened = probabilities.ravel(), (truth[:, None] == GRADES).ravel()
    bins = np.clip((stated * RELIABILITY_BINS).astype(int), 0, RELIABILITY_BINS - 1)
    counts = np.bincount(bins)
    used = counts > 0
    return (
        np.bincount(bins, stated)[used] / counts[used],
        np.bincount(bins, happened)[used] / counts[used],
        counts[used],
    )


def summary(probabilities: Floats, truth: Ints, predicted: Ints | None = None) -> dict[str, Any]:
    """`predicted` is the median grade unless it is given."""
    predicted = grade_of(probabilities) if predicted is None else predicted
    stated, observed, counts = reliability(probabilities, truth)
    return {
        "records": len(truth),
        "correct": int((predicted == truth).sum()),
        "within_one": int((np.abs(predicted - truth) <= 1).sum()),
        "bad": int((truth >= BAD).sum()),
        "bad_found": int(((truth >= BAD) & (predicted >= BAD)).sum()),
        "false_bad": int(((truth < BAD) & (predicted >= BAD)).sum()),
        "rps": round(float(ranked_probability_scores(probabilities, truth).mean()), 5),
        "calibration_error": round(float(np.average(np.abs(stated - observed), weights=counts)), 4),
        "confusion": confusion(truth, predicted).tolist(),
    }


def by_grade(probabilities: Floats, truth: Ints, predicted: Ints) -> dict[str, dict[str, float | None]]:
    """Precision, recall, F1 and the area under the ROC curve of each grade against the rest. None where undefined."""
    from sklearn.metrics import precision_recall_fscore_support, roc_auc_score

    figures = precision_recall_fscore_support(truth, predicted, labels=GRADES, zero_division=np.nan)[:3]
    areas = [
        roc_auc_score(truth == grade, probabilities[:, grade - 1]) if 0 < np.mean(truth == grade) < 1 else np.nan
        for grade in GRADES
    ]
    table = np.column_stack([*figures, areas]).round(4)
    names = ("precision", "recall", "f1", "auc")
    return {
        label: {name: None if np.isnan(value) else float(value) for name, value in zip(names, row, strict=True)}
        for label, row in zip(GRADE_NAMES, table, strict=True)
    }

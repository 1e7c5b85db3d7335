"""What a converged model must also show before it is activated."""

from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from thi_platform.domain.fleet import Floats, Ints
from thi_platform.domain.grades import BAD, GOOD, GRADES, MODERATE, VERY_BAD, VERY_GOOD
from thi_platform.domain.measurements import ABNORMAL
from thi_platform.evaluation.metrics import grade_of, ranked_probability_scores
from thi_platform.grading.inputs import severities
from thi_platform.grading.labelled import Labelled
from thi_platform.grading.model import GradingModel

CONFIDENCE = 0.95
NEGLIGIBLE_RPS = 0.002
"""Two runs of the sampler can differ by a steady hair, which a paired test would call significant."""
LEAST_CORRELATION = 0.2


class SafetyCase(NamedTuple):
    title: str
    values: dict[str, float]
    """Every other input is as new."""
    best: int
    worst: int = VERY_BAD


_GOOD_OIL = {"water_ppm": 8.0, "acidity_mgkoh_g": 0.01, "bdv_kv": 70, "df_pct": 0.03, "tdcg_ppm": 50}
_RUINED_OIL = {"water_ppm": 90.0, "acidity_mgkoh_g": 0.7, "bdv_kv": 18, "df_pct": 5}
_ARCING = {"h2_ppm": 2000.0, "c2h2_ppm": 500, "c2h4_ppm": 400, "ch4_ppm": 300, "c2h6_ppm": 40, "tdcg_ppm": 3600}
_DEFORMED = {
    **dict.fromkeys(("coil_displacement_verdict", "sfra_verdict", "winding_insulation_verdict"), float(ABNORMAL)),
    "impedance_deviation_pct": 6,
}

SAFETY_CASES = {
    "ageing": (
        # A strict grader errs on the safe side, and rejecting that model would leave a more lenient one in use.
        SafetyCase("a new unit", _GOOD_OIL | {"furan_ppm": 0.01}, VERY_GOOD, MODERATE),
        SafetyCase("8 ppm of furan in perfect oil", _GOOD_OIL | {"furan_ppm": 8}, BAD),
        SafetyCase("50 ppm of furan in perfect oil", _GOOD_OIL | {"furan_ppm": 50}, BAD),
        SafetyCase("ruined oil and 2 ppm of furan", _RUINED_OIL | {"furan_ppm": 2}, MODERATE),
    ),
    "condition": (
        SafetyCase("a new unit", {"water_ppm": 8, "tdcg_ppm": 50}, VERY_GOOD, GOOD),
        SafetyCase("an arcing unit", _ARCING, MODERATE),
        SafetyCase("deformed windings", _DEFORMED, MODERATE),
        SafetyCase("an arcing unit with deformed windings", _ARCING | _DEFORMED, BAD),
    ),
}


def check_safety(model: GradingModel) -> tuple[dict[str, int], list[str]]:
    """The grade of each fixed case, and an objection for each that is wrong."""
    grades, objections = {}, []
    for case in SAFETY_CASES[model.kind]:
        values = {name: np.full((1, 1), value) for name, value in case.values.items()}
        severity = np.nan_to_num(severities(model.inputs, values))
        grade = grades[case.title] = int(
            grade_of(model.posterior.probabilities(severity, len(model.posterior.draws)))[0]
        )
        if not case.best <= grade <= case.worst:
            objections.append(
                f"It gives grade {grade} to {case.title}, which must get {case.best} to {case.worst}: "
                "check the labels of such units."
            )
    return grades, objections


def label_objections(probabilities: Floats, grades: Ints) -> list[str]:
    """Shuffled or reversed labels teach a model to hedge, and on such labels hedging beats a sound model.

    `probabilities` are the candidate's for its own training records. Labels that are all alike show nothing either way.
    """
    expected = probabilities @ GRADES
    if not (np.ptp(grades) and np.ptp(expected) > 1e-6):
        return []
    result = stats.pearsonr(expected, grades, alternative="less")
    if result.confidence_interval(CONFIDENCE).high >= LEAST_CORRELATION:
        return []
    return [
        f"The labels do not get worse as the test results do (the correlation is {result.statistic:.2f}): "
        "check that they run from 1 (best) to 5, and that each is on the right unit and date."
    ]


def compare(holdout: Labelled, candidate: Floats, rival: Floats) -> dict[str, Any]:
    """A paired test on ranked probability scores, from each model's probabilities. Each unit counts once."""
    _, owner, records = np.unique(holdout.unit_id, return_inverse=True, return_counts=True)
    ours, theirs = (
        np.bincount(owner, ranked_probability_scores(each, holdout.grade)) / records for each in (candidate, rival)
    )
    noise = stats.t.ppf(CONFIDENCE, len(records) - 1) * stats.sem(ours - theirs)
    figures = {"rps": ours.mean(), "rival_rps": theirs.mean(), "noise": max(noise, NEGLIGIBLE_RPS)}
    return {"units": len(records)} | {name: round(float(value), 5) for name, value in figures.items()}


def comparison_objections(comparison: dict[str, Any], against_active: bool) -> list[str]:
    """A model must be no worse than the active one. The first of its kind must beat knowing nothing about a unit."""
    ours, theirs, noise = (comparison[name] for name in ("rps", "rival_rps", "noise"))
    scores = f"On {comparison['units']} held-out units its ranked probability score is {ours:.3f}"
    if against_active and ours > theirs + noise:
        return [f"{scores}, worse than the active model's {theirs:.3f} by more than noise ({noise:.3f})."]
    if not against_active and ours >= theirs:
        return [f"{scores}, no better than the {theirs:.3f} of giving every unit the grades' frequencies."]
    return []

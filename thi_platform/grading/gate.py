"""What a converged model must also show before it is activated."""

from typing import Any, NamedTuple

import numpy as np

from thi_platform.domain.fleet import Floats
from thi_platform.domain.grades import BAD, GOOD, MODERATE, VERY_BAD, VERY_GOOD
from thi_platform.domain.measurements import ABNORMAL
from thi_platform.grading.inputs import severities
from thi_platform.grading.labelled import Labelled
from thi_platform.grading.metrics import grade_of, ranked_probability_scores
from thi_platform.grading.model import GradingModel

SAMPLING_HAIR = 0.002
"""Two short runs of the sampler can differ by this in RPS. A tie between refits goes to the one with newer labels."""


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
        grade = grades[case.title] = int(grade_of(model.posterior.probabilities(severity, len(model.posterior)))[0])
        if not case.best <= grade <= case.worst:
            objections.append(
                f"It gives grade {grade} to {case.title}, which must get {case.best} to {case.worst}: "
                "check the labels of such units."
            )
    return grades, objections


def compare(records: Labelled, candidate: Floats, rival: Floats) -> dict[str, Any]:
    """Mean ranked probability scores, and the standard error of their difference. Each unit counts once."""
    _, owner, counts = np.unique(records.unit_id, return_inverse=True, return_counts=True)
    ours, theirs = (
        np.bincount(owner, ranked_probability_scores(each, records.grade)) / counts for each in (candidate, rival)
    )
    figures = {"rps": ours.mean(), "rival_rps": theirs.mean(), "noise": (ours - theirs).std() / np.sqrt(len(counts))}
    return {"units": len(counts)} | {name: round(float(value), 5) for name, value in figures.items()}


def base_rate_objections(comparison: dict[str, Any]) -> list[str]:
    """It must win by more than a standard error, or labels drawn from a hat would often pass."""
    ours, theirs, noise = (comparison[name] for name in ("rps", "rival_rps", "noise"))
    if ours < theirs - noise:
        return []
    cure = "Check that they run from 1 (best) to 5, that each is on the right unit and date, and that the tests behind "
    cure = cure + "them are loaded." if theirs else "They are all the same: grade some better or worse units too."
    return [
        f"The labels cannot be predicted from the inputs. On {comparison['units']} unseen units the ranked probability "
        f"score is {ours:.3f}, not clearly under the {theirs:.3f} of giving every unit the base rates. {cure}"
    ]


def active_objections(comparison: dict[str, Any]) -> list[str]:
    ours, theirs = comparison["rps"], comparison["rival_rps"]
    if ours < theirs + (SAMPLING_HAIR if comparison["refitted"] else 0):
        return []
    return [
        f"On {comparison['units']} unseen units its ranked probability score is {ours:.3f}, "
        f"no better than the active model's {theirs:.3f}."
    ]

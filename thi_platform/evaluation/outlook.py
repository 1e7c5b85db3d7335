"""The back-test of the outlook, beside the rankings that engineers have without it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from thi_platform.assessment.grade import Models, assess
from thi_platform.domain.fleet import Bools, Fleet, Floats, Ints, to_dates
from thi_platform.errors import InvalidError
from thi_platform.outlook.cases import Cases, in_batches
from thi_platform.outlook.fitting import refit
from thi_platform.outlook.history import FAULT_PPM
from thi_platform.outlook.model import Forecaster
from thi_platform.outlook.shipped import never_fitted_on
from thi_platform.outlook.skill import Ranking, brier_skill
from thi_platform.outlook.training import by_folds
from thi_platform.planning.cnaim.oil import gas_score
from thi_platform.standards.limits import Limits

IN_TIME, BY_FOLDS, SHIPPED = "outlook, cut in time", "outlook, by folds of units", "outlook, shipped alone"
STANDARDS = ("IEEE status", "energy intensity", "CNAIM gas score")
NEARNESS = "nearness"
CUTS, FOLDS, RESAMPLES = 9, 5, 500
# Dukarm's normalised energy intensity: each gas's heat of formation in kJ/mol, over a molar volume in mL.
_KJ_PER_MOL = {"ch4_ppm": 77.7, "c2h6_ppm": 93.5, "c2h4_ppm": 104.1, "c2h2_ppm": 278.3}
_MOLAR_VOLUME = 22_400
_ROWS_GRADED_AT_ONCE = 100_000

Figure = Callable[[Floats], float]
"""Of the number of times that each case is counted."""


@dataclass(frozen=True)
class BackTest:
    figures: dict[str, Any]
    unit: Ints
    fault: Bools
    scores: dict[str, Floats]
    """Each ranking's score for every case. The outlook's are its two-year probabilities."""


def cut_in_time(fleet: Fleet, cases: Cases, shipped: Forecaster, cuts: Ints) -> Floats:
    """(horizons, cases) each case's forecast from a refit on the fleet as it stood at the last cut before it."""
    chance = shipped.predict(cases.history)
    for cut in np.sort(cuts):
        later, known = cases.history.day > cut, Cases.of(fleet.select(np.arange(len(fleet)), cut))
        chance[:, later] = refit(known, shipped).predict(cases.history[later])
    return chance


def back_test(fleet: Fleet, models: Models, limits: Limits, window_days: int, seed: int, cut: int | None) -> BackTest:
    """With a `cut`, one refit on that day is tested on later samples. Otherwise there are CUTS, and all count."""
    cases, (shipped, left_out) = Cases.of(fleet), never_fitted_on(fleet)
    tested = cases.counts & (cases.history.day > (-np.inf if cut is None else cut))
    fault, unit = cases.fault[-1, tested[-1]], cases.unit[tested[-1]]
    if fault.all() or not fault.any():
        raise InvalidError(
            f"The history has {len(fault):,} gas samples{'' if cut is None else ' after the cut'} whose next two years "
            f"are known, and a fault followed {fault.sum():,}. A back-test needs some with a fault and some without."
        )
    shares = np.arange(1, CUTS + 1) / (CUTS + 1)
    cuts = np.unique(np.quantile(cases.history.day, shares).astype(int)) if cut is None else np.array([cut])
    forecasts = {
        IN_TIME: cut_in_time(fleet, cases, shipped, cuts),
        BY_FOLDS: by_folds(cases, shipped, FOLDS, seed),
        SHIPPED: shipped.predict(cases.history),
    }
    scores = {name: chance[-1, tested[-1]] for name, chance in forecasts.items()}
    scores |= _baselines(fleet, cases.row[tested[-1]], models, limits, window_days)
    measures = _measures(scores, fault)
    weights = resampled_by_unit(unit, fault, seed)
    rankings = {name: {key: _with_interval(f, weights) for key, f in each.items()} for name, each in measures.items()}
    for name, chance in forecasts.items():
        rankings[name]["first_year"] = _first_year(chance[0, tested[0]], cases.fault[0, tested[0]])
    figures = {
        "cases": len(fault),
        "faults": int(fault.sum()),
        "units": len(np.unique(unit)),
        "units_with_a_fault": len(np.unique(unit[fault])),
        "cuts": to_dates(cuts).astype(str).tolist(),
        "shipped_parameters_fitted_without": left_out,
        "rankings": rankings,
    }
    return BackTest(figures, unit, fault, scores)


def resampled_by_unit(unit: Ints, fault: Bools, seed: int) -> Floats:
    """(resamples + 1, cases) how often each case counts: once in the first row, then as often as its unit is drawn."""
    units, owner = np.unique(unit, return_inverse=True)
    drawn = np.random.default_rng(seed).multinomial(len(units), np.full(len(units), 1 / len(units)), RESAMPLES)
    weights = np.vstack([np.ones(len(units)), drawn]).astype(np.float32)[:, owner]
    return weights[weights[:, fault].any(axis=1) & weights[:, ~fault].any(axis=1)]


def energy_intensity(ppm: dict[str, Floats]) -> Floats:
    """kJ/kL"""
    return np.nansum([ppm[gas] * heat for gas, heat in _KJ_PER_MOL.items()], axis=0) / _MOLAR_VOLUME


def _baselines(fleet: Fleet, rows: Ints, models: Models, limits: Limits, window_days: int) -> dict[str, Floats]:
    """Each from the unit as it stood on the day of the sample."""
    parts = []
    for batch in in_batches(fleet, rows, _ROWS_GRADED_AT_ONCE):
        graded = assess(fleet.at_rows(batch), models, limits, window_days)
        ppm = graded.state.last
        standards = (graded.findings.diagnostics["dga_status"], energy_intensity(ppm), gas_score(ppm))
        nearness = np.fmax.reduce([ppm[gas] / limit for gas, limit in FAULT_PPM.items()])
        parts.append(np.array([*standards, nearness, graded.scores["health_index"]], float))
    return dict(zip((*STANDARDS, NEARNESS, "health_index"), np.nan_to_num(np.hstack(parts)), strict=True))


def _measures(scores: dict[str, Floats], fault: Bools) -> dict[str, dict[str, Figure]]:
    ranked = {name: Ranking(score, fault) for name, score in scores.items()}
    best = max(STANDARDS, key=lambda name: ranked[name].average_precision())

    def of(name: str) -> dict[str, Figure]:
        ranking, score = ranked[name], scores[name]
        figures: dict[str, Figure] = {
            "average_precision": ranking.average_precision,
            "caught_in_top_tenth": ranking.caught_in_top_tenth,
        }
        if name not in (IN_TIME, BY_FOLDS, SHIPPED):
            return figures
        return figures | {
            "brier_skill": lambda weight: brier_skill(score, fault, weight),
            "expected_over_seen": lambda weight: float(weight @ score / (weight @ fault)),
            "times_best_standard": lambda w: ranking.average_precision(w) / ranked[best].average_precision(w),
            "times_nearness": lambda w: ranking.average_precision(w) / ranked[NEARNESS].average_precision(w),
        }

    return {name: of(name) for name in scores}


def _with_interval(figure: Figure, weights: Floats) -> dict[str, float]:
    values = [figure(weight) for weight in weights]
    low, high = np.quantile(values, [0.05, 0.95]).round(4).tolist()
    return {"value": round(values[0], 4), "low": low, "high": high}


def _first_year(chance: Floats, fault: Bools) -> dict[str, float]:
    figures = {"cases": len(fault), "faults": int(fault.sum()), "expected_faults": round(float(chance.sum()), 1)}
    if fault.any() and not fault.all():
        figures["average_precision"] = round(Ranking(chance, fault).average_precision(), 4)
        figures["brier_skill"] = round(brier_skill(chance, fault), 4)
    return figures

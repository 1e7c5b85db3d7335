"""Refitting the outlook on a fleet's own history, and the gate that it must pass."""

import numpy as np

from thi_platform.artefacts import Candidate
from thi_platform.domain.fleet import Floats
from thi_platform.outlook.cases import Cases
from thi_platform.outlook.fitting import refit
from thi_platform.outlook.model import TERMS, Forecaster
from thi_platform.outlook.skill import Ranking, log_loss

_GATE_FOLDS = 3
# The active model has seen most of the cases that the new one is tested blind on, so a tie must pass.
_MOST_LOSS, _LEAST_PRECISION = 1.05, 0.8
# With fewer faults than this, average precision is mostly luck.
_FEWEST_FAULTS_TO_RANK = 20


def by_folds(cases: Cases, shipped: Forecaster, folds: int, seed: int) -> Floats:
    """(horizons, cases) each case's forecast from a refit that saw nothing of its unit."""
    units, owner = np.unique(cases.unit, return_inverse=True)
    fold = np.random.default_rng(seed).permutation(len(units))[owner] % folds
    chance = np.empty(cases.counts.shape)
    for number in np.unique(fold):
        chance[:, fold == number] = refit(cases[fold != number], shipped).predict(cases.history[fold == number])
    return chance


def train_outlook(cases: Cases, shipped: Forecaster, active: Forecaster | None, seed: int) -> Candidate:
    """Always from the shipped parameters, so that no week's samples are counted twice."""
    tested = cases.teaches[-1]
    fault = cases.fault[-1, tested]
    forecasts = {"refitted": by_folds(cases, shipped, _GATE_FOLDS, seed), "shipped": shipped.predict(cases.history)}
    if active:
        forecasts["active"] = active.predict(cases.history)
    figures: dict[str, float] = {"faults": int(fault.sum())}
    for name, each in forecasts.items():
        chance = each[-1, tested]
        figures |= {f"{name}_log_loss": log_loss(chance, fault), f"{name}_expected_faults": float(chance.sum())}
        if fault.sum() >= _FEWEST_FAULTS_TO_RANK:
            figures[f"{name}_average_precision"] = Ranking(chance, fault).average_precision()
    objections = [text for rival in list(forecasts)[1:] for text in _objections(figures, rival)]
    model = refit(cases, shipped)
    weights = dict(zip(TERMS, model.weights.round(3).tolist(), strict=True))
    diagnostics = {"weights": weights, "calibration": model.calibration.round(3).tolist()}
    validation = {name: round(figure, 4) for name, figure in figures.items()}
    return Candidate(
        "outlook", model.artefact, cases.data_hash, len(fault), {"seed": seed}, diagnostics, validation, objections
    )


def _objections(figures: dict[str, float], rival: str) -> list[str]:
    objections = []
    new, old = (figures[f"{name}_log_loss"] for name in ("refitted", rival))
    if not new <= old * _MOST_LOSS:
        objections.append(f"On units that it had not seen its log loss is {new:.3f}; the {rival} model's is {old:.3f}.")
    new, old = (figures.get(f"{name}_average_precision", 0) for name in ("refitted", rival))
    if new < old * _LEAST_PRECISION:
        objections.append(f"Its average precision is {new:.2f}; the {rival} model's is {old:.2f}.")
    return objections

"""A new imputer must beat the population priors and keep up with the active one, on units that it has not seen."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from thi_platform.domain.fleet import Fleet
from thi_platform.domain.state import current_state
from thi_platform.imputation.examples import blank, choose_hidden
from thi_platform.imputation.imputer import Imputer
from thi_platform.imputation.scales import AGE, to_scale

# Two trainings on the same data differ by about 2%, and the active imputer may have trained on some of these units.
TOLERANCE = 1.05
LEAST_COVERAGE = 0.8


def judge(
    candidate: Imputer, active: Imputer | None, cases: Fleet, window_days: int, rng: np.random.Generator
) -> tuple[dict[str, Any], list[str]]:
    """Figures for the candidate and its rivals on the same hidden values, and the objections to it."""
    columns = [column for column in candidate.network.columns if column[0] != AGE] if candidate.network else []
    names = [name for name, _, _ in columns]
    truth = current_state(cases, window_days).value
    hidden = dict(zip(names, choose_hidden(names, ~np.isnan([truth[name] for name in names]), rng), strict=True))
    blanked = blank(cases, hidden, window_days)
    state = current_state(blanked, window_days)
    rivals = {"candidate": candidate, "priors": replace(candidate, network=None, widths={}), "active": active}
    beliefs = {title: imputer.impute(blanked, state, names) for title, imputer in rivals.items() if imputer}
    asked = {name: np.all([hidden[name], *(b.imputed[name] for b in beliefs.values())], axis=0) for name in names}

    def cells(values: dict[str, Any]) -> Any:
        return np.concatenate([to_scale(name, values[name][asked[name]]) / spread for name, _, spread in columns])

    answers = cells(truth)
    if not len(answers):
        return {}, ["No held-out unit had a value to check it on."]
    figures: dict[str, Any] = {
        title: _figures(answers, [cells(b.low), cells(b.value), cells(b.high)]) for title, b in beliefs.items()
    }
    return figures | {"hidden_values": len(answers)}, _objections(figures)


def _figures(truth: Any, quantiles: Sequence[Any]) -> dict[str, float]:
    low, median, high = errors = truth - np.array(quantiles)
    return {
        "loss": float(np.mean(errors * (np.array([[0.05], [0.5], [0.95]]) - (errors < 0)))),
        "error": float(np.abs(median).mean()),
        "coverage": float(np.mean((low > -1e-6) & (high < 1e-6))),
    }


def _objections(figures: dict[str, dict[str, float]]) -> list[str]:
    new, objections = figures["candidate"], []
    for rival, title, allowed in (("priors", "the population priors", 1), ("active", "the active imputer", TOLERANCE)):
        if rival in figures and not new["loss"] <= allowed * figures[rival]["loss"]:
            objections.append(
                f"On held-out units its loss is {new['loss']:.3f}, against {figures[rival]['loss']:.3f} for {title}."
            )
    if not new["coverage"] >= LEAST_COVERAGE:
        objections.append(f"Its 90% intervals hold only {new['coverage']:.0%} of held-out values.")
    return objections

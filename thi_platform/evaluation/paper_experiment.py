"""The experiment of the wide-and-deep paper, as published: it trains on noised copies of the records that it tests."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from thi_platform.domain.fleet import Fleet, Floats, Ints
from thi_platform.domain.state import current_state
from thi_platform.errors import InvalidError
from thi_platform.evaluation import grading_plots as plot
from thi_platform.grading.definition import Problem
from thi_platform.grading.inputs import AGEING
from thi_platform.grading.labelled import given_grades
from thi_platform.grading.metrics import by_grade, grade_of, summary
from thi_platform.grading.metropolis import Schedule, sample_metropolis
from thi_platform.grading.observations import OBJECTIVES, Observations
from thi_platform.grading.priors import vague_prior
from thi_platform.grading.reading import for_models
from thi_platform.grading.sampling import Effort, diagnose, sample

WARNING = (
    "This protocol tests on its own training units: the models learn from noised copies of the records that they are "
    "scored on. `thi evaluate ageing` gives the figures for unseen units."
)
COPIES = 200
NOISE = 0.05
PREDICTIVE_DRAWS = 1000
_FEWEST_RECORDS = 5


@dataclass(frozen=True)
class Table:
    unit_id: list[str]
    values: Floats
    """(6, records) in physical units."""
    grade: Ints


def complete_records(fleet: Fleet, window_days: int) -> Table:
    """The graded records that have all six inputs, each by the method that the table uses most."""
    grade = given_grades(fleet, "ageing")
    rows = np.flatnonzero(~np.isnan(grade))
    known = current_state(for_models(fleet).at_rows(rows), window_days).value
    values = np.array([known[min(entry.sources, key=lambda name: np.isnan(known[name]).sum())] for entry in AGEING])
    complete = ~np.isnan(values).any(axis=0)
    rows = rows[complete]
    if not _FEWEST_RECORDS <= len(rows) <= COPIES:
        raise InvalidError(
            f"The experiment takes {_FEWEST_RECORDS} to {COPIES} records that have an ageing_grade and all of "
            f"{', '.join(entry.title for entry in AGEING)}. There are {len(rows)}. Try `thi evaluate ageing`."
        )
    return Table(fleet.units["unit_id"].iloc[fleet.unit[rows]].tolist(), values[:, complete], grade[rows].astype(int))


def augment(table: Table, random: np.random.Generator) -> tuple[Floats, Ints]:
    """Equation 22. Every record is copied about equally often."""
    copied = random.permutation(np.arange(COPIES) % len(table.grade))
    noise = random.normal(0, NOISE * table.values.std(axis=1, keepdims=True), (len(table.values), COPIES))
    return np.maximum(table.values[:, copied] + noise, 0), table.grade[copied]


def min_max(values: Floats, over: Floats) -> Floats:
    """Equation 23, with the range of `over`. An input that never varies becomes 0."""
    span = np.ptp(over, axis=1, keepdims=True)
    return (values - over.min(axis=1, keepdims=True)) / np.where(span > 0, span, 1)


def run_experiment(
    table: Table,
    sampler: Effort | Schedule,
    fusion_penalty: float,
    unit: str | None,
    seed: int,
    progress: Callable[[str], None] = lambda step: None,
) -> tuple[dict[str, Any], dict[str, bytes]]:
    """The figures, and the plots by name. `unit` gets the box plot; by default the best graded one does."""
    if unit is not None and unit not in table.unit_id:
        raise InvalidError(f"No complete, graded record belongs to unit {unit!r}. Check --unit against the file.")
    logging.getLogger("pymc").setLevel(logging.WARNING)
    shown = int(table.grade.argmin()) if unit is None else table.unit_id.index(unit)
    copies, copied_grades = augment(table, np.random.default_rng(seed))
    everything = np.hstack([copies, table.values])
    training, tested = Observations.of(min_max(copies, everything), copied_grades), min_max(table.values, everything)
    prior = vague_prior(fusion_penalty)

    models: dict[str, Any] = {}
    probabilities = {}
    for name in ("wide", "deep", "joint"):
        progress(f"Sampling the {name} model")
        problem = Problem(prior, training, OBJECTIVES[name])
        if isinstance(sampler, Effort):
            chains = sample(problem, sampler, seed)
        else:
            chains = sample_metropolis(problem, sampler, seed)
        posterior = problem.posterior(chains.variables)
        each = probabilities[name] = posterior.probabilities(tested[:, :, None], len(posterior))
        models[name] = summary(each, table.grade) | {
            "by_grade": by_grade(each, table.grade, grade_of(each)),
            "diagnostics": diagnose(chains, posterior, training),
        }

    progress("Drawing from the posterior predictive distribution")
    fusion = posterior.weights["fusion"].ravel()
    spread = posterior[np.linspace(0, len(posterior) - 1, PREDICTIVE_DRAWS).astype(int)]
    cumulative = spread.cumulative(tested[:, :, None], PREDICTIVE_DRAWS)
    replicated = plot.replicated_grades(cumulative, seed)
    low, high = np.quantile(fusion, [0.05, 0.95]).tolist()
    figures = {
        "protocol": WARNING,
        "sampler": {"name": "nuts" if isinstance(sampler, Effort) else "metropolis"} | vars(sampler),
        "records": len(table.grade),
        "copies": COPIES,
        "models": models,
        "fusion_weight": {"mean": round(float(fusion.mean()), 3), "low": round(low, 3), "high": round(high, 3)},
        "posterior_predictive_agreement": round(float((replicated == table.grade).mean()), 3),
    }
    by_draw = np.diff(cumulative[:, shown].T, prepend=0, append=1)
    plots = {
        "confusion": plot.confusions({name: each["confusion"] for name, each in models.items()}),
        "scores_by_grade": plot.scores_by_grade({name: each["by_grade"] for name, each in models.items()}),
        "roc": plot.roc_curves(probabilities, table.grade),
        "fusion_weight": plot.fusion_weight(fusion),
        "unit_probabilities": plot.unit_probabilities(by_draw, f"{table.unit_id[shown]}, graded {table.grade[shown]}"),
        "posterior_predictive": plot.predictive_check(replicated, table.grade),
    }
    return figures, plots

"""Made-up records and models for the grading tests."""

from dataclasses import replace

import numpy as np
import pandas as pd

from thi_platform.domain.fleet import Fleet
from thi_platform.grading.definition import Problem
from thi_platform.grading.inputs import INPUTS, severities
from thi_platform.grading.labelled import labelled_records
from thi_platform.grading.metrics import grade_of
from thi_platform.grading.model import GradingModel
from thi_platform.grading.observations import OBJECTIVES, Observations
from thi_platform.grading.parameters import NOISE_SCALE
from thi_platform.grading.priors import informed_prior
from thi_platform.grading.probes import probe_severities
from thi_platform.grading.ramps import Ramps
from thi_platform.imputation.imputer import Imputer
from thi_platform.simulation.fleet import simulate

HEALTHY = {"water_ppm": 8, "acidity_mgkoh_g": 0.01, "bdv_kv": 70, "df_pct": 0.03, "tdcg_ppm": 50, "furan_ppm": 0.01}


def simulated(units, seed, kind="ageing"):
    return labelled_records(simulate(units, seed, samples=2, graded=1.0).fleet(), Imputer.untrained(), kind, 90)


def from_rows(rows, kind="ageing"):
    frame = pd.DataFrame(rows).assign(sampled_on=lambda rows: pd.to_datetime(rows["sampled_on"]))
    return labelled_records(Fleet.from_frames(frame), Imputer.untrained(), kind, 90)


def regraded(labelled, grade):
    return replace(labelled, grade=np.broadcast_to(grade, len(labelled)), index=np.full(len(labelled), np.nan))


def probabilities(model, values):
    severity = severities(model.inputs, {name: np.full((1, 1), value) for name, value in values.items()})
    return model.posterior.probabilities(np.nan_to_num(severity), len(model.posterior))


def grade(model, values):
    return grade_of(probabilities(model, values))[0]


def problem(kind, head, objective="joint", records=70):
    """Labels of every grade, with and without an index and doubt, and a step in the first input."""
    random = np.random.default_rng(0)
    severity, grades = probe_severities(INPUTS[kind], records).astype(float), np.arange(records) % 5 + 1
    indexed = (random.random(records) < 0.5) & (head == "monotone")
    index = np.where(indexed, (grades - random.random(records)) / 5, np.nan)
    doubt = random.uniform(-0.03, 0.03, severity.shape).clip(0)
    prior = informed_prior(INPUTS[kind], head, Ramps.of([(0, 0.5, 0.1)]), severity / 2)
    return Problem(prior, Observations.of(severity, grades, index, doubt=doubt), OBJECTIVES[objective])


def variables(posed, draws, spread=1.0):
    """Draws from the prior, widened by `spread`."""
    random = np.random.default_rng(1)
    noise = NOISE_SCALE * np.abs(random.standard_cauchy((draws, 2)))
    return {"normals": random.normal(0, spread, (draws, posed.prior.table.shape[1])), "noise": noise}


def from_prior(kind, head="monotone", draws=40, spread=1.0):
    posed = problem(kind, head)
    posterior = posed.posterior(variables(posed, draws, spread))
    return GradingModel(kind, INPUTS[kind], posterior, np.zeros((2, len(INPUTS[kind])), np.float32))

"""Made-up records and models for the grading tests."""

from dataclasses import replace

import numpy as np
import pandas as pd

from thi_platform.domain.fleet import Fleet
from thi_platform.evaluation.metrics import grade_of
from thi_platform.grading.inputs import INPUTS, severities
from thi_platform.grading.labelled import labelled_records
from thi_platform.grading.model import GradingModel
from thi_platform.grading.observations import OBJECTIVES, Observations
from thi_platform.grading.priors import informed_prior
from thi_platform.grading.probes import probe_severities
from thi_platform.grading.sampling import Chains, posterior_of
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
    return model.posterior.probabilities(np.nan_to_num(severity), len(model.posterior.draws))


def grade(model, values):
    return grade_of(probabilities(model, values))[0]


def problem(kind, head, objective="joint", records=70):
    """Labels of every grade, with and without an index, a weight and doubt."""
    random = np.random.default_rng(0)
    severity, grades = probe_severities(INPUTS[kind], records).astype(float), np.arange(records) % 5 + 1
    indexed = (random.random(records) < 0.5) & (head == "monotone")
    index = np.where(indexed, (grades - random.random(records)) / 5, np.nan)
    weight, doubt = random.uniform(0.2, 1, records), random.uniform(-0.3, 0.3, records).clip(0)
    observations = Observations.of(severity, grades, index, weight, doubt)
    return informed_prior(INPUTS[kind], head), observations, OBJECTIVES[objective]


def from_prior(kind, head="monotone", draws=40, spread=1.0):
    """A model whose draws come from the prior, widened by `spread`."""
    prior, observations, objective = problem(kind, head)
    normals = np.random.default_rng(1).normal(0, spread, (1, draws, len(prior.centre)))
    posterior = posterior_of(Chains(normals, 0, 0), prior, observations, objective)
    return GradingModel(kind, posterior, np.zeros((2, prior.inputs), np.float32))

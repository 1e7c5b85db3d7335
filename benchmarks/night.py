"""A full night beside the plain script: whole processes, on one database, with the same model and number of draws."""

import json
import sys
from dataclasses import replace
from typing import Any

import numpy as np

from benchmarks import plain_night
from benchmarks.fleets import AS_OF, Home, simulated_home
from thi_platform.artefacts import Candidate
from thi_platform.assessment.grade import DRAWS
from thi_platform.grading.definition import Problem
from thi_platform.grading.fitting import Recipe, pose
from thi_platform.grading.inputs import AGEING, columns
from thi_platform.grading.labelled import labelled_records
from thi_platform.grading.model import GradingModel, reference_model
from thi_platform.grading.sampling import Effort, sample
from thi_platform.hosting.database import connect
from thi_platform.imputation.imputer import Imputer
from thi_platform.simulation.fleet import simulate
from thi_platform.store.models import add_model
from thi_platform.store.runs import read_published

UNITS = 100_000
# The imputers differ, and only thi puts imputed values through the limits, so some final grades differ too.
_AGREEMENT = """
    SELECT avg((ours.grade = theirs.grade)::int),
        avg((ours.ageing_grade = theirs.ageing_grade)::int) FILTER (WHERE evidence = 'complete'),
        count(*) FILTER (WHERE ours.limits_grade <> theirs.limits_grade), count(*)
    FROM thi.fleet_health ours JOIN plain.fleet_health theirs USING (unit_id)"""
_SAME = {
    "findings": "sum(hashtext(text))",
    "components": "count(*)",
    "outlooks": "sum(round(p_gas_fault_2y::numeric, 4))",
    "tasks": "count(*) FILTER (WHERE task = 'sample_gas')",
    "risks": "sum(round(main_score::numeric, 4))",
}


def run(seed: int, units: int = UNITS) -> list[dict[str, Any]]:
    with simulated_home(units, seed) as home:
        first = home.night()
        prepared = home.settings.home / "plain.pickle"
        plain_night.prepare(home.settings, AS_OF, _share_a_model(home, seed), prepared)
        ours = home.full_night()
        home.settle()
        plain = home.timed(sys.executable, "-m", "benchmarks.plain_night", prepared)
        ((same, same_if_complete, other_floors, compared),) = home.query(_AGREEMENT)
        unlike = [
            table for table, figure in _SAME.items()
            if home.query(f"SELECT {figure} FROM thi_data.{table}") != home.query(f"SELECT {figure} FROM plain.{table}")
        ]  # fmt: skip
    if compared != units or other_floors or same_if_complete < 0.995 or unlike:
        raise AssertionError(f"The two nights disagree: {compared=}, {other_floors=}, {same_if_complete=}, {unlike=}")
    stages = ", ".join(f"{stage} {seconds} s" for stage, seconds in json.loads(plain.output).items())
    note = (
        f"the same floors, the same model grade for {same_if_complete:.1%} of units with every input, "
        f"and the same final grade for {same:.1%} of all; the peer spends "
        f"{stages}; thi's first night, which trains the imputer, takes {first.seconds:.0f} s; "
        f"CPU time {ours.cpu_seconds:.0f} s against {plain.cpu_seconds:.0f} s"
    )
    timings = {"ours_seconds": ours.seconds, "peer_seconds": plain.seconds}
    return [
        {"work": f"A full night, {units:,} units", "peer": "the plain script", "target": 10, "note": note} | timings
    ]


def _share_a_model(home: Home, seed: int) -> tuple[Problem, list[dict[str, np.ndarray]]]:
    """Activates a posterior whose draws PyMC can use too, and returns its problem and those draws."""
    labelled = labelled_records(simulate(200, seed, samples=2, graded=1.0).fleet(), Imputer.untrained(), "ageing", 90)
    # The plain script imputes the model's own inputs alone, and only once.
    own = {name: each if name in columns(AGEING) else each * np.nan for name, each in labelled.known.items()}
    inputs, problem = pose(replace(labelled, known=own), Recipe("monotone", seed))
    drawn = sample(problem, Effort(chains=1, draws=DRAWS), seed).variables
    model = GradingModel("ageing", inputs, problem.posterior(drawn), reference_model().seen)
    with connect(home.settings) as db:
        candidate = Candidate("ageing", model.artefact, "benchmark", len(labelled), {}, {}, {}, [])
        add_model(db, read_published(db).run_id, candidate, "For the benchmark.", {})
    return problem, [{name: each[draw] for name, each in drawn.items()} for draw in range(DRAWS)]

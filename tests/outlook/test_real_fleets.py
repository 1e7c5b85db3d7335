"""The figures that docs/outlook.md publishes."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from thi_platform.assessment.grade import Models, assess
from thi_platform.evaluation.outlook import BY_FOLDS, IN_TIME, SHIPPED, back_test
from thi_platform.grading.model import reference_model
from thi_platform.imputation.imputer import Imputer
from thi_platform.intake.fleet_files import read_fleet_file
from thi_platform.intake.profile import parse_profile
from thi_platform.outlook.forecast import forecast
from thi_platform.outlook.shipped import fit_shipped, shipped_forecaster
from thi_platform.planning.schedule import Schedule
from thi_platform.planning.work_list import plan_work
from thi_platform.settings import Settings
from thi_platform.standards.limits import load_limits

PAGE = (Path(__file__).parents[2] / "docs" / "outlook.md").read_text(encoding="utf-8")
NAMES = ("toa4", "transmission")
PROFILE = """
blank_gas = "not detected"
columns = { Voltage = "rated_kv", CAP = "ignore", RESISTIVITY = "ignore", TAN_DELTA = "df_90c_pct" }
units = { FURAN_2FAL = "ppb", TAN_DELTA = "fraction" }
"""
MODELS = Models(Imputer.untrained(), reference_model())


@pytest.fixture(scope="module")
def fleets(reference_data):
    return {
        "toa4": read_fleet_file(sorted((reference_data / "toa4").glob("*.csv"))),
        "transmission": read_fleet_file(reference_data / "transmission-fleet.csv", parse_profile(PROFILE)),
    }


def published(label, name):
    """The numbers in that row's cell for that fleet."""
    (row,) = re.findall(rf"^\| {re.escape(label)} \|(.*)\|$", PAGE, re.MULTILINE | re.IGNORECASE)
    return [float(number) for number in re.findall(r"-?\d+\.\d+", row.split("|")[NAMES.index(name)])]


@pytest.mark.parametrize("name", NAMES)
def test_the_back_test_gives_the_published_figures_from_parameters_fitted_elsewhere(fleets, name):
    figures = back_test(fleets[name], MODELS, load_limits(), 90, 0, None).figures
    assert figures["shipped_parameters_fitted_without"] == name
    rankings = figures["rankings"]
    for label, found in rankings.items():
        shown = published(label if label != "health_index" else "`health_index`", name)
        assert shown[0] == pytest.approx(found["average_precision"]["value"], abs=0.011)
    for label, key in (("Brier skill", "brier_skill"), ("Faults expected over faults seen", "expected_over_seen")):
        found = [rankings[protocol][key]["value"] for protocol in (IN_TIME, BY_FOLDS, SHIPPED)]
        assert published(label, name) == pytest.approx(found, abs=0.02)
    for protocol in (IN_TIME, BY_FOLDS, SHIPPED):
        assert rankings[protocol]["times_best_standard"]["value"] >= 1.5
        assert rankings[protocol]["times_nearness"]["high"] > 1


def test_the_shipped_parameters_are_what_the_two_fleets_give(fleets):
    shipped = shipped_forecaster()
    found = list(fit_shipped(fleets)["parameters"].values())
    assert found == pytest.approx([*shipped.weights, *shipped.calibration], abs=0.03)


@pytest.mark.parametrize("name", NAMES)
def test_every_unit_has_a_next_sample_and_each_of_grade_3_has_more_than_routine_work(fleets, name):
    fleet = fleets[name]
    graded = assess(fleet, MODELS, load_limits(), 90)
    scores = graded.scores.assign(in_service=True, override_id=np.nan)
    nothing = pd.DataFrame(columns=["unit", "done"])
    outlook, schedule = forecast(fleet, shipped_forecaster()), Schedule.of(Settings(home=Path()))
    work = plan_work(fleet, graded, scores, outlook, nothing, nothing, schedule, fleet.day.max())
    assert work.summary["gas_due_on"].notna().all()
    worrying = scores.index[scores["grade"] >= 3]
    assert len(worrying) > 50
    assert worrying.isin(work.tasks.index[work.tasks["priority"] >= 1]).all()

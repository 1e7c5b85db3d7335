"""The figures of docs/limits.md. `pytest -s` prints them."""

from datetime import date

import msgspec
import numpy as np
import pandas as pd

from tests.outlook.test_real_fleets import PROFILE
from tests.standards.cases import findings_of
from thi_platform.assessment.grade import assess
from thi_platform.domain.fleet import to_days
from thi_platform.intake.fleet_files import read_fleet_file
from thi_platform.intake.profile import Profile, parse_profile
from thi_platform.standards.limits import load_limits
from thi_platform.store.fleet import read_fleet
from thi_platform.store.models import active_model_ids
from thi_platform.workflows.loading import load_files
from thi_platform.workflows.retraining import retrain_imputer
from thi_platform.workflows.scoring import load_models
from thi_platform.workflows.turn import take_turn

AS_OF = "2016-05-01"
FAMILIES = {"PD": "PD", "D1": "D", "D2": "D", "T1": "T", "T2": "T", "T1/T2": "T", "T3": "T"}


def test_faults_found_by_inspection_are_graded_as_faults_and_named(utility, reference_data):
    file = reference_data / "inspected-faults-113.csv"
    load_files(utility.settings, [file])
    utility.night("2001-01-02")
    graded = pd.DataFrame(utility.query("SELECT * FROM thi.fleet_health JOIN thi.unit_diagnostics USING (unit_id)"))
    units = graded.merge(pd.read_csv(file, usecols=["unit_id", "inspected_fault"]))
    figures = {
        f"{column} from {grade}": (units[column] >= grade).sum()
        for column in ("grade", "gas_factor_grade")
        for grade in (3, 4)
    }
    for figure in ("triangle", "pentagon"):
        zone, found = units[f"duval_{figure}"], units["inspected_fault"]
        figures[f"{figure} given"] = zone.notna().sum()
        figures[figure] = (zone.replace({"T1": "T1/T2", "T2": "T1/T2"}) == found).sum()
        figures[f"{figure} family"] = (zone.map(FAMILIES) == found.map(FAMILIES)).sum()
    print(pd.Series(figures))
    assert len(units) == 113
    assert figures["grade from 3"] >= 112
    assert figures["grade from 4"] >= 105
    assert (figures["gas_factor_grade from 3"], figures["gas_factor_grade from 4"]) == (109, 99)
    assert (figures["triangle"], figures["pentagon"]) == (99, 94)


def test_a_real_fleet_has_few_alerts_and_misses_little_that_toa4_flags(utility, reference_data):
    folder = reference_data / "toa4"
    load_files(utility.settings, [folder / "equipment.csv", folder / "test_data.csv"])
    assert alerted_units(utility, AS_OF) == {"in_service": 208, "high_risk": 11, "urgent": 14, "critical": 2}
    assert utility.night(AS_OF) == {"opened": 0, "worsened": 0, "resolved": 0}

    samples = replayed(utility, folder / "test_data.csv")
    flagged = samples[samples["dga_result"] == 4]
    for column in ("grade", "limits_grade", "gas_floor"):
        print(pd.crosstab(samples["dga_result"], samples[column].fillna(0), margins=True))
    best = samples[samples["dga_result"] == 1]
    assert (len(best), (best["limits_grade"] >= 3).sum(), (best["gas_floor"] >= 3).sum()) == (2648, 494, 176)
    assert len(flagged) == 88
    assert (flagged["limits_grade"] >= 3).sum() >= 86

    typed = samples[samples["dga_diagnosis"].isin(("PD", "D1", "D2", "DT", "T1", "T2", "T3"))].dropna(subset="zone")
    agreed = (typed["zone"] == typed["dga_diagnosis"]).sum()
    print(f"Duval triangle: {agreed} of {len(typed)}")
    assert agreed >= 0.9 * len(typed)

    with take_turn(msgspec.structs.replace(utility.settings, seed=1), "retraining", None) as turn:
        retrain_imputer(turn, force=True)
    opened = utility.night(AS_OF)["opened"]
    print(f"Opened after retraining: {opened}")
    assert opened <= 2
    assert utility.query("SELECT DISTINCT imputer_id > 1 AS is_new FROM thi.fleet_health") == [{"is_new": True}]


def test_a_transmission_fleet_is_led_by_live_evidence(utility, reference_data):
    load_files(utility.settings, [reference_data / "transmission-fleet.csv"], parse_profile(PROFILE))
    assert alerted_units(utility, "2026-03-20") == {"in_service": 623, "high_risk": 36, "urgent": 29, "critical": 12}


def test_a_real_monitor_is_gassing_while_its_hydrogen_rises_and_quiet_while_it_is_steady(reference_data):
    fleet = read_fleet_file(reference_data / "online-monitor.csv", Profile(unit_id="M"))
    days = np.unique(fleet.day)
    nights = findings_of(fleet.select(np.zeros(len(days), int), days)).diagnostics.set_index(days.astype("M8[D]"))
    rising, steady = nights["gassing"]["2013-06":"2013-07"], nights["gassing"]["2015-01":"2015-06"]
    assert rising.str.contains("H2 ").sum() == 61
    assert len(steady) > 150
    assert steady.isna().all()


def alerted_units(utility, as_of):
    """Runs a night, checks that its alerts are few and that live ones lead, and counts the units that have them."""
    utility.night(as_of)
    alerts = pd.DataFrame(utility.query("SELECT * FROM thi.open_alerts WHERE kind <> 'sample_overdue'"))
    age = pd.Timestamp(as_of) - pd.to_datetime(alerts["evidence_on"])
    is_old, is_urgent = age.dt.days > utility.settings.live_evidence_days, alerts["severity"].isin(("high", "critical"))
    assert alerts.loc[is_old, "priority"].max() < alerts.loc[is_urgent & ~is_old, "priority"].min()
    assert alerts.loc[is_old, "action"].str.startswith("Confirm the unit's state").all()
    is_critical = alerts["severity"] == "critical"
    assert not (is_old & is_critical).any()

    (units,) = utility.query("SELECT count(*) AS in_service FROM thi.fleet_health WHERE in_service")
    counted = {"high_risk": alerts["kind"] == "high_risk", "urgent": is_urgent, "critical": is_critical}
    units |= {name: alerts.loc[chosen, "unit_id"].nunique() for name, chosen in counted.items()}
    print(units, "with any alert:", alerts["unit_id"].nunique())
    assert units["critical"] <= 0.04 * units["in_service"]
    assert alerts["unit_id"].nunique() <= 0.25 * units["in_service"]
    return units


def replayed(utility, file):
    """Each transformer sample that TOA4 coded, with its unit's grade from the samples taken by that day."""
    columns = ["equipnum", "apprtype", "sampledate", "dga_result", "dga_diagnosis"]
    samples = pd.read_csv(file, usecols=columns, dtype={"equipnum": str})
    samples = samples.query("apprtype == 'XFMR' and dga_result.notna()").reset_index()
    fleet = read_fleet(utility.db, date.fromisoformat(AS_OF))
    unit = pd.Index(fleet.units["unit_id"]).get_indexer(samples["equipnum"].str.lstrip("0"))
    assert np.all(unit >= 0)
    models = load_models(utility.db, active_model_ids(utility.db))
    then = assess(fleet.select(unit, to_days(samples["sampledate"])), models, load_limits(), 90)
    found = then.findings.diagnostics
    return samples.join(then.scores).assign(zone=found["duval_triangle"].astype("str"), gas_floor=found["gas_floor"])

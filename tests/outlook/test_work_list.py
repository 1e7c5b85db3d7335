import json
from datetime import date

import msgspec
import numpy as np
import pandas as pd
import pytest

from benchmarks.work_list import compare
from tests.night.conftest import HEALTHY
from thi_platform.domain.components import ComponentKind
from thi_platform.domain.measurements import NAMES
from thi_platform.domain.rules import Rule
from thi_platform.domain.tasks import HIGH
from thi_platform.errors import InvalidError
from thi_platform.planning.budget import best_first
from thi_platform.planning.remedies import GAS_RULES, remedies
from thi_platform.workflows.deciding import record_decision, revoke_decision
from thi_platform.workflows.working import confirm_in_service, record_work


def load(service, **units):
    """Each unit had a healthy sample a year before this one, of 2020-01-01."""
    rows = [
        {"unit_id": name, "sampled_on": day, "year_built": 1980, "station": changes.get("station"), **HEALTHY, **values}
        for name, changes in units.items()
        for day, values in (("2019-01-01", {}), ("2020-01-01", changes))
    ]
    service.load(pd.DataFrame(rows))


def tasks(service, unit_id):
    return {row["task"]: row for row in service.rows("SELECT * FROM thi.work_list WHERE unit_id = %s", unit_id)}


def due(service, unit_id):
    return {task: str(row["due_on"]) for task, row in tasks(service, unit_id).items()}


def test_each_kind_of_trouble_has_its_own_work_and_date(service):
    load(
        service,
        well={},
        arcing={"c2h2_ppm": 300},
        near={"c2h4_ppm": 45},
        wet={"water_ppm": 50},
        sour={"acidity_mgkoh_g": 0.35},
        aged={"furan_ppm": 1.288},
        sulphur={"dbds_ppm": 175},
        spent={"inhibitor_pct": 0.02, "inhibited": True},
        sparking={"bdv_kv": 8},
        brittle={"furan_ppm": 5.5},
        spare={"in_service": False, "c2h2_ppm": 300},
    )
    service.night("2020-01-01")
    routine = {"sample_gas": "2020-12-31", "test_oil": "2021-12-31", "test_furan": "2024-01-01"}
    assert due(service, "well") == routine
    assert due(service, "arcing") == routine | {"sample_gas": "2020-01-02", "test_electrical": "2020-01-08"}
    assert due(service, "near")["sample_gas"] < "2020-10-01"
    assert due(service, "wet").keys() - routine == {"dry_oil"}
    assert due(service, "sour").keys() - routine == {"reclaim_oil"}
    assert tasks(service, "wet")["dry_oil"]["why"].startswith("Water 50 ppm on 2020-01-01")
    assert not tasks(service, "spare")
    assert service.health("wet")["action"] == "Dry and filter the oil within 90 days."
    assert service.health("arcing")["action"].startswith("Resample the gas at once, within a day. ")
    assert service.health("well")["action"] is None
    assert due(service, "sulphur").keys() - routine == {"passivate_oil"}
    assert due(service, "spent").keys() - routine == {"inhibit_oil"}
    assert due(service, "sparking").items() - routine.items() == {("test_oil", "2020-01-08"), ("dry_oil", "2020-01-31")}
    # One furan result is no ground for planning a replacement.
    assert due(service, "brittle").items() - routine.items() == {("test_furan", "2020-01-08")}
    assert service.health("arcing")["next_test"] == "gas"
    (first,) = service.rows("SELECT unit_id, task FROM thi.work_list ORDER BY priority DESC LIMIT 1")
    assert first == {"unit_id": "arcing", "task": "sample_gas"}

    outlook = {row["unit_id"]: row for row in service.rows("SELECT * FROM thi.unit_outlook")}
    assert outlook["arcing"]["p_gas_fault_2y"] is None
    assert outlook["near"]["p_gas_fault_2y"] > 2 * outlook["well"]["p_gas_fault_2y"]
    # DP 400 at 39.5 years.
    assert [outlook["aged"][f"paper_years_left{end}"] for end in ("_low", "", "_high")] == pytest.approx(
        [34.9, 65.8, 100], abs=0.6
    )
    assert outlook["well"]["paper_years_left"] is None


def test_a_first_sample_with_acetylene_is_repeated_within_its_alerts_week(service):
    service.sample("T", "2020-01-01", c2h2_ppm=9)
    service.night("2020-01-01")
    (alert,) = service.rows("SELECT due_on, action FROM thi.open_alerts WHERE kind = 'abnormal_result'")
    assert tasks(service, "T")["sample_gas"]["due_on"] == alert["due_on"] == date(2020, 1, 8)
    assert alert["action"].startswith("Resample the gas within a week.")


def test_a_slow_rise_is_resampled_in_a_month_and_then_quarterly_while_it_is_far_from_a_fault(service):
    load(service, far={"h2_ppm": 150}, near={"h2_ppm": 380})
    service.load({"unit_id": "dry", "sampled_on": "2020-01-01", "water_ppm": 5})
    service.night("2020-01-01")
    assert due(service, "far")["sample_gas"] == "2020-01-31"
    assert service.health("dry")["action"] == "Take a gas sample."
    service.sample("far", "2020-02-01", h2_ppm=160)
    service.sample("near", "2020-02-01", h2_ppm=390)
    service.night("2020-02-01")
    assert [due(service, name)["sample_gas"] for name in ("far", "near")] == ["2020-05-01", "2020-03-02"]
    (alert,) = service.rows("SELECT action FROM thi.open_alerts WHERE unit_id = 'far' AND kind = 'gassing'")
    assert alert["action"].startswith("Resample the gas within 90 days")


def test_a_gas_that_could_not_be_read_is_sampled_again_when_its_alert_says(service):
    service.sample("T", "2019-01-01")
    service.sample("T", "2020-01-01", c2h2_ppm="see note")
    service.night("2020-01-01")
    (alert,) = service.rows("SELECT due_on FROM thi.open_alerts WHERE kind <> 'possibly_high_risk'")
    assert tasks(service, "T")["sample_gas"]["due_on"] == alert["due_on"] == date(2020, 1, 31)


def test_a_monitor_does_not_put_off_the_laboratory_sample(service):
    load(service, T={})
    for day in ("2020-06-01", "2021-02-01"):
        service.db.execute(
            "INSERT INTO thi_data.samples (unit_key, sampled_on, series, h2_ppm) VALUES (1, %s, 'monitor', 8)", (day,)
        )
    service.night("2021-02-02")
    assert due(service, "T")["sample_gas"] == "2020-12-31"


def test_a_components_finding_gives_work_on_that_component(service):
    load(service, T={})
    service.load(
        {"unit_id": "T", "sampled_on": "2020-01-01", "component": "diverter", "c2h4_ppm": 90_000, "c2h2_ppm": 900}
    )
    service.night("2020-01-01")
    found = service.rows("SELECT task, due_on FROM thi.work_list WHERE component = 'diverter' ORDER BY due_on")
    assert [row["task"] for row in found] == ["sample_gas", "inspect"]
    assert found[0]["due_on"] <= date(2020, 1, 8)
    assert due(service, "T")["test_oil"] == "2021-12-31"


def test_intervals_are_settings(service):
    load(service, T={})
    service.night("2020-01-05")
    service.settings = msgspec.structs.replace(service.settings, gas_interval_days=100, furan_interval_days=0)
    service.night("2020-07-20")
    assert due(service, "T") == {"sample_gas": "2020-04-10", "test_oil": "2021-12-31"}
    (alert,) = service.rows("SELECT kind, message FROM thi.open_alerts")
    assert alert == {
        "kind": "sample_overdue",
        "message": "No gas result since 2020-01-01. The next was due on 2020-04-10.",
    }


def test_a_treatment_closes_its_task_until_a_result_shows_that_it_failed(service):
    load(service, T={"water_ppm": 50, "acidity_mgkoh_g": 0.35}, U={"water_ppm": 50})
    service.night("2020-01-05")
    grade = service.health("T")["grade"]
    done = record_work(service.settings, "T", "dry_oil", "Ada", on=date(2020, 2, 1))
    record_decision(service.settings, "U", "oil_change", "Ada", on=date(2020, 2, 1))
    service.night("2020-02-02")
    assert "dry_oil" not in due(service, "T") | due(service, "U")
    assert "reclaim_oil" in due(service, "T")
    assert due(service, "U")["test_oil"] == "2020-03-02"
    assert service.health("T")["grade"] == grade

    revoke_decision(service.settings, done.decision_id, "Ada")
    service.sample("U", "2020-03-01", water_ppm=55)
    service.night("2020-03-02")
    assert "dry_oil" in due(service, "T").keys() & due(service, "U").keys()

    service.sample("T", "2020-04-01")
    service.night("2020-04-02")
    assert due(service, "T").keys() == {"sample_gas", "test_oil", "test_furan"}


def test_saying_that_a_sample_was_taken_does_not_silence_a_dangerous_unit(service):
    load(service, T={"c2h2_ppm": 300})
    service.night("2020-01-05")
    alerts = service.rows("SELECT alert_id FROM thi.open_alerts ORDER BY 1")
    record_work(service.settings, "T", "sample_gas", "Ada")
    service.night("2020-01-06")
    task = tasks(service, "T")["sample_gas"]
    assert (task["due_on"], int(task["priority"])) == (date(2020, 1, 6), 4)
    assert task["why"].startswith("Done on 2020-01-05, but no result has been loaded.")
    assert service.rows("SELECT alert_id FROM thi.open_alerts ORDER BY 1") == alerts
    for task, on in (("polish", None), ("dry_oil", date(2199, 1, 1))):
        with pytest.raises(InvalidError):
            record_work(service.settings, "T", task, "Ada", on=on)


def test_an_override_relaxes_sampling_only_for_the_results_that_were_loaded_before_it(service):
    service.sample("T", "2020-01-01", c2h4_ppm=300)
    service.night("2020-01-05")
    record_decision(service.settings, "T", "override", "Ada", "Old gas", grade=2, until=date(2021, 1, 1))
    service.night("2020-01-06")
    assert due(service, "T")["sample_gas"] == "2020-07-01"
    service.sample("T", "2020-01-01", c2h4_ppm=300, c2h2_ppm=400)
    service.night("2020-01-07")
    assert due(service, "T")["sample_gas"] == "2020-01-08"


def test_time_lowers_urgency_and_asks_whether_the_unit_is_still_there_without_scoring_it(service):
    load(service, T={"c2h2_ppm": 300, "water_ppm": 50})
    service.night("2020-01-05")
    for day, urgency, asks in (("2020-12-31", 4, 0), ("2021-01-01", 2, 0), ("2022-01-01", 1, 1), ("2022-06-01", 1, 1)):
        assert not service.night(day).counts["units scored"]
        assert int(tasks(service, "T")["sample_gas"]["priority"]) == urgency
        assert len(service.rows("SELECT FROM thi.work_list WHERE task = 'confirm_in_service'")) == asks
    aged = tasks(service, "T")
    assert aged["dry_oil"]["why"].startswith("The evidence is old")

    service.db.execute("UPDATE thi_data.units SET revision = revision + 1")
    assert service.night("2022-06-01").counts["units scored"] == 1
    assert tasks(service, "T") == aged

    confirm_in_service(service.settings, "T", "Ada")
    service.night("2022-06-02")
    assert tasks(service, "T").keys() == aged.keys() - {"confirm_in_service"}


def test_thi_work_gives_a_crew_all_that_is_due_at_a_station(service, thi):
    assert "no work list yet" in thi("work").output
    load(
        service,
        A={"station": "North", "c2h2_ppm": 300},
        B={"station": "North"},
        C={"station": "South"},
        D={"c2h4_ppm": 45},
    )
    service.night("2020-10-15")

    def visits(*options):
        found = json.loads(thi("work", "--json", *options).output)["visits"]
        return [sorted({task["unit_id"] for task in visit}) for visit in found]

    assert visits() == [["A", "B"], ["D"]]
    assert visits("--until", "2021-01-31", "--station", "south") == [["C"]]
    assert visits("--samples", 2) == [["A"], ["D"]]
    assert "B  sample gas, routine, due 2020-12-31, while there" in thi("work").output
    assert "No unit stands at 'West'" in thi("work", "--station", "West").output
    assert "Recorded decision 1: test electrical, A" in thi("work", "done", "A", "test_electrical").output
    shown = thi("explain", "D").output
    assert "within a year of the sample of 2020-01-01" in shown
    assert "C2H4 45 ppm is 45% of the fault level of 100 ppm, up from 2 ppm on 2019-01-01" in shown


@pytest.mark.parametrize(
    "query",
    [
        "unit_outlook ORDER BY p_gas_fault_2y DESC NULLS LAST",
        "unit_outlook ORDER BY p_gas_fault_2y DESC",
        "unit_outlook ORDER BY p_gas_fault_1y DESC NULLS LAST",
        "work_list ORDER BY priority DESC",
        "work_list ORDER BY priority DESC NULLS LAST",
        "work_list ORDER BY due_on",
        "fleet_health ORDER BY p_high_risk DESC",
        "fleet_health ORDER BY p_high_risk DESC NULLS LAST",
    ],
)
def test_the_head_of_each_list_can_be_read_from_an_index(db, query):
    db.execute("SET enable_sort = off")
    assert "Sort" not in str(db.execute(f"EXPLAIN SELECT * FROM thi.{query} LIMIT 20").fetchall())


def test_every_serious_finding_has_a_task_whatever_its_rule():
    for rule in (*Rule, "a rule yet to be written"):
        for measurement in (*NAMES, "anything"):
            for kind in ComponentKind:
                # These shorten the interval of the gas sample, which every unit has.
                is_resampled = rule in GAS_RULES
                assert remedies(rule, measurement, kind, 4, 0)
                assert remedies(rule, measurement, kind, 3, 0) or is_resampled


def test_samples_go_to_urgent_units_then_by_hazard_and_wait_and_last_to_units_that_may_be_gone():
    p_1y, waited = np.array([0.3, 0.01, 0.04, 0.04, np.nan]), np.array([9000.0, 365, 365, 30, 3])
    order = best_first(p_1y, waited, np.array([1, 0, 0, 0, HIGH]), np.array([True, False, False, False, False]))
    assert order.tolist() == [4, 2, 1, 3, 0]


def test_on_a_simulated_fleet_a_budget_of_samples_finds_faults_sooner_than_a_fixed_round():
    faults = compare(1200, seed=100).query("policy == '--samples'")
    assert len(faults) > 30
    assert faults["work_list"].mean() < 0.8 * faults["fixed"].mean()

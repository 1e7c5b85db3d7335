"""The work list, the alerts and the actions tell one story."""

import json
from datetime import date

import msgspec

from tests.outlook.test_work_list import due, load, tasks
from thi_platform.domain.components import ComponentKind
from thi_platform.domain.rules import Rule
from thi_platform.planning.remedies import remedies

COKING = {"sampled_on": "2020-01-01", "component": "diverter", "c2h4_ppm": 90_000, "c2h2_ppm": 900}


def test_urgent_work_is_due_with_its_alert_and_stays_so_when_the_unit_is_scored_again(service):
    load(service, arcing={"c2h2_ppm": 300}, brittle={"furan_ppm": 4.9})
    service.sample("brittle", "2019-06-01", furan_ppm=4.6)
    service.night("2020-01-08")
    alerts = service.rows("SELECT unit_id, due_on FROM thi.open_alerts WHERE kind = 'high_risk' ORDER BY 1")
    first = [tasks(service, "arcing")["sample_gas"], tasks(service, "brittle")["review"]]
    assert [row["due_on"] for row in first] == [row["due_on"] for row in alerts]
    assert [(row["due_on"], row["days_late"]) for row in first] == [(date(2020, 1, 9), 0), (date(2020, 1, 15), 0)]
    assert due(service, "arcing")["test_electrical"] == "2020-01-15"

    service.db.execute("UPDATE thi_data.units SET revision = revision + 1")
    assert service.night("2020-01-12").counts["units scored"] == 2
    assert tasks(service, "arcing")["sample_gas"]["days_late"] == 3


def test_a_fault_that_lay_unread_for_months_is_late(service):
    load(service, T={"c2h2_ppm": 300})
    service.night("2020-06-01")
    assert due(service, "T")["sample_gas"] == "2020-01-02"


def test_a_tap_changers_action_has_the_times_of_the_settings_and_its_sample_is_not_economised_on(service, thi):
    service.settings = msgspec.structs.replace(service.settings, high_due_days=3)
    load(service, T={}, U={"c2h4_ppm": 45})
    service.load({"unit_id": "T", **COKING})
    service.night("2020-01-01")
    (diverter,) = service.rows("SELECT action FROM thi.component_health WHERE component = 'diverter'")
    assert diverter["action"].startswith("Resample the gas of the diverter within 3 days. Inspect the contacts")
    assert service.health("T")["action"] == diverter["action"]
    visits = json.loads(thi("work", "--json", "--samples", 2).output)["visits"]
    chosen = [(row["unit_id"], row["component"]) for visit in visits for row in visit]
    assert chosen == [("T", "diverter"), ("U", "main tank")]


def test_a_lost_result_that_raises_no_alert_sends_no_crew():
    assert not remedies(Rule.UNREAD, "pcb_ppm", ComponentKind.TAP_CHANGER, 1, 0)
    assert remedies(Rule.UNREAD, "pcb_ppm", ComponentKind.TAP_CHANGER, 1, 2)

"""From files to the views, the alerts and `thi explain`."""

from datetime import date

import pytest

from tests.intake.lab import write
from thi_platform.intake.profile import parse_profile
from thi_platform.workflows.loading import load_files
from thi_platform.workflows.scoring import score_fleet

GAS = "unit_id,sampled_on,component,tap_changer_type,tap_changer_model,h2_ppm,ch4_ppm,c2h6_ppm,c2h4_ppm,c2h2_ppm\n"
TANK = "main tank,,,5,3,2,1,0"
BUSHING = "Transformer,Date,Bushing,PF (%)\n"


@pytest.fixture
def night(settings, tmp_path):
    def night(day, *contents):
        load_files(settings, [write(tmp_path, content, f"{day}-{at}.csv") for at, content in enumerate(contents)])
        score_fleet(settings, date.fromisoformat(day))

    return night


def alerts(db):
    query = "SELECT unit_id, kind, component FROM thi.open_alerts WHERE kind <> 'sample_overdue' ORDER BY 1, 2"
    return db.execute(query).fetchall()


def test_the_worst_component_grades_the_unit_and_leaves_the_main_tank_alone(night, db, thi):
    sisters = [f"S{at},2026-03-01,tap changer,diverter,D1,900,80,20,{200 + at},900" for at in range(10)]
    rows = [
        *(f"{unit},2026-03-01,{TANK}" for unit in ("PLAIN", "COKING", "BUSY", "WET")),
        "COKING,2026-03-01,diverter,diverter,D1,900,3000,900,20000,800",
        "BUSY,2026-03-01,diverter,diverter,D2,9000,700,90,1400,9000",
    ]
    night("2026-03-05", GAS + "\n".join(rows + sisters), BUSHING + "WET,2026-03-02,H1,2.5\nWET,2026-03-02,H2,0.3\n")
    health = db.execute("SELECT unit_id, component, grade FROM thi.component_health").fetchall()
    grades = {(unit, component): grade for unit, component, grade in health}
    assert len(grades) == len(health)
    assert {grades[unit, "main tank"] for unit in ("COKING", "BUSY", "WET")} == {grades["PLAIN", "main tank"]}
    assert [grades["COKING", "diverter"], grades["BUSY", "diverter"], grades["S1", "main tank"]] == [4, 2, None]
    assert [grades["WET", "bushing H1"], grades["WET", "bushing H2"]] == [4, 1]
    assert alerts(db) == [("COKING", "high_risk", "diverter"), ("WET", "high_risk", "bushing H1")]

    grade, reason, action = db.execute(
        "SELECT grade, reason, action FROM thi.fleet_health WHERE unit_id = 'WET'"
    ).fetchone()
    assert (grade, reason.startswith("Bushing H1: C1 power factor 2.5%"), "bushing H1" in action) == (4, True, True)
    ranks = "SELECT sisters, c2h4_percentile FROM thi.tap_changers WHERE unit_id IN ('BUSY', 'COKING') ORDER BY unit_id"
    assert db.execute(ranks).fetchall() == [(0, None), (10, 100)]
    assert db.execute("SELECT unit_id FROM thi.tap_changers WHERE stands_out").fetchall() == [("COKING",)]
    assert "Of the diverter's 10 sisters, 100% have less ethylene" in thi("explain", "COKING").output
    places = "SELECT component, test, mode, value, unit_of_measure FROM thi.electrical_readings ORDER BY value DESC"
    assert db.execute(places).fetchone() == ("bushing H1", "power factor", "C1", 2.5, "%")


def test_only_the_component_itself_or_a_decision_resolves_its_alert(night, db, thi):
    units = ("RETESTED", "REPLACED", "LEFT")
    night("2026-03-05", BUSHING + "".join(f"{unit},2026-03-02,H1,2.5\n" for unit in units))
    replaced = thi(
        "record", "replacement", "REPLACED", "--component", "bushing H1", "--on", "2026-03-20", "--why", "Wet"
    )
    assert replaced.exit_code == 0, replaced.output
    tanks = GAS + "".join(f"{unit},2026-04-01,{TANK}\n" for unit in units)
    night("2026-04-05", tanks, BUSHING + "RETESTED,2026-04-02,H1,0.3\nLEFT,2026-04-02,H2,0.3\n")
    assert alerts(db) == [("LEFT", "high_risk", "bushing H1")]


def test_a_new_tap_changer_sample_is_new_data(night, db):
    night("2026-03-05", f"{GAS}T,2026-03-01,{TANK}\nT,2026-03-01,selector,,,9,9,3,9,2\n")
    night("2026-04-05", f"{GAS}T,2026-04-01,selector,,,90,300,90,900,200\n")
    newest = "SELECT grade, cause FROM thi.health_history ORDER BY run_id DESC"
    assert db.execute(newest).fetchone() == (3, "new data")
    assert ("T", "abnormal_result", "selector") in alerts(db)


def test_a_file_whose_tap_changers_were_skipped_gives_them_when_it_is_read_again(settings, db, tmp_path):
    content = (
        "Unit,Date,Station,Compartment,Model,C2H2\nT,2026-03-01,North,Main tank,,0\nT,2026-03-01,North,LTC,RMV,9\n"
    )
    load_files(settings, [write(tmp_path, content)], parse_profile('skip.Compartment = "LTC"'))
    # As release 0.1.0 left it, and as the upgrade marks it.
    db.execute("UPDATE thi_data.files SET profile = '', to_reread = true")
    load_files(settings, [])
    assert db.execute("SELECT tap_changer_type, tap_changer_model FROM thi.units").fetchall() == [("vacuum", "RMV")]
    assert db.execute("SELECT component, c2h2_ppm FROM thi.component_samples").fetchall() == [("tap changer", 9)]


def test_a_second_part_in_trouble_raises_an_acknowledged_alert_again(night, db, thi):
    night("2026-03-05", f"{GAS}T,2026-03-01,{TANK}\nT,2026-03-01,selector,,,90,300,90,900,200\n")
    query = "SELECT alert_id, acknowledged_at IS NULL FROM thi.open_alerts WHERE kind = 'abnormal_result'"
    [(alert, _)] = db.execute(query)
    assert thi("alerts", "ack", alert).exit_code == 0
    night("2026-03-06", BUSHING + "T,2026-03-02,H1,0.51\n")
    assert db.execute(query).fetchall() == [(alert, True)]
    assert "selector type" in thi("explain", "T").output

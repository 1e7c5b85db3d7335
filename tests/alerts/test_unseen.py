"""Nothing dangerous is silent: unread results, late files, corrections, and what a decision covers."""

import os
import time
from datetime import date, timedelta

import psycopg
import pytest

from tests.intake.lab import write
from thi_platform.errors import ConflictError, InvalidError
from thi_platform.intake.profile import Profile
from thi_platform.workflows.deciding import record_decision, revoke_decision
from thi_platform.workflows.loading import load_files, load_pending, reload_file, withdraw_file
from thi_platform.workflows.regrouping import record_alias
from thi_platform.workflows.responding import acknowledge_alerts, resolve_alerts

HEADER = "unit_id,sampled_on,h2_ppm,ch4_ppm,c2h6_ppm,c2h4_ppm,c2h2_ppm,co_ppm,water_ppm,furan_ppm\n"
CLEAN, ARCING, NO_GAS = "15,8,6,4,0,150", "15,8,6,4,250,150", ",,,,,"
SIGNED = ("Ann", "Checked on site")


@pytest.fixture
def lab(settings, tmp_path):
    def load(*rows, header=HEADER):
        lines = (row + "," * (header.count(",") - row.count(",")) + "\n" for row in rows)
        return load_files(settings, [write(tmp_path, header + "".join(lines))])[0]

    return load


def state(utility, unit):
    return utility.health(unit)["limits_grade"], utility.alerts(unit).keys() - {"sample_overdue"}


def test_what_could_not_be_read_alerts_until_a_result_replaces_it(utility, lab):
    lab(*(f"{unit},2024-01-01,{CLEAN}" for unit in ("OVER", "WORDS", "LATE", "SHAPE", "MILD", "COLOUR", "ABOVE")))
    lab(
        "OVER,2024-06-01,15,8,6,off scale,0,150",
        "PLUS,2024-06-01,15,8,6,4,100+,150",
        "WORDS,2024-06-01,15,8,6,4,see note,150",
        f"LATE,2204-06-01,{ARCING}",
        f"NEW,31/31/2024,{ARCING}",
        f"SHAPE,2024-06-01,{ARCING},5,0,extra,cells",
        f"MILD,2204-06-01,{CLEAN}",
        f"COLOUR,2024-06-01,{CLEAN},damp",
        f"ABOVE,2024-06-01,{CLEAN}",
        f",2024-06-02,{ARCING}",
    )
    utility.night("2024-06-05")
    assert state(utility, "OVER") == (4, {"high_risk", "unread_result"})
    assert utility.health("PLUS")["grade"] == 5
    for unit in ("WORDS", "LATE", "NEW", "SHAPE", "ABOVE"):
        assert state(utility, unit) == (1, {"unread_result"}), unit
    assert 'given as "250"' in utility.alerts("LATE")["unread_result"]["message"]
    assert state(utility, "MILD") == state(utility, "COLOUR") == (1, set())
    reassured = {row["unit_id"] for row in utility.query("SELECT * FROM thi.fleet_health WHERE reason ~ 'No measured'")}
    assert reassured == {"MILD"}

    lab(f"WORDS,2024-06-01,{CLEAN}", f"LATE,2024-06-01,{ARCING}", f"SHAPE,2024-03-01,{CLEAN}")
    utility.night("2024-06-06")
    assert state(utility, "WORDS") == (1, set())
    assert ("high_risk" in utility.alerts("LATE"), "unread_result" in utility.alerts("LATE")) == (True, False)
    assert "unread_result" in utility.alerts("SHAPE")


def test_a_resolved_unread_result_returns_only_with_another(utility, settings, lab):
    first = "T,2024-06-01,15,8,6,4,lost,150"
    lab(first)
    utility.night("2024-06-05")
    resolve_alerts(settings, [], *SIGNED, unit_id="T")
    lab(first, f"U,2024-06-01,{CLEAN}")
    utility.night("2024-06-06")
    assert not utility.alerts()
    lab("T,2024-05-01,15,8,6,4,???x,150")
    utility.night("2024-06-07")
    assert "unread_result" in utility.alerts()


def test_no_decision_covers_a_result_that_was_loaded_after_it(utility, settings, lab):
    units = ("OVERRIDDEN", "HARMLESS", "CLEARED", "RESOLVED", "ACKNOWLEDGED")
    lab(
        *(f"{unit},2024-03-01,{ARCING}" for unit in units),
        f"CLEARED,2024-04-01,{CLEAN}",
        f"EXCLUDED,2024-03-01,{NO_GAS},95",
    )
    utility.night("2024-04-05")
    for unit in ("OVERRIDDEN", "HARMLESS"):
        record_decision(settings, unit, "override", *SIGNED, grade=2, until=date(2025, 1, 1))
    record_decision(settings, "CLEARED", "clearance", *SIGNED)
    record_decision(settings, "EXCLUDED", "exclusion", *SIGNED, on=date(2024, 3, 1))
    resolve_alerts(settings, [], *SIGNED, unit_id="RESOLVED")
    acknowledge_alerts(settings, [], *SIGNED, unit_id="ACKNOWLEDGED")

    def unseen():
        query = "SELECT unit_id FROM thi.open_alerts WHERE kind ~ 'high_risk' AND acknowledged_at IS NULL"
        return {row["unit_id"] for row in utility.query(query)}

    lab(*(f"{unit},2024-03-01,{ARCING}" for unit in units), f"HARMLESS,2023-01-01,{CLEAN}")
    utility.night("2024-04-06")
    assert unseen() == set()
    lab(
        *(f"{unit},2024-02-01,15,8,6,4,240,150" for unit in units if unit != "HARMLESS"),
        f"EXCLUDED,2024-03-01,{ARCING},95",
    )
    utility.night("2024-04-07")
    assert unseen() == {*units, "EXCLUDED"} - {"HARMLESS"}


def test_a_fault_that_arrives_with_a_clean_sample_after_it_reopens_a_resolved_alert(utility, settings, lab):
    lab(f"T,2024-01-01,{ARCING}", f"U,2024-01-01,{ARCING}")
    utility.night("2024-01-05")
    resolve_alerts(settings, [], *SIGNED, unit_id="T")
    record_decision(settings, "U", "override", *SIGNED, grade=2, until=date(2025, 1, 1))
    lab("T,2024-02-01,15,8,6,4,240,150", f"T,2024-03-01,{CLEAN}", f"U,2024-03-01,{CLEAN}")
    utility.night("2024-03-05")
    assert ("high_risk" in utility.alerts("T"), set(utility.alerts("U"))) == (True, set())


def test_an_exclusion_follows_its_values_and_hides_no_others(utility, settings, lab):
    def shown():
        return tuple(utility.query("SELECT c2h2_ppm, furan_ppm, excluded FROM thi.inspections")[0].values())

    first = lab(f"T,2024-03-01,{ARCING}")
    exclusion = record_decision(settings, "T", "exclusion", *SIGNED, on=date(2024, 3, 1))
    lab(f"T,2024-03-01,{ARCING}", f"T,2024-03-01,{ARCING}")
    withdraw_file(settings, first.file_id)
    assert shown() == (250, None, True)
    lab(f"T,2024-03-01,{ARCING},,0.2")
    assert shown() == (None, 0.2, False)
    lab("T,2024-03-01 09:00,90", header="unit_id,sampled_on,c2h2_ppm\n")
    assert shown() == (90, 0.2, False)
    revoke_decision(settings, exclusion.decision_id, "Bo")
    assert shown() == (250, 0.2, False)


def test_a_newer_override_replaces_an_older_one_for_good(arcing, settings):
    for grade, until in ((2, date(2020, 12, 1)), (4, date(2020, 2, 1))):
        record_decision(settings, "T", "override", *SIGNED, grade=grade, until=until)
    arcing.night("2020-01-11")
    arcing.night("2020-03-01")
    assert (arcing.health()["grade"], arcing.alerts()["high_risk"]["severity"]) == (5, "critical")
    assert [row["state"] for row in arcing.query("SELECT * FROM thi.decisions ORDER BY 1")] == ["replaced", "expired"]
    causes = arcing.query("SELECT cause FROM thi.health_history ORDER BY run_id")
    assert [row["cause"] for row in causes] == ["first result", "decision", "override expired"]


def test_a_lifted_floor_is_named_and_waits_to_be_acknowledged(utility, settings, lab):
    lab(*(f"{unit},2024-01-01,{CLEAN}" for unit in "TUVW"), *(f"{unit},2024-03-01,{ARCING}" for unit in "TVW"))
    mistaken = lab(f"U,2024-03-01,{ARCING}")
    correction = lab(f"T,2024-03-01,{CLEAN}", "V,2024-03-01,16,8,6,4,260,150", f"W,2024-03-01,{CLEAN}")
    withdrawal = withdraw_file(settings, mistaken.file_id)
    assert [sentence[0] for sentence in correction.lifted + withdrawal.lifted] == ["T", "W", "U"]
    assert "250 ppm" in correction.lifted[0]
    for day in ("2024-03-05", "2024-03-06"):
        utility.night(day)
        assert state(utility, "T") == state(utility, "U") == (1, {"result_corrected"})
    acknowledge_alerts(settings, [], "Ann", unit_id="T")
    lab(f"W,2024-03-01,{ARCING}")
    utility.night("2024-03-07")
    assert [unit for unit in "TUVW" if "result_corrected" in utility.alerts(unit)] == ["U"]


def test_the_last_word_wins_even_if_it_was_said_before(utility, settings, lab, tmp_path):
    def now():
        query = "SELECT c2h2_ppm, in_service FROM thi.inspections JOIN thi.units USING (unit_id)"
        return tuple(utility.query(query)[0].values())

    for gas, service in ((400, True), (0, False), (400, True), (400, False)):
        lab(f"T,2024-03-01,15,8,6,4,{gas},150")
        lab(f"T,{service}", header="unit_id,in_service\n")
        assert now() == (gas, service)
    pair = [write(tmp_path, f"unit_id,sampled_on,c2h2_ppm\nT,2024-03-01,{gas}\n", f"{gas}.csv") for gas in (7, 8)]
    assert [[report.status for report in load_files(settings, pair)] for _ in range(2)] == [
        ["loaded"] * 2,
        ["duplicate"] * 2,
    ]


def test_touching_or_moving_an_inbox_file_changes_nothing_and_sending_it_again_does(utility, settings):
    def drop(name, furan, age):
        path = write(settings.inbox, f"Unit,Date,Furan\nT,2024-03-01,{furan}\n", name)
        os.utime(path, (time.time() - age,) * 2)
        return path

    def furan():
        load_pending(settings)
        return utility.query("SELECT furan_ppm FROM thi.inspections")[0]["furan_ppm"]

    write(settings.inbox, 'units.Furan = "ppb"', "profile.toml")
    first = drop("a.csv", 9, 900)
    assert furan() == 0.009
    reload_file(settings, 1, lambda old: Profile(units={"Furan": "ppm"}))
    first.chmod(0o640)
    assert furan() == 9
    drop("b.csv", 2000, 800)
    assert furan() == 2
    drop("a.csv", 9, 700)
    assert furan() == 2
    (settings.inbox / "done").mkdir()
    first.rename(settings.inbox / "done" / "a.csv")
    assert furan() == 2
    drop("b.csv", 3000, 600)
    assert furan() == 3
    drop("b.csv", 2000, 500)
    assert furan() == 2
    drop("c.csv", 3000, 400)
    assert furan() == 3


def test_a_service_state_that_no_file_gave_is_shown_as_assumed(utility, lab):
    lab(f"T,2024-03-01,{CLEAN}", f"U,2024-03-01,{CLEAN}")
    lab("T,North", header="unit_id,station\n")
    lab("T,yes", header="unit_id,in_service\n")
    utility.night("2024-03-02")
    for view in ("units", "fleet_health"):
        assert utility.query(f"SELECT unit_id FROM thi.{view} WHERE in_service_assumed") == [{"unit_id": "U"}]


def test_a_future_day_is_refused_and_a_home_that_holds_one_recovers(arcing, db):
    with pytest.raises(InvalidError, match="in the future"):
        arcing.night(str(date.today() + timedelta(days=2)))
    db.execute("""
        UPDATE thi_data.published SET as_of = '2190-01-01'; UPDATE thi_data.runs SET as_of = '2190-01-01';
        UPDATE thi_data.alerts SET due_on = '2190-01-02'""")
    arcing.night("2020-01-11")
    assert arcing.health()["as_of"] == date(2020, 1, 11)
    assert arcing.alerts()["high_risk"]["due_on"] <= date.today() + timedelta(days=2)


def test_an_alias_joins_two_ids_until_it_is_revoked(utility, settings, lab):
    def samples():
        query = "SELECT unit_id, extract(month FROM sampled_on)::int, c2h2_ppm FROM thi.inspections"
        return sorted(utility.db.execute(query))

    lab(f"T-1,2024-01-01,{CLEAN}", f"T-1,2024-02-01,{CLEAN}")
    assert "thi record alias" in lab(f"t01,2024-02-01,{ARCING}").first_issues[0]["cause"]
    lab("t01,North", header="unit_id,station\n")
    alias = record_alias(settings, "t01", "T-1", "Ann")
    lab(f"t01,2024-01-01,{CLEAN}", f"t01,2024-03-01,{ARCING}")
    utility.night("2024-03-02")
    assert samples() == [("T-1", 1, 0), ("T-1", 2, 250), ("T-1", 3, 250)]
    assert utility.query("SELECT unit_id, station, grade FROM thi.fleet_health") == [
        {"unit_id": "T-1", "station": "North", "grade": 5}
    ]
    lab(f"U,2024-01-01,{CLEAN}")
    with pytest.raises(ConflictError, match="would be lost"):
        record_alias(settings, "T-1", "U", "Ann")

    revoke_decision(settings, alias, "Bo")
    utility.night("2024-03-03")
    assert samples() == [("T-1", 1, 0), ("T-1", 2, 0), ("U", 1, 0), ("t01", 1, 0), ("t01", 2, 250), ("t01", 3, 250)]
    assert (utility.health("T-1")["station"], state(utility, "T-1"), utility.health("t01")["grade"]) == (
        None,
        (1, set()),
        5,
    )


def test_postgresql_refuses_an_impossible_decision(arcing, db):
    insert = """
        INSERT INTO thi_data.decisions (unit_key, effective_on, who, why, kind, grade, until)
        VALUES (1, '2020-01-01', '', '', %s, %s, %s)"""
    for values in (("override", 9, None), ("override", None, None), ("override", 2, "2019-01-01"), ("rewind", 2, None)):
        with pytest.raises(psycopg.errors.CheckViolation):
            db.execute(insert, values)

"""Loading, correcting, withdrawing and loading again."""

import random

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.intake.lab import adds_up, delimited, inspections, write
from thi_platform.intake.merge import merge_days
from thi_platform.workflows.loading import load_files, reload_file, withdraw_file

HEADER = "Unit,Date,H2,BDV\n"
DAY = ("T1", "2024-02-01")
WORST = {"h2_ppm": max, "bdv_kv": min}


def by_the_rule(readings):
    """The documented merge, the slow way. A reading is (file, unit, day, slot, flagged, h2, bdv)."""
    days = {}
    for at, (name, worst) in enumerate(WORST.items(), 5):
        reported = [reading for reading in readings if reading[at] is not None]
        for reading in reported:
            is_corrected = any(other[1:4] == reading[1:4] and other[0] > reading[0] for other in reported)
            if not is_corrected and not reading[4]:
                day = days.setdefault(reading[1:3], {})
                day[name] = worst(day.get(name, reading[at]), reading[at])
    return days


small = st.none() | st.integers(1, 3)
reading = st.tuples(
    st.integers(1, 3), st.sampled_from("AB"), st.just(1), st.sampled_from([None, "9:00"]), st.booleans(), small, small
)


@given(st.lists(reading, min_size=1, max_size=12))
def test_merging_follows_the_rule_in_any_order_of_rows(readings):
    frame = pd.DataFrame(readings, columns=["file_id", "unit", "day", "slot", "excluded", *WORST])
    frame = frame.astype(dict.fromkeys(WORST, float)).assign(qualifiers=None)
    merged = merge_days(frame, ["unit", "day"]).query("not excluded").set_index(["unit", "day"])
    assert {key: row.dropna().to_dict() for key, row in merged[list(WORST)].iterrows()} == by_the_rule(readings)


@pytest.mark.parametrize("seed", [1, 2])
def test_any_history_of_loads_and_withdrawals_leaves_what_the_files_in_force_say(seed, settings, db, load, monkeypatch):
    monkeypatch.setattr("thi_platform.intake.blocks.BLOCK_ROWS", 20)
    monkeypatch.setattr("thi_platform.store.readings._ROWS_PER_MERGE", 25)
    rng = random.Random(seed)
    files, in_force = {}, set()

    def row():
        day, slot = f"2024-02-0{rng.randint(1, 3)}", rng.choice(["", "", "", "09:00"])
        values = rng.choice([(1, None), (2, None), (None, 1), (1, 1), (1, 2)])
        return f"T{rng.randint(1, 12)}", day, slot, rng.random() < 0.1, *values, rng.choice(["GE", "ABB", None])

    for step in range(14):
        if len(files) < 2 or (len(files) < 5 and rng.random() < 0.4):
            repeated = [row for row in rng.choice([[], *files.values()]) if rng.random() < 0.7]
            rows = repeated + [row() for _ in range(20)]
            header = ["Unit", "Date", "Time", "Exclude", "H2", "BDV", "Maker"]
            file_id = load(delimited([header, *rows])).file_id
            files[file_id] = rows
            in_force.add(file_id)
        elif (file_id := rng.choice(list(files))) in in_force and rng.random() < 0.8:
            withdraw_file(settings, file_id)
            in_force.remove(file_id)
        else:
            assert adds_up(reload_file(settings, file_id))
            in_force.add(file_id)
        readings = [(file_id, *row) for file_id in sorted(in_force) for row in files[file_id]]
        assert inspections(db) == by_the_rule(readings), step
        # Within a file, the row with the newest date has the last word.
        said = sorted((r for r in readings if r[7] and not r[4]), key=lambda r: (r[0], r[2]))
        makers = dict(db.execute("SELECT unit_id, maker FROM thi.units"))
        assert makers.keys() == {r[1] for r in readings}, step
        for unit, maker in makers.items():
            newest = max((r[0] for r in said if r[1] == unit), default=None)
            assert maker in ({r[7] for r in said if (r[0], r[1]) == (newest, unit)} or {None}), step


def test_a_correction_supersedes_and_the_old_result_stays_on_record(settings, db, load):
    load(HEADER + "T1,2024-02-01,900,60\n")
    correction = load(HEADER + "T1,2024-02-01,90,\n")
    assert (correction.accepted, correction.merged) == (0, 1)
    assert inspections(db) == {DAY: {"h2_ppm": 90, "bdv_kv": 60}}
    assert db.execute("SELECT h2_ppm FROM thi.readings ORDER BY 1").fetchall() == [(90,), (900,)]
    withdraw_file(settings, correction.file_id)
    assert inspections(db) == {DAY: {"h2_ppm": 900, "bdv_kv": 60}}


def test_the_same_content_under_another_name_adds_nothing(db, load):
    first = load(HEADER + "T1,2024-02-01,5,60\n")
    again = load(HEADER + "T1,2024-02-01,5,60\n", "copy.csv")
    assert (again.status, again.file_id) == ("duplicate", first.file_id)
    assert db.execute("SELECT count(*) FROM thi.source_files").fetchone() == (1,)


def test_a_cumulative_export_stores_and_regrades_only_its_news(settings, db, load):
    first = load(HEADER + "T1,2024-02-01,5,60\nT2,2024-02-01,<2,60\n")
    before = dict(db.execute("SELECT unit_id, revision FROM thi_data.units"))
    second = load(HEADER + "T1,2024-02-01,5,60\nT2,2024-02-01,<2,60\nT1,2024-03-01,7,60\n")
    after = dict(db.execute("SELECT unit_id, revision FROM thi_data.units"))
    assert (second.accepted, second.merged) == (1, 2)
    assert (after["T1"] > before["T1"], after["T2"] > before["T2"]) == (True, False)
    assert db.execute("SELECT count(*) FROM thi.readings").fetchone() == (3,)
    withdraw_file(settings, first.file_id)
    assert len(inspections(db)) == 3


def test_qualifiers_are_kept_through_a_merge(db, load):
    load("Unit,Date,H2,C2H2\nT1,2024-02-01,ND,<0.5\n")
    load("Unit,Date,Test,Qualifier,Value\nT1,2024-02-01,BDV,>,70\nT1,2024-02-01,H2,,4\n")
    assert db.execute("SELECT qualifiers FROM thi.inspections").fetchall() == [("c2h2_ppm <0.5; bdv_kv >70",)]


def test_a_refused_file_loads_once_its_profile_is_fixed(db, load):
    content = "Unit,Date,Furan\nT1,2024-02-01,120\n"
    refused = load(content)
    assert db.execute("SELECT scope, cause FROM thi.data_issues").fetchall() == [("file", refused.error)]
    assert load(content, units={"Furan": "ppm"}).refused == 1
    assert load(content, units={"Furan": "ppb"}).file_id == refused.file_id
    assert inspections(db) == {DAY: {"furan_ppm": 0.12}}
    assert not db.execute("SELECT FROM thi.data_issues").rowcount


def test_a_file_is_stored_whole_or_not_at_all(db, load, monkeypatch):
    monkeypatch.setattr("thi_platform.intake.blocks.BLOCK_ROWS", 2)
    assert load("Unit,Date,H2,Furan\n" + "T1,2024-02-01,5,\nT2,2024-02-01,5,\n" * 2 + "T3,2024-02-01,5,9\n").error
    assert not db.execute("SELECT FROM thi.readings UNION ALL SELECT FROM thi.units").rowcount


def test_ids_that_nearly_match_stay_apart_and_are_reported(db, load):
    load(HEADER + "00123,2024-02-01,5,60\n")
    load(HEADER + "123,2024-03-01,5,60\n124,2024-03-01,5,60\n")
    assert len(inspections(db)) == 3
    assert db.execute("SELECT raw_text FROM thi.data_issues").fetchall() == [('"123" and "00123"',)]


def test_an_id_that_turns_up_at_another_station_is_reported(db, load):
    load("Station,Unit,Date,H2\nNorth,T1,2024-02-01,900\n")
    load("Station,Unit,Date,H2\nSouth,T1,2024-03-01,5\n")
    query = "SELECT raw_text FROM thi.data_issues WHERE check_name = 'nameplates_are_steady'"
    assert db.execute(query).fetchall() == [('"T1": "North", now "South"',)]
    load("Station,Unit,Date,H2\nSouth,T1,2024-03-01,5\n", unit_id="{station} {unit_id}")
    assert {unit for unit, _ in inspections(db)} == {"T1", "South T1"}


def test_a_fault_in_reading_one_file_does_not_stop_the_next(settings, tmp_path, monkeypatch):
    monkeypatch.setattr("thi_platform.intake.reading.gather_tests", lambda readings: 1 / 0)
    long = write(tmp_path, "Unit,Date,Test,Value\nT1,2024-02-01,H2,5\n", "long.csv")
    first, second = load_files(settings, [long, write(tmp_path, HEADER + "T1,2024-02-01,5,60\n")])
    assert "ZeroDivisionError" in first.error
    assert second.accepted == 1

"""Zeros and blanks that stand for something else, monitors' readings, and files that are read a second time."""

import pandas as pd
import pytest

from tests.intake.lab import account, inspections, samples
from thi_platform.errors import ThiError
from thi_platform.workflows import loading

GASES = "Unit,Date,H2,CH4,C2H6,C2H4,C2H2,CO,CO2,TDCG,Water,BDV\nT1,2024-02-01,"
DAY = ("T1", "2024-02-01")


@pytest.mark.parametrize(
    ("cells", "set_aside"),
    [
        ("0,0,0,0,0,0,,,12,60", 6),
        ("0,0,0,0,0,,,0,12,60", 6),
        (",,,,,,,0,12,60", 1),
        ("0,0,0,0,0,0,900,,12,60", 0),
        ("ND,ND,ND,ND,<1,ND,,,12,60", 0),
        (",,,,0,,,,12,60", 0),
        ("5,0,0,0,0,0,,,0,0", 1),
        (",,,,,,,,0,0", 0),
    ],
)
def test_a_panel_of_zeros_is_no_test_and_a_zero_beside_a_result_is_one(tmp_path, cells, set_aside):
    assert account(tmp_path, GASES + cells + "\n").values_set_aside == set_aside


def test_a_blank_gas_is_zero_only_beside_other_gases_and_where_the_profile_says_so(tmp_path):
    content = "Unit,Date,H2,C2H4,C2H2,CO2,Water\nT1,2024-02-01,9,n/a,,,\nT1,2024-03-01,,,,,12\n"
    assert samples(tmp_path, content)[DAY] == {"h2_ppm": 9}
    assert list(samples(tmp_path, content, 'blank_gas = "not detected"').values()) == [
        {"h2_ppm": 9, "c2h2_ppm": 0},
        {"water_ppm": 12},
    ]


def readings(times, values, source=""):
    return "".join(f"T1,{time},{value}{source}\n" for time, value in zip(times, values, strict=True))


def days(db):
    return db.execute("SELECT from_monitor, h2_ppm FROM thi.inspections ORDER BY sampled_on").fetchall()


def test_a_monitor_is_known_by_its_cadence_and_its_day_is_its_median(db, load):
    times = pd.date_range("2024-02-01", periods=12, freq="8h")
    load("Unit,Date,H2\n" + readings(times, [10, 900, 12] * 4) + "T1,2024-02-02,55\n")
    assert days(db) == [(True, 12), (False, 55), (True, 12), (True, 12)]


def test_three_samples_on_one_bad_day_are_the_laboratorys_and_the_worst_counts(db, load):
    load("Unit,Date,H2\n" + readings(pd.date_range("2024-02-01 08:00", periods=3, freq="4h"), [10, 20, 900]))
    assert days(db) == [(False, 900)]


def test_a_profile_or_a_source_column_names_a_monitor(db, load):
    load("Unit,Date,H2\nT1,2024-02-01,7\n", series="monitor")
    load("Unit,Date,H2,Source\nT1,2024-02-02,8,Online monitor\nT1,2024-02-03,9,Lab\n")
    assert days(db) == [(True, 7), (True, 8), (False, 9)]


def test_readings_that_arrive_one_to_a_file_give_their_median_too(db, load):
    for hour, value in enumerate((10, 11, 900, 12, 13, 14), 1):
        load(f"Unit,Date,H2\nT1,2024-02-01 {hour:02}:00,{value}\n")
    assert days(db) == [(False, 13)]


def test_a_withdrawal_reads_only_as_far_as_it_must_and_holds_no_lock_for_each_file(settings, db, load, monkeypatch):
    rows = [f"T1,2024-02-{day:02},{day}\n" for day in range(1, 13)]
    for count in range(2, 13):
        load("Unit,Date,H2\n" + "".join(rows[:count]) + "T2,2024-01-01,5\n" * (count == 3))
    locks, batches = [], loading._batches

    def counting(*arguments):
        here = "database = (SELECT oid FROM pg_database WHERE datname = current_database())"
        locks.append(db.execute(f"SELECT count(*) FROM pg_locks WHERE {here}").fetchone()[0])
        return batches(*arguments)

    monkeypatch.setattr(loading, "_batches", counting)
    loading.withdraw_file(settings, 1)
    assert (len(locks), len(inspections(db))) == (1, 13)
    loading.withdraw_file(settings, 2)
    assert (len(locks), len(inspections(db))) == (10, 12)
    assert locks[-1] <= locks[3] + 5


def test_a_file_that_can_no_longer_be_read_keeps_all_that_it_gave(settings, db, load, monkeypatch):
    load("Unit,Date,H2,Station\nT1,2024-02-01,5,North\nT1,never,7,North\n")
    db.execute("UPDATE thi_data.files SET to_reread = true")

    def refuse(*arguments, **options):
        raise ThiError("A question.")

    monkeypatch.setattr(loading, "read_file", refuse)
    loading.load_pending(settings)
    assert inspections(db) == {DAY: {"h2_ppm": 5}}
    assert db.execute("SELECT station, status FROM thi.units, thi.source_files").fetchall() == [("North", "loaded")]
    assert db.execute("SELECT scope FROM thi.data_issues ORDER BY 1").fetchall() == [("file",), ("row",)]

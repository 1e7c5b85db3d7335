"""The inbox and the staging table."""

import os
import re
import secrets
import time
from pathlib import Path

import psycopg
import pytest

from tests.intake.lab import adds_up, inspections, write
from thi_platform.workflows import inbox
from thi_platform.workflows.loading import load_pending, withdraw_file

FURAN = "Unit,Date,Furan\n{},01/02/2024,20\n"


@pytest.fixture
def drop(settings):
    def drop(name, content, age=100):
        path = write(settings.inbox, content, name)
        os.utime(path, (time.time() - age,) * 2)
        return path

    return drop


def statuses(settings):
    return {report.name: report.status for report in load_pending(settings)}


def test_each_subfolder_has_its_own_profile(settings, db, drop):
    drop("north/profile.toml", 'date_order = "dmy"\nunits.Furan = "ppb"')
    drop("south/Profile.TOML", 'date_order = "mdy"\nunits.Furan = "ppm"')
    drop("north/2024/a.csv", FURAN.format("N"))
    drop("south/a.csv", FURAN.format("S"))
    for name in ("~$a.xlsx", ".hidden", "b.csv.part"):
        drop(name, "x")
    assert statuses(settings) == {"north/2024/a.csv": "loaded", "south/a.csv": "loaded"}
    assert inspections(db) == {("N", "2024-02-01"): {"furan_ppm": 0.02}, ("S", "2024-01-02"): {"furan_ppm": 20}}
    assert statuses(settings) == {}


def test_a_mended_profile_rereads_its_files_but_not_a_withdrawn_one(settings, db, drop):
    drop("lab/a.csv", FURAN.format("A"), age=200)
    drop("lab/b.csv", FURAN.format("B"))
    assert set(statuses(settings).values()) == {"refused"}
    drop("lab/profile.toml", "date_order = dmy")
    assert all("profile.toml is wrong" in report.error for report in load_pending(settings))
    drop("lab/profile.toml", 'date_order = "mdy"\nunits.Furan = "ppm"')
    withdraw_file(settings, load_pending(settings)[1].file_id)
    drop("lab/profile.toml", 'date_order = "dmy"\nunits.Furan = "ppb"')
    assert statuses(settings) == {"lab/a.csv": "loaded", "lab/b.csv": "withdrawn"}
    assert inspections(db) == {("A", "2024-02-01"): {"furan_ppm": 0.02}}


def test_a_file_that_is_still_arriving_waits_for_the_next_run(settings, db, drop, monkeypatch):
    monkeypatch.setattr(inbox, "QUIET_SECONDS", 3600)
    start = "Unit,Date,H2\nT1,2024-02-01,53"
    drop("growing.csv", start, age=0)
    drop("done.csv", "Unit,Date,H2\nT2,2024-02-01,5\n", age=0)
    assert inbox.waiting_files(settings) == []
    monkeypatch.setattr(inbox.time, "sleep", lambda seconds: drop("growing.csv", start + "00\n", age=7200))
    assert statuses(settings) == {"done.csv": "loaded"}
    assert statuses(settings) == {"growing.csv": "loaded"}
    assert inspections(db)["T1", "2024-02-01"] == {"h2_ppm": 5300}


def test_the_newer_of_two_files_corrects_the_older(settings, db, drop):
    drop("a.csv", "Unit,Date,H2\nT1,2024-02-01,5\n")
    drop("b.csv", "Unit,Date,H2\nT1,2024-02-01,500\n", age=200)
    load_pending(settings)
    assert inspections(db) == {("T1", "2024-02-01"): {"h2_ppm": 5}}


def test_a_bad_staged_row_costs_no_other(settings, db):
    bad = [
        ("sampled_on", "unit_id", "value", "test", "uom"),
        ("Date", "Unit", "H2", "CH4", "CO"),
        ("ppm", "2024-02-01", "Furan", "120", None),
        ("T2", "01/02/2024", "H2", "5", None),
        ("T2", "2999-01-01", "H2", "5", None),
        ("T2", "2024-02-01", "H2", "5", "cups"),
        ("T2", "2024-02-01", "H2", "5", "kV"),
        ("T2", "2024-02-01", "Mood", "5", None),
        ("T2", "2024-02-01", "H2", '5, "\nT9,2024-02-01,H2,900,ppm,\n', None),
        ("T2" * 10**6, "2024-02-01", "H2", "5", None),
        (None, "2024-02-01", "H2", "5", None),
        ("T2", None, "H2", "lots", None),
        ("T2", "2024-02-01", None, "5", None),
    ]
    good = [("T1", "2024-02-01", "c2h2_ppm", "<0.5", None), ("T1", "2024-02-01 09:30", "2-FAL", "120", "ppb")]
    insert = "INSERT INTO thi_data.staging (unit_id, sampled_on, test, value, uom) VALUES (%s, %s, %s, %s, %s)"
    db.cursor().executemany(insert, [*bad[:5], good[0], *bad[5:], good[1]])
    [report] = load_pending(settings)
    assert inspections(db) == {("T1", "2024-02-01"): {"c2h2_ppm": 0, "furan_ppm": 0.12}}
    assert adds_up(report)
    assert db.execute("SELECT count(*) FROM thi.data_issues WHERE scope = 'row'").fetchone() == (len(bad),)
    assert load_pending(settings) == []


def test_the_documented_grants_let_another_system_insert_and_no_more(settings, db):
    page = (Path(__file__).parents[2] / "docs" / "files.md").read_text(encoding="utf-8")
    grants, insert = re.findall(r"```sql\n(.*?)```", page, re.DOTALL)[-2:]
    role = f"lims_{secrets.token_hex(4)}"
    db.execute(grants.replace("lims", role).replace("DATABASE thi ", f"DATABASE {db.info.dbname} "))
    with psycopg.connect(settings.database_url, user=role, password="...", autocommit=True) as sender:
        sender.execute(insert)
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            sender.execute("SELECT FROM thi_data.samples")
    [report] = load_pending(settings)
    assert (report.rows, report.accepted, report.refused) == (2, 1, 0)

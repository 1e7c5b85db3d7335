"""Servers that someone else set up."""

import shlex
from datetime import date
from urllib.parse import parse_qs, urlsplit

import psycopg
import pytest

from thi_platform.hosting.binaries import find_program
from thi_platform.hosting.database import connect
from thi_platform.hosting.instance import open_instance
from thi_platform.settings import load_settings
from thi_platform.store.bulk import read_arrow

ARCING = f"unit_id,sampled_on,c2h2_ppm\nT1,{date.today()},500\n"
TIMEOUTS = "SELECT max(setting) AS longest FROM pg_settings WHERE name ~ '^(statement|idle.*session)_timeout'"
UNHELPFUL = (
    "-cDateStyle=German -cIntervalStyle=sql_standard -cextra_float_digits=-10 -cstatement_timeout=60s "
    "-cidle_session_timeout=60s -cidle_in_transaction_session_timeout=60s -cdefault_transaction_isolation=serializable"
)


def test_a_servers_own_timeouts_and_date_style_break_nothing(thi, settings, new_database, monkeypatch, tmp_path):
    (tmp_path / "lab.csv").write_text(ARCING)
    monkeypatch.setenv("THI_DATABASE_URL", new_database("template0"))
    monkeypatch.setenv("PGOPTIONS", UNHELPFUL)
    assert thi("run", tmp_path / "lab.csv").exit_code == 0
    assert thi("backup", tmp_path).exit_code == 0
    with connect(load_settings()) as db, open_instance(load_settings()) as instance:
        assert read_arrow(db, TIMEOUTS).to_pylist() == [{"longest": "0"}]
        with instance.run_storage.connect() as dagster:
            assert dagster.exec_driver_sql(TIMEOUTS).scalar() == "0"
        assert db.execute(TIMEOUTS).fetchone() == ("0",)
        assert db.execute("SELECT last_sampled_on, grade FROM thi.fleet_health").fetchall() == [(date.today(), 5)]


def test_dagster_needs_no_right_to_the_public_schema(thi, new_database, monkeypatch):
    url = new_database("template0")
    with psycopg.connect(url) as db:
        # Before PostgreSQL 15 the schema is the superuser's, and the private cluster's template has closed it.
        if db.info.server_version >= 150_000:
            db.execute("REVOKE CREATE ON SCHEMA public FROM PUBLIC, pg_database_owner")
        else:
            url = new_database("template1")
    monkeypatch.setenv("THI_DAGSTER_DATABASE_URL", url)
    assert [thi("run").exit_code for _ in range(2)] == [0, 0]
    with psycopg.connect(url) as db:
        assert db.execute("SELECT status FROM dagster.runs").fetchall() == [("SUCCESS",)] * 2


@pytest.mark.parametrize("encoding", ["LATIN1", "SQL_ASCII"])
def test_a_database_that_is_not_utf8_is_named_with_the_cure(thi, new_database, monkeypatch, encoding):
    monkeypatch.setenv("THI_DATABASE_URL", new_database(f"template0 ENCODING '{encoding}'"))
    assert f"has the encoding {encoding}, and thi needs UTF8" in thi("sql", "SELECT 1").stderr


def test_analysts_are_told_which_certificate_to_trust(thi, settings, monkeypatch):
    monkeypatch.setenv("THI_DATABASE_URL", settings.database_url + "?sslrootcert=/etc/our%20ca.pem&sslkey=/etc/own.key")
    url = thi("connect").stdout.strip()
    assert parse_qs(urlsplit(url).query)["sslrootcert"] == ["/etc/our ca.pem"]
    assert "own.key" not in url
    assert "sslrootcert=/etc/our ca.pem\n" in thi("connect", "--fields").stdout
    psycopg.connect(url).close()


@pytest.fixture
def restore_through(thi, settings, new_database, monkeypatch, tmp_path):
    """Restores a backup of one unit, with pg_restore's output passed through a shell command."""

    def restore(command):
        (tmp_path / "lab.csv").write_text(ARCING)
        thi("ingest", tmp_path / "lab.csv")
        thi("backup", tmp_path / "backup.zip")
        real, wrapper = shlex.quote(str(find_program("pg_restore", settings.postgres_bin))), tmp_path / "pg_restore"
        wrapper.write_text(f'#!/bin/sh\n[ "$1" = --version ] && exec {real} "$1"\n{real} "$@" | {command}\n')
        wrapper.chmod(0o700)
        monkeypatch.setenv("THI_POSTGRES_BIN", str(tmp_path))
        monkeypatch.setenv("THI_DATABASE_URL", new_database())
        return thi("restore", tmp_path / "backup.zip").exit_code, thi("sql", "SELECT unit_id FROM thi.units").stdout

    return restore


def test_a_backup_is_restored_with_programs_newer_than_the_server(restore_through):
    assert restore_through("{ echo 'SET transaction_timeout = 0;'; cat; }") == (0, "unit_id\nT1\n")


def test_a_restore_that_breaks_off_leaves_an_empty_working_database(restore_through):
    assert restore_through("{ sed '/^-- Name: .*Type: CONSTRAINT/,$d'; exit 1; }") == (1, "unit_id\n")

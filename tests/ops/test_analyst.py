import psycopg
import pytest

from thi_platform.store.schema import all_views


def test_an_analyst_reads_every_view_and_nothing_else(thi, db):
    url = thi("connect").stdout.strip()
    tables = [
        name for (name,) in db.execute("SELECT schemaname || '.' || tablename FROM pg_tables WHERE tableowner = user")
    ]
    assert "thi_data.samples" in tables
    with psycopg.connect(url, autocommit=True) as analyst:
        for view in all_views():
            assert analyst.execute(f"SELECT * FROM {view.name}").description
        analyst.execute("SET default_transaction_read_only = off")
        writes = ["DELETE FROM thi.models", "CREATE TABLE thi.x ()", "CREATE TABLE public.x ()", "CREATE SCHEMA x"]
        for statement in [*(f"SELECT FROM {table}" for table in tables), *writes]:
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                analyst.execute(statement)


def test_the_string_stays_the_same_until_it_is_rotated(thi):
    first = thi("connect").stdout.strip()
    assert thi("connect").stdout.strip() == first
    psycopg.connect(thi("connect", "--rotate").stdout.strip()).close()
    with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
        psycopg.connect(first)


def test_an_owner_without_rights_is_told_what_to_ask_for(thi, db, monkeypatch):
    db.execute("CREATE ROLE plain LOGIN PASSWORD 'plain'; GRANT plain TO thi")
    db.execute("CREATE DATABASE plain OWNER plain")
    monkeypatch.setenv("THI_DATABASE_URL", f"postgresql://plain:plain@127.0.0.1:{db.info.port}/plain")
    assert 'CREATE ROLE "plain_analyst"' in thi("connect").stderr
    assert 'CREATE DATABASE "plain_dagster" OWNER "plain"' in thi("migrate").stderr

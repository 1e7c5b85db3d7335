import msgspec
import psycopg
import pytest
import sqlalchemy as sa
from sqlalchemy.dialects import postgresql

from thi_platform import artefacts
from thi_platform.errors import ThiError
from thi_platform.hosting.database import connect
from thi_platform.store import schema
from thi_platform.store.revisions import known_revisions

CATALOGUE = """
    WITH ours AS (SELECT oid, oid::regclass::text AS name, relkind FROM pg_class
                  WHERE relnamespace::regnamespace::text IN ('thi', 'thi_data'))
    SELECT name, attname::text, concat_ws(' ', format_type(atttypid, atttypmod), attnotnull, attidentity,
                                          pg_get_expr(adbin, adrelid), col_description(attrelid, attnum))
    FROM ours JOIN pg_attribute ON attrelid = ours.oid AND attnum > 0 AND NOT attisdropped
    LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
    UNION ALL SELECT name, 'rule', replace(pg_get_constraintdef(c.oid), ' NOT VALID', '')
    FROM ours JOIN pg_constraint c ON conrelid = ours.oid
    UNION ALL SELECT name, 'index', pg_get_indexdef(oid) FROM ours WHERE relkind = 'i'
    UNION ALL SELECT name, obj_description(oid, 'pg_class'), (
        -- In any order, since * follows the order in which a table gained its columns.
        SELECT string_agg(word, ' ' ORDER BY word) FROM regexp_split_to_table(pg_get_viewdef(oid), '[\\s,]+') AS word
    ) FROM ours WHERE relkind = 'v'"""


def test_the_migrations_build_what_the_definitions_describe(db, new_database):
    named = postgresql.dialect(paramstyle="named")
    with psycopg.connect(new_database("template0")) as described:
        described.execute("CREATE SCHEMA thi_data; CREATE SCHEMA thi")
        engine = sa.create_mock_engine(
            "postgresql://", lambda ddl, *_: described.execute(str(ddl.compile(dialect=named)))
        )
        schema.all_tables().create_all(engine)
        for view in schema.all_views():
            order = [column.name for column in db.execute(f"SELECT * FROM thi.{view.name} LIMIT 0").description]
            described.execute(";".join(view.statements(order)))
        expected = set(described.execute(CATALOGUE))
    assert len(expected) > 100
    assert set(db.execute(CATALOGUE)) == expected


def test_every_view_and_column_has_a_comment(db):
    comments = db.execute("""
        SELECT relname, attname, obj_description(pg_class.oid, 'pg_class'), col_description(attrelid, attnum)
        FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid AND attnum > 0
        WHERE relnamespace = 'thi'::regnamespace""").fetchall()
    assert {"fleet_health", "open_alerts", "inspections"} <= {row[0] for row in comments}
    assert [row[:2] for row in comments if not all(row)] == []


def test_a_database_from_a_newer_version_is_refused(thi, db):
    db.execute("UPDATE thi_meta.alembic_version SET version_num = '9999'")
    result = thi("sql", "SELECT 1")
    assert result.exit_code == 1
    assert "newer thi" in result.stderr


def test_a_model_from_a_newer_version_is_refused(monkeypatch):
    with monkeypatch.context() as newer:
        newer.setattr(artefacts, "FORMAT_VERSION", artefacts.FORMAT_VERSION + 1)
        stored = artefacts.Artefact({}, {}).to_bytes()
    with pytest.raises(ThiError, match="newer thi"):
        artefacts.Artefact.from_bytes(stored)


def test_another_programs_migrations_are_left_alone(settings, new_database):
    url = new_database("template0")
    with psycopg.connect(url) as other:
        other.execute("CREATE SCHEMA thi_other; CREATE TABLE thi_other.alembic_version AS SELECT 'abc' AS version_num")
    with connect(msgspec.structs.replace(settings, database_url=url + "?options=-csearch_path%3Dthi_other")) as db:
        assert db.execute("SELECT * FROM alembic_version").fetchall() == [("abc",)]
        assert db.execute("SELECT * FROM thi_meta.alembic_version").fetchall() == [(known_revisions()[-1],)]


@pytest.mark.parametrize("password", ["s3cret", "s3cret@x", "s3cret/x", "s3cret%zz", "s3cret x"])
def test_a_bad_url_gives_an_error_without_its_password(thi, db, monkeypatch, password):
    monkeypatch.setenv("THI_DATABASE_URL", f"postgresql+psycopg://thi:{password}@127.0.0.1:{db.info.port}/thi")
    result = thi("sql", "SELECT 1")
    assert result.exit_code == 1
    assert "THI_DATABASE_URL" in result.stderr
    assert "s3cret" not in result.output

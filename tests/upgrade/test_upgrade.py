"""What users stored with 0.1.0 opens whole."""

import subprocess
import sys
from contextlib import contextmanager
from datetime import date

import psycopg
import pytest

from tests.upgrade.old_home import BACKUP, COLUMNS, Old
from tests.waiting import eventually
from thi_platform.hosting.database import connect
from thi_platform.settings import load_settings
from thi_platform.store.revisions import known_revisions, stored_revision
from thi_platform.workflows.scoring import score_fleet

LAST_NIGHT = date(2024, 6, 1)


@pytest.fixture(scope="module")
def old(new_database):
    return Old(new_database("template0"))


@contextmanager
def old_home(old, url, home):
    for name, content in old.files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_bytes(content)
    with pytest.MonkeyPatch.context() as patch, psycopg.connect(url, autocommit=True) as db:
        patch.setenv("THI_HOME", str(home))
        patch.setenv("THI_DATABASE_URL", url)
        yield db


@pytest.fixture
def before(old, new_database, settings):
    """A connection that has not upgraded the home to which the settings lead."""
    with old_home(old, new_database(old.name), settings.home) as db:
        yield db


@pytest.fixture(scope="module")
def after_a_night(old, new_database, tmp_path_factory):
    """The upgraded database, after a night with no news on the day of 0.1.0's last."""
    url = new_database(old.name)
    with old_home(old, url, tmp_path_factory.mktemp("old")):
        score_fleet(load_settings(), LAST_NIGHT)
    with psycopg.connect(url, autocommit=True) as db:
        yield db


def last_night(db):
    return db.execute("SELECT max(run_id) FROM thi.runs").fetchone()[0]


def test_the_backup_holds_some_of_everything(before):
    def distinct(column, view):
        return {value for (value,) in before.execute(f"SELECT {column} FROM thi.{view}")}

    assert len(distinct("kind", "decisions")) == 7
    assert distinct("status", "source_files") == {"loaded", "withdrawn"}
    assert distinct("event", "alert_history") >= {"opened", "acknowledged", "resolved"}
    assert distinct("cause", "health_history") >= {"correction", "decision"}
    assert distinct("kind", "models WHERE note LIKE 'Trained%'") == {"ageing", "condition", "imputer"}


def test_a_home_opens_whole_and_every_view_keeps_its_columns(old, before):
    with connect(load_settings()) as db:
        assert stored_revision(db) == known_revisions()[-1]
        columns = dict(db.execute(COLUMNS))
        assert {view: columns[view][: len(typed)] for view, typed in old.columns.items()} == old.columns
        old.assert_whole_in(db)


def test_a_backup_is_restored_whole(old, thi, settings, db):
    assert thi("restore", BACKUP).exit_code == 0
    old.assert_whole_in(db)
    assert {name: (settings.home / name).read_bytes() for name in old.files} == old.files
    assert load_settings().stale_after_days == 540


def test_a_users_own_view_and_grant_survive(before):
    before.execute("CREATE SCHEMA mine; CREATE VIEW mine.worst AS SELECT * FROM thi.fleet_health WHERE grade >= 4")
    before.execute("GRANT SELECT ON thi.open_alerts TO PUBLIC")
    query = "SELECT * FROM mine.worst ORDER BY unit_id"
    worst = before.execute(query).fetchall()
    connect(load_settings()).close()
    assert before.execute(query).fetchall() == worst != []
    assert before.execute("SELECT has_table_privilege('public', 'thi.open_alerts', 'SELECT')").fetchone() == (True,)


def test_a_kill_in_mid_migration_loses_nothing(old, before):
    with before.transaction():
        # The migration stops here, with its views detached and the tables of its first step changed.
        before.execute("LOCK thi_meta.alembic_version IN SHARE MODE")
        with subprocess.Popen([sys.executable, "-m", "thi_platform", "sql", "SELECT 1"]) as process:
            waiting = "SELECT FROM pg_locks WHERE relation = 'thi_meta.alembic_version'::regclass AND NOT granted"
            try:
                eventually(lambda: before.execute(waiting).rowcount or process.poll() is not None)
                assert process.poll() is None
            finally:
                process.kill()
    assert stored_revision(before) == "0001"
    old.assert_whole_in(before)
    with connect(load_settings()) as db:
        old.assert_whole_in(db)


def test_the_old_profile_limits_and_originals_still_work(before, thi, tmp_path):
    (tmp_path / "lab.csv").write_text("Plant ref;Date;Furan;Status\nSüd 1;01/04/2024;900;\n", encoding="utf-8")
    assert thi("ingest", tmp_path / "lab.csv", "--profile", load_settings().home / "profiles/north.toml").exit_code == 0
    assert thi("files", "reload", 2).exit_code == 0
    found = before.execute("SELECT sampled_on, furan_ppm FROM thi.inspections WHERE unit_id = 'Süd 1' ORDER BY 1")
    assert found.fetchall() == [(date(2024, 2, 1), 0.45), (date(2024, 4, 1), 0.9)]
    assert "board of 2024" in thi("limits", "STRAY").stdout


def test_the_first_night_scores_every_unit_again_with_the_old_models(after_a_night, old):
    db, units = after_a_night, len(old.contents["thi.fleet_health"])
    assert db.execute("SELECT units_scored FROM thi.runs WHERE run_id = %s", [last_night(db)]).fetchone() == (units,)
    active = db.execute("SELECT kind FROM thi.models WHERE status = 'active' AND run_id < %s", [last_night(db)])
    assert {kind for (kind,) in active} == {"ageing", "condition", "imputer"}


def test_the_first_night_blames_neither_the_data_nor_a_person(after_a_night):
    causes = after_a_night.execute("SELECT DISTINCT cause FROM thi_data.scores")
    assert not {cause for (cause,) in causes} & {"correction", "new data", "decision", "first result"}


def test_every_decision_still_holds_after_the_first_night(after_a_night):
    grades = dict(after_a_night.execute("SELECT unit_id, grade FROM thi.fleet_health"))
    assert (grades["ARCING"], grades["ABANDONED"], grades["OVERRIDDEN"]) == (5, 5, 3)
    assert {unit: grades[unit] for unit in ("EXCLUDED", "CLEARED", "REWOUND", "WITHDRAWN") if grades[unit] > 2} == {}
    assert not after_a_night.execute("SELECT FROM thi.open_alerts WHERE unit_id = 'RETIRED'").rowcount


def test_the_first_night_leaves_seen_alerts_quiet_and_unseen_ones_open(after_a_night):
    query = "SELECT unit_id, acknowledged_by FROM thi.open_alerts WHERE kind = 'high_risk'"
    alerts = dict(after_a_night.execute(query))
    assert (alerts["ARCING"], alerts["ABANDONED"], alerts["UNSEEN"]) == ("Åse", "Åse", None)
    raised = after_a_night.execute(
        "SELECT unit_id, kind, event FROM thi.alert_history WHERE run_id = %s AND event IN ('opened', 'worsened') "
        "AND unit_id IN ('ARCING', 'ABANDONED', 'RESOLVED')",
        [last_night(after_a_night)],
    )
    assert raised.fetchall() == []

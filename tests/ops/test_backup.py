import json
import stat
import zipfile
from datetime import date

import psycopg
import pytest

from thi_platform.hosting.database import connect
from thi_platform.settings import load_settings
from thi_platform.simulation.fleet import simulate
from thi_platform.store.schema import all_views
from thi_platform.workflows.loading import load_files
from thi_platform.workflows.scoring import score_fleet

AS_OF = date(2024, 6, 1)


def views(db):
    return {view.name: sorted(db.execute(f"SELECT v::text FROM thi.{view.name} v")) for view in all_views()}


@pytest.fixture
def move_to_an_empty_home(tmp_path, monkeypatch, new_database):
    def move():
        monkeypatch.setenv("THI_HOME", str(tmp_path / "other home"))
        monkeypatch.setenv("THI_DATABASE_URL", new_database("template0"))
        return load_settings()

    return move


def test_a_restored_backup_gives_identical_views(thi, settings, db, tmp_path, move_to_an_empty_home):
    simulate(8, seed=1, samples=4, end=AS_OF).samples.to_csv(tmp_path / "lab.csv", index=False)
    (tmp_path / "late.csv").write_text("unit_id,sampled_on,c2h2_ppm\nSüd,2024-05-01,500\nSüd,never,1\n", "utf-8")
    load_files(settings, [tmp_path / "lab.csv", tmp_path / "late.csv"])
    score_fleet(settings, AS_OF)
    (settings.home / "thi.toml").write_text('stale_after_days = 99\ndigest_urls = "json://u:s3cret@127.0.0.1"')
    settings.limits_file.write_text("# ours\n")
    (settings.inbox / "lab").mkdir(parents=True)
    (settings.inbox / "lab" / "profile.toml").write_text("# theirs\n")
    file = tmp_path / "backup.zip"
    assert thi("backup", file).exit_code == 0
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert b"s3cret" not in file.read_bytes()
    assert "--force" in thi("backup", file).stderr
    before = views(db)
    assert all(before[name] for name in ("fleet_health", "open_alerts", "data_issues", "models"))
    assert "already holds data" in thi("restore", file).stderr
    assert views(db) == before

    other = move_to_an_empty_home()
    url = thi("connect").stdout.strip()
    assert thi("restore", file).exit_code == 0
    with psycopg.connect(url) as analyst:
        assert views(analyst) == before
    assert other.limits_file.read_text() == "# ours\n"
    assert (other.inbox / "lab" / "profile.toml").read_text() == "# theirs\n"
    assert load_settings().stale_after_days == 99
    score_fleet(other, AS_OF)
    with connect(other) as restored:
        assert views(restored)["health_history"] == before["health_history"]


@pytest.mark.parametrize(
    ("schema", "dump", "words"), [("9999", b"", "newer thi"), ("0001", b"not a dump", "pg_restore failed")]
)
def test_a_backup_that_cannot_be_used_leaves_a_working_home(thi, tmp_path, schema, dump, words):
    with zipfile.ZipFile(tmp_path / "backup.zip", "w") as archive:
        archive.writestr("manifest.json", json.dumps({"schema": schema}))
        archive.writestr("database.dump", dump)
    assert words in thi("restore", tmp_path / "backup.zip").stderr
    assert thi("sql", "SELECT count(*) FROM thi.units").stdout == "count\n0\n"


def test_a_restore_writes_only_settings_and_only_inside_the_home(thi, settings, tmp_path):
    thi("backup", tmp_path / "backup.zip")
    with zipfile.ZipFile(tmp_path / "backup.zip", "a") as archive:
        for name in ("../outside.toml", "dagster.yaml", "limits.toml"):
            archive.writestr(f"home/{name}", "")
    assert thi("restore", tmp_path / "backup.zip").exit_code == 0
    assert [file.name for file in settings.home.iterdir()] == ["limits.toml"]
    assert not (tmp_path / "outside.toml").exists()


def test_a_truncated_backup_is_called_damaged(thi, tmp_path):
    thi("backup", tmp_path)
    (file,) = tmp_path.glob("thi-*.zip")
    file.write_bytes(file.read_bytes()[:-100])
    assert "is damaged" in thi("restore", file).stderr

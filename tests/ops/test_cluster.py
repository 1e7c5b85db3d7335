import os
import shutil
import signal
import stat
import subprocess
import sys

import psutil
import psycopg
import pytest

from thi_platform.errors import ThiError
from thi_platform.hosting.cluster import Cluster
from thi_platform.hosting.database import connect
from thi_platform.settings import Settings
from thi_platform.store.connection import exclusive, is_held


@pytest.fixture(scope="module")
def private(tmp_path_factory):
    """A cluster made by two first commands at once, below a folder that only its owner can enter."""
    closed = tmp_path_factory.mktemp("closed")
    settings = Settings(home=closed / "Süd 'works' $HOME" / ("long" * 40))
    command = [sys.executable, "-m", "thi_platform", "sql", "SELECT count(*) FROM thi.fleet_health"]
    environment = os.environ | {"THI_HOME": str(settings.home)}
    racers = [subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) for _ in range(2)]
    try:
        assert [racer.communicate()[0] for racer in racers] == [b"count\n0\n"] * 2
        yield settings
    finally:
        Cluster(settings).stop()


def test_no_folder_is_opened_to_other_users(private):
    cluster = Cluster(private)
    for folder in (cluster.data, cluster.folder, private.home, *private.home.parents[:2]):
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    assert stat.S_IMODE((cluster.folder / "password").stat().st_mode) == 0o600


def test_nobody_gets_in_without_the_password(private):
    address = Cluster(private).address()
    for change in ({"password": "wrong"}, {"password": ""}, {"user": "postgres"}):
        with pytest.raises(psycopg.OperationalError, match="password"):
            psycopg.connect(**address | change)
    with connect(private) as db:
        assert db.execute("SHOW listen_addresses").fetchone() == ("127.0.0.1",)
        assert db.execute("SHOW unix_socket_directories").fetchone() == ("",)
    assert address["password"] not in Cluster(private).log.read_text()


@pytest.mark.parametrize("whole", [False, True])
def test_the_next_command_recovers_from_a_crash_on_the_same_port(private, whole):
    with connect(private) as db:
        port = db.info.port
        (key,) = db.execute("INSERT INTO thi_data.staging DEFAULT VALUES RETURNING staged_id").fetchone()
    server = psutil.Process(Cluster(private).pid())
    server.suspend()
    for process in [*(server.children() if whole else []), server]:
        process.send_signal(signal.SIGKILL)
    with connect(private) as db:
        assert db.info.port == port
        assert db.execute("SELECT max(staged_id) FROM thi_data.staging").fetchone() == (key,)


def test_a_copy_of_a_home_never_reaches_the_original(private, tmp_path):
    copy = Settings(home=tmp_path / "copy")
    connect(private).close()
    pid_file = (Cluster(private).data / "postmaster.pid").read_bytes()
    Cluster(private).stop()
    subprocess.run(["cp", "-a", private.home, copy.home], check=True)
    (Cluster(copy).data / "postmaster.pid").write_bytes(pid_file)
    try:
        with connect(private) as original, connect(copy) as other:
            assert other.info.port != original.info.port
    finally:
        Cluster(copy).stop()
        shutil.rmtree(copy.home)
    assert Cluster(private).is_running()


def test_missing_programs_are_named_with_the_cure(tmp_path):
    with pytest.raises(ThiError, match=r"no `initdb`.*THI_POSTGRES_BIN"):
        connect(Settings(home=tmp_path, postgres_bin=str(tmp_path)))


def test_a_lock_is_seen_by_other_sessions_until_it_is_left(settings, db):
    with connect(settings) as other:
        with exclusive(db, "run"):
            assert is_held(other, "run")
            assert not is_held(other, "digest")
        assert not is_held(other, "run")

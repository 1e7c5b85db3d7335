"""The private PostgreSQL cluster under THI_HOME: loopback only, behind a generated password.

Every server process inherits a lock on `running.lock`. That lock, unlike a process id, cannot outlive a crash or
a reboot and is not copied with the folder, so it alone says whether this cluster is running.
"""

import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import zlib
from contextlib import suppress
from pathlib import Path

from thi_platform.errors import ThiError
from thi_platform.hosting.binaries import find_program
from thi_platform.private_files import is_locked, locked, private_folder, trim_log, write_private
from thi_platform.settings import Settings

HOST = "127.0.0.1"
OWNER = DATABASE = "thi"
# Below the range from which the kernel takes ports for outgoing connections.
_PORTS = range(15_432, 25_432)
_PATIENCE_S = 600
_MARK = "cluster_name=thi"


def _configuration() -> str:
    memory_mb = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") // 2**20
    return f"""
listen_addresses = '{HOST}'
unix_socket_directories = ''
timezone = 'UTC'
shared_buffers = {min(max(memory_mb // 16, 128), 1024)}MB
work_mem = 64MB
maintenance_work_mem = 256MB
wal_level = minimal
max_wal_senders = 0
max_wal_size = 4GB
min_wal_size = 32MB
checkpoint_timeout = 15min
random_page_cost = 1.1
# Compiling a query takes longer than any of ours runs.
jit = off
# A container's /dev/shm is too small for parallel queries, and a crash leaves files in it.
dynamic_shared_memory_type = sysv
# A failed statement may hold a password.
log_min_error_statement = panic
log_checkpoints = off
log_timezone = 'UTC'
"""


class Cluster:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.folder = settings.home / "postgres"
        self.data = self.folder / "data"
        self.log = self.folder / "server.log"
        self._running = self.folder / "running.lock"

    def address(self) -> dict[str, str]:
        """libpq's parameters for the owner's connection. Creates and starts the cluster if need be."""
        try:
            port = self._ready_port() or self._start()
            password = (self.folder / "password").read_text()
        except OSError as error:
            raise ThiError(
                f"Cannot use the database in {self.folder}: {error}. Run thi as the user who owns that folder, on a "
                "disk with free space, or set THI_HOME to another folder."
            ) from None
        return {
            "host": HOST,
            "hostaddr": HOST,
            "port": str(port),
            "dbname": DATABASE,
            "user": OWNER,
            "password": password,
            "sslmode": "disable",
            "gssencmode": "disable",
        }

    def is_running(self) -> bool:
        return is_locked(self._running)

    def pid(self) -> int | None:
        lines = self._pid_file()
        return int(lines[0]) if lines and self.is_running() else None

    def stop(self) -> bool:
        """Returns whether it was running."""
        if not self.is_running():
            return False
        with locked(self.folder / "control.lock"):
            if pid := self.pid():
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGINT)
            deadline = time.monotonic() + _PATIENCE_S
            while self.is_running():
                self._pause(deadline, "stop")
        return True

    def create(self) -> None:
        """Builds the cluster aside and then moves it into place, so that an interruption leaves no half of one."""
        private_folder(self.folder)
        for abandoned in self.folder.glob("new-*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        programs = find_program("initdb", self._settings.postgres_bin).parent
        new = Path(tempfile.mkdtemp(prefix="new-", dir=self.folder))
        if os.geteuid() == 0:
            os.chown(new, *_unprivileged_account())
        password = secrets.token_urlsafe(24)
        write_private(self.folder / "password", password)
        self._run(new, programs / "initdb", "--username=postgres", "--auth=reject", "--encoding=UTF8", "--locale=C")
        # The superuser gets no password and so no way in: nothing that thi runs can reach files or programs.
        self._run(
            new,
            *(programs / "postgres", "--single", "-c", "exit_on_error=on", "-c", "log_min_error_statement=panic"),
            "template1",
            script="REVOKE CREATE ON SCHEMA public FROM PUBLIC\n"
            f"CREATE ROLE {OWNER} LOGIN CREATEDB CREATEROLE PASSWORD '{password}'\n"
            f"GRANT pg_read_all_settings, pg_signal_backend TO {OWNER}\n"
            f"CREATE DATABASE {DATABASE} OWNER {OWNER}\n"
            f"REVOKE ALL ON DATABASE {DATABASE}, postgres, template1 FROM PUBLIC\n"
            f"GRANT CONNECT ON DATABASE postgres TO {OWNER}\n",
        )
        for name, text in (
            ("pg_hba.conf", f"host all all {HOST}/32 scram-sha-256\n"),
            ("postgresql.conf", _configuration()),
        ):
            with (new / name).open("w") as file:
                file.write(text)
                file.flush()
                os.fsync(file.fileno())
        new.rename(self.data)

    def _pid_file(self) -> list[str]:
        try:
            return (self.data / "postmaster.pid").read_text(errors="replace").splitlines()
        except FileNotFoundError:
            return []

    def _ready_port(self) -> int | None:
        lines = self._pid_file() if self.is_running() else []
        return int(lines[3]) if lines and lines[-1].strip() == "ready" else None

    def _start(self) -> int:
        private_folder(self.folder)
        with locked(self.folder / "control.lock"):
            deadline = time.monotonic() + _PATIENCE_S
            while not (port := self._ready_port()):
                if self.is_running():
                    self._pause(deadline, "start")
                    continue
                if not self.data.exists():
                    self.create()
                self._launch()
            return port

    def _launch(self) -> None:
        major = int((self.data / "PG_VERSION").read_text())
        pg_ctl = find_program("pg_ctl", self._settings.postgres_bin, major, exact=True)
        options = self.data / "postmaster.opts"
        # PostgreSQL would take a zombie, or a stranger with the same process id, for a live server. One that was
        # started by hand holds no lock of ours, so its file is left for PostgreSQL to judge.
        if options.exists() and _MARK in options.read_text(errors="replace"):
            (self.data / "postmaster.pid").unlink(missing_ok=True)
        trim_log(self.log)
        arguments = ("start", "--silent", f"--timeout={_PATIENCE_S}", "-o", f"-p {self._free_port()} -c {_MARK}")
        with locked(self._running) as lock:
            self._run(self.data, pg_ctl, *arguments, inherit=(lock,))

    def _free_port(self) -> int:
        """The same one each time if possible, so that analysts' saved connections keep working."""
        if self._settings.database_port:
            return self._settings.database_port
        file = self.folder / "port"
        first = zlib.crc32(os.fsencode(self.folder)) % len(_PORTS)
        remembered = [int(file.read_text())] if file.exists() else []
        port = next(filter(is_free, [*remembered, *_PORTS[first:], *_PORTS[:first]]))
        if not remembered:
            write_private(file, str(port))
        return port

    def _run(self, data: Path, *command: str | Path, script: str = "", inherit: tuple[int, ...] = ()) -> None:
        """Runs one of PostgreSQL's programs as the owner of `data`."""
        descriptor = os.open(data, os.O_RDONLY)
        owner = os.fstat(descriptor)
        as_root = os.geteuid() == 0
        # PostgreSQL refuses to run as root, and its account may be unable to enter THI_HOME. An inherited descriptor
        # leads it to the data without passing through the folders above.
        path = f"/proc/self/fd/{descriptor}" if as_root and Path("/proc/self/fd").exists() else str(data)
        try:
            with self.log.open("ab") as log:
                start = log.tell()
                failed = subprocess.run(
                    command,
                    input=script.encode(),
                    stdout=log,
                    stderr=log,
                    cwd="/",
                    env={"PGDATA": path, "PATH": os.defpath, "LC_ALL": "C"},
                    pass_fds=(descriptor, *inherit),
                    user=owner.st_uid if as_root else None,
                    group=owner.st_gid if as_root else None,
                    extra_groups=[] if as_root else None,
                    check=False,
                ).returncode
        except PermissionError as error:
            raise ThiError(
                f"PostgreSQL's account cannot run {command[0]} ({error.strerror}). Install PostgreSQL in a folder "
                "that all users can read, or run thi as an ordinary user."
            ) from None
        finally:
            os.close(descriptor)
        if failed:
            said = self.log.read_bytes()[start:].decode(errors="replace").strip().splitlines()[-8:]
            raise ThiError("\n  ".join([f"PostgreSQL could not start in {self.folder}. It said:", *said]))

    def _pause(self, deadline: float, verb: str) -> None:
        if time.monotonic() > deadline:
            raise ThiError(f"PostgreSQL did not {verb} within {_PATIENCE_S} seconds. See {self.log}.")
        time.sleep(0.02)


def _unprivileged_account() -> tuple[int, int]:
    for name in ("postgres", "_postgres", "nobody"):
        with suppress(KeyError):
            account = pwd.getpwnam(name)
            return account.pw_uid, account.pw_gid
    raise ThiError("PostgreSQL cannot run as root, and there is no `postgres` or `nobody` account. Run thi as a user.")


def is_free(port: int) -> bool:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((HOST, port))
        except OSError:
            return False
    return True

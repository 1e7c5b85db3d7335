"""Starts, finds and stops a home's service."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from datetime import UTC, datetime
from http.client import HTTPConnection, HTTPException
from pathlib import Path

import psutil

from thi_platform.errors import ThiError
from thi_platform.hosting.cluster import is_free
from thi_platform.private_files import is_locked, locked, private_folder, write_private
from thi_platform.settings import Settings

ROLES = ("code", "daemon", "web", "standby")
DEFAULT_UI_PORT, DEFAULT_WORKBENCH_PORT = 3000, 8400
# In the environment of every process of the service, by which `thi down` tells them from all others.
_MARK = "THI_SERVICE_OF"
_START_S, _STOP_S = 300, 15
_LOADED = '{"query": "{ repositoriesOrError { ... on RepositoryConnection { nodes { name } } } }"}'


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.folder = settings.home / "service"
        self.logs = settings.home / "logs"
        self.running_lock = self.folder / "running.lock"
        # Written by each `thi serve`, whoever starts it, and removed by `thi down`.
        self.workspace = self.folder / "workspace.yaml"
        # Written by `thi up` and removed by `thi down`: with no lock beside it, the service has died.
        self._state = self.folder / "state.json"

    def is_running(self) -> bool:
        return is_locked(self.running_lock)

    def is_expected(self) -> bool:
        return self._state.exists()

    def started_at(self) -> datetime | None:
        """Also of processes that something other than `thi up` looks after, such as Compose."""
        file = self._state if self.is_expected() else self.workspace
        return datetime.fromtimestamp(file.stat().st_mtime, UTC) if file.exists() else None

    def _address(self) -> tuple[str, int]:
        state = json.loads(self._state.read_text())
        return state["host"].replace("0.0.0.0", "127.0.0.1"), state["port"]

    def url(self) -> str:
        return "http://{}:{}".format(*self._address())

    def link(self, secret: str) -> str:
        return f"http://127.0.0.1:{self.settings.workbench_port or DEFAULT_WORKBENCH_PORT}/welcome?link={secret}"

    def answers(self, timeout: float) -> bool:
        """Whether the UI is up and has loaded the jobs."""
        connection = HTTPConnection(*self._address(), timeout=timeout)
        try:
            connection.request("POST", "/graphql", _LOADED, {"Content-Type": "application/json"})
            return b"__repository__" in connection.getresponse().read()
        except (OSError, HTTPException):
            return False
        finally:
            connection.close()

    def _prepare(self, port: int | None) -> dict[str, str]:
        """Clears away what a killed service left, and returns the environment for a new one's processes."""
        self._end_processes()
        private_folder(self.logs)
        host, port = self.settings.ui_host, port or self.settings.ui_port
        if port and not is_free(port):
            raise ThiError(f"Port {port} is in use. Choose another for the UI with --port or THI_UI_PORT.")
        port = port or next(filter(is_free, range(DEFAULT_UI_PORT, 65_536)))
        write_private(self._state, json.dumps({"host": host, "port": port}))
        home = str(self.settings.home)
        return {"THI_HOME": home, "THI_UI_PORT": str(port), _MARK: home}

    def start(self, port: int | None) -> subprocess.Popen[bytes] | None:
        """Returns the supervisor once the UI answers, or None if one was running already."""
        with locked(private_folder(self.folder) / "control.lock"):
            if self.is_running():
                return None
            environment = os.environ | self._prepare(port)
            with (self.logs / "service.log").open("ab") as log, locked(self.running_lock) as lock:
                supervisor = subprocess.Popen(
                    [sys.executable, "-P", "-m", "thi_platform.hosting.supervisor"],
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    env=environment,
                    pass_fds=[lock],
                    start_new_session=True,
                )
            deadline = time.monotonic() + _START_S
            while not self.answers(timeout=30):
                if supervisor.poll() is not None or time.monotonic() > deadline:
                    self._stop()
                    raise ThiError(f"The service did not start. {last_lines(self.logs / 'service.log')}")
                time.sleep(0.2)
            return supervisor

    def stop(self) -> bool:
        """Returns whether anything was running."""
        if not self.folder.exists():
            return False
        with locked(self.folder / "control.lock"):
            return self._stop()

    def _stop(self) -> bool:
        self._state.unlink(missing_ok=True)
        was_running = self._end_processes()
        self.workspace.unlink(missing_ok=True)
        return was_running

    def processes(self) -> list[psutil.Process]:
        everyone = psutil.process_iter(["environ", "create_time"])
        ours = [found for found in everyone if (found.info["environ"] or {}).get(_MARK) == str(self.settings.home)]
        # The supervisor is the oldest, and must go first or it would start the others again.
        return sorted(ours, key=lambda found: found.info["create_time"])

    def _end_processes(self) -> bool:
        asked: set[psutil.Process] = set()
        deadline = time.monotonic() + _STOP_S
        while processes := self.processes():
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    if time.monotonic() > deadline:
                        process.kill()
                    elif process not in asked:
                        process.terminate()
            asked.update(processes)
            time.sleep(0.1)
        return bool(asked)


def last_lines(log: Path) -> str:
    return "\n  ".join([f"{log} ends:", *log.read_text(errors="replace").splitlines()[-12:]])

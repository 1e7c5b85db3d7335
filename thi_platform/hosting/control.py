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

UI, WORKBENCH = "web", "workbench"
ROLES = ("code", "daemon", UI, WORKBENCH)
DEFAULT_UI_PORT, DEFAULT_WORKBENCH_PORT = 3000, 8400
# For each role that listens: its port's key in the state file, its setting and its usual number.
_PORTS = {
    UI: ("port", "ui_port", DEFAULT_UI_PORT),
    WORKBENCH: ("workbench_port", "workbench_port", DEFAULT_WORKBENCH_PORT),
}
# In the environment of every process of the service, by which `thi down` tells them from all others.
_MARK = "THI_SERVICE_OF"
_START_S, _STOP_S = 300, 15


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

    def _address(self, role: str) -> tuple[str, int]:
        """Where `thi up` put it, or else where the settings would."""
        state = json.loads(self._state.read_text()) if self.is_expected() else {}
        key, _, usual = _PORTS[role]
        port = state.get(key) or self._chosen_port(role) or usual
        return state.get("host", self.settings.ui_host).replace("0.0.0.0", "127.0.0.1"), port

    def _chosen_port(self, role: str) -> int | None:
        return getattr(self.settings, _PORTS[role][1])

    def url(self, role: str = UI) -> str:
        return "http://{}:{}".format(*self._address(role))

    def link(self, secret: str) -> str:
        return f"{self.url(WORKBENCH)}/welcome?link={secret}"

    def answers(self, timeout: float) -> bool:
        """Whether the workbench is up, and the Dagster UI is up and has loaded the jobs."""
        return all(self._is_ready(role, timeout) for role in _PORTS)

    def _is_ready(self, role: str, timeout: float) -> bool:
        connection = HTTPConnection(*self._address(role), timeout=timeout)
        try:
            connection.request("GET", "/ready")
            return connection.getresponse().read() == b"ready"
        except (OSError, HTTPException):
            return False
        finally:
            connection.close()

    def _prepare(self, ui_port: int | None) -> dict[str, str]:
        """Clears away what a killed service left, and returns the environment for a new one's processes."""
        self._end_processes()
        private_folder(self.logs)
        chosen = {role: self._chosen_port(role) for role in _PORTS} | ({UI: ui_port} if ui_port else {})
        ports: dict[str, int] = {}
        home = str(self.settings.home)
        environment = {"THI_HOME": home, _MARK: home}
        for role, (key, setting, usual) in _PORTS.items():
            variable, port = f"THI_{setting.upper()}", chosen[role]
            if port and (not is_free(port) or port in ports.values()):
                raise ThiError(f"Port {port} is in use. Choose another with {'--port or ' * (role == UI)}{variable}.")
            taken = {*ports.values(), *chosen.values()}
            ports[key] = port or next(each for each in range(usual, 65_536) if each not in taken and is_free(each))
            environment[variable] = str(ports[key])
        write_private(self._state, json.dumps({"host": self.settings.ui_host, **ports}))
        return environment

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

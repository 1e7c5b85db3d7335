"""The three Dagster processes: the code server, which executes runs, the daemon and the web server."""

import re
import socket
import time
from contextlib import chdir
from pathlib import Path

import yaml
from dagster._cli import cli as dagster_command
from dagster._daemon.cli import cli as daemon_command

from thi_platform.hosting.control import Service
from thi_platform.hosting.instance import LOCATION, open_instance
from thi_platform.private_files import private_folder, write_private
from thi_platform.settings import Settings

_DEFINITIONS = "thi_platform.pipeline.definitions"
_CODE_PATIENCE_S = 120


def _socket(folder: Path) -> str:
    """The code server runs whatever it is asked to, so it listens in a private folder and not on a port."""
    path = str(folder / "code.sock")
    # A socket's path holds about 100 bytes, and gRPC reads it as a URL. All three processes work in `folder`.
    is_plain = re.fullmatch(r"[\w./-]{,100}", path, re.ASCII)
    return "/proc/self/cwd/code.sock" if not is_plain and Path("/proc/self/cwd").exists() else path


def _wait_for_code(path: str) -> None:
    """A daemon that finds no code server logs a traceback, and does not look again for a minute."""
    deadline = time.monotonic() + _CODE_PATIENCE_S
    while time.monotonic() < deadline:
        with socket.socket(socket.AF_UNIX) as probe:
            if not probe.connect_ex(path):
                return
        time.sleep(0.2)


def serve_process(settings: Settings, role: str) -> None:
    """Returns when the process is told to stop."""
    workspace = Service(settings).workspace
    folder = private_folder(workspace.parent)
    location = {"socket": _socket(folder), "location_name": LOCATION}
    write_private(workspace, yaml.safe_dump({"load_from": [{"grpc_server": location}]}))
    with chdir(folder), open_instance(settings) as instance:
        if role == "code":
            where = ["--socket", _socket(folder), "--location-name", LOCATION, "--empty-working-directory"]
            dagster_command(["api", "grpc", "--module-name", _DEFINITIONS, *where, "--log-level", "warning"])
        elif role == "daemon":
            _wait_for_code(_socket(folder))
            daemon_command(["run", "--workspace", workspace.name, "--log-level", "warning"])
        else:
            from thi_platform.hosting.webserver import serve_ui

            _wait_for_code(_socket(folder))
            serve_ui(settings, instance, workspace.name)

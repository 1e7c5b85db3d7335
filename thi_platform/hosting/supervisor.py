"""Keeps the database, the workbench and Dagster running. `thi up` starts it and `thi down` ends them all."""

import logging
import subprocess
import sys
import time
from contextlib import suppress

import psycopg

from thi_platform.errors import ThiError
from thi_platform.hosting.cluster import Cluster
from thi_platform.hosting.control import ROLES, Service, last_lines
from thi_platform.hosting.database import connect
from thi_platform.private_files import trim_log
from thi_platform.settings import load_settings

_CHECK_S = 5
_log = logging.getLogger("thi.service")


def _launch(service: Service, role: str) -> subprocess.Popen[bytes]:
    with (service.logs / f"{role}.log").open("ab") as log:
        return subprocess.Popen([sys.executable, "-P", "-m", "thi_platform", "serve", role], stdout=log, stderr=log)


def _check_database(service: Service) -> int | None:
    """Returns its port. Connecting starts the private cluster again if it has stopped."""
    try:
        with connect(service.settings) as db:
            return db.info.port
    except (ThiError, OSError, psycopg.Error) as error:
        _log.error("%s", error)
        return None


def supervise(service: Service) -> None:
    port = _check_database(service)
    children = {role: _launch(service, role) for role in ROLES}
    while not service.answers(timeout=30):
        for role, child in children.items():
            if child.poll() is not None:
                sys.exit(last_lines(service.logs / f"{role}.log"))
        time.sleep(0.5)
    _log.info("Serving %s", service.url())
    while service.running_lock.exists():
        new_port = _check_database(service) or port
        for role, child in children.items():
            if new_port != port:
                child.kill()
            elif child.poll() is not None:
                _log.warning("The %s process ended with status %s. Starting it again.", role, child.returncode)
                with suppress(OSError):
                    children[role] = _launch(service, role)
        port = new_port
        for file in [*service.logs.glob("*.log"), Cluster(service.settings).log]:
            with suppress(OSError):
                trim_log(file)
        time.sleep(_CHECK_S)
    # The home has been deleted.
    for child in children.values():
        child.kill()


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    supervise(Service(load_settings()))

"""The workbench is disturbed while an engineer acknowledges every alert and then overrides a grade.

An action that was answered must be on record, and one that was not must be there whole or not at all. The next run
must then publish the grade that is on record, and keep the acknowledgements.
"""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from http.client import HTTPConnection, HTTPException

from tests.ops.faults.harness import HELD, Work, database, holding, kill_job
from tests.waiting import eventually
from thi_platform.domain.accounts import Role
from thi_platform.hosting.cluster import HOST, is_free
from thi_platform.settings import Settings
from thi_platform.workflows.accounts import add_account, issue_token

_RECORDED = """
    SELECT (SELECT count(*) FROM thi.open_alerts WHERE acknowledged_by = 'Ana'),
        (SELECT count(*) FROM thi.alert_history WHERE event = 'acknowledged'),
        (SELECT count(*) FROM thi.decisions WHERE kind = 'override'),
        (SELECT grade = 4 FROM thi.fleet_health WHERE unit_id = %s)"""


class Workbench(Work):
    # There the alerts are changed, and their history is not yet written.
    table = "thi_data.alert_events"

    def __init__(self, night):
        super().__init__(night.folder, ["serve", "workbench"], night.after)
        self.run = night.arguments
        with self.home() as home, database(home) as db:
            add_account(Settings(home=home), "Ana", Role.ENGINEER)
            self.token = issue_token(Settings(home=home), "Ana", days=1)
            self.alerts = [alert for (alert,) in db.execute("SELECT alert_id FROM thi.open_alerts")]
            (self.unit,) = db.execute("SELECT min(unit_id) FROM thi.fleet_health WHERE grade < 3").fetchone()
            self.source = self.keep(home, "with an account")
        with self.home() as home:
            process, began = self._serve(home), time.monotonic()
            try:
                assert self._act() == 2, self.log.read_text()
                eventually(lambda: self._recorded(home)[-1])
                self.seconds = time.monotonic() - began
            finally:
                kill_job(self, home, process)

    def _serve(self, home):
        self.port = next(filter(is_free, range(28_400, 30_000)))
        (home / "thi.toml").write_text(f"workbench_port = {self.port}")
        process = self.start(home)
        eventually(lambda: not is_free(self.port) or not process.is_alive())
        return process

    def _post(self, action, **fields):
        headers = {"Authorization": f"Bearer {self.token}", "Idempotency-Key": action}
        with suppress(OSError, HTTPException):
            while True:
                connection = HTTPConnection(HOST, self.port, timeout=120)
                connection.request("POST", f"/api/actions/{action}", json.dumps(fields), headers)
                if (status := connection.getresponse().status) != 202:
                    return status == 200
        return False

    def _act(self):
        """Returns how many of the two actions were answered."""
        if not self._post("respond", how="acknowledge", alert_ids=self.alerts):
            return 0
        return 1 + self._post("decide", unit_id=self.unit, kind="override", grade=4, until="2199-01-01", why="A leak.")

    def _recorded(self, home):
        with database(home) as db:
            return db.execute(_RECORDED, [self.unit]).fetchone()

    def trial(self, fault, moment):
        with self.home() as home, ThreadPoolExecutor(1) as engineer:
            process = self._serve(home)
            with ExitStack() as stack:
                stack.callback(kill_job, self, home, process)
                is_awaited = moment == HELD and stack.enter_context(holding(home, self.table))
                acting = engineer.submit(self._act)
                eventually(is_awaited) if is_awaited else process.join(moment * self.seconds)
                fault(self, home, process)
            answered = acting.result()
            acknowledged, events, overrides, is_graded = self._recorded(home)
            assert acknowledged == events in (0, len(self.alerts))
            assert bool(acknowledged) + overrides >= answered
            self.finish(self.start(home, self.run))
            assert self._recorded(home) == (acknowledged, events, overrides, bool(overrides))
        return "finished" if is_graded else f"{bool(acknowledged) + overrides} of 2 actions on record", 0

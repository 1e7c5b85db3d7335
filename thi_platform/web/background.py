"""Work that a request starts and does not wait for, because a night may hold what it needs."""

import logging
import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import date
from typing import Any

from cachetools import TTLCache

from thi_platform.settings import Settings
from thi_platform.web.pending import plain_cause
from thi_platform.workflows.regrading import regrade

_WORKERS, _REMEMBERED, _REMEMBERED_S = 16, 10_000, 86_400
_log = logging.getLogger("thi.web")


class Once:
    """Runs an action once for each key. Sending it again, by a double click or to ask after it, finds the first."""

    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(_WORKERS, "action")
        self._started = TTLCache[Hashable, Future[Any]](_REMEMBERED, _REMEMBERED_S)
        self._lock = threading.Lock()

    def start(self, key: Hashable, action: Callable[[], Any]) -> Future[Any]:
        with self._lock:
            if key not in self._started:
                self._started[key] = self._pool.submit(action)
            return self._started[key]


class Regrader:
    """One run at a time, for all that was asked before it began. What a crash leaves stays marked as pending."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._pool = ThreadPoolExecutor(1, "regrader")
        self._lock = threading.Lock()
        self._through: date | None = None
        self._newest: Future[None] | None = None
        self.failure: str | None = None

    @property
    def is_busy(self) -> bool:
        return self._newest is not None and not self._newest.done()

    def ask(self, through: date = date.min) -> None:
        """For grades that count what is dated up to `through`, or with none up to the published day."""
        with self._lock:
            if self._through is None:
                self._newest = self._pool.submit(self._run)
            self._through = max(self._through or date.min, through)

    def _run(self) -> None:
        with self._lock:
            through, self._through = self._through or date.min, None
        try:
            regrade(self._settings, through)
            self.failure = None
        except Exception as error:
            _log.exception("Grading failed.")
            self.failure = plain_cause(error)

"""A run's turn at the database: one at a time, and on record however it ends."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import date

import psycopg

from thi_platform.errors import InvalidError, ThiError
from thi_platform.hosting.database import connect
from thi_platform.settings import Settings
from thi_platform.store import alerts, runs
from thi_platform.store.connection import Connection, exclusive
from thi_platform.workflows.digest import queue_failure


@dataclass(frozen=True)
class Turn:
    settings: Settings
    db: Connection
    run_id: int
    as_of: date
    is_replay: bool
    """The date was chosen, and lies before that of the published results, which the run must leave alone."""

    @contextmanager
    def step(self) -> Iterator[None]:
        """Records a failure in SQL before passing it on."""
        try:
            yield
        except BaseException as error:
            message = str(error) if isinstance(error, ThiError) else f"{type(error).__name__}: {error}"
            self._fail(message if isinstance(error, Exception) else runs.STOPPED)
            raise

    def close(self, must_publish: bool) -> None:
        """Settles the record of a run that neither published nor failed."""
        with suppress(psycopg.Error):
            if not must_publish:
                runs.finish_run(self.db, self.run_id, "finished")
            elif runs.is_running(self.db, self.run_id):
                self._fail(runs.STOPPED)

    def _fail(self, message: str) -> None:
        # If the database is what failed, the next run records it.
        with suppress(psycopg.Error), self.db.transaction():
            runs.fail_run(self.db, self.run_id, message)
            queue_failure(self.db, self.settings, message)


def calls_for_replay(db: Connection, settings: Settings, as_of: date | None) -> bool:
    """Refuses a day in the future. Results that an older release published as of one are replaced by any run."""
    today, published = settings.today(), runs.read_published(db)
    if as_of is not None and as_of > today:
        raise InvalidError(f"The as-of date {as_of} is in the future. Give today, {today}, or an earlier day.")
    return as_of is not None and published is not None and as_of < published.as_of <= today


@contextmanager
def take_turn(settings: Settings, job: str, as_of: date | None, dagster_run_id: str | None = None) -> Iterator[Turn]:
    """Waits for any other run to end. With no date, the run is as of today and always publishes."""
    with connect(settings) as db, exclusive(db, "run"):
        is_replay = calls_for_replay(db, settings, as_of)
        as_of = as_of or settings.today()
        alerts.bring_back_from_the_future(db, settings.today())
        yield Turn(settings, db, runs.begin_run(db, job, as_of, dagster_run_id), as_of, is_replay)

"""What every asset of a run shares."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date

import dagster as dg
from pydantic import Field

from thi_platform.settings import load_settings
from thi_platform.workflows.turn import Turn, take_turn


class TurnResource(dg.ConfigurableResource):
    """The run's turn at the database. Settings come from the environment, so no secret enters the run's config."""

    as_of: str | None = Field(
        default=None, description="Use only samples taken by this day (YYYY-MM-DD). Default: today."
    )

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Turn]:
        run = context.run
        assert run is not None
        as_of = date.fromisoformat(self.as_of) if self.as_of else None
        with take_turn(load_settings(), run.job_name, as_of, run.run_id) as turn:
            try:
                yield turn
            finally:
                turn.close(must_publish=run.job_name == "nightly" and not run.asset_selection)

"""What every asset of a run shares."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import date

import dagster as dg
from pydantic import Field

from thi_platform.errors import InvalidError
from thi_platform.hosting.instance import job_title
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
        with take_turn(load_settings(), job_title(run), as_of, run.run_id) as turn:
            try:
                if turn.is_replay and run.job_name != "replay":
                    with turn.step():
                        raise InvalidError(f"{as_of} lies before the published results. Use the `replay` job for it.")
                yield replace(turn, is_replay=run.job_name == "replay")
            finally:
                is_whole = not (run.asset_selection or run.parent_run_id or run.op_selection)
                turn.close(must_publish=run.job_name == "nightly" and is_whole)


class NoStorage(dg.ConfigurableIOManager):
    """No step reads another's output. Dagster's own in-memory manager would forbid re-executing part of a run."""

    def handle_output(self, context: dg.OutputContext, obj: object) -> None:
        pass

    def load_input(self, context: dg.InputContext) -> object:
        raise NotImplementedError("Assets depend on one another through `deps`, and read PostgreSQL.")

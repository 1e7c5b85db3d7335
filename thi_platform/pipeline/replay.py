"""Grading as of an earlier day. It makes no asset, since the assets stand for what is published."""

import dagster as dg

from thi_platform.intake.report import FileReport
from thi_platform.pipeline.loading import Files
from thi_platform.pipeline.metadata import WORST_SHOWN, grade_bars, worst_units
from thi_platform.pipeline.steps import TurnParam
from thi_platform.store.summary import Summary, read_summary
from thi_platform.workflows.retraining import provide_imputer, provide_reference_model
from thi_platform.workflows.scoring import score_and_publish, score_units


@dg.op
def replay_day(turn: TurnParam, config: Files) -> dg.Output[tuple[list[FileReport], Summary]]:
    """The inbox is left for a run that publishes."""
    with turn.step():
        reports = config.load(turn.settings)
        provide_imputer(turn)
        provide_reference_model(turn)
        score_and_publish(turn, score_units)
        fleet = read_summary(turn.db, WORST_SHOWN, replayed=True)
    return dg.Output(
        (reports, fleet), metadata={"as of": str(turn.as_of), "units by grade": grade_bars(fleet), **worst_units(fleet)}
    )


@dg.job(description="Grade the fleet as of an earlier day, into thi.replayed_health.", tags={"thi/job": "replay"})
def replay() -> None:
    replay_day()

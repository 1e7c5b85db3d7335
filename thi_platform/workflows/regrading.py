"""Grades the units that have news, between nights, so that what an engineer has just done shows."""

from datetime import date

from thi_platform.hosting.database import connect
from thi_platform.settings import Settings
from thi_platform.store.runs import read_published
from thi_platform.workflows.retraining import provide_imputer, provide_reference_model
from thi_platform.workflows.scoring import score_and_publish, score_units
from thi_platform.workflows.turn import take_turn

JOB = "workbench"


def regrade(settings: Settings, through: date) -> None:
    """As of the published day, or of `through` if that is later. It waits for any other run to end."""
    while True:
        with connect(settings) as db:
            published = read_published(db)
        as_of = max(published.as_of, through) if published else settings.today()
        with take_turn(settings, JOB, as_of if as_of < settings.today() else None) as turn, turn.step():
            if not turn.is_replay:
                provide_imputer(turn)
                provide_reference_model(turn)
                score_and_publish(turn, score_units)
                return
            # A night moved the date on while this waited for its turn.
            turn.close(must_publish=False)

"""Runs and models."""

from psycopg import sql

from thi_platform.store.connection import held_sql
from thi_platform.store.runs import STOPPED
from thi_platform.store.views.base import View

# A killed run cannot record its own failure, but its lock dies with it.
_DIED = f"status = 'running' AND NOT {held_sql('run')}"


def _as_stored(**comments: str) -> dict[str, tuple[str, str]]:
    return {name: (name, comment) for name, comment in comments.items()}


runs = View(
    "runs",
    "One row for each run, failed ones too",
    _as_stored(
        run_id="The run",
        job="nightly, retraining, replay, or chosen assets if someone picked them in the Dagster UI",
        as_of="Samples dated after this day were not used",
        started_at="When it started",
        finished_at="When it published, finished or failed",
        units_scored="How many units needed scoring; 0 on a quiet night",
        dagster_run_id="The same run in the Dagster UI",
    )
    | {
        "status": (
            f"CASE WHEN {_DIED} THEN 'failed' ELSE status END",
            "running, published, finished (it had nothing to publish) or failed",
        ),
        "error": (f"CASE WHEN {_DIED} THEN {sql.quote(STOPPED)} ELSE error END", "What went wrong"),
    },
    "FROM thi_data.runs",
)

models = View(
    "models",
    "One row for each trained model",
    _as_stored(
        model_id="The model",
        kind="ageing, condition or imputer",
        status="active, retired or rejected",
        note="Where it came from, or why it was rejected",
        run_id="The run that stored it, in thi.runs",
        records="How many records it was trained on",
        data_hash="A hash of those records",
        settings="The training settings",
        libraries="The versions of the libraries that trained it",
        diagnostics="Convergence figures",
        validation="Figures on units that it was not trained on",
        trained_at="When it was stored",
        activated_at="When it last became active",
    ),
    "FROM thi_data.models",
)

VIEWS = [runs, models]

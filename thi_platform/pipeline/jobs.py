"""The two jobs. Each runs in one process: a process for each step would pay for every import again."""

import dagster as dg

from thi_platform.pipeline.assets import ASSETS, health_model, imputer
from thi_platform.pipeline.resources import TurnResource

KEEP_MODELS = {name: {"config": {"retrain": False}} for name in ("imputer", "health_model")}

nightly = dg.define_asset_job(
    "nightly",
    config={"ops": KEEP_MODELS},
    description="Load the inbox, grade the units that have news, and publish grades, alerts and the report.",
    tags={"thi/job": "nightly"},
)

retraining = dg.define_asset_job(
    "retraining",
    selection=[imputer, health_model],
    description="Retrain each model whose data or settings have changed, and activate it if it passes the gate.",
    tags={"thi/job": "retraining"},
)

JOBS = dg.Definitions(
    assets=ASSETS,
    jobs=[nightly, retraining],
    resources={"turn": TurnResource.configure_at_launch(), "io_manager": dg.mem_io_manager},
    executor=dg.in_process_executor,
)

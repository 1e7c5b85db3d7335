"""Every asset, from laboratory files to the report that ends a night."""

import dagster as dg

from thi_platform.pipeline.loading import load
from thi_platform.pipeline.models import health_model, imputer, outlook_model
from thi_platform.pipeline.risk import unit_risk
from thi_platform.pipeline.scoring import score
from thi_platform.pipeline.steps import GROUP, NIGHTLY, Results, TurnParam, done
from thi_platform.web.report import write_report


@dg.asset(deps=["alerts"], group_name=GROUP, kinds={"python"}, freshness_policy=NIGHTLY)
def fleet_report(turn: TurnParam) -> Results:
    """A static HTML page: the fleet by grade, what changed, open alerts, and each unit's trends."""
    with turn.step():
        page = write_report(turn.settings)
        yield done("fleet_report", {"path": dg.MetadataValue.path(page), "bytes": page.stat().st_size}, value=page)


MODELS = [imputer, health_model, outlook_model]
"""Those that the retraining job trains. Each takes the `Retraining` config, and its value is a list of `Training`."""

ASSETS = [load, *MODELS, score, fleet_report, unit_risk]

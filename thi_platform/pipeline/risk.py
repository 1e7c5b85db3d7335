"""The asset for money at risk."""

import dagster as dg

from thi_platform.errors import InvalidError
from thi_platform.pipeline.steps import GROUP, NIGHTLY, Results, TurnParam, done
from thi_platform.planning.costs import load_costs
from thi_platform.store.risks import sum_in_service


# It comes last, so that a slip in the costs file fails the night only once all else has been delivered.
@dg.asset(deps=["health_scores", "fleet_report"], group_name=GROUP, kinds={"postgres"}, freshness_policy=NIGHTLY)
def unit_risk(turn: TurnParam) -> Results:
    """One row for each unit: CNAIM's score and the money at risk. It is published with the grades."""
    with turn.step():
        try:
            costs = load_costs(turn.settings.costs_file)
        except InvalidError as error:
            raise InvalidError(f"{error} Grades and alerts were published, with the costs as they were.") from error
        yield done("unit_risk", {"units in service": sum_in_service(turn.db)[0], "currency": costs.currency})

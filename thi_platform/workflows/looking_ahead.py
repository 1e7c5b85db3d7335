"""The part of a night that looks ahead: each scored unit's outlook, and its tasks."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from thi_platform.artefacts import Artefact
from thi_platform.assessment.grade import Assessment
from thi_platform.domain.fleet import to_days
from thi_platform.domain.standing import Standing
from thi_platform.outlook.forecast import forecast
from thi_platform.outlook.model import Forecaster
from thi_platform.outlook.paper import paper_outlook
from thi_platform.outlook.shipped import shipped_forecaster
from thi_platform.planning.closing import work_done
from thi_platform.planning.schedule import Schedule, day_numbers
from thi_platform.planning.work_list import plan_work
from thi_platform.store.connection import Connection
from thi_platform.store.fleet import StoredFleet
from thi_platform.store.models import read_artefact


def load_forecaster(db: Connection, model_id: int | None) -> Forecaster:
    return (
        Forecaster.from_artefact(Artefact.from_bytes(read_artefact(db, model_id))) if model_id else shipped_forecaster()
    )


@dataclass(frozen=True)
class Lookout:
    forecaster: Forecaster
    model_id: int | None
    schedule: Schedule
    as_of: date

    def ahead(
        self, records: StoredFleet, assessment: Assessment, scores: pd.DataFrame
    ) -> tuple[pd.DataFrame, dict[str, pd.DataFrame]]:
        """The scores with what the work list adds to them, which is never a grade; and its tables' rows."""
        fleet, diagnostics = records.fleet, assessment.findings.diagnostics
        today, keys = int(to_days(np.datetime64(self.as_of))), fleet.units["unit_key"]
        outlook = forecast(fleet, self.forecaster)
        overrides, done = (
            Standing.of(records.decisions, keys, self.as_of).overrides,
            work_done(records.decisions, keys, today),
        )
        work = plan_work(fleet, assessment, scores, outlook, overrides, done, self.schedule, today)
        dated = (day_numbers(diagnostics[name]) for name in ("dp_on", "furan_sampled_on"))
        outlooks = outlook.drop(columns=["gap_days", "nearness"]).assign(
            **paper_outlook(fleet, assessment.state, diagnostics["dp"].to_numpy(float), *dated),
            counted_from=scores["last_gas_on"],
            model_id=self.model_id or np.nan,
        )
        tables = {"outlooks": outlooks[scores["last_gas_on"].notna()], "tasks": work.tasks}
        return scores.assign(**work.summary), tables | {"components": work.components}

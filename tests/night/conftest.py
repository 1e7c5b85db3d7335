import pandas as pd
import pytest
from psycopg.rows import dict_row

from thi_platform.workflows.loading import load_frame
from thi_platform.workflows.scoring import score_fleet

HEALTHY = {
    "h2_ppm": 8, "ch4_ppm": 4, "c2h6_ppm": 3, "c2h4_ppm": 2, "c2h2_ppm": 0, "co_ppm": 90, "co2_ppm": 900,
    "water_ppm": 7, "acidity_mgkoh_g": 0.01, "bdv_kv": 72, "df_pct": 0.03, "furan_ppm": 0.01,
}  # fmt: skip


class Service:
    """Loads results, runs nights and reads the views, without Dagster."""

    def __init__(self, settings, db):
        self.settings, self.db, self.files = settings, db, 0

    def load(self, *frames_or_rows):
        for item in frames_or_rows:
            self.files += 1
            frame = item if isinstance(item, pd.DataFrame) else pd.DataFrame([item])
            report = load_frame(self.settings, frame, f"file-{self.files}")
            assert not report.error
            assert not report.refused

    def sample(self, unit_id, sampled_on, **changes):
        self.load({"unit_id": unit_id, "sampled_on": sampled_on, **HEALTHY, **changes})

    def night(self, as_of=None):
        return score_fleet(self.settings, pd.Timestamp(as_of).date() if as_of else None)

    def rows(self, query, *params):
        return self.db.cursor(row_factory=dict_row).execute(query, params or None).fetchall()

    def health(self, unit_id):
        (row,) = self.rows("SELECT * FROM thi.fleet_health WHERE unit_id = %s", unit_id)
        return row

    def causes(self, unit_id):
        query = "SELECT cause FROM thi.health_history WHERE unit_id = %s ORDER BY run_id"
        return [row["cause"] for row in self.rows(query, unit_id)]

    def results(self):
        """Everything that a reader sees of the scores, but the run's id."""
        views = {"fleet_health": "1", "unit_inputs": "1, 2", "unit_diagnostics": "1"}
        return {
            view: [row | {"run_id": None} for row in self.rows(f"SELECT * FROM thi.{view} ORDER BY {order}")]
            for view, order in views.items()
        }


@pytest.fixture
def service(settings, db):
    return Service(settings, db)

"""A small utility with a real database: it takes samples, and runs its nights."""

from datetime import date

import msgspec

from thi_platform.store.units import rows
from thi_platform.workflows.scoring import score_fleet


class Utility:
    def __init__(self, settings, db):
        self.settings, self.db = settings, db

    def _insert(self, table, values, ending=""):
        marks = ", ".join(["%s"] * len(values))
        query = f"INSERT INTO thi_data.{table} ({', '.join(values)}) VALUES ({marks}) {ending} RETURNING unit_key"
        return self.db.execute(query, list(values.values())).fetchone()[0]

    def sample(self, unit_id, *samples, **nameplate):
        touch = "ON CONFLICT (unit_id) DO UPDATE SET revision = units.revision + 1"
        key = self._insert("units", {"unit_id": unit_id, **nameplate}, touch)
        for sample in samples:
            self._insert("samples", {"unit_key": key, **sample})

    def night(self, as_of, **settings):
        return score_fleet(msgspec.structs.replace(self.settings, **settings), date.fromisoformat(as_of)).alerts

    def query(self, query, *params):
        return rows(self.db, query, params or None)

    def alerts(self, unit_id="T"):
        """Open alerts by kind."""
        return {row["kind"]: row for row in self.query("SELECT * FROM thi.open_alerts WHERE unit_id = %s", unit_id)}

    def health(self, unit_id="T"):
        return self.query("SELECT * FROM thi.fleet_health WHERE unit_id = %s", unit_id)[0]

    def events(self, kind):
        return self.query("SELECT * FROM thi.alert_history WHERE kind = %s ORDER BY event_id", kind)

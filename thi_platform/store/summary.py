"""Small questions about the published results, for the terminal and the Dagster UI."""

from collections import Counter
from dataclasses import dataclass
from datetime import date
from typing import Any

from thi_platform.domain.grades import GRADE_NAMES
from thi_platform.store import alerts, totals
from thi_platform.store.connection import Connection
from thi_platform.store.runs import read_published
from thi_platform.store.units import rows

_SHOWN = "unit_id, grade, grade_label, health_index, p_high_risk, reason"
# Units with an alert come first, in its order, so that live evidence leads. Both parts are read from an index.
_PRESSING = f"""
    WITH candidates AS (
        (SELECT unit_id, priority FROM thi.open_alerts WHERE severity <> 'low'
            ORDER BY priority DESC LIMIT 6 * %(most)s)
        UNION ALL (
            SELECT unit_id, 0 FROM thi.fleet_health WHERE in_service AND grade IS NOT NULL
            ORDER BY health_index DESC LIMIT %(most)s))
    SELECT {_SHOWN} FROM (SELECT unit_id, max(priority) AS priority FROM candidates GROUP BY unit_id) c
        JOIN thi.fleet_health USING (unit_id)
    WHERE grade IS NOT NULL ORDER BY priority DESC, health_index DESC, unit_id LIMIT %(most)s"""
_REPLAYED = f"""
    SELECT {_SHOWN} FROM thi.replayed_health JOIN thi.units USING (unit_id)
    WHERE grade IS NOT NULL AND in_service ORDER BY evidence = 'stale', health_index DESC, unit_id LIMIT %(most)s"""


@dataclass(frozen=True)
class Summary:
    as_of: date | None
    newest_sample: date | None
    by_grade: dict[int | None, int]
    by_evidence: dict[str, int]
    worst: list[dict[str, Any]]
    """`unit_id`, `grade`, `grade_label`, `health_index`, `p_high_risk` and `reason` of units in service, the most
    pressing first."""

    @property
    def units(self) -> int:
        return sum(self.by_grade.values())

    def bars(self, longest: int, mark: str) -> list[str]:
        """Units by grade, as a chart in text."""
        counts = {f"{n} {label.replace('_', ' ')}": self.by_grade.get(n, 0) for n, label in enumerate(GRADE_NAMES, 1)}
        if None in self.by_grade:
            counts["  ungraded"] = self.by_grade[None]
        most = max(*counts.values(), 1)
        return [f"{label:12}{count:>9,}  {mark * -(-longest * count // most)}" for label, count in counts.items()]


def read_summary(db: Connection, worst: int, replayed: bool = False) -> Summary:
    if replayed:
        groups = rows(db, "SELECT grade, evidence, count(*) AS units FROM thi.replayed_health GROUP BY 1, 2")
        as_of, newest = db.execute("SELECT max(as_of), max(last_sampled_on) FROM thi_data.replay").fetchall()[0]
    else:
        groups, published = totals.by_grade(db), read_published(db)
        as_of = published.as_of if published and groups else None
        newest = max((panel["newest"] for panel in totals.by_panel(db)), default=None)
    by_grade, by_evidence = Counter[int | None](), Counter[str]()
    for group in groups:
        by_grade[group["grade"]] += group["units"]
        by_evidence[group["evidence"]] += group["units"]
    return Summary(
        as_of, newest, by_grade, by_evidence, rows(db, _REPLAYED if replayed else _PRESSING, {"most": worst})
    )


def count_open_alerts(db: Connection) -> dict[str, int]:
    return {row["kind"]: row["alerts"] for row in alerts.count_open(db)}


def count_regraded(db: Connection) -> tuple[int, int]:
    """How many units the published run made worse, and how many better."""
    published = read_published(db)
    query = (
        "SELECT count(*) FILTER (WHERE grade > previous_grade), count(*) FILTER (WHERE grade < previous_grade) "
        "FROM thi_data.history WHERE run_id = %s"
    )
    worse, better = db.execute(query, (published and published.run_id,)).fetchall()[0]
    return worse, better


def recently_sampled_unit_keys(db: Connection, most: int) -> list[int]:
    """Among the units that the published run scored again."""
    published = read_published(db)
    query = "SELECT unit_key FROM thi_data.scores WHERE run_id = %s AND cause IN ('new data', 'first result') LIMIT %s"
    return [key for (key,) in db.execute(query, (published and published.run_id, most))]

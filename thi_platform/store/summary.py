"""Small questions about the published results, for the terminal and the Dagster UI."""

from collections import Counter
from dataclasses import dataclass
from datetime import date
from typing import Any

from psycopg.rows import dict_row

from thi_platform.store.connection import Connection
from thi_platform.store.runs import read_published


@dataclass(frozen=True)
class Summary:
    as_of: date | None
    newest_sample: date | None
    by_grade: dict[int | None, int]
    by_evidence: dict[str, int]
    worst: list[dict[str, Any]]
    """`unit_id`, `grade`, `grade_label`, `health_index`, `p_high_risk` and `reason`, worst first."""

    @property
    def units(self) -> int:
        return sum(self.by_grade.values())


def read_summary(db: Connection, worst: int, replayed: bool = False) -> Summary:
    view = "thi.replayed_health" if replayed else "thi.fleet_health"
    groups = db.execute(f"SELECT grade, evidence, count(*), max(as_of), max(last_sampled_on) FROM {view} GROUP BY 1, 2")
    by_grade, by_evidence, as_of, sampled = Counter[int | None](), Counter[str](), None, []
    for grade, evidence, count, day, newest in groups:
        by_grade[grade] += count
        by_evidence[evidence] += count
        as_of = day
        sampled += [newest] if newest else []
    query = (
        f"SELECT unit_id, grade, grade_label, health_index, p_high_risk, reason FROM {view} "
        "WHERE grade IS NOT NULL ORDER BY health_index DESC, unit_id LIMIT %s"
    )
    rows = db.cursor(row_factory=dict_row).execute(query, (worst,)).fetchall()
    return Summary(as_of, max(sampled, default=None), by_grade, by_evidence, rows)


def count_open_alerts(db: Connection) -> dict[str, int]:
    return dict(db.execute("SELECT kind, count(*) FROM thi.open_alerts GROUP BY kind ORDER BY kind"))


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
    query = (
        "SELECT unit_key FROM thi_data.scores JOIN thi_data.published USING (run_id) "
        "WHERE cause IN ('new data', 'first result') ORDER BY unit_key LIMIT %s"
    )
    return [key for (key,) in db.execute(query, (most,))]

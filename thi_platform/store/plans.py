"""Reading the plans that have been made."""

from dataclasses import dataclass

from thi_platform.errors import NotFoundError
from thi_platform.store.connection import Connection
from thi_platform.store.units import Row, rows

STRATEGIES = ("do nothing", "oldest first", "worst first", "plan")


@dataclass(frozen=True)
class StoredPlan:
    """Rows of the views of plans. The two lists of units are cut short, and the counts are whole."""

    plan: Row
    units: list[Row]
    left_out: list[Row]
    years: list[Row]
    budgets: list[Row]
    unit_count: int
    left_out_count: int

    def of_strategy(self, strategy: str, column: str) -> list[float]:
        return [row[column] for row in self.years if row["strategy"] == strategy]


def list_plans(db: Connection, most: int) -> list[Row]:
    """The newest first."""
    return rows(db, "SELECT * FROM thi.plans ORDER BY plan_id DESC LIMIT %s", (most,))


def read_plan(db: Connection, plan_id: int, most_units: int) -> StoredPlan:
    def of(view: str, rest: str = "") -> list[Row]:
        return rows(db, f"SELECT * FROM thi.{view} WHERE plan_id = %(id)s {rest}", {"id": plan_id, "most": most_units})

    def count(table: str) -> int:
        return db.execute(f"SELECT count(*) FROM thi_data.{table} WHERE plan_id = %s", (plan_id,)).fetchall()[0][0]

    if not (found := of("plans")):
        raise NotFoundError("plan", f"There is no plan {plan_id}.")
    return StoredPlan(
        found[0],
        of("plan_units", "ORDER BY year, risk_removed DESC, unit_id LIMIT %(most)s"),
        of("plan_left_out", "ORDER BY risk_per_year DESC, unit_id LIMIT %(most)s"),
        of("plan_years", "ORDER BY year"),
        of("plan_budgets", "ORDER BY budget"),
        count("plan_units"),
        count("plan_holds"),
    )


def read_unit_risk(db: Connection, unit_id: str) -> tuple[Row | None, Row | None]:
    """Its rows of `unit_risk` and `replacement_plan`."""
    risk, job = (
        rows(db, f"SELECT * FROM thi.{view} WHERE unit_id = %s", (unit_id,))
        for view in ("unit_risk", "replacement_plan")
    )
    return next(iter(risk), None), next(iter(job), None)

"""One unit, by the name that a person gave, and all that is published about it."""

from dataclasses import dataclass
from typing import Any

from psycopg.rows import dict_row

from thi_platform.domain.measurements import COMBUSTIBLE_GASES
from thi_platform.errors import NotFoundError
from thi_platform.store.connection import Connection

Row = dict[str, Any]
GASES_SHOWN = (*COMBUSTIBLE_GASES, "co2_ppm", "o2_ppm", "n2_ppm")
# As many samples as a rate can rest on.
_SAMPLES_SHOWN, _CHANGES_SHOWN, _ISSUES_SHOWN = 6, 10, 5


@dataclass(frozen=True)
class Dossier:
    health: Row
    diagnostics: Row
    findings: list[Row]
    inputs: list[Row]
    gas_samples: list[Row]
    alerts: list[Row]
    decisions: list[Row]
    history: list[Row]
    issues: list[Row]
    outlook: Row | None
    tasks: list[Row]
    is_outdated: bool
    """Something has been loaded or recorded since the unit was graded."""


def rows(db: Connection, query: str, params: Any = None) -> list[Row]:
    with db.cursor(row_factory=dict_row) as cursor:
        return cursor.execute(query, params).fetchall()


def unit_key(db: Connection, unit_id: str) -> int:
    if found := db.execute("SELECT unit_key FROM thi_data.units WHERE unit_id = %s AND listed", (unit_id,)).fetchone():
        return found[0]
    joined = """
        SELECT unit_id FROM thi_data.units WHERE unit_key = (SELECT alias_of FROM thi_data.units WHERE unit_id = %s)"""
    if found := db.execute(joined, (unit_id,)).fetchone():
        raise NotFoundError("alias", f"{unit_id!r} is another id of {found[0]!r}. Use that one.")
    query = """
        SELECT unit_id FROM thi_data.units
        WHERE listed AND (strpos(lower(unit_id), nullif(lower(ltrim(%(id)s, '0')), '')) > 0 OR serial_number = %(id)s)
        LIMIT 5"""
    near = ", ".join(repr(name) for (name,) in db.execute(query, {"id": unit_id}))
    raise NotFoundError("unit", f"There is no unit {unit_id!r}." + (f" Did you mean {near}?" if near else ""))


def read_dossier(db: Connection, unit_id: str) -> Dossier:
    def of(view: str, rest: str = "") -> list[Row]:
        return rows(db, f"SELECT * FROM thi.{view} WHERE unit_id = %s {rest}", (unit_id,))

    with db.transaction():
        db.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        key = unit_key(db, unit_id)
        if not (health := of("fleet_health")):
            raise NotFoundError("grade", f"Unit {unit_id!r} has not been graded yet.")
        current = db.execute(
            "SELECT FROM thi_data.scores JOIN thi_data.units USING (unit_key, revision) "
            "WHERE unit_key = %s AND run_id <= %s",
            (key, health[0]["run_id"]),
        )
        with_gas = f"""coalesce({", ".join(COMBUSTIBLE_GASES)}) IS NOT NULL
            AND sampled_on <= (SELECT as_of FROM thi_data.published)"""
        return Dossier(
            health[0],
            of("unit_diagnostics")[0],
            of("findings", "ORDER BY rank"),
            of("unit_inputs"),
            of("inspections", f"AND {with_gas} ORDER BY sampled_on DESC LIMIT {_SAMPLES_SHOWN}"),
            of("open_alerts", "ORDER BY priority DESC, alert_id"),
            of("decisions", "AND revoked_at IS NULL ORDER BY effective_on DESC, decision_id DESC"),
            of("health_history", f"ORDER BY run_id DESC LIMIT {_CHANGES_SHOWN}"),
            of("data_issues", f"ORDER BY file_id DESC, source_row DESC LIMIT {_ISSUES_SHOWN}"),
            outlook=next(iter(of("unit_outlook")), None),
            tasks=of("work_list", "ORDER BY priority DESC, due_on, component, task"),
            is_outdated=not current.rowcount,
        )


def fluid_of(db: Connection, unit_id: str) -> str:
    return db.execute("SELECT fluid FROM thi_data.units WHERE unit_key = %s", (unit_key(db, unit_id),)).fetchall()[0][0]


def unknown_units(db: Connection, unit_ids: list[str]) -> list[str]:
    query = """
        SELECT name FROM unnest(%s::text[]) name
        WHERE NOT EXISTS (SELECT FROM thi_data.units WHERE unit_id = name AND listed)"""
    return [name for (name,) in db.execute(query, (unit_ids,))]

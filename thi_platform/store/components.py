"""All that is published about one unit's components."""

from dataclasses import dataclass

from thi_platform.domain.measurements import FAULT_GASES
from thi_platform.store.connection import Connection
from thi_platform.store.units import Row, rows

_SAMPLES_SHOWN = 4


@dataclass(frozen=True)
class ComponentDossier:
    health: list[Row]
    """The worst first."""
    tap_changers: list[Row]
    gas_samples: list[Row]


def read_components(db: Connection, unit_id: str) -> ComponentDossier:
    health = rows(
        db,
        "SELECT * FROM thi.component_health WHERE unit_id = %s ORDER BY grade DESC NULLS LAST, component",
        (unit_id,),
    )
    if len(health) < 2:
        return ComponentDossier(health, [], [])
    newest = f"""
        SELECT * FROM (
            SELECT *, row_number() OVER (PARTITION BY component ORDER BY sampled_on DESC) AS back
            FROM thi.component_samples WHERE unit_id = %s AND coalesce({", ".join(FAULT_GASES)}) IS NOT NULL
                AND sampled_on <= (SELECT as_of FROM thi_data.published)) s
        WHERE back <= {_SAMPLES_SHOWN} ORDER BY component, back"""
    tap_changers = rows(db, "SELECT * FROM thi.tap_changers WHERE unit_id = %s ORDER BY component", (unit_id,))
    return ComponentDossier(health, tap_changers, rows(db, newest, (unit_id,)))

"""All that is published about one unit's components."""

from dataclasses import dataclass

from thi_platform.domain.components import ComponentKind
from thi_platform.domain.measurements import FAULT_GASES
from thi_platform.store.connection import Connection
from thi_platform.store.units import Row, rows

_SAMPLES_SHOWN = 4
_OWN = f"""
    SELECT c.* FROM thi_data.components c JOIN thi_data.units USING (unit_key)
    WHERE unit_id = %s AND kind = '{ComponentKind.TAP_CHANGER}' AND run_id <= (SELECT run_id FROM thi_data.published)
    ORDER BY component"""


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
    return ComponentDossier(health, _tap_changers(db, unit_id), rows(db, newest, (unit_id,)))


def _tap_changers(db: Connection, unit_id: str) -> list[Row]:
    """Asked for by model, so that only the unit's sisters are ranked and not the whole fleet."""
    own = rows(db, _OWN, (unit_id,))
    if not own or own[0]["model"] is None:
        return own
    query = "SELECT * FROM thi.tap_changers WHERE model = %s AND unit_id = %s ORDER BY component"
    return rows(db, query, (own[0]["model"], unit_id))

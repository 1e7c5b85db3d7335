"""Each component's own grade and reason. A unit that has only a main tank needs no rows: its result is the tank's."""

import numpy as np
import pandas as pd

from thi_platform.domain.components import MAIN_TANK, ComponentKind, kind_of
from thi_platform.domain.findings import Texts
from thi_platform.domain.fleet import Floats
from thi_platform.domain.grades import VERY_GOOD
from thi_platform.standards.component_history import KEY
from thi_platform.standards.findings import Findings
from thi_platform.wording.phrases import joined

_WITHIN_LIMITS = "No measured value is past a limit."
_NOTHING_TO_JUDGE = "No result since it was fitted can be judged."


def component_rows(findings: Findings, tank_grade: Floats, tank_reason: Texts) -> pd.DataFrame:
    """Indexed by the unit's position."""
    parts = findings.components
    # A component of which no result could be read has findings and no samples.
    named = findings.rows.loc[findings.rows["component"] != MAIN_TANK, KEY].drop_duplicates()
    if len(named):
        parts = pd.concat([parts, named.assign(kind=named["component"].map(kind_of), is_judged=False, action=None)])
        parts = parts.drop_duplicates(KEY, ignore_index=True).astype({"unit": int})
    if parts.empty:
        return parts.set_index("unit")
    position = pd.MultiIndex.from_frame(parts[KEY]).get_indexer(pd.MultiIndex.from_frame(findings.rows[KEY]))
    order = np.argsort(position, kind="stable")[(position < 0).sum() :]
    floor = np.full(len(parts), VERY_GOOD)
    np.maximum.at(floor, position[order], findings.rows["floor"].to_numpy()[order])
    reason = joined(len(parts), position[order], findings.rows["text"].to_numpy()[order], " ")
    is_judged = parts["is_judged"].to_numpy(bool)
    parts = parts.drop(columns="is_judged").assign(
        grade=np.where(is_judged | (floor > VERY_GOOD), floor, np.nan),
        reason=np.where(reason != "", reason, np.where(is_judged, _WITHIN_LIMITS, _NOTHING_TO_JUDGE)),
        action=parts["action"].astype("str") + ".",
    )
    unit = parts["unit"].unique()
    tanks = {"unit": unit, "component": MAIN_TANK, "kind": ComponentKind.MAIN_TANK.value}
    tanks |= {"grade": tank_grade[unit], "reason": tank_reason[unit], "action": findings.tank_action[unit]}
    rows = pd.concat([parts, pd.DataFrame(tanks)]).set_index("unit")
    return rows.assign(action=rows["action"].mask(rows["action"] == ""))

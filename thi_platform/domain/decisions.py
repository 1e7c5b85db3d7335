"""What an engineer can decide about a unit."""

from dataclasses import dataclass
from datetime import date

EVENT_KINDS = ("degassing", "oil_change", "rewind", "clearance", "replacement")
"""Those that say what was done to the equipment. A replacement is of one component, whose history starts again."""
DECISION_KINDS = (*EVENT_KINDS, "exclusion", "retirement", "override", "work", "failure")
ALIAS = "alias"
"""A decision of its own kind, since it concerns two ids."""
OF_WHOLE_UNIT = ("retirement", "override")
"""The others may name a component."""
NEED_A_REASON = ("exclusion", "clearance", "override")
EARLIEST, LATEST = date(1900, 1, 1), date(2200, 1, 1)


@dataclass(frozen=True)
class Decision:
    unit_id: str
    kind: str
    effective_on: date
    """For an exclusion, the date of the sample."""
    who: str
    why: str
    until: date | None = None
    grade: int | None = None
    component: str | None = None
    """With none, an event is the main tank's, and an exclusion covers all that was sampled on the day."""
    task: str | None = None
    """For `work`, the task that was done."""

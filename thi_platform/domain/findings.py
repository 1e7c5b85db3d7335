"""Findings: the limits that units are past, as data. `wording.findings` turns them into sentences."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from thi_platform.domain.components import MAIN_TANK
from thi_platform.domain.fleet import Floats, Ints
from thi_platform.domain.rules import Rule
from thi_platform.domain.severity import Severity

Texts = NDArray[np.object_]
Grades = NDArray[np.int8]


@dataclass(frozen=True)
class Finding:
    """One rule on one measurement, wherever it applies. Arrays are as long as `unit`; a scalar stands for them all."""

    rule: Rule
    measurement: str
    unit: Ints
    """Positions in the fleet. A unit recurs if several of its components are past the limit."""
    floor: Grades | int
    """1 for something that needs work or a record, and says nothing of the unit's health."""
    day: Floats
    value: Floats | float = np.nan
    limit: Floats | float = np.nan
    source: Texts | str = "thi policy"
    excess: Floats | float = 0.0
    """About log10 of how far the value is past its first limit."""
    component: Texts | str = MAIN_TANK
    facts: dict[str, NDArray[Any]] = field(default_factory=dict)
    """Whatever else the rule's sentence quotes."""
    alert: Ints | int = Severity.NONE
    """A Severity, if the finding needs a look although it does not make the unit high risk."""

    def column(self, name: str) -> NDArray[Any]:
        """One of the fields, with an element for each of `unit`."""
        value = getattr(self, name)
        return np.broadcast_to(np.array(str(value), object) if isinstance(value, str) else value, len(self.unit))


def floor_of(count: int, findings: list[Finding]) -> Grades:
    """(count,) the worst floor that these findings set in each unit."""
    floor = np.ones(count, np.int8)
    for finding in findings:
        np.maximum.at(floor, finding.unit, finding.column("floor"))
    return floor

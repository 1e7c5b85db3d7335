"""What an examiner returns."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from thi_platform.domain.findings import Finding, Texts
from thi_platform.standards.ladder import Ladder


@dataclass(frozen=True)
class Examination:
    """What one kind of test says."""

    findings: list[Finding]
    columns: dict[str, Any]
    """Its part of the diagnostics table."""
    action: Texts
    """(units,) '' where there is nothing to do."""
    ladders: Callable[[], list[Ladder]] = field(default=list, repr=False)
    """The limits that an imputed value would be held to."""

    def __add__(self, other: "Examination") -> "Examination":
        both = (self.action != "") & (other.action != "")
        return Examination(
            self.findings + other.findings,
            self.columns | other.columns,
            self.action + np.where(both, ". ", "") + other.action,
            lambda: self.ladders() + other.ladders(),
        )

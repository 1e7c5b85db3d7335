"""Electrical tests as crews record them. A reading is one sample, whose `series` is the place where it was taken."""

from dataclasses import dataclass, fields
from enum import StrEnum
from functools import lru_cache
from typing import Self

READING = "electrical_value"
"""The one column that holds every reading, so that samples of oil stay as narrow as they were."""
UNREAD_READING = -1e15
"""Stands for a cell such as "open", which makes the test doubtful."""
TEMPERATURE = "oil_temperature_c"
STANDARD_TEMPERATURE_C = 20.0


class Test(StrEnum):
    POWER_FACTOR = "power factor"
    CAPACITANCE = "capacitance"
    HOT_COLLAR = "hot collar"
    TURNS_RATIO = "turns ratio"
    RESISTANCE = "winding resistance"
    EXCITATION = "excitation current"
    REACTANCE = "leakage reactance"
    INSULATION = "insulation resistance"
    POLARISATION = "polarisation index"
    # Deviations that the crew worked out.
    RATIO_DEVIATION = "turns ratio deviation"
    EXCITATION_DEVIATION = "excitation current deviation"
    IMPEDANCE_DEVIATION = "short-circuit impedance deviation"

    @property
    def unit(self) -> str:
        return _UNITS.get(self, "%" if self.endswith("deviation") else "")


# Reactance is recorded in ohms or in percent, and is only ever compared with its like.
_UNITS = {
    Test.POWER_FACTOR: "%",
    Test.CAPACITANCE: "pF",
    Test.HOT_COLLAR: "W",
    Test.RESISTANCE: "Ω",
    Test.EXCITATION: "mA",
    Test.INSULATION: "MΩ",
}
REDUCED_TO = {
    "winding_pf_pct": Test.POWER_FACTOR,
    "insulation_resistance_mohm": Test.INSULATION,
    "polarisation_index": Test.POLARISATION,
    "turns_ratio_deviation_pct": Test.RATIO_DEVIATION,
    "excitation_deviation_pct": Test.EXCITATION_DEVIATION,
    "impedance_deviation_pct": Test.IMPEDANCE_DEVIATION,
}
"""The measurements that stand for the worst of a test's readings."""


@dataclass(frozen=True)
class Place:
    """Where and how a reading was taken. '' is not stated."""

    test: str
    mode: str = ""
    """CH, CHL and so on, or a bushing's C1 or C2."""
    winding: str = ""
    tap: str = ""
    phase: str = ""
    label: str = ""
    """Whatever else the file calls the place."""
    kv: str = ""
    seconds: str = ""
    serial: str = ""
    """A bushing's own."""
    made: str = ""
    """A bushing's OIP, RIP or RBP, or a winding's aluminium."""
    role: str = ""
    """'reference' for a nameplate or factory value."""
    repeat: str = ""
    """Tells apart the readings that one file gives for the same place and day."""

    @property
    def series(self) -> str:
        """
        >>> Place("turns ratio", tap="5", phase="B").series
        'turns ratio; tap 5; phase B'
        """
        stated = (f"{name} {text.replace(';', ',')}" for name in PLACE_FIELDS[1:] if (text := getattr(self, name)))
        return "; ".join([self.test, *stated])

    @classmethod
    @lru_cache(maxsize=65_536)
    def of(cls, series: str) -> Self:
        test, *stated = series.split("; ")
        return cls(test, **dict(item.split(" ", 1) for item in stated))


PLACE_FIELDS = tuple(field.name for field in fields(Place))
REFERENCE = "reference"

"""Units of measure, and the conversions between them that are exact enough to make without asking."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from thi_platform.domain.measurements import Measurement
from thi_platform.intake.spelling import keys, squashed

_SPELLINGS = {
    "ppm": "ppm, ppmv, ppmw, ppm v/v, ppm w/w, ppm vol, ppm wt, µl/l, ml/m3, mg/kg, µg/g, g/t, parts per million, "
    "µl per l, mg per kg, "
    "wt ppm, vol ppm, ppm m/m, vppm, wppm, мкл/л, г/т, мг/кг",
    "ppb": "ppb, ppbv, ppbw, ppb w/w, nl/l, µg/kg, ng/g, parts per billion",
    "mg/l": "mg/l, µg/ml",
    "µg/l": "µg/l, ng/ml",
    "ml/l": "ml/l",
    "%": "%, percent, per cent, wt %, % wt, % w/w, % m/m",
    "vol %": "vol %, % vol, % v/v, % by volume, % об, об %",
    "fraction": "fraction, abs, absolute, pu, per unit, decimal",
    "‰": "per mille, permille",
    "ppm/day": "ppm/day, ppm/d, ppm per day",
    "ppm/month": "ppm/month, ppm/mo, ppm per month",
    "ppm/year": "ppm/year, ppm/yr, ppm/y, ppm/a, ppm per year",
    "mg KOH/g": "mg KOH/g, mg KOH/gm, mg KOH/gr, mg KOH, mg/g, KOH/g, мг КОН/г",
    "mg KOH/kg": "mg KOH/kg, µg KOH/g",
    "kV": "kV, kilovolts, кВ",
    "V": "V, volts",
    "MVA": "MVA, МВА",
    "kVA": "kVA, кВА",
    "GΩ·m": "GΩm, Gohm m",
    "MΩ·m": "MΩm, Mohm m",
    "Ω·m": "Ωm, ohm m",
    "Ω·cm": "Ωcm, ohm cm",
    "GΩ·cm": "GΩcm, Gohm cm",
    "TΩ·cm": "TΩcm, Tohm cm, 10^12 ohm cm, x10^12 ohm cm, E12 ohm cm, 1E12 ohm cm",
    "kV/cm": "kV/cm",
    "kV/mm": "kV/mm",
    "mN/m": "mN/m, dyn/cm, dyne/cm, dynes/cm, dynes, dina/cm, dinas/cm, mJ/m2, мН/м",
    "N/m": "N/m",
    "Ω": "Ω, ohms",
    "kΩ": "kΩ, kohms",
    "MΩ": "MΩ, Mohms, megohm, megohms, megaohm, megaohms",
    "GΩ": "GΩ, Gohms, gigaohm, gigaohms, gigohms",
    "TΩ": "TΩ, Tohms",
    "pC": "pC",
    "°C": "C, deg C, celsius, °С",
    "°F": "F, deg F, fahrenheit",
    "years": "years, year, yrs, yr, años, anos, ans, Jahre, 年",
}
UNITS = {key: unit for unit, spellings in _SPELLINGS.items() for key in keys(spellings)}

# catalogue unit: {unit in a file: factor}
_FACTORS: dict[str, dict[str, float]] = {
    "ppm": {"ppb": 1e-3},
    "%": {"fraction": 100, "‰": 0.1},
    "ppm/day": {"ppm/month": 12 / 365.25, "ppm/year": 1 / 365.25},
    "mg KOH/g": {"mg KOH/kg": 1e-3},
    "kV": {"V": 1e-3},
    "MVA": {"kVA": 1e-3},
    "GΩ·m": {"MΩ·m": 1e-3, "Ω·m": 1e-9, "Ω·cm": 1e-11, "GΩ·cm": 1e-2, "TΩ·cm": 10},
    "mN/m": {"N/m": 1e3},
    "MΩ": {"Ω": 1e-6, "kΩ": 1e-3, "GΩ": 1e3, "TΩ": 1e6},
}
_BY_VOLUME = {"%": 1e4, "vol %": 1e4, "ml/l": 1e3}
# Laboratories quote mg/l and mg/kg of oil against the same limits.
_BY_MASS = {"mg/l": 1.0, "µg/l": 1e-3}
_SPECIAL = {"inhibitor_pct": {"ppm": 1e-4}, "ageing_index": {"%": 0.01}}
_DIGITS_KEPT = 9


@dataclass(frozen=True)
class Conversion:
    factor: float = 1.0
    offset: float = 0.0

    def __call__(self, values: Any) -> Any:
        # Rounded, so that 350 ppb is the very number that 0.35 ppm is.
        return values if self == Conversion() else np.round(values * self.factor + self.offset, _DIGITS_KEPT)


def unit_named(text: str) -> str | None:
    # Gas volumes are quoted at standard conditions, whether or not the laboratory says so.
    return "‰" if text.strip() == "‰" else UNITS.get(re.sub("(at)?[sn]tp$", "", squashed(text)))


def conversion(unit: str, entry: Measurement) -> Conversion | None:
    """From `unit` to the catalogue's unit, if there is a way."""
    if unit == entry.unit:
        return Conversion()
    if (unit, entry.unit) == ("°F", "°C"):
        return Conversion(5 / 9, -160 / 9)
    factors = _FACTORS.get(entry.unit, {}) | _SPECIAL.get(entry.name, {})
    if entry.unit == "ppm":
        factors |= _BY_VOLUME if entry.panel == "gas" else _BY_MASS
    return Conversion(factors[unit]) if unit in factors else None

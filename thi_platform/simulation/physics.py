"""The hidden condition of simulated transformers, and the true value of each measurement that follows from it.

Medians and spreads are set near those of one utility's export of 3,626 samples from 236 transformers.
"""

from dataclasses import dataclass

import numpy as np

from thi_platform.domain.fleet import DAYS_PER_YEAR, Bools, Floats, Ints
from thi_platform.domain.measurements import FAULT_GASES

# The share of each fault gas (H2, CH4, C2H6, C2H4, C2H2) that a fault makes.
FAULTS = {
    "partial discharge": (0.90, 0.08, 0.018, 0.002, 0.0),
    "sparking": (0.42, 0.09, 0.02, 0.09, 0.38),
    "arcing": (0.33, 0.13, 0.02, 0.24, 0.28),
    "hot spot": (0.10, 0.45, 0.30, 0.15, 0.0),
    "severe hot spot": (0.11, 0.28, 0.09, 0.51, 0.01),
}
FAULTY_SHARE = 0.09
DAMAGED_SHARE = 0.05

# median, and the spread of its logarithm with: the load, the paper, the unit alone, and each year of drift
_BACKGROUND = {
    "h2_ppm": (7, 0.3, 0.6, 0.9, 0.25),
    "ch4_ppm": (10, 0.95, 0.4, 0.3, 0.12),
    "c2h6_ppm": (7, 1.25, -0.1, 0.4, 0.12),
    "c2h4_ppm": (3, 0.6, 0.25, 0.6, 0.12),
    "c2h2_ppm": (0.03, 0.2, 0.1, 1.5, 0.15),
    "co_ppm": (80, 0.1, 1.0, 0.4, 0.15),
    "co2_ppm": (1100, 0.3, 0.45, 0.55, 0.1),
    "o2_ppm": (4500, -0.25, 0.1, 0.65, 0.1),
    "n2_ppm": (85_000, 0.0, 0.0, 0.25, 0.03),
}


@dataclass(frozen=True)
class Visits:
    """Sampling dates, sorted by unit and day."""

    unit: Ints
    day: Ints
    age: Floats
    units: int

    def each(self, per_unit: Floats) -> Floats:
        return per_unit[self.unit]

    def trait(self, rng: np.random.Generator) -> Floats:
        """A standard normal that stays with the unit for life."""
        return self.each(rng.standard_normal(self.units))

    def drift(self, rng: np.random.Generator) -> Floats:
        """A random walk with a variance of one a year, from each unit's first visit."""
        years = np.diff(self.day, prepend=self.day[:1]).clip(0) / DAYS_PER_YEAR
        walk = np.cumsum(rng.standard_normal(len(years)) * np.sqrt(years))
        return walk - walk[np.searchsorted(self.unit, self.unit)]


@dataclass(frozen=True)
class Truth:
    """One element for each visit."""

    values: dict[str, Floats]
    fault: Ints
    """Position in FAULTS, or -1."""
    ageing_index: Floats
    condition_index: Floats


def true_condition(visits: Visits, end_day: int, rng: np.random.Generator) -> Truth:
    load = visits.trait(rng)
    wear = (visits.age - 30) / 20 + 0.35 * load
    oil = _oil(visits, wear, rng)
    gases, fault, fault_gas = _gases(visits, load, end_day, rng)
    damage = _damage(visits, end_day, rng)
    values = gases | oil | _electrical(visits, wear, damage, rng)

    # Graders judge by the worst aspect, and hold wet, acid oil against a unit more than either alone.
    paper_index = 0.14 + 0.24 * np.log1p(oil["furan_ppm"] / 0.35)
    oil_index = 0.08 + 0.0035 * oil["water_ppm"] + 0.035 * oil["water_ppm"] * oil["acidity_mgkoh_g"]
    gas_index = 0.12 + 0.2 * np.log1p(fault_gas / 250)
    ageing = np.maximum.reduce([paper_index, np.minimum(oil_index, 0.58), gas_index])
    condition = np.maximum.reduce([np.minimum(oil_index, 0.38), 0.1 + 0.22 * np.log1p(fault_gas / 60), 0.85 * damage])
    return Truth(values, fault, ageing.clip(0, 1), condition.clip(0, 1))


def _onset(visits: Visits, share: float, end_day: int, rng: np.random.Generator) -> Floats:
    """Years since trouble began, for the share of units that have it; 0 before and for the rest."""
    began = end_day - rng.exponential(4 * DAYS_PER_YEAR, visits.units)
    began[rng.random(visits.units) >= share] = np.inf
    return np.maximum(visits.day - visits.each(began), 0) / DAYS_PER_YEAR


def _gases(
    visits: Visits, load: Floats, end_day: int, rng: np.random.Generator
) -> tuple[dict[str, Floats], Ints, Floats]:
    paper = visits.trait(rng)
    shared_drift = visits.drift(rng)
    gases = {}
    for name, (median, by_load, by_paper, own, drift) in _BACKGROUND.items():
        wander = drift * (0.6 * shared_drift + 0.6 * visits.drift(rng))
        spread = by_load * load + by_paper * paper + own * visits.trait(rng) + wander
        # Healthy units do not reach a fault's levels: the upper tail is compressed.
        gases[name] = median * np.exp(np.where(spread > 2, 2 + (spread - 2) / 2, spread))

    years = _onset(visits, FAULTY_SHARE, end_day, rng)
    kind = rng.integers(len(FAULTS), size=visits.units)[visits.unit]
    made = 220 * np.exp(1.2 * visits.trait(rng)) * years**1.3
    signature = np.array(list(FAULTS.values()))
    for position, name in enumerate(FAULT_GASES):
        gases[name] = gases[name] + made * signature[kind, position] * np.exp(0.3 * visits.trait(rng))
    return gases, np.where(years > 0, kind, -1), made


def _oil(visits: Visits, wear: Floats, rng: np.random.Generator) -> dict[str, Floats]:
    oxidation = 0.6 * wear + 0.7 * visits.trait(rng) + 0.08 * visits.drift(rng)
    wetness = 0.3 * oxidation + 0.9 * visits.trait(rng)
    # A few units run hot enough to wear their paper out.
    overheated: Bools = visits.each(rng.random(visits.units)) < 0.05
    furan = 0.02 * np.exp(0.55 * wear + 0.9 * visits.trait(rng) + 0.08 * visits.drift(rng) + 3.8 * overheated)
    strength = np.exp(-0.08 * wetness + 0.05 * visits.trait(rng))
    return {
        "water_ppm": 21 * np.exp(0.35 * wetness),
        "acidity_mgkoh_g": 0.031 * np.exp(0.45 * oxidation + 0.9 * overheated),
        "ift_mn_m": 33.5 * np.exp(-0.13 * oxidation - 0.15 * overheated),
        "colour": 1.25 * np.exp(0.4 * oxidation + 0.2 * visits.trait(rng)),
        "df_25c_pct": 0.05 * np.exp(0.6 * oxidation + 0.6 * visits.trait(rng)),
        "bdv_d877_kv": 44 * strength,
        "bdv_d1816_2mm_kv": 37 * strength**1.7,
        "furan_ppm": np.minimum(furan, 20),
    }


def _damage(visits: Visits, end_day: int, rng: np.random.Generator) -> Floats:
    """From 0 to 1: how badly a through-fault has hurt the windings."""
    return (_onset(visits, DAMAGED_SHARE, end_day, rng) > 0) * visits.each(rng.uniform(0.3, 1, visits.units))


def _electrical(visits: Visits, wear: Floats, damage: Floats, rng: np.random.Generator) -> dict[str, Floats]:
    def around(median: float, by_wear: float, by_damage: float, own: float) -> Floats:
        return median * np.exp(by_wear * wear + by_damage * damage + own * visits.trait(rng))

    def verdict(signal: Floats) -> Floats:
        return np.digitize(signal + 0.12 * visits.trait(rng), (0.4, 0.7)).astype(float)

    return {
        "insulation_resistance_mohm": around(4000, -0.4, -2, 0.6),
        "polarisation_index": around(1.9, -0.06, -0.5, 0.12),
        "winding_pf_pct": around(0.28, 0.12, 1.2, 0.15),
        "excitation_deviation_pct": around(1.5, 0, 2, 0.4),
        "impedance_deviation_pct": around(0.6, 0, 2.2, 0.35),
        "turns_ratio_deviation_pct": around(0.08, 0, 1.6, 0.35),
        "bushing_ct_resistance_mohm": around(2000, -0.3, 0, 0.6),
        "sfra_verdict": verdict(damage),
        "coil_displacement_verdict": verdict(0.9 * damage),
        "winding_insulation_verdict": verdict(0.7 * damage),
        "partial_discharge_verdict": verdict(0.6 * damage),
        "angular_displacement_verdict": verdict(0.3 * damage),
        "insulator_damage_verdict": verdict(0.06 * wear),
        "degradation_verdict": verdict(0.15 * wear),
    }

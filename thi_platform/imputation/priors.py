"""What to assume of a measurement that the fleet has too little of to learn from.

The figures are this product's own rough description of mineral-oil units in service, not a standard's.
"""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from thi_platform.domain.fleet import Floats
from thi_platform.domain.measurements import CATALOGUE, WATCH
from thi_platform.imputation.scales import HIGH, LOW, MEDIAN, SCORES, to_scale

# The share of the population's variance by which a unit's next result differs from its last one.
REPEAT_VARIANCE = 0.15
DRIFT_VARIANCE_PER_YEAR = 0.04


@dataclass(frozen=True)
class PopulationPrior:
    knots: Floats
    """Quantiles across the population, on the measurement's scale."""
    danger: float | None
    """A unit last measured at this value or worse is never imputed back to health."""
    mostly_zero: bool = False

    @property
    def spread(self) -> float:
        return float(self.knots[HIGH] - self.knots[LOW]) / (2 * SCORES[HIGH])


def _typical(
    name: str, low: float, median: float, high: float, danger: float | None = None
) -> tuple[str, PopulationPrior]:
    """From the 5th, 50th and 95th percentiles."""
    low, median, high = to_scale(name, np.array([low, median, high], float))
    return name, PopulationPrior(
        median + SCORES / SCORES[HIGH] * np.where(SCORES < 0, median - low, high - median), danger
    )


def _mostly_zero(name: str, share: float, top: float, danger: float | None = None) -> tuple[str, PopulationPrior]:
    """From the share of units in which anything is found, and the 99th percentile."""
    first, last = to_scale(name, np.array([CATALOGUE[name].resolution / 2, top]))
    first_score, last_score = NormalDist().inv_cdf(1 - share), NormalDist().inv_cdf(0.99)
    return name, PopulationPrior(
        first + (SCORES - first_score) * (last - first) / (last_score - first_score), danger, True
    )


PRIORS = dict(
    [
        _typical("h2_ppm", 1, 12, 150, danger=200),
        _typical("ch4_ppm", 1, 10, 110, danger=200),
        _typical("c2h6_ppm", 0, 8, 120, danger=250),
        _typical("c2h4_ppm", 0, 5, 70, danger=100),
        _mostly_zero("c2h2_ppm", 0.1, 10, danger=7),
        _typical("co_ppm", 20, 180, 900, danger=1400),
        _typical("co2_ppm", 300, 2000, 9000),
        _typical("o2_ppm", 800, 8000, 28_000),
        _typical("n2_ppm", 30_000, 65_000, 110_000),
        _typical("tdcg_ppm", 40, 250, 1200, danger=1920),
        _typical("tdcg_rate_ppm_day", -0.5, 0.02, 1, danger=10),
        _typical("water_ppm", 3, 12, 35, danger=60),
        _typical("acidity_mgkoh_g", 0.005, 0.035, 0.18, danger=0.2),
        _typical("bdv_kv", 35, 60, 80, danger=27),
        _typical("bdv_iec60156_kv", 35, 60, 80, danger=27),
        _typical("bdv_d877_kv", 29, 43, 56, danger=17),
        _typical("bdv_d1816_1mm_kv", 20, 32, 44, danger=15),
        _typical("bdv_d1816_2mm_kv", 28, 50, 68, danger=20),
        _typical("df_pct", 0.01, 0.08, 0.6, danger=1),
        _typical("df_25c_pct", 0.01, 0.08, 0.6, danger=1),
        _typical("df_90c_pct", 0.15, 1.5, 15, danger=20),
        _typical("df_100c_pct", 0.2, 2, 20, danger=25),
        _typical("ift_mn_m", 22, 34, 45, danger=18),
        _typical("colour", 0.5, 1.5, 4),
        _typical("inhibitor_pct", 0.02, 0.2, 0.4),
        _mostly_zero("dbds_ppm", 0.15, 200),
        _typical("furan_ppm", 0.003, 0.06, 1.2, danger=1),
        _typical("insulation_resistance_mohm", 800, 5000, 30_000, danger=300),
        _typical("polarisation_index", 1.2, 1.8, 3, danger=1),
        _typical("winding_pf_pct", 0.18, 0.3, 0.55, danger=1),
        _typical("excitation_deviation_pct", 0.3, 2, 6, danger=10),
        _typical("impedance_deviation_pct", 0.1, 0.6, 2, danger=3),
        _typical("turns_ratio_deviation_pct", 0.02, 0.1, 0.3, danger=0.5),
        _typical("bushing_ct_resistance_mohm", 200, 2000, 15_000, danger=10),
        _typical("sfra_r_low", 1.9, 2.6, 3.5, danger=1),
        _typical("sfra_r_mid", 1, 1.7, 2.6, danger=0.6),
        _typical("sfra_r_high", 0.6, 1.2, 2, danger=0.5),
        *(_mostly_zero(name, 0.05, 1.5, danger=WATCH) for name, entry in CATALOGUE.items() if entry.is_verdict),
        _typical("age_years", 3, 25, 52),
        _typical("oil_temperature_c", 15, 40, 65),
    ]
)


def prior_knots(name: str, last: Floats, years: Floats) -> Floats:
    """(cells, knots) centred on the unit's `last` result from `years` ago, or the population's where that is NaN."""
    prior = PRIORS[name]
    variance = np.minimum(REPEAT_VARIANCE + DRIFT_VARIANCE_PER_YEAR * years, 1)
    own = to_scale(name, last)[:, None] + (prior.spread * np.sqrt(variance))[:, None] * SCORES
    # A spread around zero would make a unit that has tested clean look worse than one that was never tested.
    unknown = np.isnan(last) | (prior.mostly_zero & (last == 0))
    return np.where(unknown[:, None], prior.knots, own)


def is_dangerous(name: str, value: Floats) -> np.ndarray:
    danger = PRIORS[name].danger
    return np.zeros(len(value), bool) if danger is None else _worse(name) * (value - danger) >= 0


def no_better_than(name: str, knots: Floats, value: Floats) -> Floats:
    """Forecasts moved, where need be, so that the median is as bad as `value`. NaN moves nothing."""
    sign = _worse(name)
    target = sign * to_scale(name, value)[:, None]
    shift = np.fmax(target - sign * knots[:, [MEDIAN]], 0)
    # The worse half is only lifted to the target: moving it too would invent a tail far beyond any measurement.
    return sign * np.where(sign * SCORES <= 0, sign * knots + shift, np.fmax(sign * knots, target))


def unremarkable(name: str, knots: Floats) -> Floats:
    """Forecasts moved, where need be, so that the median is out of the population's best 5% and worst 10%."""
    scores = (_worse(name) or 1) * np.array([SCORES[LOW], NormalDist().inv_cdf(0.9)])
    median = knots[:, [MEDIAN]]
    return knots + (median.clip(*np.sort(np.interp(scores, SCORES, PRIORS[name].knots))) - median)


def _worse(name: str) -> int:
    return {"high": 1, "low": -1, "neither": 0}[CATALOGUE[name].worse]

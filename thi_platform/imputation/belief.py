"""What is believed of each unit's missing values: medians, intervals, and draws that add up."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from thi_platform.domain.fleet import Bools, Floats, Ints
from thi_platform.domain.measurements import CATALOGUE, COMBUSTIBLE_GASES, NAMES
from thi_platform.domain.state import State
from thi_platform.imputation.noise import ORDER, correlated_normals
from thi_platform.imputation.scales import RATE, SCORES, TDCG, from_scale, interval

_SUMMARY_DRAWS = 128
_SUMMARY_TILE = 512


@dataclass(frozen=True)
class Estimate:
    """One measurement, for the units that lack it."""

    where: Bools
    """(units,)"""
    knots: Floats
    """(where.sum(), knots) quantiles on the measurement's scale."""
    learnt: Bools
    """(units,) whether it rests on the autoencoder and the unit's own results."""
    step: float
    """Draws are rounded to this."""


@dataclass(frozen=True)
class Totals:
    """How TDCG and its rate follow from the gases. Every array is (units,)."""

    summed: Bools
    """TDCG is the sum of the gases' draws. Elsewhere, imputed gases share what is left of TDCG."""
    earlier: Floats
    """Where not NaN, the rate is the slope from this TDCG to the drawn one."""
    days: Floats


class Belief:
    """`value`, `low` and `high` are the median and the 90% interval, NaN where nothing is imputed.

    `imputed` marks those cells, and `learnt` the ones that the autoencoder imputed from the unit's own results.
    Each maps every measurement to a (units,) array.
    """

    def __init__(
        self,
        state: State,
        forecasts: Mapping[str, Estimate],
        totals: Totals,
        correlation: Floats,
        order: tuple[str, ...] = ORDER,
    ) -> None:
        self._known, self._forecasts, self._totals = state.value, forecasts, totals
        self._copula = np.asarray(correlation, np.float64).tobytes(), order
        self._position = {name: np.cumsum(forecast.where) - 1 for name, forecast in forecasts.items()}
        never, unknown = np.zeros(len(state.day), bool), np.full(len(state.day), np.nan)
        self.imputed = dict.fromkeys(NAMES, never) | {name: each.where for name, each in forecasts.items()}
        self.learnt = dict.fromkeys(NAMES, never) | {name: each.learnt for name, each in forecasts.items()}
        self._sloped = ~np.isnan(totals.earlier)
        has_total = self.imputed[TDCG] | ~np.isnan(state.value[TDCG])
        self._shared = has_total & np.any([self.imputed[gas] for gas in COMBUSTIBLE_GASES], axis=0)

        parts_learnt = np.all([self.learnt[gas] | ~self.imputed[gas] for gas in COMBUSTIBLE_GASES], axis=0)
        self.imputed[TDCG] = self.imputed[TDCG] | totals.summed
        self.learnt[TDCG] = self.learnt[TDCG] | (totals.summed & parts_learnt)
        self.imputed[RATE] = self.imputed[RATE] | self._sloped
        self.learnt[RATE] = self.learnt[RATE] | (self._sloped & self.learnt[TDCG])

        self.low, self.value, self.high = (dict.fromkeys(NAMES, unknown) for _ in range(3))
        for name in NAMES:
            if self.imputed[name].any():
                self.low[name], self.value[name], self.high[name] = np.full((3, len(never)), np.nan)
        for name, each in forecasts.items():
            self._summarise(name, each.where, interval(name, each.knots, each.step))
        self._summarise_draws(totals.summed, [TDCG])
        self._summarise_draws(self._shared, COMBUSTIBLE_GASES)
        self._summarise_draws(self._sloped, [RATE])

    def noise(self, count: int) -> dict[str, Floats]:
        """(count,) the standard normals behind each measurement's draws. They are the same for every unit."""
        return _noise(*self._copula, count)[0]

    def draws(self, rows: Ints, names: Collection[str], count: int) -> dict[str, Floats]:
        """float32 (rows, count) in physical units, or (rows, 1) where no row is imputed. NaN where nothing is known."""
        summed, shared, sloped = self._totals.summed[rows], self._shared[rows], self._sloped[rows]
        wanted = set(names)
        if RATE in wanted and sloped.any():
            wanted.add(TDCG)
        linked = (TDCG in wanted and summed.any()) or (shared.any() and not wanted.isdisjoint(COMBUSTIBLE_GASES))
        if linked:
            wanted |= {TDCG, *COMBUSTIBLE_GASES}
        drawn = {name: self._draw(name, rows, count) for name in wanted}
        if linked and summed.any():
            total = sum(drawn[gas][summed] for gas in COMBUSTIBLE_GASES)
            drawn[TDCG][summed] = np.minimum(total, CATALOGUE[TDCG].high)
        if linked and shared.any():
            self._share_total(drawn, rows, shared)
        if RATE in wanted and sloped.any():
            units = np.asarray(rows)[sloped, None]
            drawn[RATE][sloped] = (drawn[TDCG][sloped] - self._totals.earlier[units]) / self._totals.days[units]
        return {name: drawn[name] for name in names}

    def _draw(self, name: str, rows: Ints, count: int) -> Floats:
        known = self._known[name][rows].astype(np.float32)[:, None]
        if not self.imputed[name][rows].any():
            return known
        forecast = self._forecasts.get(name)
        if forecast is None or not (here := forecast.where[rows]).any():
            return known.repeat(count, axis=1)
        knots = forecast.knots[self._position[name][rows][here]].astype(np.float32)
        # A draw is one knot plus one product that is exact in float32, so no BLAS kernel can give another sum.
        lines = np.hstack([knots, np.diff(knots).astype(np.float16)])
        values = from_scale(name, lines @ _noise(*self._copula, count)[1][name], forecast.step)
        if here.all():
            return values
        drawn = known.repeat(count, axis=1)
        drawn[here] = values
        return drawn

    def _share_total(self, drawn: dict[str, Floats], rows: Ints, shared: Bools) -> None:
        """Scales the imputed gases so that all six add up to TDCG."""
        units = np.asarray(rows)[shared]
        measured = sum(np.nan_to_num(self._known[gas][units, None]) for gas in COMBUSTIBLE_GASES)
        # The small addition shares the remainder even when every draw is zero.
        shares = {
            gas: np.where(self.imputed[gas][units, None], drawn[gas][shared] + np.float32(1e-6), 0)
            for gas in COMBUSTIBLE_GASES
        }
        factor = np.maximum(drawn[TDCG][shared] - measured, 0) / sum(shares.values())
        for gas, share in shares.items():
            here = self.imputed[gas][units]
            if here.any():
                drawn[gas][np.flatnonzero(shared)[here]] = (share * factor)[here].round(3)
        if self.imputed[TDCG][units].any():
            drawn[TDCG][shared] = np.where(
                self.imputed[TDCG][units, None], np.maximum(drawn[TDCG][shared], measured), drawn[TDCG][shared]
            )

    def _summarise(self, name: str, where: Bools | Ints, summary: Floats) -> None:
        if len(summary):
            self.low[name][where], self.value[name][where], self.high[name][where] = summary.T

    def _summarise_draws(self, where: Bools, names: Collection[str]) -> None:
        units = np.flatnonzero(where)
        ranks = (np.array([0.05, 0.5, 0.95]) * _SUMMARY_DRAWS).astype(int)
        for start in range(0, len(units), _SUMMARY_TILE):
            rows = units[start : start + _SUMMARY_TILE]
            for name, drawn in self.draws(rows, names, _SUMMARY_DRAWS).items():
                here = self.imputed[name][rows]
                if here.any():
                    self._summarise(name, rows[here], np.sort(drawn[here])[:, ranks].astype(float).round(3))


@lru_cache(maxsize=8)
def _noise(correlation: bytes, order: tuple[str, ...], count: int) -> tuple[dict[str, Floats], dict[str, Floats]]:
    """Each measurement's normals, and the weights on a forecast's knots and steps that read it at them."""
    normals = correlated_normals(np.frombuffer(correlation).reshape(len(order), -1), order, count)
    knot, weights = np.arange(len(SCORES))[:, None], {}
    for name, scores in normals.items():
        part, below = np.modf(np.interp(scores, SCORES, knot[:, 0]))
        weights[name] = np.vstack([knot == below, (knot[:-1] == below) * part.astype(np.float16)]).astype(np.float32)
    return normals, weights

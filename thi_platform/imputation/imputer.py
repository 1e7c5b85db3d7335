"""The production imputer: the autoencoder where the fleet has taught it, population priors elsewhere. No torch."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from thi_platform.artefacts import Artefact
from thi_platform.domain.fleet import DAYS_PER_YEAR, Bools, Fleet, Floats
from thi_platform.domain.measurements import CATALOGUE, COMBUSTIBLE_GASES, in_panel
from thi_platform.domain.state import State
from thi_platform.imputation.belief import Belief, Estimate
from thi_platform.imputation.gaps import DEFAULT_METHODS, find_gaps
from thi_platform.imputation.history import gather, last_reset, reported
from thi_platform.imputation.network import Network
from thi_platform.imputation.noise import ORDER, prior_correlation
from thi_platform.imputation.priors import is_dangerous, no_better_than, prior_knots, unremarkable
from thi_platform.imputation.scales import MEDIAN, RATE, TDCG, reporting_step

__all__ = ["Belief", "Imputer"]

# Six gases, each rounded to 1 ppm, can leave this much of a reported TDCG unexplained.
_ROUNDING_PPM = 3
_STORED = ("widths", "routine", "steps", "methods")


@dataclass(frozen=True)
class Imputer:
    network: Network | None = None
    widths: dict[str, float] = field(default_factory=dict)
    """The measurements that the network imputes, each with the factor that calibrates its intervals."""
    routine: list[str] = field(default_factory=list)
    """What most units are tested for. A test that is kept for suspect units says little about the others."""
    steps: dict[str, float] = field(default_factory=dict)
    """The step in which the fleet's laboratories report each measurement."""
    methods: dict[str, str] = field(default_factory=DEFAULT_METHODS.copy)
    """The fleet's commonest method in each family."""
    correlation: Floats = field(default_factory=prior_correlation)
    """Between the errors of measurements that are missing together."""
    order: tuple[str, ...] = ORDER
    """Of the correlation's rows, which is also the order in which measurements get their random numbers."""

    @classmethod
    def untrained(cls) -> Self:
        """Population priors only."""
        return cls()

    @classmethod
    def from_artefact(cls, artefact: Artefact) -> Self:
        config, weights = artefact.config, dict(artefact.arrays)
        # Measurements that are new to it come last, so that additions to the catalogue change none of its draws.
        order, stored = tuple(dict.fromkeys((*config["correlated"], *ORDER))), len(config["correlated"])
        correlation = prior_correlation(order)
        correlation[:stored, :stored] = weights.pop("correlation")
        network = Network([tuple(column) for column in config["columns"]], weights) if weights else None
        return cls(network, correlation=correlation, order=order, **{name: config[name] for name in _STORED})

    @property
    def artefact(self) -> Artefact:
        columns, weights = (self.network.columns, self.network.weights) if self.network else ([], {})
        config = {"columns": columns, "correlated": self.order} | {name: getattr(self, name) for name in _STORED}
        return Artefact(config, weights | {"correlation": self.correlation})

    def impute(self, fleet: Fleet, state: State, needed: Collection[str]) -> Belief:
        """Fills every gap in the `needed` columns, and the other gaps that the unit's own results bear on."""
        gaps, totals = find_gaps(fleet, state, self.widths, needed, self.methods)
        for name in gaps.keys() - {*needed, TDCG, *COMBUSTIBLE_GASES}:
            if not CATALOGUE[name].family:
                gaps[name] = gaps[name] & self._is_informed(state, name)
        predicted = self._predict(fleet, state, gaps)
        forecasts = {name: self._forecast(fleet, state, name, gaps, predicted.get(name)) for name in gaps}
        return Belief(state, forecasts, totals, self.correlation, self.order)

    def _predict(self, fleet: Fleet, state: State, gaps: Mapping[str, Bools]) -> dict[str, Floats]:
        """The network's calibrated knots, for the gaps in what it has learnt."""
        if not self.network or gaps.keys().isdisjoint(self.widths):
            return {}
        names = self.network.names
        wanted = np.array([gaps[name] if name in gaps and name in self.widths else _never(state) for name in names])
        units = np.flatnonzero(wanted.any(axis=0))
        day = np.nan_to_num(state.day[units])
        current = {name: reported(state, name)[units] for name in names}
        before = {name: np.where(np.isnan(current[name]), day + 1, state.last_day[name][units]) for name in names}
        knots = self.network.predict(gather(fleet, self.network.columns, units, day, current, before), wanted[:, units])
        parts = zip(names, np.split(knots, np.cumsum(wanted.sum(axis=1))[:-1]), strict=True)
        return {name: widen(part, self.widths[name]) for name, part in parts if name in self.widths}

    def _forecast(
        self, fleet: Fleet, state: State, name: str, gaps: Mapping[str, Bools], knots: Floats | None
    ) -> Estimate:
        units = np.flatnonzero(gaps[name])
        last, last_day = state.last[name][units], state.last_day[name][units]
        renewed = last_day < last_reset(fleet, name, units, state.day[units])
        learnt = _never(state)
        if knots is None:
            years = (state.day[units] - last_day) / DAYS_PER_YEAR
            knots = prior_knots(name, np.where(renewed, np.nan, last), np.fmax(years, 0))
        else:
            # With nothing of the unit's own to go on, the network can only repeat how the rest of the fleet is.
            informed = self._is_informed(state, name)[units]
            knots[~informed] = unremarkable(name, knots[~informed])
            learnt[units] = informed
            if name in COMBUSTIBLE_GASES:
                learnt &= ~(_total_misleads(state) | gaps.get(TDCG, False))
        # Taking the gas out of the oil does not cure the fault that made it.
        held = is_dangerous(name, last) & (~renewed | (CATALOGUE[name].panel == "gas"))
        knots[held] = no_better_than(name, knots[held], last[held])
        return Estimate(gaps[name], knots, learnt, self.steps.get(name, reporting_step(name)))

    def _is_informed(self, state: State, name: str) -> Bools:
        """Whether the unit has ever had this test or, for a routine one, another of the same panel."""
        related: tuple[str, ...] = (name,)
        if name in self.routine and name not in (TDCG, RATE):
            related = COMBUSTIBLE_GASES if name in COMBUSTIBLE_GASES else in_panel(CATALOGUE[name].panel)
        return np.any([~np.isnan(state.last[other]) for other in related], axis=0)


def widen(knots: Floats, factor: float) -> Floats:
    return knots[:, [MEDIAN]] + factor * (knots - knots[:, [MEDIAN]])


def _never(state: State) -> Bools:
    return np.zeros(len(state.day), bool)


def _total_misleads(state: State) -> Bools:
    """Where what a reported TDCG leaves for the missing gases may be rounding, or the drift between two samples."""
    gases = np.array([state.value[gas] for gas in COMBUSTIBLE_GASES])
    other_day = np.array([state.last_day[gas] for gas in COMBUSTIBLE_GASES]) != state.last_day[TDCG]
    drifted = (other_day & ~np.isnan(gases)).any(axis=0)
    return ~np.isnan(state.value[TDCG]) & (drifted | (state.value[TDCG] - np.nansum(gases, axis=0) <= _ROUNDING_PPM))

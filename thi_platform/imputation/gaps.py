"""Which of each unit's missing values are filled, and which follow from others."""

from collections.abc import Collection, Mapping

import numpy as np

from thi_platform.domain.fleet import Bools, Fleet, Floats, pick
from thi_platform.domain.measurements import COMBUSTIBLE_GASES, NAMES, in_family
from thi_platform.domain.state import SHORTEST_RATE_SPAN_DAYS, State, tdcg_by_row
from thi_platform.imputation.belief import Totals
from thi_platform.imputation.history import last_reset
from thi_platform.imputation.priors import is_dangerous
from thi_platform.imputation.scales import RATE, TDCG

DEFAULT_METHODS = {"breakdown": "bdv_kv", "loss": "df_pct"}


def commonest_methods(fleet: Fleet) -> dict[str, str]:
    """In each family, the method by which the most units were last tested."""
    methods = dict(DEFAULT_METHODS)
    for family in methods:
        rows = np.array([fleet.last_row(~np.isnan(fleet.column(name))) for name in in_family(family)])
        if len(chosen := rows.argmax(axis=0)[rows.max(axis=0) >= 0]):
            methods[family] = in_family(family)[np.bincount(chosen).argmax()]
    return methods


def find_gaps(
    fleet: Fleet, state: State, learnt: Collection[str], needed: Collection[str], methods: Mapping[str, str]
) -> tuple[dict[str, Bools], Totals]:
    """The (units,) cells to forecast for each measurement. `methods` is the fleet's commonest in each family."""
    wanted = {*learnt, *needed}
    missing = {name: np.isnan(state.value[name]) for name in NAMES}
    gaps = {name: missing[name] for name in NAMES if name in wanted}
    for family, usual in methods.items():
        if not wanted.isdisjoint(members := in_family(family)):
            gaps |= _one_method(state, members, usual)

    summed = np.zeros(len(fleet), bool)
    earlier = days = np.full(len(fleet), np.nan)
    if not wanted.isdisjoint({TDCG, RATE, *COMBUSTIBLE_GASES}):
        direct = missing[TDCG] & _total_is_better_known(state, missing, gases_learnt=COMBUSTIBLE_GASES[0] in learnt)
        summed = missing[TDCG] & ~direct
        gaps[TDCG] = direct
        # A total can only be shared out among all of the missing gases.
        fill = summed | (not wanted.isdisjoint(COMBUSTIBLE_GASES))
        gaps |= {gas: missing[gas] & fill for gas in COMBUSTIBLE_GASES}
    if RATE in wanted:
        earlier, days = _earlier_total(fleet, state)
        earlier = np.where(missing[RATE] & missing[TDCG], earlier, np.nan)
        gaps[RATE] = missing[RATE] & np.isnan(earlier)
    return {name: where for name, where in gaps.items() if where.any()}, Totals(summed, earlier, days)


def _one_method(state: State, members: tuple[str, ...], usual: str) -> dict[str, Bools]:
    untested = np.all([np.isnan(state.value[name]) for name in members], axis=0)
    days = np.nan_to_num([state.last_day[name] for name in members], nan=-np.inf)
    chosen = np.where(np.isfinite(days.max(axis=0)), days.argmax(axis=0), members.index(usual))
    return {name: untested & (chosen == index) for index, name in enumerate(members)}


def _total_is_better_known(state: State, missing: Mapping[str, Bools], gases_learnt: bool) -> Bools:
    """Where a forecast of TDCG itself says more than the sum of the gases' forecasts."""
    gas_day = np.fmax.reduce([np.where(missing[gas], state.last_day[gas], np.nan) for gas in COMBUSTIBLE_GASES])
    no_gas_now = np.all([missing[gas] for gas in COMBUSTIBLE_GASES], axis=0)
    newer = ~np.isnan(state.last[TDCG]) & ~(gas_day >= state.last_day[TDCG])
    nothing_known = no_gas_now & np.isnan(gas_day) & (not gases_learnt)
    return nothing_known | (newer & (no_gas_now | is_dangerous(TDCG, state.last[TDCG])))


def _earlier_total(fleet: Fleet, state: State) -> tuple[Floats, Floats]:
    """The newest TDCG from which a rate can be taken, and how many days before the newest sample it was."""
    total = tdcg_by_row(fleet)
    since = last_reset(fleet, TDCG, np.arange(len(fleet)), state.day)[fleet.unit]
    usable = (fleet.day >= since) & (fleet.day <= state.day[fleet.unit] - SHORTEST_RATE_SPAN_DAYS)
    row = fleet.last_row(usable & ~np.isnan(total))
    return pick(total, row), state.day - pick(fleet.day, row)

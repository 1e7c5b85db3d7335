"""`python -m benchmarks.work_list`: on simulated fleets, how soon the same number of gas samples finds faults.

The simulator gives each unit's true gas every month, and what a laboratory would report of it. A fault starts when a
true gas passes its fault level, and is found by the next sample; its unit then leaves the rounds. The forecasts are
from the shipped parameters, which have seen no simulated data.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import click
import numpy as np
import pandas as pd

from thi_platform.domain.fleet import Bools, Fleet, Floats, Ints, to_dates
from thi_platform.domain.state import current_state
from thi_platform.outlook.forecast import forecast
from thi_platform.outlook.history import FAULT_PPM
from thi_platform.outlook.shipped import shipped_forecaster
from thi_platform.planning.budget import best_first
from thi_platform.planning.sampling import gas_samples
from thi_platform.planning.schedule import Schedule
from thi_platform.settings import Settings
from thi_platform.simulation.physics import Visits, true_condition
from thi_platform.standards.findings import examine
from thi_platform.standards.limits import load_limits

MONTH_DAYS, FIRST_DAY = 30.4375, 16_000
# Yearly rounds give each unit a history. Then the policies differ, and go on until the last counted faults are found.
HISTORY_MONTHS, COUNTED_MONTHS, LAST_MONTHS = 36, 60, 24
MONTHS = HISTORY_MONTHS + COUNTED_MONTHS + LAST_MONTHS
_DAYS = FIRST_DAY + (np.arange(MONTHS) * MONTH_DAYS).astype(int)
_GASES = (*FAULT_PPM, "c2h6_ppm", "co_ppm", "co2_ppm")
_SCATTER = 0.3
# A fault is sudden if it passes its level within this many months of its first gas.
SUDDEN_MONTHS = 1
_SETTINGS = Settings(home=Path("no-home"))


@dataclass(frozen=True)
class World:
    reported: dict[str, Floats]
    """(units, months)"""
    fault_month: Floats
    """Infinite for a unit that never faults."""
    is_sudden: Bools
    phase: Floats
    """Each unit's place in a fixed round, from 0 to 1."""

    def fleet(self, units: Ints, taken: Bools) -> Fleet:
        unit, month = np.nonzero(taken[units])
        gases = {gas: values[units[unit], month] for gas, values in self.reported.items()}
        return Fleet.from_frames(pd.DataFrame({"unit_id": unit, "sampled_on": to_dates(_DAYS[month]), **gases}))


Policy = Callable[[int, Ints, pd.DataFrame], Ints]
"""From the month, the units that are left and their gas tasks, to the positions among them to sample."""


def simulated_world(units: int, seed: int) -> World:
    rng = np.random.default_rng(seed)
    unit, day = np.repeat(np.arange(units), MONTHS), np.tile(_DAYS, units)
    truth = true_condition(Visits(unit, day, 20 + (day - FIRST_DAY) / 365.25, units), int(_DAYS[-LAST_MONTHS]), rng)
    true = {gas: truth.values[gas].reshape(units, MONTHS) for gas in _GASES}
    faulty = np.any([true[gas] > limit for gas, limit in FAULT_PPM.items()], axis=0)
    fault_month = np.where(faulty.any(axis=1), faulty.argmax(axis=1), np.inf)
    is_sudden = fault_month - (truth.fault.reshape(units, MONTHS) >= 0).argmax(axis=1) <= SUDDEN_MONTHS
    reported = {gas: (ppm * rng.lognormal(0, _SCATTER, ppm.shape)).round() for gas, ppm in true.items()}
    return World(reported, fault_month, is_sudden, rng.random(units))


def _gas_tasks(fleet: Fleet, today: int) -> pd.DataFrame:
    found = examine(fleet, current_state(fleet, _SETTINGS.state_window_days), load_limits(_SETTINGS.limits_file))
    outlook, floor = forecast(fleet, shipped_forecaster()), found.diagnostics["gas_floor"].to_numpy()
    tasks, _ = gas_samples(found, floor, outlook, Schedule.of(_SETTINGS), today)
    return tasks[["since", "days", "urgency"]].assign(p_1y=outlook["p_gas_fault_1y"]).astype(float)


def follow(world: World, policy: Policy, reads_tasks: bool = True) -> tuple[Floats, int]:
    """The days for which each unit's fault went unseen, and the samples that were taken after the history."""
    count = len(world.phase)
    taken = np.zeros((count, MONTHS), bool)
    taken[:, :HISTORY_MONTHS] = np.arange(HISTORY_MONTHS) % 12 == (world.phase[:, None] * 12).astype(int)
    left, found = np.flatnonzero(world.fault_month >= HISTORY_MONTHS), np.full(count, float(MONTHS))
    tasks = _gas_tasks(world.fleet(np.arange(count), taken), _DAYS[HISTORY_MONTHS])
    for month in range(HISTORY_MONTHS, MONTHS):
        chosen = left[policy(month, left, tasks.iloc[left])]
        taken[chosen, month] = True
        caught = chosen[world.fault_month[chosen] <= month]
        found[caught], left = month, np.setdiff1d(left, caught)
        if reads_tasks and len(chosen):
            tasks.iloc[chosen] = _gas_tasks(world.fleet(chosen, taken), _DAYS[month]).to_numpy()
    return (found - world.fault_month) * MONTH_DAYS, int(taken[:, HISTORY_MONTHS:].sum())


def by_due_date(month: int, left: Ints, tasks: pd.DataFrame) -> Ints:
    return np.flatnonzero(tasks["since"] + tasks["days"] <= _DAYS[month] + MONTH_DAYS / 2)


def by_budget(a_month: int) -> Policy:
    def policy(month: int, left: Ints, tasks: pd.DataFrame) -> Ints:
        pressing, due = np.zeros(len(left)), by_due_date(month, left, tasks)
        pressing[due] = tasks["urgency"].to_numpy()[due]
        waited = _DAYS[month] - tasks["since"].to_numpy()
        return best_first(tasks["p_1y"].to_numpy(), waited, pressing, np.zeros(len(left), bool))[:a_month]

    return policy


def by_fixed_round(samples: int) -> Policy:
    """The units that have waited longest, at an even pace that spends exactly that many samples."""
    spent = np.linspace(0, samples, MONTHS - HISTORY_MONTHS + 1).round().astype(int)

    def policy(month: int, left: Ints, tasks: pd.DataFrame) -> Ints:
        for unit, since in zip(left, tasks["since"], strict=True):
            last.setdefault(unit, since)
        chosen = np.argsort([last[unit] for unit in left], kind="stable")[: np.diff(spent)[month - HISTORY_MONTHS]]
        last.update(dict.fromkeys(left[chosen], _DAYS[month]))
        return chosen

    last: dict[int, float] = {}
    return policy


def compare(units: int, seed: int) -> pd.DataFrame:
    """One row for each policy and fault: the days that it went unseen, under the policy and under a fixed round."""
    world = simulated_world(units, seed)
    counted = (world.fault_month >= HISTORY_MONTHS) & (world.fault_month < HISTORY_MONTHS + COUNTED_MONTHS)
    parts = []
    for name, policy in (("due dates", by_due_date), ("--samples", by_budget(units // 12))):
        ours, samples = follow(world, policy)
        fixed, same = follow(world, by_fixed_round(samples), reads_tasks=False)
        assert samples == same
        days = {"work_list": ours, "fixed": fixed, "is_sudden": world.is_sudden}
        yearly = samples / units / (MONTHS - HISTORY_MONTHS) * 12
        parts.append(pd.DataFrame(days)[counted].assign(policy=name, samples_a_year=yearly))
    return pd.concat(parts)


@click.command()
@click.option("--units", default=3000, show_default=True, help="In each fleet.")
@click.option("--fleets", default=5, show_default=True)
@click.option("--seed", default=0, show_default=True, help="Of the first fleet.")
def main(units: int, fleets: int, seed: int) -> None:
    faults = pd.concat([compare(units, seed + number) for number in range(fleets)])
    click.echo("| Policy | Samples a unit-year | Faults | Count | Days unseen | On a fixed round | Days gained (90%) |")
    click.echo("|---|---|---|---|---|---|---|")
    for policy, rows in faults.groupby("policy", sort=False):
        for kind, each in (("all", rows), ("gradual", rows[~rows["is_sudden"]]), ("sudden", rows[rows["is_sudden"]])):
            gained = each["fixed"] - each["work_list"]
            click.echo(
                f"| {policy} | {rows['samples_a_year'].mean():.2f} | {kind} | {len(each)} "
                f"| {each['work_list'].mean():.0f} "
                f"| {each['fixed'].mean():.0f} | {gained.mean():.0f} ± {1.645 * gained.sem():.0f} |"
            )


if __name__ == "__main__":
    main()

"""The samples of one kind of component, as its examiner gets them, and the steps that examiners share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from thi_platform.domain.components import ComponentKind, kind_of
from thi_platform.domain.findings import Finding
from thi_platform.domain.fleet import Fleet
from thi_platform.domain.grades import MODERATE
from thi_platform.domain.measurements import CATALOGUE, in_panel
from thi_platform.domain.rules import Rule
from thi_platform.domain.severity import Severity
from thi_platform.standards.ladder import UnitLimits

KEY = ["unit", "component"]
_DOUBLED = 0.31
_FIELDS = ("unit", "component", "floor", "day", "value", "limit", "source", "excess", "alert")


@dataclass(frozen=True)
class History:
    units: pd.DataFrame
    samples: pd.DataFrame
    """Rows of `Fleet.others` since each component was last renewed, oldest first within a series. Where `counts` is
    False, an engineer has cleared the component and it has been tested since: such a row is only a baseline."""
    known: pd.DataFrame
    """KEY of each component, and the `day` of its newest sample, even if it has been renewed since."""

    @classmethod
    def of(cls, fleet: Fleet, kind: ComponentKind) -> Self:
        names = [name for name in fleet.others["component"].unique() if kind_of(name) == kind]
        samples = fleet.others[fleet.others["component"].isin(names)]
        if samples.empty:
            return cls(fleet.units, samples, samples)
        events = fleet.other_events
        if kind == ComponentKind.WINDING:
            events = pd.concat([events, fleet.events.query("kind == 'rewind'").assign(component=names[0])])

        def last(*kinds: str) -> pd.Series:
            days = events[events["kind"].isin(kinds)].groupby(KEY)["day"].max()
            return samples[KEY].join(days, on=KEY)["day"] if len(days) else samples["day"] * np.nan

        cleared_on, newest = last("clearance"), samples.groupby(KEY)["day"].transform("max")
        samples = samples.assign(counts=~((samples["day"] <= cleared_on) & (newest > cleared_on)))
        renewed = samples[~(samples["day"] < last("replacement", "rewind"))].reset_index(drop=True)
        return cls(fleet.units, renewed, samples.groupby(KEY, as_index=False)["day"].max())

    def nameplate(self, name: str, unit: pd.Series) -> pd.Series:
        return pd.Series(self.units[name].to_numpy(object)[unit] if name in self.units else None, unit.index, object)

    def analyses(self, gases: Sequence[str]) -> pd.DataFrame:
        """The samples with any of these gases, oldest first. Oil always holds some gas, so all zeros are no result."""
        gas = self.samples.reindex(columns=list(in_panel("gas")))
        is_real = (gas > 0).any(axis=1) & gas[list(gases)].notna().any(axis=1)
        found = self.samples[[*KEY, "day", "counts"]].join(gas[list(gases)])
        return found[is_real].sort_values([*KEY, "day"], kind="stable")


@dataclass(frozen=True)
class Measure:
    name: str
    rule: Rule
    rows: pd.DataFrame
    """The readings that stand, each with its `value`."""


@dataclass(frozen=True)
class Verdicts:
    """What an examiner of components returns."""

    findings: list[Finding]
    judged: pd.DataFrame
    """KEY of each component that had anything to judge, and any other columns of the `components` table."""
    measures: Sequence[Measure] = ()
    """Those that the models read too."""


def newest(samples: pd.DataFrame, *names: str) -> pd.DataFrame:
    """KEY, `day`, `measurement` and `value` of each component's newest result by any of these methods."""
    present = [name for name in names if name in samples]
    results = samples[samples["counts"]].melt([*KEY, "day"], present, "measurement").dropna() if present else None
    if results is None:
        return samples[[*KEY, "day"]].iloc[:0].assign(measurement="", value=np.nan)
    return results[results["day"] == results.groupby(KEY)["day"].transform("max")]


def past_limits(
    results: pd.DataFrame, limits: UnitLimits, rungs: dict[int, str], *, low_is_worse: bool = False, at: bool = False
) -> pd.DataFrame:
    """The results whose `value` is past a limit, with `floor`, `limit`, `source` and `excess`.

    `rungs` has the key of the limit for each floor. With `at`, a value that equals a limit is past it.
    """
    unit, value = results["unit"].to_numpy(), results["value"].to_numpy(float).round(9)
    floor, source = np.zeros(len(unit), np.int8), np.full(len(unit), "", object)
    limit, first = np.full((2, len(unit)), np.nan)
    for grade, key in sorted(rungs.items()):
        rung = limits.get(key, unit)
        past = (value < rung if low_is_worse else value > rung) | (at & (value == rung))
        floor[past], limit[past], source[past] = grade, rung[past], limits.source(key, unit[past])
        first = np.where(np.isnan(first), rung, first)
    excess = np.abs(np.log10(np.maximum(value, 1e-3) / np.maximum(first, 1e-3)))
    return results.assign(floor=floor, limit=limit, source=source, excess=excess, is_low=low_is_worse)[floor > 0]


def worst_of_each(found: pd.DataFrame) -> pd.DataFrame:
    """One row a component, which says in `others` how many more there were."""
    found = found.assign(others=found.groupby(KEY)["floor"].transform("size") - 1)
    return found.sort_values(["floor", "excess"], kind="stable").drop_duplicates(KEY, keep="last")


def as_finding(rule: Rule, measurement: str, found: pd.DataFrame, **same: Any) -> Finding:
    """Columns that are not fields of a Finding become its facts. A floor of 3 asks for a look; one of 2 does not."""
    found = found.assign(**same).drop(columns="measurement", errors="ignore")
    if "alert" not in found:
        found["alert"] = np.where(found["floor"] >= MODERATE, Severity.MEDIUM, Severity.NONE)
    # One more part in trouble must raise an acknowledged alert again, as a gas that has doubled does.
    found["excess"] = found.get("excess", 0.0) + _DOUBLED * (found["floor"] >= MODERATE)
    types = {"unit": int, "floor": np.int8, "day": float, "alert": int, "component": object, "source": object}
    fields = {name: found[name].to_numpy(types.get(name, float)) for name in _FIELDS if name in found}
    return Finding(
        rule, measurement, **fields, facts={name: found[name].to_numpy() for name in found.columns.drop(fields)}
    )


def oil_findings(history: History, limits: UnitLimits, tests: Sequence[dict[str, dict[int, str]]]) -> list[Finding]:
    """Each test has the rungs of each of its methods, and the newest method that was used counts."""
    findings = []
    for methods in tests:
        for name, results in newest(history.samples, *methods).groupby("measurement"):
            found = past_limits(results, limits, methods[str(name)], low_is_worse=CATALOGUE[name].worse == "low")
            findings.append(as_finding(Rule.COMPONENT_LIMIT, str(name), worst_of_each(found)))
    return findings

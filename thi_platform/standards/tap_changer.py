"""Each compartment of a tap changer, by its type. Most of them arc by design, so acetylene alone means little."""

import numpy as np
import pandas as pd

from thi_platform.domain.components import TAP_CHANGER_TYPES
from thi_platform.domain.findings import Finding, Texts
from thi_platform.domain.fleet import Floats
from thi_platform.domain.grades import BAD, GOOD, MODERATE, VERY_GOOD
from thi_platform.domain.rules import Rule
from thi_platform.domain.severity import Severity
from thi_platform.standards import duval
from thi_platform.standards.component_history import KEY, History, Verdicts, as_finding, oil_findings, past_limits
from thi_platform.standards.ladder import UnitLimits

GASES = ("ch4_ppm", "c2h6_ppm", "c2h4_ppm", "c2h2_ppm")
METHANE, ETHANE, ETHYLENE, ACETYLENE = GASES
UNKNOWN = "unknown"
ACTIONS = {
    MODERATE: "Plan an inspection of {} if the result stands",
    BAD: "Inspect the contacts of {} at the first outage",
}
_REACTOR = "tap changer reactor"
_BY_IEC = {GOOD: "tap_changer.bdv_kv.watch", MODERATE: "tap_changer.bdv_kv.abnormal"}
_OIL_TESTS = (
    {
        "bdv_kv": _BY_IEC,
        "bdv_iec60156_kv": _BY_IEC,
        **{
            name: {GOOD: f"tap_changer.{name}.watch"}
            for name in ("bdv_d877_kv", "bdv_d1816_1mm_kv", "bdv_d1816_2mm_kv")
        },
    },
    {"water_ppm": {VERY_GOOD: "tap_changer.water_ppm.note", GOOD: "tap_changer.water_ppm.watch"}},
    {"ift_mn_m": {GOOD: "tap_changer.ift_mn_m.watch"}},
    {name: {GOOD: "tap_changer.df_25c_pct.watch"} for name in ("df_pct", "df_25c_pct")},
)


def examine(history: History, limits: UnitLimits) -> Verdicts:
    analyses = history.analyses(GASES)
    now = _present_gas(analyses, history)
    by_level = _above_their_levels(now, limits)
    by_ratio = _by_ratios(now, now.index.isin(by_level.index), limits)
    level = pd.concat([found["floor"] for found in (by_level, *by_ratio.values())]).groupby(level=0).max()
    now["gas_level"] = level.reindex(now.index, fill_value=VERY_GOOD)
    untyped = now.loc[now["type"] == UNKNOWN, [*KEY, "day"]]
    oil = oil_findings(history, limits, _OIL_TESTS)
    findings = [
        *(as_finding(Rule.TAP_CHANGER_GAS, str(gas), found) for gas, found in by_level.groupby("measurement")),
        *(as_finding(Rule.TAP_CHANGER_RATIO, name, found) for name, found in by_ratio.items()),
        *_trends(analyses, now, limits),
        *oil,
        as_finding(Rule.NOT_JUDGED, "tap_changer_type", untyped, floor=VERY_GOOD),
    ]
    tested = history.samples.filter([name for methods in _OIL_TESTS for name in methods]).notna().any(axis=1)
    judged = pd.concat([now[KEY], history.samples.loc[tested, KEY]]).drop_duplicates()
    model = history.nameplate("tap_changer_model", judged["unit"]).astype("str")
    judged = judged.assign(
        type=_types(judged, history), model=model.str.upper().str.replace(r"[-_ ]+", " ", regex=True)
    )
    now["fault"] = now["fault"].where(now["gas_level"] > VERY_GOOD)
    now["c2h4_c2h2_ratio"] = _fingerprint(now, limits)
    shown = [*KEY, "gas_level", "fault", *GASES, "c2h4_c2h2_ratio"]
    return Verdicts(findings, judged.merge(now[shown], how="left", on=KEY))


def triangle_2(gases: Floats) -> Texts:
    """Duval's triangle 2, from (3, n) ppm of methane, ethylene and acetylene. It names a fault, and detects none.

    >>> triangle_2(np.array([[2342.0], [3518], [12]])).tolist()
    ['T3']
    """
    methane, ethylene, acetylene = duval.triangle_point(gases)
    zones = {
        "X1": (ethylene < 23) & (methane >= 19),
        "N": (ethylene >= 6) & (ethylene < 23) & (methane >= 2),
        "D1": ethylene < 23,
        "X3": acetylene >= 15,
        "T2": ethylene < 50,
        "T3": ethylene >= 50,
    }
    return np.select(list(zones.values()), list(zones), "").astype(object)


def _types(compartments: pd.DataFrame, history: History) -> pd.Series:
    """The nameplate's type is that of the compartment that switches. The others must not arc, whatever it is."""
    name = compartments["component"]
    stated = history.nameplate("tap_changer_type", compartments["unit"])
    stated = stated.where(
        stated.isin(TAP_CHANGER_TYPES), np.where(name.str.startswith("diverter"), "diverter", UNKNOWN)
    )
    return stated.mask(name.str.startswith(("selector", _REACTOR)), "selector")


def _present_gas(analyses: pd.DataFrame, history: History) -> pd.DataFrame:
    """One row a compartment. A gas that the newest sample left blank keeps its last result, and that result's day."""
    counted = analyses[analyses["counts"]]
    days = {f"{gas}_day": counted["day"].where(counted[gas].notna()) for gas in GASES}
    now = counted.drop(columns="counts").assign(**days).groupby(KEY, as_index=False).last()
    now["type"] = _types(now, history)
    corners = now[list(duval.TRIANGLE_GASES)].to_numpy(float).T
    # Nothing arcs in a vacuum type's oil, so it is read like a main tank's.
    as_a_tank = np.array([*duval.ZONES, ""], object)[duval.triangle(corners)]
    zones = np.where(now["type"] == "vacuum", as_a_tank, triangle_2(corners))
    return now.assign(fault=pd.Series(zones, now.index, object).mask(zones == ""))


def _above_their_levels(now: pd.DataFrame, limits: UnitLimits) -> pd.DataFrame:
    about = now[[*KEY, "type", "fault"]]
    found = [about.iloc[:0].assign(measurement="", value=0.0, floor=np.int8(GOOD))]
    for gas in GASES:
        results = about.assign(measurement=gas, value=now[gas], day=now[f"{gas}_day"])
        for name, of_type in results.groupby("type"):
            found.append(past_limits(of_type, limits, {GOOD: f"tap_changer.{name}.{gas}"}))
    past = pd.concat(found)
    # A vacuum type has no level above 2, so gas far beyond any healthy one's would otherwise pass in silence.
    key = {ACETYLENE: "tap_changer.backstop.vacuum_c2h2_ppm", ETHYLENE: "tap_changer.backstop.c2h4_ppm"}
    unit = past["unit"].to_numpy(int)
    gross = [(past["measurement"] == gas) & (past["value"] > limits.get(key[gas], unit)) for gas in key]
    return past.assign(alert=((past["type"] == "vacuum") & (gross[0] | gross[1])) * Severity.MEDIUM)


def _by_ratios(now: pd.DataFrame, is_high: np.ndarray, limits: UnitLimits) -> dict[str, pd.DataFrame]:
    """Heating gas against arcing gas. It counts only once a gas is past its level, or ethylene past the backstop."""
    arcs = (now["type"] != "vacuum").to_numpy()
    backstop = limits.get("tap_changer.backstop.c2h4_ppm", now["unit"].to_numpy())
    stopped = arcs & (now[ETHYLENE] > backstop).to_numpy()

    def ratios(over: str, under: str, where: np.ndarray) -> pd.DataFrame:
        day = now[[f"{over}_day", f"{under}_day"]].min(axis=1)
        quoted = {"over": now[over], "under": now[under], "backstop": np.where(stopped & ~is_high, backstop, np.nan)}
        return now[[*KEY, "type", "fault"]].assign(value=now[over] / now[under].fillna(0), day=day, **quoted)[where]

    rungs = {MODERATE: "tap_changer.c2h4_c2h2.warning", BAD: "tap_changer.c2h4_c2h2.alarm"}
    by_level = ratios(ETHYLENE, ACETYLENE, arcs & is_high & ~stopped & (now[ACETYLENE] > 0))
    by_backstop = ratios(ETHYLENE, ACETYLENE, stopped)
    by_backstop["value"] = by_backstop["value"].replace(np.inf, np.nan).fillna(by_backstop["over"])
    # A reactor has a winding and no contacts, and its oil makes more ethane than methane as a main tank's may.
    has_contacts = ~now["component"].str.startswith(_REACTOR).to_numpy()
    ethane = ratios(ETHANE, METHANE, arcs & has_contacts & is_high & (now[METHANE] > 0))
    ethylene = [
        past_limits(by_level, limits, rungs, at=True),
        past_limits(by_backstop, limits, {GOOD: "tap_changer.backstop.c2h4_c2h2", **rungs}, at=True),
    ]
    return {
        "c2h4_c2h2_ratio": pd.concat(ethylene),
        "c2h6_ch4_ratio": past_limits(ethane, limits, {MODERATE: "tap_changer.c2h6_ch4.warning"}),
    }


def _fingerprint(samples: pd.DataFrame, limits: UnitLimits) -> pd.Series:
    """Ethylene over acetylene, which does not grow with the number of operations as the gases do."""
    least = limits.get("tap_changer.trend.least_c2h2_ppm", samples["unit"].to_numpy())
    return (samples[ETHYLENE] / samples[ACETYLENE]).where(samples[ACETYLENE] >= np.maximum(least, 1e-9))


def _trends(analyses: pd.DataFrame, now: pd.DataFrame, limits: UnitLimits) -> list[Finding]:
    """The newest sample against the median of the compartment's own earlier ones."""
    samples = analyses.assign(ratio=_fingerprint(analyses, limits))
    is_newest = ~samples.duplicated(KEY, keep="last")
    earlier = samples[~is_newest].groupby(KEY)
    usual = earlier[["ratio", ETHYLENE, ACETYLENE]].median().assign(samples=earlier["ratio"].count())
    last = samples[is_newest].join(usual.add_suffix("_usual"), on=KEY).merge(now[[*KEY, "type", "fault"]], on=KEY)

    def figure(name: str) -> Floats:
        return limits.get(f"tap_changer.trend.{name}", last["unit"].to_numpy())

    def risen(name: str, where: pd.Series) -> pd.DataFrame:
        limit = figure("times") * last[f"{name}_usual"]
        source = limits.source("tap_changer.trend.times", last["unit"].to_numpy())
        found = last[[*KEY, "day", "type", "fault"]].assign(value=last[name], usual=last[f"{name}_usual"], limit=limit)
        return found.assign(source=source, floor=GOOD)[where & (last[name] > limit)]

    is_vacuum = last["type"] == "vacuum"
    is_heating = last[ETHYLENE] - last[f"{ETHYLENE}_usual"] > figure("c2h4_rise_ppm")
    is_arcing = last[ACETYLENE] - last[f"{ACETYLENE}_usual"] > figure("vacuum_c2h2_rise_ppm")
    is_known = last["samples_usual"] >= figure("least_samples")
    return [
        as_finding(Rule.TAP_CHANGER_TREND, "c2h4_c2h2_ratio", risen("ratio", ~is_vacuum & is_heating & is_known)),
        # A vacuum type never passes level 2, but one that starts to arc in its oil may have lost an interrupter.
        as_finding(Rule.TAP_CHANGER_TREND, ACETYLENE, risen(ACETYLENE, is_vacuum & is_arcing), alert=Severity.MEDIUM),
    ]

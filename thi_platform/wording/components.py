"""Sentences about tap changers, bushings and windings. Each opens with the component's name."""

from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import TypeAlias

import numpy as np

from thi_platform.domain.electrical import Test
from thi_platform.domain.findings import Finding, Texts
from thi_platform.domain.measurements import CATALOGUE
from thi_platform.domain.rules import Rule
from thi_platform.domain.tasks import Task
from thi_platform.standards.faults import FAULTS
from thi_platform.wording.phrases import dates

Row: TypeAlias = SimpleNamespace
"""One component's share of a finding: its fields and its facts."""

TAP_CHANGER_FAULTS = {
    "X1": "overheating under 300 °C",
    "D1": "abnormal arcing",
    "X3": "coking under way, or abnormal arcing",
    "T2": "severe coking, over 300 °C",
    "T3": "severe coking, over 700 °C",
}
TAP_CHANGER_ORDERS = {
    Task.SAMPLE_GAS: "Resample the gas of the {}",
    Task.TEST_OIL: "Test the oil of the {}",
    Task.DRY_OIL: "Dry and filter the oil of the {}",
    Task.RECLAIM_OIL: "Reclaim or change the oil of the {}",
}
_RATIOS = {"c2h4_c2h2_ratio": ("C2H4", "C2H2"), "c2h6_ch4_ratio": ("C2H6", "CH4")}
_DOUBTS = {
    "impossible": "is not physically possible",
    "unread": "could not be read",
    "far": "is too far from {baseline} to be believed",
    "apart": "is too far from the other phases to be believed",
    "root three": "differs from {baseline} by √3, as when line and phase voltages are mixed up",
}
_BETWEEN_PHASES = {
    Test.RESISTANCE: "spreads the phases by {value}%",
    Test.EXCITATION: "differs by {value}% from the other outer phase's {baseline}",
    Test.REACTANCE: "is {value}% from the phases' mean of {baseline}",
    Test.TURNS_RATIO: "is {value}% from the other phases' {baseline}",
}


def _figure(value: float, unit: str = "", digits: int = 6) -> str:
    return np.format_float_positional(value, digits, fractional=False, trim="-") + (
        unit if unit in ("", "%") else f" {unit}"
    )


def _short(value: float, unit: str = "") -> str:
    """For a figure that thi worked out."""
    return _figure(round(value) if value >= 100 else value, unit, 9 if value >= 100 else 3)


def _past(row: Row, unit: str) -> str:
    side = "below" if row.is_low else "at" if round(row.value, 9) == row.limit else "above"
    return f"{side} {_figure(row.limit, unit)} ({row.source})"


def _result(row: Row) -> str:
    entry = CATALOGUE[row.measurement]
    return f"{entry.title} {_figure(row.value, entry.unit)} on {row.date}"


def _limit(row: Row) -> str:
    fault = f", and the gas ratios suggest {row.fault}" if getattr(row, "fault", "") else ""
    return f"{_result(row)} is {_past(row, CATALOGUE[row.measurement].unit)}{fault}"


def _zone(row: Row) -> str:
    if not isinstance(row.fault, str) or row.fault == "N":
        return ""
    number, meaning = (1, FAULTS[row.fault]) if row.type == "vacuum" else (2, TAP_CHANGER_FAULTS[row.fault])
    return f". Duval's triangle {number} gives {row.fault}, {meaning}"


def _gas(row: Row) -> str:
    return f"{_result(row)} is above {_figure(row.limit, 'ppm')} for a {row.type} type ({row.source})"


def _ratio(row: Row) -> str:
    over, under = _RATIOS[row.measurement]
    opening = f"{over} {_figure(row.over, 'ppm')} on {row.date} is "
    if row.backstop > 0:
        opening += f"above the backstop of {_figure(row.backstop, 'ppm')}, and "
    if not row.under > 0:
        return f"{opening}comes with no {under} ({row.source}){_zone(row)}".replace("is comes", "comes")
    return f"{opening}{_short(row.value)} times its {under}, {_past(row, '')}{_zone(row)}"


def _trend(row: Row) -> str:
    is_ratio = row.measurement in _RATIOS
    now = f"{'/'.join(_RATIOS[row.measurement])} {_short(row.value)} on {row.date}" if is_ratio else _result(row)
    usual = _short(row.usual, "" if is_ratio else "ppm")
    return f"{now} has risen from {usual}, the median of its earlier samples ({row.source}){_zone(row)}"


def _reading(row: Row) -> str:
    """'turns ratio 47.21 (HV-LV, tap 5, phase B) on 2026-03-01'"""
    place = [
        row.winding,
        row.tap and f"tap {row.tap}",
        row.phase and f"phase {row.phase}",
        row.label,
        row.kv and f"at {row.kv} kV",
    ]
    where = f" ({', '.join(filter(None, place))})" if any(place) else ""
    digits = 3 if row.test == Test.POLARISATION else 6
    what = f"{row.mode} {row.test.removeprefix('winding ')}".lstrip()
    figure = "" if np.isnan(row.reading) else f" {_figure(row.reading, Test(row.test).unit, digits)}"
    return f"{what}{figure}{where} on {row.date}"


def _others(row: Row) -> str:
    return f"; it is the worst of {row.others + 1} such readings" if row.others else ""


def _reading_limit(row: Row) -> str:
    unit, corrected = Test(row.test).unit, getattr(row, "corrected", np.nan)
    if abs(corrected - row.reading) > 0:
        note = f", taken at {_figure(row.celsius)} °C, is {_short(corrected, unit)} at 20 °C,"
    else:
        is_uncorrected = row.test == Test.POWER_FACTOR and abs(row.celsius - 20) > 5
        note = f", taken at {_figure(row.celsius)} °C and not corrected, is" if is_uncorrected else " is"
    return f"{_reading(row)}{note} {_past(row, unit)}{_others(row)}"


def _baseline(row: Row) -> str:
    if np.isnan(row.reference) or row.baseline != row.reference:
        return f"its first test's {_figure(row.baseline, Test(row.test).unit)}"
    whose = {Test.TURNS_RATIO: "calculated", Test.RESISTANCE: "factory's"}.get(row.test, "nameplate's")
    return f"the {whose} {_figure(row.reference, Test(row.test).unit, 5)}"


def _change(row: Row) -> str:
    if row.measurement.endswith("_times"):
        return f"{_reading(row)} is {_short(row.value)} times {_baseline(row)}, {_past(row, '')}{_others(row)}"
    side = "over" if getattr(row, "corrected", row.reading) > row.baseline else "under"
    note = ""
    if row.test == Test.RESISTANCE:
        is_known = not np.isnan(row.celsius + row.reference_celsius)
        note = f" when corrected to {_figure(row.reference_celsius)} °C" if is_known else " at any likely temperature"
    change = f"{_short(row.value)}% {side} {_baseline(row)}{note}"
    return f"{_reading(row)} is {change}, a change {_past(row, '%')}{_others(row)}"


def _imbalance(row: Row) -> str:
    baseline = _figure(row.baseline, Test(row.test).unit, 5)
    what = _BETWEEN_PHASES[row.test].format(value=_short(row.value), baseline=baseline)
    return f"{_reading(row)} {what}, {_past(row, '%')}{_others(row)}"


def _tip_up(row: Row) -> str:
    lower = f"{_figure(row.baseline, '%')} at {_figure(row.lowest_kv, 'kV')}"
    return f"{_reading(row)} is {_short(row.value)} points over its {lower}, a tip-up {_past(row, '')}{_others(row)}"


def _doubt(row: Row) -> str:
    cause = _DOUBTS[row.doubt]
    cause = cause.format(baseline=_baseline(row)) if "{" in cause else cause
    more = f", as {'is 1 other' if row.others == 1 else f'are {row.others} others'}" if row.others else ""
    return f"{_reading(row)} {cause}, so the test is doubtful{more}"


def _not_judged(row: Row) -> str:
    if row.measurement == "tap_changer_type":
        return "its type is not known, so its gas is judged by the ethylene backstop and its own trend alone"
    return f"the {row.test} of {row.date} is not judged, since there is nothing to compare it with"


def _each_row(write: Callable[[Row], str], finding: Finding) -> Texts:
    columns = {name: finding.column(name) for name in ("component", "value", "limit", "source")} | finding.facts
    columns["date"] = dates(finding.day)
    rows = (
        Row(measurement=finding.measurement, **dict(zip(columns, cells, strict=True)))
        for cells in zip(*(column.tolist() for column in columns.values()), strict=True)
    )
    return np.array([f"{row.component[0].upper()}{row.component[1:]}: {write(row)}" for row in rows], object)


WRITERS: dict[Rule, Callable[[Finding], Texts]] = {
    rule: partial(_each_row, write)
    for rule, write in {
        Rule.COMPONENT_LIMIT: _limit,
        Rule.TAP_CHANGER_GAS: _gas,
        Rule.TAP_CHANGER_RATIO: _ratio,
        Rule.TAP_CHANGER_TREND: _trend,
        Rule.READING_LIMIT: _reading_limit,
        Rule.READING_CHANGE: _change,
        Rule.PHASE_IMBALANCE: _imbalance,
        Rule.TIP_UP: _tip_up,
        Rule.DOUBTFUL_TEST: _doubt,
        Rule.NOT_JUDGED: _not_judged,
    }.items()
}

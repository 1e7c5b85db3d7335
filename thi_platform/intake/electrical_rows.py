"""The electrical readings in a block, whether it has one row a reading or a column for each place."""

import re
import unicodedata
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from thi_platform.domain.electrical import (
    PLACE_FIELDS,
    READING,
    REFERENCE,
    STANDARD_TEMPERATURE_C,
    TEMPERATURE,
    UNREAD_READING,
    Place,
    Test,
)
from thi_platform.domain.fleet import Floats
from thi_platform.domain.measurements import CATALOGUE, NORMAL, in_panel
from thi_platform.intake import electrical_words as words
from thi_platform.intake.blocks import Cells, as_typed, distinct, translated
from thi_platform.intake.electrical_layout import PLACE_COLUMNS, ElectricalColumns
from thi_platform.intake.headers import recognise
from thi_platform.intake.measures import Conversion
from thi_platform.intake.numbers import UNREADABLE, MarkFinder, read_results
from thi_platform.intake.places import Said, bushing_name, is_understood, said_by, test_named
from thi_platform.intake.rows import Result, Rows
from thi_platform.intake.spelling import plain, squashed
from thi_platform.intake.words import MISSING, VERDICTS

_TEXT_COLUMNS = ("test", "uom", *PLACE_COLUMNS, "kv", "seconds", "serial", "made")
_BETWEEN = "\x1f"
_LONGEST = 40
_USUAL_TEST_KV = 10
_UNIT_IN_A_CELL = r"^(?P<figure>[<>≤≥]?[-+\d.,' ]*\d(?:e-?\d+)?)\s*(?P<unit>[^\d\s.,*!(]+)$"


def read_electrical(rows: Rows, find_mark: MarkFinder) -> pd.DataFrame | None:
    """One row a reading: `row`, its position in the block, `component`, `series`, READING and TEMPERATURE."""
    if (columns := rows.layout.electrical) is None:
        return None
    reader = _Reader(rows, columns, find_mark)
    parts = [reader.readings(at, text) for at, text in columns.readings.items()]
    tests = {*columns.tests.values(), test_named(rows.layout.profile.test or "")} - {None}
    if "test" in columns.context or tests <= {Test.POWER_FACTOR, Test.CAPACITANCE}:
        parts.append(reader.power_factors())
    if "test" in columns.context or Test.TURNS_RATIO in tests:
        parts.append(reader.calculated_ratios())
    if not parts:
        return None
    found = pd.concat(parts, ignore_index=True)
    # The maker's correction, where a row has it, is better than none. thi's own only stands in for a missing figure.
    best = found.groupby(["row", "component", "series"])["rank"].transform("max")
    rows.is_electrical[found["row"]] = True
    return found[found["rank"] == best].drop(columns="rank").sort_values("row", kind="stable", ignore_index=True)


def with_electrical(samples: pa.Table, rows: Rows, readings: pd.DataFrame) -> pa.Table:
    """`samples` has a row for each live row of the block. Each reading becomes a sample of its own."""
    readings = readings[rows.live[readings["row"]]]
    others = [name for name in samples.column_names if name in CATALOGUE and name != READING]
    taken = samples.drop_columns([*others, READING]).take(np.cumsum(rows.live)[readings["row"]] - 1)
    keys = [taken["unit_id"].to_numpy(), taken["sampled_on"].to_numpy(), readings["component"], readings["series"]]
    # Which of two ratios is the worse depends on the nameplate, so both are kept.
    repeat = readings.groupby(keys, sort=False).cumcount()
    series = readings["series"].where(repeat == 0, readings["series"] + "; repeat " + repeat.astype(str))
    own = {"component": readings["component"], "series": series, "qualifiers": [None] * len(taken)}
    for name, texts in own.items():
        taken = taken.drop_columns(name).append_column(name, pa.array(texts, pa.string()))
    for name in (READING, TEMPERATURE):
        taken = taken.append_column(name, pa.array(readings[name], pa.float64(), from_pandas=True))
    has_more = samples[READING].is_null().to_numpy()
    for name in (name for name in others if CATALOGUE[name].panel != "context"):
        has_more = has_more | samples[name].is_valid().to_numpy()
    return pa.concat_tables([samples.drop_columns(READING).filter(has_more), taken], promote_options="default")


class _Reader:
    def __init__(self, rows: Rows, columns: ElectricalColumns, find_mark: MarkFinder) -> None:
        self.rows, self.columns, self.find_mark = rows, columns, find_mark
        roles = [role for role in _TEXT_COLUMNS if role in columns.context]
        cells = [as_typed(rows.block.column(columns.context[role])) for role in roles]
        texts, self.kind = distinct(pc.binary_join_element_wise(pa.repeat("", len(rows.block)), *cells, _BETWEEN))
        self.cells = [
            {role: cell for role, cell in zip(roles, text.split(_BETWEEN)[1:], strict=False) if _says_something(cell)}
            for text in texts
        ]
        """The different ways in which rows say where they were taken. `kind` gives each row's."""
        own, oil = self.temperature("temperature"), self.temperature("oil_temperature")
        self.celsius = np.where(np.isnan(own), oil, own)

    def readings(self, at: int, header: str) -> pd.DataFrame:
        test = self.columns.tests.get(at, "")
        said = [self.said(header, test, cells) for cells in self.cells]
        is_read = np.array(["test" in one for one in said])[self.kind] & self.rows.live
        figures, units = _split_units(pc.if_else(is_read, self.rows.block.column(at), ""))
        result = Result(self.numbers(figures), at)
        is_lost = result.numbers == UNREADABLE
        self.rows.set_aside(result, is_lost, "It cannot be read as an electrical reading.")
        given = np.flatnonzero(~np.isnan(result.numbers))
        pairs = zip(self.kind[given].tolist(), units[given], strict=True)
        factors = np.ones(len(is_read))
        factors[given] = [_factor(said[kind], unit) for kind, unit in pairs]
        cause = (
            'Its unit of measure is missing or does not fit the test. Give it under [units] in a profile, as "Mohm".'
        )
        self.rows.set_aside(result, np.isnan(factors), cause)
        numbers = (result.numbers * factors).round(12)
        if (is_lost := is_lost | np.isnan(factors)).any():
            # "OK" is no bad news, and nor is an insulation resistance beyond the meter's range.
            is_fine = translated(figures, lambda text: VERDICTS.get(squashed(text)) == NORMAL, bool)
            is_fine |= np.array([one.get("test") == Test.INSULATION or "role" in one for one in said])[self.kind]
            numbers[is_lost & ~is_fine] = UNREAD_READING
        return self.frame(said, numbers)

    def power_factors(self) -> pd.DataFrame:
        """Percent = 100 × W / (kV × mA)."""
        said = [self.said("", Test.POWER_FACTOR, cells) for cells in self.cells]
        kv = np.array([float(one.get("kv", _USUAL_TEST_KV)) for one in said])[self.kind]
        applies = np.array([one.get("test") == Test.POWER_FACTOR and "phase" not in one for one in said])[self.kind]
        with np.errstate(all="ignore"):
            percent = 100 * self.context("watts") / (kv * self.context("milliamps"))
        return self.frame(said, np.where(applies, percent.round(4), np.nan)).assign(rank=-1)

    def calculated_ratios(self) -> pd.DataFrame:
        """The voltages are between lines, and the test set measures one limb's turns."""
        group = self.columns.context.get("vector_group")
        factor = 1.0 if group is None else translated(self.rows.block.column(group), _vector_factor, float)
        with np.errstate(all="ignore"):
            ratio = self.volts("high_volts") / self.volts("low_volts") * factor
        said = [self.said(REFERENCE, Test.TURNS_RATIO, cells) for cells in self.cells]
        return self.frame([one if one.get("test") == Test.TURNS_RATIO else {} for one in said], ratio).assign(rank=-1)

    def said(self, header: str, test: str, cells: dict[str, str]) -> Said:
        """All that the header and a row's cells say of a reading. Empty if it is not an electrical one."""
        own_test, said = said_by(header).get("test"), {}
        if "test" in cells:
            if recognise(cells["test"]).target in in_panel("gas") and not own_test:
                # C2H2 is acetylene, and not the C2 of bushing H2.
                return {}
            row_test = test_named(cells["test"])
            if row_test and is_understood(said_by(cells["test"], row_test)):
                test, said = own_test or row_test, dict(said_by(cells["test"], row_test))
            elif not own_test:
                return {}
        if own_test and said.get("test", own_test) != own_test:
            said.pop("unit", None)
        profile = self.rows.layout.profile
        stated = said_by(f"{profile.test or ''} {profile.component or ''}", test)
        said = {name: stated[name] for name in ("winding", "bushing", "mode") if name in stated} | said
        if "unit" in stated and test == test_named(profile.test or ""):
            said = {"unit": stated["unit"]} | said
        said |= {"test": test} | said_by(header, test) if test else {}
        if "test" not in said:
            return {}
        for role, cell in cells.items():
            said |= _said_by_cell(role, cell, said)
        is_a_sum = "derived" in said
        return {} if is_a_sum or (said.get("unit") == "watt" and said["test"] == Test.EXCITATION) else said

    def frame(self, said: list[Said], numbers: Floats) -> pd.DataFrame:
        def each(name: str) -> np.ndarray:
            return np.array([one.get(name, "") for one in said], object)[self.kind[row]]

        is_read = np.array(["test" in one for one in said])[self.kind] & self.rows.live
        row = np.flatnonzero(np.isfinite(numbers) & is_read)
        used, which = np.unique(self.kind[row], return_inverse=True)
        named = np.array([_named(said[kind]) for kind in used], object).reshape(-1, 2)[which]
        is_reference, stated = each("role") == REFERENCE, pd.to_numeric(each("temperature")).astype(float)
        is_corrected = (each("corrected") != "") | ~np.isnan(stated)
        factor = np.where((each("test") == Test.POWER_FACTOR) & ~is_reference, self.context("factor")[row], np.nan)
        by_factor = (factor > 0) & ~is_corrected & (numbers[row] != UNREAD_READING)
        celsius = np.select(
            [~np.isnan(stated), is_reference, (is_corrected | by_factor) & (each("test") != Test.RESISTANCE)],
            [stated, self.temperature("reference_temperature")[row], STANDARD_TEMPERATURE_C],
            np.where(is_corrected, np.nan, self.celsius[row]),
        )
        value = np.where(by_factor, (numbers[row] * factor).round(6), numbers[row])
        columns = {"row": row, "component": named[:, 0], "series": named[:, 1], READING: value, TEMPERATURE: celsius}
        return pd.DataFrame(columns | {"rank": np.where(value == UNREAD_READING, -2, is_corrected)})

    def numbers(self, cells: Cells) -> Floats:
        decimal = self.rows.layout.profile.decimal
        return read_results(cells, CATALOGUE[READING], Conversion(), self.find_mark, decimal).numbers

    def context(self, role: str) -> Floats:
        if role not in self.columns.context:
            return np.full(len(self.rows.block), np.nan)
        cells = pc.if_else(self.rows.live, self.rows.block.column(self.columns.context[role]), "")
        numbers = self.numbers(_split_units(cells)[0])
        return np.where(numbers == UNREADABLE, np.nan, numbers)

    def header(self, role: str) -> str:
        return self.rows.layout.headers[self.columns.context[role]] if role in self.columns.context else ""

    def temperature(self, role: str) -> Floats:
        degrees, entry = self.context(role), CATALOGUE[TEMPERATURE]
        if re.search(r"(?<![a-z])(deg ?)?f\b", plain(self.header(role))):
            degrees = ((degrees - 32) / 1.8).round(1)
        return np.where((entry.low <= degrees) & (degrees <= entry.high), degrees, np.nan)

    def volts(self, role: str) -> Floats:
        return self.context(role) * (1000 if "kv" in squashed(self.header(role)) else 1)


def _says_something(cell: str) -> bool:
    # Phases are N and A too.
    return squashed(cell) not in MISSING or bool(re.fullmatch(r"(?i)N[- ]+[ATMR]|N", cell))


def _split_units(cells: Cells) -> tuple[Cells, np.ndarray]:
    """ "312 mΩ" as its figure and its unit. Most cells have no unit, and give ''."""
    parts = pc.extract_regex(cells, _UNIT_IN_A_CELL)
    units = translated(pc.struct_field(parts, "unit").fill_null(""), _unit_named, object)
    return pc.if_else(units != "", pc.struct_field(parts, "figure"), cells), units


def _unit_named(text: str) -> str:
    return words.UNIT_LETTERS.get(text.lower()) or said_by(text.replace("PF", "pF").replace("pf", "pF")).get("unit", "")


def _factor(said: Said, unit_in_cell: str) -> float:
    """To the test's own unit. NaN if there is no way."""
    unit = unit_in_cell or said.get("unit")
    if not unit:
        # Gigaohms that are taken for megaohms look worse than they are, never better.
        return 1.0
    return words.FACTORS[said["test"]].get(unit, np.nan)


def _vector_factor(group: str) -> float:
    """
    >>> round(13_200 / 480 * _vector_factor("Dyn11"), 2)
    47.63
    """
    return {"dy": 3**0.5, "yd": 3**-0.5}.get(re.sub(r"[^dyz]", "", group.lower())[:2], 1.0)


def _said_by_cell(role: str, cell: str, said: Said) -> Said:
    """Words that are not understood become the label, so that two places are never taken for one."""
    text = " ".join(unicodedata.normalize("NFC", cell).upper().split())[:_LONGEST]
    figure = re.match(r"\d*[.,]?\d+", text)
    number = float(figure[0].replace(",", ".")) if figure else 0
    match role:
        case "test":
            return {}
        case "uom":
            unit = _unit_named(cell)
            return {"unit": unit} if unit in words.FACTORS[said["test"]] or (unit and "unit" not in said) else {}
        case "tap" | "fixed_tap":
            tap = re.sub(r"^TAP ?|^0+(?=\d)|\.0$| ", "", text)
            return {"tap": f"{said['tap']}/{tap}" if "tap" in said else tap}
        case "kv":
            return {"kv": f"{number / 1000 if number >= 100 else number:g}"} if number else {}
        case "seconds":
            return {"seconds": f"{number * 60:g}"} if number else {}
        case "serial":
            # Only a bushing's serial number is given this role.
            return {"bushing": said.get("bushing", "?"), "serial": text.removesuffix(".0")}
        case "made":
            made = [name for name, pattern in words.MADE.items() if re.search(pattern, plain(cell))]
            return {"made": made[0]} if made else {}
    opening = {"bushing": "bushing ", "phase": "phase "}.get(role, "")
    found = dict(said_by(opening + cell, said["test"]))
    if found.get("bushing") == "?" and "bushing" in said:
        del found["bushing"]
    if found.pop("unknown", "") or not found or (found == {"bushing": "?"} and role == "bushing"):
        found = {name: found[name] for name in ("bushing", "derived") if name in found}
        found["label"] = f"{said.get('label', '')} {text}".strip()
    return {name: text for name, text in found.items() if name not in ("test", "unit")}


def _named(said: Said) -> tuple[str, str]:
    """The component and the series."""
    stated = {name: said[name] for name in PLACE_FIELDS if name in said}
    if "bushing" not in said or said["test"] not in (Test.POWER_FACTOR, Test.CAPACITANCE, Test.HOT_COLLAR):
        return "winding", Place(**stated | {"serial": ""}).series
    mode = "" if said["test"] == Test.HOT_COLLAR else "C2" if said.get("mode") == "C2" else "C1"
    label = "" if said["bushing"] == "?" else said.get("label", "")
    return bushing_name(said), replace(Place(**stated), mode=mode, winding="", phase="", tap="", label=label).series

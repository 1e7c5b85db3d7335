"""The limits in force: the defaults, under the user's overrides for the fleet, for a fluid and for a unit."""

import difflib
import hashlib
import json
import math
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from thi_platform.errors import ThiError

DEFAULTS_FILE = Path(__file__).with_name("limits.toml")
AGE_BANDS = ("unknown", "under 10", "10-30", "over 30")
PRESERVATIONS = ("sealed", "breathing")
VOLTAGE_CLASSES = ("up to 72.5 kV", "72.5-170 kV", "over 170 kV")
FLUIDS = ("mineral", "ester", "other")

# How many numbers a limit has, where it has more than one.
_CLASSES = {"table1": len(AGE_BANDS), "table2": len(AGE_BANDS), "table4": 2, "good": 3, "poor": 3}
_STEPS = {"conditions": 3, "scores": 5, "dp": 3}

Layer = dict[str, tuple[float, ...]]
"""Numbers by dotted key, such as `h2_ppm.table1.sealed`. NaN is a limit that is turned off."""


@dataclass(frozen=True)
class LimitSet:
    """The limits for one unit, and which of them the user changed."""

    values: Layer
    custom: frozenset[str]


@dataclass(frozen=True)
class Overrides:
    name: str
    fleet: Layer
    fluids: dict[str, Layer]
    units: dict[str, Layer]


@dataclass(frozen=True)
class Limits:
    defaults: Overrides
    user: Overrides

    @cached_property
    def version(self) -> str:
        """The files' own version names, and a hash of every number."""
        numbers = [[part.fleet, part.fluids, part.units] for part in (self.defaults, self.user)]
        digest = hashlib.sha256(json.dumps(numbers, sort_keys=True).encode()).hexdigest()[:8]
        return "+".join(filter(None, (self.defaults.name, self.user.name, digest)))

    def profile(self, fluid: str = "mineral", unit_id: str | None = None) -> LimitSet:
        exempt = self.defaults.fluids.get(fluid, {})
        particular = self.user.fluids.get(fluid, {}) | self.user.units.get(unit_id or "", {})
        values = self.defaults.fleet | self.user.fleet | exempt | particular
        shipped = self.defaults.fleet | exempt
        # Compared as text, since NaN equals nothing.
        changed = (key for key in self.user.fleet | particular if repr(values[key]) != repr(shipped[key]))
        return LimitSet(values, frozenset(changed))


def load_limits(path: Path | None = None) -> Limits:
    """The defaults, with the overrides in `path` if that file exists."""
    defaults = _read(_defaults_document(), frozenset(_default_keys()))
    if path is None or not path.exists():
        return Limits(defaults, Overrides("", {}, {}, {}))
    try:
        limits = Limits(defaults, _read(tomllib.loads(path.read_text(encoding="utf-8-sig")), frozenset(defaults.fleet)))
        for fluid in FLUIDS:
            _check_order(limits.profile(fluid), "" if fluid == "mineral" else f"fluids.{fluid}.")
        for unit_id in limits.user.units:
            _check_order(limits.profile(unit_id=unit_id), f"units.{unit_id}.")
    except (OSError, ValueError) as error:
        raise ThiError(
            f"The limits in {path} cannot be used: {error}. `thi limits --defaults` shows the form."
        ) from error
    return limits


def source_of(measurement: str) -> str:
    """Where the default limits of an oil, paper or electrical test come from."""
    return _defaults_document()[measurement]["source"]


@cache
def _defaults_document() -> dict[str, Any]:
    return tomllib.loads(DEFAULTS_FILE.read_text(encoding="utf-8"))


def _default_keys() -> Iterator[str]:
    return (key for key, _ in _leaves(_defaults_document()) if not key.startswith(("fluids.", "version")))


def _leaves(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{name}.")
        elif name != "source":
            yield f"{prefix}{name}", value


def _read(document: dict[str, Any], known: frozenset[str]) -> Overrides:
    def layers(section: str) -> dict[str, Layer]:
        tables = document.get(section, {})
        if not isinstance(tables, dict) or not all(isinstance(table, dict) for table in tables.values()):
            raise ValueError(f'{section} must hold tables, such as [{section}."NAME".h2_ppm]')
        return {name: _layer(table, known, f"{section}.{name}.") for name, table in tables.items()}

    fluids = layers("fluids")
    if unknown := fluids.keys() - set(FLUIDS):
        raise ValueError(f"fluids.{min(unknown)} is not one of {', '.join(FLUIDS)}")
    fleet = {name: value for name, value in document.items() if name not in ("version", "fluids", "units")}
    return Overrides(str(document.get("version", "")), _layer(fleet, known, ""), fluids, layers("units"))


def _layer(table: dict[str, Any], known: frozenset[str], where: str) -> Layer:
    layer: Layer = {}
    for written, value in _leaves(table):
        keys = _keys_under(written, known)
        if not keys:
            near = difflib.get_close_matches(written, known, n=1)
            raise ValueError(f"{where}{written} is not a limit" + (f" (did you mean {near[0]}?)" if near else ""))
        if "." not in written and value != "none":
            raise ValueError(f"{where}{written} has several limits: name one, such as {keys[0]}")
        layer |= {key: _numbers(key, value, where + written) for key in keys}
    return layer


@cache
def _keys_under(written: str, known: frozenset[str]) -> list[str]:
    return sorted(key for key in known if f"{key}.".startswith(f"{written}."))


def _numbers(key: str, value: Any, written: str) -> tuple[float, ...]:
    section, kind = key.split(".")[:2]
    count = (_CLASSES | _STEPS).get(kind, 1)
    if value == "none" and section != "rules":
        return (math.nan,) * count
    numbers = value if isinstance(value, list) else [value] * (1 if kind in _STEPS else count)
    if len(numbers) != count:
        raise ValueError(f"{written} needs {count} number{'s' * (count > 1)}, not {len(numbers)}")
    if not all(type(number) in (int, float) and 0 <= number <= 1e9 for number in numbers):
        raise ValueError(f"{written} must be numbers from 0 up, not {value!r}")
    if kind in _STEPS and numbers != sorted(numbers):
        raise ValueError(f"{written} must be in ascending order")
    return tuple(map(float, numbers))


def _check_order(profile: LimitSet, where: str) -> None:
    for key in sorted(key for key in profile.custom if ".table1." in key or ".table2." in key):
        lower, upper = key.replace("table2", "table1"), key.replace("table1", "table2")
        if any(first > second for first, second in zip(profile.values[lower], profile.values[upper], strict=True)):
            raise ValueError(f"{where}{lower} is above {upper}: set both")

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

from thi_platform.domain.fluids import FAMILY, FLUIDS
from thi_platform.errors import ThiError

DEFAULTS_FILE = Path(__file__).with_name("limits.toml")
AGE_BANDS = ("unknown", "under 10", "10-30", "over 30")
PRESERVATIONS = ("sealed", "breathing")
VOLTAGE_CLASSES = ("up to 72.5 kV", "72.5-170 kV", "over 170 kV")
IEEE_VOLTAGE_CLASSES = ("up to 69 kV", "69-230 kV", "from 230 kV")

CUSTOM_SOURCE = "your limits file"

# Limits that have a figure for each class, for which one number may stand. Any other list is a series of steps.
_CLASSES = {"table1": len(AGE_BANDS), "table2": len(AGE_BANDS), "table4": 2, "good": 3, "poor": 3}


@dataclass(frozen=True)
class Limit:
    figures: tuple[float, ...]
    """One for each class or step. NaN is a limit that is turned off."""
    source: str

    @property
    def is_custom(self) -> bool:
        return self.source == CUSTOM_SOURCE


LimitSet = dict[str, Limit]
"""By dotted key, such as `h2_ppm.table1.sealed`."""


@dataclass(frozen=True)
class Overrides:
    name: str
    fleet: LimitSet
    fluids: dict[str, LimitSet]
    units: dict[str, LimitSet]

    def of_fluid(self, fluid: str) -> LimitSet:
        return self.fluids.get(FAMILY[fluid], {}) | self.fluids.get(fluid, {})


@dataclass(frozen=True)
class Limits:
    defaults: Overrides
    user: Overrides

    @cached_property
    def version(self) -> str:
        """The files' own version names, and a hash of every number."""
        layers = [[part.fleet, part.fluids, part.units] for part in (self.defaults, self.user)]
        numbers = json.dumps(layers, sort_keys=True, default=lambda limit: limit.figures)
        digest = hashlib.sha256(numbers.encode()).hexdigest()[:8]
        return "+".join(filter(None, (self.defaults.name, self.user.name, digest)))

    def in_force(self, fluid: str = "mineral", unit_id: str | None = None) -> LimitSet:
        own = self.defaults.of_fluid(fluid)
        shipped = self.defaults.fleet | own
        chosen = {key: limit for key, limit in self.user.fleet.items() if key not in own}
        chosen |= self.user.of_fluid(fluid) | self.user.units.get(unit_id or "", {})
        # Compared as text, since NaN equals nothing.
        return shipped | {key: new for key, new in chosen.items() if repr(new.figures) != repr(shipped[key].figures)}


def load_limits(path: Path | None = None) -> Limits:
    """The defaults, with the overrides in `path` if that file exists."""
    if path is None or not path.exists():
        return Limits(_defaults(), Overrides("", {}, {}, {}))
    try:
        limits = Limits(_defaults(), _read(tomllib.loads(path.read_text(encoding="utf-8-sig")), CUSTOM_SOURCE))
        _check_order(limits.in_force(), "")
        for fluid, own in limits.user.fluids.items():
            # Against mineral oil's, a fluid's tables are often out of order. Only two of the user's own must agree.
            both = {
                key for key in own if {key.replace("table1", "table2"), key.replace("table2", "table1")} <= own.keys()
            }
            _check_order({key: own[key] for key in both}, f"fluids.{fluid}.")
        for unit_id in limits.user.units:
            _check_order(limits.in_force(unit_id=unit_id), f"units.{unit_id}.")
    except (OSError, ValueError) as error:
        raise ThiError(
            f"The limits in {path} cannot be used: {error}. `thi limits --defaults` shows the form."
        ) from error
    return limits


@cache
def _defaults_document() -> dict[str, Any]:
    return tomllib.loads(DEFAULTS_FILE.read_text(encoding="utf-8"))


@cache
def _defaults() -> Overrides:
    return _read(_defaults_document(), None)


@cache
def _shipped() -> dict[str, Any]:
    """Every key that there is, with its default as it is written."""
    return {key: value for key, value, _ in _leaves(_for_the_fleet(_defaults_document()))}


def _for_the_fleet(document: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in document.items() if name not in ("version", "fluids", "units")}


def _leaves(
    table: dict[str, Any], prefix: str = "", sources: dict[str, str] | None = None
) -> Iterator[tuple[str, Any, str]]:
    """Each key, its value and its source. A `source` holds for all under it, or names one for each kind of limit."""
    given = table.get("source", {})
    sources = {"": given} if isinstance(given, str) else (sources or {}) | (given if isinstance(given, dict) else {})
    for name, value in table.items():
        source = sources.get(name, sources.get("", ""))
        if name != "source" and isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{name}.", sources | {"": source})
        elif name != "source":
            yield f"{prefix}{name}", value, source


def _read(document: dict[str, Any], source: str | None) -> Overrides:
    """A `source` stands in place of those that the document names."""

    def layers(section: str) -> dict[str, LimitSet]:
        tables = document.get(section, {})
        if not isinstance(tables, dict) or not all(isinstance(table, dict) for table in tables.values()):
            raise ValueError(f'{section} must hold tables, such as [{section}."NAME".h2_ppm]')
        return {name: _layer(table, source, f"{section}.{name}.") for name, table in tables.items()}

    fluids = layers("fluids")
    if unknown := fluids.keys() - set(FLUIDS):
        raise ValueError(f"fluids.{min(unknown)} is not one of {', '.join(FLUIDS)}")
    fleet = _layer(_for_the_fleet(document), source, "")
    return Overrides(str(document.get("version", "")), fleet, fluids, layers("units"))


def _layer(table: dict[str, Any], source: str | None, where: str) -> LimitSet:
    layer: LimitSet = {}
    for written, value, named_source in _leaves(table):
        keys = _keys_under(written)
        if not keys:
            near = difflib.get_close_matches(written, _shipped(), n=1)
            raise ValueError(f"{where}{written} is not a limit" + (f" (did you mean {near[0]}?)" if near else ""))
        if "." not in written and value != "none":
            raise ValueError(f"{where}{written} has several limits: name one, such as {keys[0]}")
        layer |= {key: Limit(_numbers(key, value, where + written), source or named_source) for key in keys}
    return layer


@cache
def _keys_under(written: str) -> list[str]:
    return sorted(key for key in _shipped() if f"{key}.".startswith(f"{written}."))


def _numbers(key: str, value: Any, written: str) -> tuple[float, ...]:
    (section, kind, *_), default = key.split("."), _shipped()[key]
    has_steps = kind not in _CLASSES and isinstance(default, list)
    count = len(default) if has_steps else _CLASSES.get(kind, 1)
    if value == "none" and section != "rules":
        return (math.nan,) * count
    numbers = value if isinstance(value, list) else [value] * (1 if has_steps else count)
    if len(numbers) != count:
        raise ValueError(f"{written} needs {count} number{'s' * (count > 1)}, not {len(numbers)}")
    if not all(type(number) in (int, float) and 0 <= number <= 1e9 for number in numbers):
        raise ValueError(f"{written} must be numbers from 0 up, not {value!r}")
    if has_steps and default == sorted(default) and numbers != sorted(numbers):
        raise ValueError(f"{written} must be in ascending order")
    return tuple(map(float, numbers))


def _check_order(limits: LimitSet, where: str) -> None:
    for key in sorted(key for key in limits if limits[key].is_custom and (".table1." in key or ".table2." in key)):
        lower, upper = key.replace("table2", "table1"), key.replace("table1", "table2")
        if any(first > second for first, second in zip(limits[lower].figures, limits[upper].figures, strict=True)):
            raise ValueError(f"{where}{lower} is above {upper}: set both")

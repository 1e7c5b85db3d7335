"""What a header or a cell says about an electrical reading: its test, its unit of measure and its place."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import zip_longest

from thi_platform.domain.electrical import REFERENCE, Test
from thi_platform.intake import electrical_words as words
from thi_platform.intake.spelling import plain

Said = dict[str, str]
"""Some of the fields of a Place, and of `unit`, `temperature`, `bushing`, `corrected`, `derived` and `unknown`."""

WHERE = frozenset({"mode", "winding", "tap", "phase", "bushing", "seconds"})
_OF_INSULATION = (Test.POWER_FACTOR, Test.CAPACITANCE, Test.HOT_COLLAR)
_LONGEST = 200
_TOKEN = re.compile(r"\d+(?:\.\d+)?|[a-z]+|\+|[^\W_]")
_TERMINAL = r"[hxy] [0-3]|[123] [uvwn]"
_WINDING_OF_TERMINAL = {"H": "HV", "1": "HV", "X": "LV", "2": "LV", "Y": "TV", "3": "TV"}
_PHASE = r"[abcuvwrsty]"
_PHASE_PAIR = r"(?:a ?[bcn]|b ?[acnr]|c ?[abn]|u ?[vwn]|v ?[uwn]|w ?[uvn]|r ?[styn]|s ?[rtn]|t ?[rsn]|y ?[bn])"


class _Text:
    """Words that are crossed out as they are understood."""

    def __init__(self, text: str) -> None:
        text = re.sub(r"(?<![A-Za-z])pF\b", " picofarad ", text[:_LONGEST].replace("_", " "))
        text = re.sub(r"\bM ?(?=[ΩΩ]|[Oo]hm)", " mega", text).replace("°", " deg ").replace("@", " at ")
        # kV and mA are not two words.
        text = re.sub(r"(?<![A-Za-z])[a-zµμ][A-Z]", lambda found: found[0].lower(), text)
        self.left = f" {' '.join(_TOKEN.findall(plain(text)))} "

    def has(self, pattern: str) -> re.Match[str] | None:
        return re.search(f" (?:{pattern})(?= )", self.left)

    def take(self, pattern: str) -> re.Match[str] | None:
        if found := self.has(pattern):
            self.left = self.left[: found.start()] + " ." + self.left[found.end() :]
        return found

    def take_all(self, pattern: str) -> list[str]:
        return [found[0].strip() for found in iter(lambda: self.take(pattern), None)]

    def take_one_of(self, patterns: dict[str, str]) -> str:
        return next((name for name, pattern in patterns.items() if self.take_all(pattern)), "")


@lru_cache(maxsize=16_384)
def said_by(text: str, test: str = "") -> Said:
    """`test` is that of the rest of the sheet, without which C1 may be a bushing's insulation or phase C on tap 1.

    >>> said_by("H2 C1 (pF)")
    {'test': 'capacitance', 'unit': 'picofarad', 'mode': 'C1', 'bushing': 'H2'}
    >>> said_by("Tap 3 R-N", "winding resistance")
    {'tap': '3', 'phase': 'R-N'}
    """
    rest = _Text(text)
    said = _conditions(rest) | _quantity(rest, test)
    test = said.get("test") or test
    if said["test"] == Test.POWER_FACTOR and (found := rest.take(r"(2[05])(?: c(?! \d))?")):
        said["temperature"] = found[1]
    said |= _place(rest, test, said["unit"])
    if not test and said["unit"] == "pct" and (said["mode"] or said["bushing"]):
        said["test"] = Test.POWER_FACTOR.value
    rest.take_all(words.FILLERS)
    said["unknown"] = " ".join(rest.left.replace(" .", "").split())
    return {name: value for name, value in said.items() if value}


def _conditions(rest: _Text) -> Said:
    said = {}
    if found := rest.take(r"(\d+) (?:deg ?c?|o ?c)|(?:at|to) (\d\d) c|(75|85|(?<!tap )20(?= c $)) c"):
        said["temperature"] = found[1] or found[2] or found[3]
    if found := rest.take(r"([\d.]+) kv|(\d{3,5}) v(?:dc)?"):
        said["kv"] = f"{float(found[1]) if found[1] else int(found[2]) / 1000:g}"
    if found := rest.take(rf"(\d+) (?:{words.MINUTES})|(15|30|60|600) (?:s|sec|seconds)|r (60|600)"):
        said["seconds"] = str(int(found[1]) * 60) if found[1] else found[2] or found[3]
    return said


def _quantity(rest: _Text, context: str) -> Said:
    test = rest.take_one_of(words.TESTS)
    unit = rest.take_one_of(words.UNITS)
    if rest.take("pf"):
        # In capitals, or all in lower case, picofarads and power factor look alike.
        if test == Test.CAPACITANCE or (context == Test.CAPACITANCE and not test and not unit):
            unit = "picofarad"
        test = test or Test.POWER_FACTOR
    if unit in words.FACTORS[Test.CAPACITANCE]:
        test = test or Test.CAPACITANCE
    if test == Test.RESISTANCE and (context == Test.INSULATION or unit == "gigaohm"):
        test = Test.INSULATION
    if not (test or context):
        test = words.TESTS_BY_UNIT.get(unit) or (Test.RESISTANCE if unit == "ohm" and rest.has("r(?<=^ r)") else "")
    deviation = words.DEVIATIONS.get(test or context) or (context if context in words.DEVIATIONS.values() else "")
    # A ratio or a current in percent can only be an error.
    is_deviation = rest.take_all(words.DEVIATION) or (unit == "pct" and (test or context) in words.NEVER_PERCENT)
    return {
        "test": str(deviation if is_deviation and deviation else test),
        "unit": unit,
        "role": REFERENCE if rest.take_all(words.REFERENCE) else "",
        "corrected": "yes" if rest.take_all(words.CORRECTED) else "",
        "derived": "yes" if (is_deviation and not deviation) or rest.take(r"\+") else "",
    }


def _place(rest: _Text, test: str, unit: str) -> Said:
    of_insulation = test in _OF_INSULATION or (not test and unit in ("", "pct") and rest.has(f"{_TERMINAL}|bushing"))
    mode = ""
    if modes := rest.take_all(r"i?c(?:hl|lh|ht|th|lt|tl|[hlt]g?)"):
        mode = "C" + "".join(sorted(set(modes[0].upper()) & set("HLT")))
    elif (of_insulation or (not test and unit == "pct")) and (found := rest.take("c ([12])")):
        mode = f"C{found[1]}"
    is_bushing = bool(rest.take_all(words.BUSHING)) or mode in ("C1", "C2") or test == Test.HOT_COLLAR
    tap = _tap(rest)
    terminals = [name.replace(" ", "").upper() for name in rest.take_all(_TERMINAL)]
    windings = _windings(rest)
    if of_insulation and len(terminals) == 1 and (test or is_bushing):
        return {"mode": mode, "bushing": terminals[0]}
    phase = "-".join(terminals[:2]) or _phase(rest)
    if not windings:
        windings = list(dict.fromkeys(_WINDING_OF_TERMINAL[name[0]] for name in terminals))
    if not tap and test not in _OF_INSULATION and (found := rest.take(r"\d\d?")):
        tap = str(int(found[0]))
    where = {"winding": "-".join(windings), "tap": tap, "phase": phase}
    return {"mode": mode, "bushing": "?" if is_bushing else "", **where}


def _tap(rest: _Text) -> str:
    """In "Tap 1R A-B" the tap is 1R, and in "Tap 1R" R is the phase."""
    found = rest.take(rf"(?:{words.TAP}) (?:no )?(\d+|n|nom|nominal|neutral|principal)")
    if not (found := found or rest.take(rf"t (\d+)(?= (?:phase |{_TERMINAL}|{_PHASE}\b))")):
        return ""
    tap, after = found[1].lstrip("0") or "0", rest.left[found.start() + 2 :]
    if re.match(r" l | [rabc] (?:phase|[hxy] \d|[abc] [abcn] )", after) or re.match(r" r [abc] ", after):
        tap += after[1].upper()
        rest.left = rest.left[: found.start()] + after[2:]
    return tap if tap[0].isdigit() else "N"


def _windings(rest: _Text) -> list[str]:
    found = [(at.start(), name) for name, pattern in words.WINDINGS.items() if (at := rest.has(pattern))]
    for pattern in words.WINDINGS.values():
        rest.take_all(pattern)
    return [name for _, name in sorted(found)]


def _phase(rest: _Text) -> str:
    if rest.take(words.THREE_PHASE):
        return ""
    if found := rest.take(r"(?:phase|ph|fase|fasa|l) ([123])"):
        return "ABC"[int(found[1]) - 1]
    pairs = rest.take_all(_PHASE_PAIR) or rest.take_all(f"{_PHASE}|n")
    return "-".join(pairs[0].replace(" ", "").upper()) if pairs else ""


def is_understood(said: Said) -> bool:
    return bool(said) and "unknown" not in said


def test_named(text: str) -> str | None:
    """By a profile's line, a sheet's name or a cell."""
    said = said_by(text)
    return said.get("test") or (Test.POWER_FACTOR.value if said.keys() & {"mode", "bushing"} else None)


def bushing_name(said: Said) -> str:
    """
    >>> bushing_name(said_by("HV bushing, phase R", Test.POWER_FACTOR))
    'bushing HV R'
    """
    terminal = said.get("bushing", "?")
    parts = [said.get(name) for name in ("winding", "phase", "label")] if terminal == "?" else [terminal]
    return " ".join(["bushing", *filter(None, parts)])


def joined_places(upper: list[str], lower: list[str], is_field: Callable[[str], bool]) -> list[str] | None:
    """One header from two rows such as "Tap 1", merged over "A", "B" and "C". None if they are not such rows."""
    headers, group, joins = [], "", 0
    for above, below in zip_longest(upper, lower, fillvalue=""):
        group = above or group
        both = f"{group} {below}"
        if is_field(below) or not _TOKEN.search(plain(below)):
            headers.append(below if is_field(below) else above)
        elif all(is_understood(said_by(text)) for text in (group, below, both)):
            headers.append(both)
            joins += bool(said_by(both).keys() & WHERE)
        else:
            headers.append(below if above in ("", below) else both)
    return headers if joins >= 2 else None

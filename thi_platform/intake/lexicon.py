"""A header cut into the words and phrases that thi knows."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from thi_platform.domain.measurements import CATALOGUE
from thi_platform.intake.fields import FIELDS
from thi_platform.intake.measures import UNITS
from thi_platform.intake.spelling import keys, listed, squashed, tokens
from thi_platform.intake.vocabulary import keys_for, words_for

# The lowest rank is read. A field's names take the ranks from ALIAS upwards.
MAPPED, OWN_NAME, ALIAS, WEAK, LOOSE = 0, 1, 2, 1000, 2000
_LONGEST_PHRASE = 12
_GAPS = {"1": "1 mm, 1.0 mm, 0.04, 0.040, 0.04 in, 0.040 in", "2": "2 mm, 2.0 mm, 0.08, 0.080, 0.08 in, 0.080 in"}
_GAPS |= {"2.5": "2.5 mm, IEC, CEI, VDE"}
_FIELD_UNITS = {"ppm", "ppb", "kV", "V", "MVA", "kVA", "%"}


class Word(NamedTuple):
    kind: str
    value: str = ""
    rank: int = 0


# The methods of a family are told apart by their standard or temperature, not by their names.
MEASUREMENT_NAMES = {
    entry.name: [*listed(entry.title, *entry.aliases), *words_for("columns", entry.name)]
    for entry in CATALOGUE.values()
    if not entry.family or entry.aliases
}


def _names(aliases: dict[str, list[str]], ranked: bool) -> dict[str, Word]:
    return {
        squashed(alias): Word("name", target, (WEAK if alias[0] == "~" else ALIAS) + place * ranked)
        for target, names in aliases.items()
        for place, alias in reversed(list(enumerate(names)))
    }


_UNIT_WORDS = {key: Word("unit", unit) for key, unit in UNITS.items()}
MEASUREMENT_WORDS = {
    **{
        key: Word(kind)
        for kind in ("filler", "mean", "helper", "hedge", "qualifier", "other_test")
        for key in keys_for("headers", kind)
    },
    **_UNIT_WORDS,
    **{key: Word("gap", gap) for gap, spellings in _GAPS.items() for key in keys(spellings)},
    **{f"{t}{c}": Word("temperature", str(t)) for t in range(15, 121) for c in ("", "c", "degc", "oc", "с")},
    **_names(MEASUREMENT_NAMES, ranked=False),
}
FIELD_WORDS = {
    **dict.fromkeys(
        keys("UTC, GMT, local, hh:mm, hh:mm:ss, 1-5, Y/N, HV/LV, of, the, de, del, do, da, di, du"), Word("filler")
    ),
    **_names(FIELDS, ranked=True),
    **{key: word for key, word in _UNIT_WORDS.items() if word.value in _FIELD_UNITS},
}


def segment(parts: list[str], vocabulary: dict[str, Word]) -> list[Word]:
    """The longest known phrases, from left to right."""
    found, start = [], 0
    while start < len(parts):
        ends = range(min(len(parts), start + _LONGEST_PHRASE), start, -1)
        end = next((end for end in ends if "".join(parts[start:end]) in vocabulary), start + 1)
        found.append(vocabulary.get("".join(parts[start:end]), Word("unknown", parts[start])))
        start = end
    return found


def values(words: Iterable[Word], kind: str) -> set[str]:
    return {word.value for word in words if word.kind == kind}


def best_rank(words: Iterable[Word], target: str) -> int:
    return min((word.rank for word in words if word.kind == "name" and word.value == target), default=ALIAS)


def abbreviated(parts: list[str], targets: tuple[str, ...], fewest_words: int = 1) -> str | None:
    """The one of `targets` that has a name which these words begin, as "Diel. str." does."""
    parts = _telling(parts)
    if len(parts) < fewest_words or min(map(len, parts)) < (5 if len(parts) == 1 else 3):
        return None
    found = {
        target
        for target in targets
        for name in _spelt_out(target)
        if len(name) == len(parts) and all(word.startswith(part) for word, part in zip(name, parts, strict=True))
    }
    return found.pop() if len(found) == 1 else None


def _telling(parts: list[str]) -> list[str]:
    return [part for part in parts if MEASUREMENT_WORDS.get(part, Word("")).kind not in ("filler", "unit")]


@cache
def _spelt_out(target: str) -> list[list[str]]:
    return [_telling(tokens(name)) for name in (MEASUREMENT_NAMES | FIELDS).get(target, ())]

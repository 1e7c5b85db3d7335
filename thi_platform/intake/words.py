"""Cells that hold words: verdicts, grades, flags and choices."""

import re

from thi_platform.domain.grades import GRADE_NAMES
from thi_platform.domain.measurements import ABNORMAL, NORMAL, WATCH
from thi_platform.domain.nameplate import Item
from thi_platform.intake.spelling import keys, squashed
from thi_platform.intake.vocabulary import keys_for, words_for


def _table(meanings: dict[int, str]) -> dict[str, int]:
    return {key: meaning for meaning, words in meanings.items() for key in keys(words)}


def _meaning(value: int, *entries: str) -> dict[str, int]:
    return {key: value for entry in entries for key in keys_for("cells", entry)}


MISSING = {"", *keys_for("cells", "missing")}
NOT_DETECTED = set(keys_for("cells", "not_detected"))
VERDICTS = _meaning(NORMAL, "normal") | _meaning(WATCH, "watch") | _meaning(ABNORMAL, "abnormal")
YES_OR_NO = _table({1: "1, 1.0, t, x", 0: "0, 0.0, f"}) | _meaning(1, "yes") | _meaning(0, "no")
# "Yes" is bad news only under a header that names a defect.
DEFECTS = ("partial_discharge_verdict", "coil_displacement_verdict", "insulator_damage_verdict", "degradation_verdict")
PRESENCE = _meaning(ABNORMAL, "yes", "present") | _meaning(NORMAL, "no", "absent")
GRADE_WORDS = {squashed(label): grade for grade, label in enumerate(GRADE_NAMES, 1)}
CRITICALITY = _table({1: "very low", 2: "low", 3: "medium, normal", 4: "high", 5: "very high, critical"})
IN_SERVICE = YES_OR_NO | _meaning(1, "in_service") | _meaning(0, "out_of_service")


def _one_of(entry: str) -> str:
    return "|".join(re.sub("[ -]", "[ _-]?", word) for word in words_for("apparatus", entry))


# Stricter, for text that need not be a kind of apparatus at all: a sheet's name, a heading, any column's cells.
MAIN_TANK = rf"(?i)^({_one_of('main_tank')})$"
TAP_CHANGER = (
    rf"(?i)^(dga[ _-]*)?({_one_of('tap_changer')})s?"
    r"([ _-]+(switch|tank|compartment|oil|dga|gas|samples|results|data|analysis|report|\d+|[abc])){0,3}$"
)


def choice_named(item: Item, text: str) -> int | None:
    """Its position among the item's choices. For a flag, 0 is no and 1 is yes."""
    key = squashed(text)
    if item.kind == "flag" and key in YES_OR_NO:
        return YES_OR_NO[key]
    for position, (choice, pattern) in enumerate(item.choices.items()):
        if key == squashed(choice) or re.search(pattern, key):
            return YES_OR_NO[choice] if item.kind == "flag" else position
    return None

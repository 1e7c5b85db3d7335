"""Whether the words for an item or a sampling point name a transformer's main tank."""

import re
from typing import Literal

from thi_platform.intake.spelling import squashed, tokens
from thi_platform.intake.vocabulary import words_for
from thi_platform.intake.words import MAIN_TANK, MISSING


def _any_of(entry: str) -> str:
    """A pattern for text that has a space between its tokens."""
    words = (
        r"\b" * (word[0] != "*") + " ".join(tokens(word)) + r"\b" * (word[-1] != "*")
        for word in words_for("apparatus", entry)
    )
    return "|".join(words)


_TRANSFORMER, _OTHER = re.compile(_any_of("transformer")), re.compile(f"{_any_of('other')}|{_any_of('tap_changer')}")
_FITTED_WITH = re.compile(rf"(?<!phase )(?<!ph )(?<!фаза )(?<!ф )(?:{_any_of('fitted_with')}).*")
# "Bushing side" says where on the tank the valve is, and an "LTC transformer" is a transformer that has one.
_WHERE = re.compile(
    r"\b(?:bushings?|o?ltc|tap ?changer|cable(?: box)?) (?:side|end|turret|wall)\b|\b(?:lado|lato|cote) .*"
)
_KIND = re.compile(
    r"\b(?:o?ltc|(?:load )?tap ?chang(?:ing|er)) (?:equipped |fitted |type )?"
    r"(?=(?:power |auto ?)?(?:transformer|xfmr)s?$)"
)
_MAIN_TANK = re.compile(r"(?i)\s*(?:(?:transformer )?main(?: oil)?|transformer)[ _-]?tank\s*(?:[(\[,:;]| - |$)")
_OF_THAT_KIND = re.compile(r"(?i)(?:power |auto ?)?transformer(?: ?\(o?ltc\)|\W+o?ltc type\)?)")
# These say where a transformer stands or how it is built, and name no other apparatus.
_SERVES = re.compile(
    r"\bnon? o?ltc\b|\b(?:switch ?yard|sw(?:itching)? (?:stn|station)|cable (?:connected|fed)) (?=transformer$)"
)


def apparatus_named(text: str) -> Literal["transformer", "other", "unknown", ""]:
    """
    >>> [apparatus_named(text) for text in ("LTC transformer", "Transformer LTC", "Main tank (bushing side)")]
    ['transformer', 'other', 'transformer']
    """
    if squashed(text) in MISSING:
        return ""
    if _MAIN_TANK.match(text) or _OF_THAT_KIND.fullmatch(text) or re.match(MAIN_TANK, text):
        return "transformer"
    whole = " ".join(tokens(text.replace("+", " with ")))
    words = _FITTED_WITH.sub("", _SERVES.sub("transformer ", whole))
    if _OTHER.search(_KIND.sub("", _WHERE.sub("", words).strip())):
        return "other"
    # What is near a tap changer, or has one, is a transformer.
    return (
        "transformer"
        if _TRANSFORMER.search(words) or (words != whole and words and _OTHER.search(whole))
        else "unknown"
    )

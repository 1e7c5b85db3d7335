"""Whether the words for an item or a sampling point name a transformer's main tank."""

import re
from typing import Literal

from thi_platform.intake.spelling import squashed, tokens
from thi_platform.intake.vocabulary import words_for
from thi_platform.intake.words import MISSING


def _any_of(entry: str) -> str:
    """A pattern for text that has a space between its tokens."""
    words = (
        r"\b" * (word[0] != "*") + " ".join(tokens(word)) + r"\b" * (word[-1] != "*")
        for word in words_for("apparatus", entry)
    )
    return "|".join(words)


_TRANSFORMER, _OTHER = re.compile(_any_of("transformer")), re.compile(_any_of("other"))
_FITTED_WITH = re.compile(rf"(?:{_any_of('fitted_with')}).*")
# "Bushing side" says where on the tank the valve is, and an "LTC transformer" is a transformer that has one.
_WHERE = re.compile(
    r"\b(?:bushings?|o?ltc|tap ?changer|cable(?: box)?) (?:side|end|turret|wall)\b|\b(?:lado|lato|cote) .*"
)
_KIND = re.compile(
    r"\b(?:o?ltc|(?:load )?tap ?chang(?:ing|er)) (?:equipped |fitted |type )?"
    r"(?=(?:power |auto ?)?(?:transformer|xfmr)s?$)"
)
_MAIN_TANK = re.compile(r"(?i)\s*(?:(?:transformer )?main|transformer)[ _-]?tank\s*(?:[(\[,:;]| - |$)")
_OF_THAT_KIND = re.compile(r"(?i)(?:power |auto ?)?transformer ?\(o?ltc\)")


def apparatus_named(text: str) -> Literal["transformer", "other", "unknown", ""]:
    """
    >>> [apparatus_named(text) for text in ("LTC transformer", "Transformer LTC", "Main tank (bushing side)")]
    ['transformer', 'other', 'transformer']
    """
    if squashed(text) in MISSING:
        return ""
    if _MAIN_TANK.match(text) or _OF_THAT_KIND.fullmatch(text):
        return "transformer"
    words = _FITTED_WITH.sub("", " ".join(tokens(text)))
    if _OTHER.search(_KIND.sub("", _WHERE.sub("", words).strip())):
        return "other"
    return "transformer" if _TRANSFORMER.search(words) else "unknown"

"""Which component of a transformer a row is from, and what it says of the tap changer."""

import re

from thi_platform.domain.components import OPENINGS, OTHER_KINDS
from thi_platform.domain.electrical import Test
from thi_platform.intake.places import bushing_name, is_understood, said_by
from thi_platform.intake.spelling import tokens
from thi_platform.intake.words import TAP_CHANGER

WINDING = "winding"
_OTHER_APPARATUS = re.compile(r"breaker|regulator|recloser|\b(ct|vt|cvt|ocb)\b|(current|voltage) transf")
_COMPARTMENTS = {
    "selector": r"\bsel\b|selector|seletor|selecteur|\bwahler|选 择",
    "diverter": r"\bdiv\b|diverter|transfer switch|arcing switch|lastumschalter|ruptor|chave de carga|切 换",
    # The compartment of a reactive tap changer's preventive autotransformer.
    "tap changer reactor": r"\bo?ltc reactor",
    "tap changer": r"\b(o?ltc|uz[a-z]?)\b|tap ?chang|conmutador|cambiador|comutador|commutatore|regleur|changeur"
    r"|stufenschalter|рпн|р п н|分 接 开 关|有 载",
}
_PHASE_OR_NUMBER = re.compile(r"\b(?:(?:phase|ph|fase) ([a-z123])|([a-z]) (?:phase|ph)|([abcuvwrsty1-9])$)")


def component_named(text: str) -> str | None:
    """None unless the text names a tap changer's compartment, a bushing or a winding.

    >>> [component_named(text) for text in ("OLTC", "Diverter, phase B", "HV bushing 1U", "CT 400KV")]
    ['tap changer', 'diverter B', 'bushing 1U', None]
    """
    words = " ".join(tokens(text[:80]))
    if _OTHER_APPARATUS.search(words):
        return None
    if name := next((name for name, pattern in _COMPARTMENTS.items() if re.search(pattern, words)), None):
        which = _PHASE_OR_NUMBER.search(words)
        return f"{name} {which[which.lastindex or 0].upper()}" if which else name
    if re.match(TAP_CHANGER, text):
        return "tap changer"
    said = said_by(re.sub(r"(?i)\b(oil|dga|samples?)\b", " ", text), Test.POWER_FACTOR)
    if "bushing" in said:
        return bushing_name(said | {"label": said.get("unknown", "").upper()})
    is_winding = "winding" in words or (is_understood(said) and said.keys() & {"mode", "winding"})
    if is_winding:
        return WINDING
    return words if words.startswith(tuple(name for kind in OTHER_KINDS for name in OPENINGS[kind])) else None

"""Text reduced to what does not vary between typists: no case, accents, subscripts or punctuation."""

import re
import unicodedata
from functools import lru_cache

from thi_platform.text import one_line

_SYMBOLS = str.maketrans(
    {"µ": "u", "μ": "u", "Ω": "ohm", "\u2126": "ohm", "δ": " delta ", "Δ": " delta ", "∆": " delta ", "%": " pct "}
    | {"ı": "i", "đ": "d", "Đ": "D", "ł": "l", "Ł": "L", "ω": "ohm"}
    | {"º": " ", "#": " no ", "<": " limit ", ">": " limit ", "≤": " limit ", "≥": " limit "}
)
_IN_A_GREEK_WORD = re.compile("(?<=[Α-ώ])[δΔ]|[δΔ](?=[Α-ώ])")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_GLUED_UNIT = re.compile(r"(?<=[a-z])(?=pp[mb]|pct)")
_TOKEN = re.compile(r"\d+|[a-z]+|[а-я]+|[α-ω]+|[^\W_]")


def plain(text: str) -> str:
    """Lower case without accents, with a space where the case changed inside a word."""
    text = _IN_A_GREEK_WORD.sub("d", text).translate(_SYMBOLS)
    if not text.isascii():
        # Full-width signs become plain ones first, and only then words.
        text = unicodedata.normalize("NFKD", text).translate(_SYMBOLS)
        text = "".join(char for char in text if not unicodedata.combining(char))
    return _GLUED_UNIT.sub(" ", _CAMEL.sub(" ", text).casefold())


def tokens(text: str) -> list[str]:
    """Runs of letters, runs of digits, and single Chinese characters."""
    return _TOKEN.findall(plain(text))


@lru_cache(maxsize=1 << 14)
def squashed(text: str) -> str:
    return "".join(tokens(text))


def listed(*texts: str) -> list[str]:
    """The items of comma-separated lists."""
    return [item.strip() for text in texts for item in text.split(",")]


def keys(*texts: str) -> list[str]:
    return [squashed(item) for item in listed(*texts)]


def quoted(text: str) -> str:
    return f'"{one_line(text[:80])}"'

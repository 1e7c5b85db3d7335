"""Amounts of money, written and read."""

import re

from thi_platform.errors import InvalidError

_AMOUNT = re.compile(r"(-?)[£$€]?\s*(\d{1,3}(?:[, _]\d{3})+(?:\.\d+)?|\d+\.?\d*(?:e\d{1,2})?|\.\d+)\s*(k|m|bn)?", re.I)
_MULTIPLES = {"": 1, "k": 1e3, "m": 1e6, "bn": 1e9}


def money(amount: float, currency: str) -> str:
    """
    >>> money(1195522.4, "GBP")
    'GBP 1,195,522'
    """
    return f"{currency} {amount:,.0f}"


def read_amount(text: str) -> float:
    """
    >>> read_amount("2.5M"), read_amount("£2,500,000")
    (2500000.0, 2500000.0)
    """
    if not (found := _AMOUNT.fullmatch(text.strip())):
        raise InvalidError(f"{text[:40]!r} is not an amount. Write it like 2500000, 2,500,000 or 2.5M.")
    return float(found[1] + re.sub("[, _]", "", found[2])) * _MULTIPLES[(found[3] or "").lower()]

"""A price in an equipment list: its currency is dropped, and a header may say that it is in thousands or millions."""

import re
import unicodedata

import pyarrow.compute as pc

from thi_platform.intake.blocks import Cells

PRICE = "replacement_cost"
_CURRENCY = "(?:[£$€¥₹]|gbp|eur|usd|aud|cad|nzd|chf|inr|zar|brl)"
_THOUSANDS, _MILLIONS = "k|'?000s?|thousands?", "m|mn|millions?"
_ENDING = re.compile(
    rf"[\s(\[_]+(?:in )?{_CURRENCY}? ?(?:(?P<thousands>{_THOUSANDS})|(?P<millions>{_MILLIONS}))? ?{_CURRENCY}?[)\]]?$",
    re.I,
)


def without_money(header: str) -> tuple[str, float]:
    """The rest of the header, and what multiplies its cells.

    >>> without_money("Replacement cost (£k)")
    ('Replacement cost', 1000.0)
    """
    text = unicodedata.normalize("NFKC", header)
    if not (ending := _ENDING.search(text)):
        return header, 1.0
    return text[: ending.start()], 1e3 if ending["thousands"] else 1e6 if ending["millions"] else 1.0


def without_currency(cells: Cells) -> Cells:
    return pc.replace_substring_regex(cells, rf"(?i)^{_CURRENCY}\s*|[\s\x{{a0}}]*{_CURRENCY}$", "")

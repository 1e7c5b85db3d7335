"""A unit's outlook in words."""

from typing import Any

MOST_PAPER_YEARS = 100
"""An extrapolation beyond this means nothing, and is not shown."""


def outlook_facts(outlook: dict[str, Any]) -> dict[str, object]:
    """From its row of thi.unit_outlook."""
    facts: dict[str, object] = {}
    if outlook["p_gas_fault_1y"] is not None:
        one, two = (_percent(outlook[f"p_gas_fault_{years}y"]) for years in (1, 2))
        facts["Gas fault"] = f"{one} within a year of the sample of {outlook['counted_from']}, and {two} within two"
    facts["Drivers"] = outlook["drivers"]
    if outlook["paper_years_left"] is not None:
        middle, low, high = (outlook[f"paper_years_left{end}"] for end in ("", "_low", "_high"))
        span = f" ({low:.0f} to {_years(high)})" if round(low) < round(high) else ""
        facts["Paper"] = f"{_years(middle)} years left{span}, if it goes on ageing as it has"
    return facts


def _percent(chance: float) -> str:
    return "under 1%" if chance < 0.01 else f"{chance:.0%}"


def _years(years: float) -> str:
    return f"{years:.0f}" + " or more" * (years >= MOST_PAPER_YEARS)

"""The defaults behind a unit's risk, as `thi.unit_risk.assumed` words them."""

NEUTRAL_OPENING = "factor 1 for "


def briefly(assumed: str) -> str:
    """
    >>> briefly("bunded: no; factor 1 for coast_km, altitude_m, peak_load_pct, watercourse_m")
    'bunded: no; factor 1 for 4 other inputs with no data'
    """
    worded, opening, names = assumed.partition(NEUTRAL_OPENING)
    return f"{worded}{opening}{names.count(',') + 1} other inputs with no data" if "," in names else assumed

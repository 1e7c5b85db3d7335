"""The optional columns of an equipment list that describe a unit's site, duty and inspected state, for CNAIM."""

from datetime import date

from thi_platform.domain.items import Item

_DETERIORATION = {
    "none": "^(no(ne)?|nil|new|asnew|good)(deterioration)?$",
    "minor": "^(superficial|minor|normalwear)",
    "slight": "^slight",
    "some": "^(some|moderate)",
    "substantial": "^(substantial|severe|major)",
}
_DISCHARGE = {
    "low": "^(low|none|negligible)",
    "medium": "^(medium|moderate)",
    "high unconfirmed": "^high((un|not)confirmed)?$",
    "high confirmed": "^highconfirmed",
}
_RISK = {"low": "^l(ow)?$", "medium": "^m(ed(ium)?)?$", "high": "^h(igh)?$"}


def _condition(name: str, part: str, aliases: str = "") -> Item:
    description = f"Deterioration of the {part}: none, minor, slight, some or substantial"
    return Item(f"{name}_condition", f"{part} condition", "choice", description, aliases, choices=_DETERIORATION)


def _of_both(prefix: str, part: str) -> tuple[Item, ...]:
    return (
        Item(f"{prefix}discharge_activity", f"{part}'s discharge activity", "choice",
             f"Partial discharge in the {part}: low, medium, high unconfirmed or high confirmed", choices=_DISCHARGE),
        Item(f"{prefix}reliability_factor", f"{part}'s reliability factor", "number",
             f"CNAIM's factor for the {part}'s make and model, from 0.6 to 1.5", low=0.6, high=1.5),
        Item(f"{prefix}reliability_collar", f"{part}'s reliability collar", "number",
             f"The least CNAIM score for the {part}'s make and model", low=0.5, high=10),
    )  # fmt: skip


# fmt: off
RISK_ITEMS = (
    Item("replacement_cost", "replacement cost", "number", "What a new unit would cost, in the costs file's currency",
         "replacement value, cost of replacement, cost to replace", low=1, high=1e13),
    Item("dual_secondary", "dual secondary", "flag", "Whether it has two equal secondaries, as in 132/11/11 kV"),
    Item("indoor", "indoor", "flag", "Whether it stands indoors", "indoors, placement, indoor outdoor, situation",
         choices={"no": "^out(door|side)", "yes": "^in(door|side)"}),
    Item("coast_km", "distance from the coast", "number", "The distance from the coast (km)",
         "distance from coast, distance to coast, distance from coast km, distance to coast km, coast distance",
         high=5000),
    Item("altitude_m", "altitude", "number", "The height above sea level (m)", "altitude, ~elevation, ~elevation m",
         low=-500, high=6000),
    Item("corrosion_category", "corrosion category", "whole", "The site's corrosion category, from 1 (mild) to 5",
         "corrosion category index, corrosion index", low=1, high=5),
    Item("peak_load_pct", "peak load", "number", "The highest load in normal running, as a percentage of the rating",
         "utilisation, utilization, utilisation pct, utilization pct, util pct, max utilisation, max utilization",
         "%", high=300),
    Item("has_tap_changer", "tap changer fitted", "flag", "Whether it has an on-load tap changer",
         "has OLTC, has LTC, OLTC fitted"),
    Item("tap_year_built", "tap changer's year", "whole", "The year in which the tap changer was made",
         "tap changer year, tap changer year built, OLTC year, LTC year", low=1880, high=date.today().year + 1),
    Item("taps_per_day", "tap changes a day", "number", "The mean number of tap changes in a day",
         "tap changes per day, tap operations per day, average daily taps, daily taps", high=5000),
    _condition("tank", "main tank", "main tank condition, external condition"),
    _condition("cooler", "coolers", "coolers condition, radiator condition"),
    _condition("bushing", "bushings", "bushings condition"),
    _condition("kiosk", "kiosk"),
    _condition("cable_box", "cable boxes", "cable boxes condition"),
    _condition("tap_exterior", "tap changer's exterior", "tap changer external condition"),
    _condition("tap_interior", "tap changer's interior", "tap changer internal condition"),
    _condition("tap_drive", "tap changer's drive", "drive mechanism condition"),
    _condition("tap_contact", "tap changer's contacts"),
    _condition("tap_braid", "tap changer's braids"),
    Item("temperature_reading", "temperature reading", "choice",
         "How hot it runs: normal, moderately high or very high",
         choices={"normal": "^normal", "moderately high": "^moderate", "very high": "^veryhigh"}),
    *_of_both("", "main transformer"),
    *_of_both("tap_", "tap changer"),
    Item("access", "access", "choice", "Access for a repair: normal, confined or underground (CNAIM's A, B or C)",
         "access type", choices={"normal": "^((type)?a$|normal)", "confined": "^((type)?b$|confined|constrained)",
                                 "underground": "^((type)?c$|underground)"}),
    Item("type_risk", "type risk", "choice", "The danger to people from this type of unit: low, medium or high",
         "type risk rating", choices=_RISK),
    Item("location_risk", "location risk", "choice", "The danger to people at this site: low, medium or high",
         "location risk rating", choices=_RISK),
    Item("watercourse_m", "distance from a watercourse", "number", "The distance from the nearest watercourse (m)",
         "distance to watercourse, distance from watercourse, distance to watercourse m, proximity to watercourse",
         high=1e6),
    Item("bunded", "bunded", "flag", "Whether a bund would hold its oil", "bund, oil containment",
         choices={"no": "^(un|not|no)bund", "yes": "^bund"}),
    Item("load_at_risk_mva", "load at risk", "number", "The peak load that it supplies (MVA)",
         "load at risk, load MVA, peak load MVA, maximum demand MVA, max demand MVA", "MVA", high=5000),
    Item("network_secure", "secure network", "flag", "Whether the load is still supplied after a first outage",
         "secure, secure network", choices={"no": "^(in|un|not|non)secure", "yes": "^secure"}),
    Item("customers", "customers", "number", "The number of customers that it supplies",
         "number of customers, no of customers, customers supplied, customer count", high=1e8),
    Item("kva_per_customer", "demand for each customer", "number", "The peak demand for each customer (kVA)", high=1e6),
    Item("customer_sensitivity", "customer sensitivity", "number",
         "CNAIM's factor for sensitive customers, from 1 to 2", low=1, high=2),
)
# fmt: on

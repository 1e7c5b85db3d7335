"""Tasks as sentences."""

from thi_platform.domain.tasks import Task

ORDERS = {
    Task.SAMPLE_GAS: "Resample the gas",
    Task.TEST_OIL: "Test the oil",
    Task.DRY_OIL: "Dry and filter the oil",
    Task.RECLAIM_OIL: "Reclaim or change the oil",
}
"""For the main tank's tasks that a unit's action states with their time. Its findings word the rest of it."""
FIRST_SAMPLE = "Take a gas sample."
UNPROVED = "After an earlier fault, the gas is not yet proved clean."
_MONTH_DAYS, _QUARTER_DAYS = 30, 90
_SPANS = {7: "a week", 14: "two weeks", 30: "a month", 182: "six months", 365: "a year"}


def within(days: int) -> str:
    """
    >>> within(7), within(45), within(330)
    ('within a week', 'within 45 days', 'within 11 months')
    """
    if days > _QUARTER_DAYS and days % _MONTH_DAYS == 0:
        return f"within {days // _MONTH_DAYS} months"
    return "at once, within a day" if days <= 1 else f"within {_SPANS.get(days, f'{days} days')}"

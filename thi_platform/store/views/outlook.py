"""What is likely to happen to each unit, and the work that is due."""

from thi_platform.domain.tasks import ROUTINE, TEST_OF_PANEL, Task
from thi_platform.store.views.base import View
from thi_platform.wording.outlook import MOST_PAPER_YEARS

_LOOKS = tuple(map(str, (*TEST_OF_PANEL.values(), Task.CONFIRM_IN_SERVICE)))
_UNIT = {"unit_id": ("u.unit_id", "The transformer"), "station": ("u.station", "Where the unit stands")}
_PUBLISHED = "JOIN thi_data.units u USING (unit_key) JOIN thi_data.published p ON s.run_id <= p.run_id"
_OLD = f"""CASE WHEN s.urgency > {ROUTINE} AND p.as_of - s.since > p.stale_after_days AND s.task NOT IN {_LOOKS}
    THEN 'The evidence is old, so repeat its test first. ' ELSE '' END"""


def _years_left(column: str) -> str:
    left = f"least(greatest(s.{column} - (p.as_of - s.dp_on) / 365.25, 0), {MOST_PAPER_YEARS})"
    return f"CASE WHEN s.{column} IS NOT NULL THEN round({left} * 10) / 10 END"


unit_outlook = View(
    "unit_outlook",
    "One row for each unit with a gas result: its chance of a gas fault, and the years left in its paper",
    {
        **_UNIT,
        "p_gas_fault_1y": (
            "s.p_gas_fault_1y",
            "The probability of a sample past 700 ppm of H2, 400 of CH4, 100 of C2H4 or 9 of C2H2 within a year of "
            "counted_from. NULL if the newest is past one already",
        ),
        "p_gas_fault_2y": ("s.p_gas_fault_2y", "The same within two years"),
        "drivers": ("s.drivers", "The gases behind those probabilities"),
        "counted_from": ("s.counted_from", "The date of the newest gas sample"),
        "paper_years_left": (
            _years_left("paper_years"),
            f"Years from the as-of date to DP 200 at the past pace, {MOST_PAPER_YEARS} at most. NULL without a DP "
            "under 1000 and an age",
        ),
        "paper_years_left_low": (_years_left("paper_years_low"), "The same if the DP is a fifth lower"),
        "paper_years_left_high": (_years_left("paper_years_high"), "The same if the DP is a fifth higher"),
        "model_id": ("s.model_id", "The outlook model, in thi.models. NULL for the shipped parameters"),
    },
    f"FROM thi_data.outlooks s {_PUBLISHED}",
)

work_list = View(
    "work_list",
    "One row for each unit in service, component and task: the next time that it is due",
    {
        **_UNIT,
        "component": ("s.component", "The part of the unit"),
        "task": ("s.task", ", ".join(Task)),
        "tests": ("s.tests", "The tests to ask for, or for a treatment those that will show whether it worked"),
        "due_on": ("s.due_on", "When to do it by, counted from the result or the work behind it"),
        "why": (f"{_OLD} || s.why", "The reason"),
        "priority": (
            "s.priority",
            "Highest first: urgency (0 for routine, then 1 to 4 as for alerts, and lower as the evidence ages) "
            "+ the two-year outlook for a gas "
            "sample, or else the health index",
        ),
        "days_late": ("greatest(p.as_of - s.due_on, 0)", "Days past due_on, on the as-of date"),
    },
    f"FROM thi_data.tasks s {_PUBLISHED}",
)

VIEWS = [unit_outlook, work_list]

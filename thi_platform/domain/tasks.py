"""The kinds of work that a unit can need. `thi.work_list.task` holds these names."""

from enum import StrEnum

from thi_platform.domain.severity import Severity


class Task(StrEnum):
    SAMPLE_GAS = "sample_gas"
    TEST_OIL = "test_oil"
    TEST_FURAN = "test_furan"
    TEST_ELECTRICAL = "test_electrical"
    INSPECT = "inspect"
    DRY_OIL = "dry_oil"
    RECLAIM_OIL = "reclaim_oil"
    PASSIVATE_OIL = "passivate_oil"
    INHIBIT_OIL = "inhibit_oil"
    REVIEW = "review"
    CONFIRM_IN_SERVICE = "confirm_in_service"

    @property
    def words(self) -> str:
        return self.replace("_", " ")


TEST_OF_PANEL = {
    "gas": Task.SAMPLE_GAS,
    "oil": Task.TEST_OIL,
    "furan": Task.TEST_FURAN,
    "electrical": Task.TEST_ELECTRICAL,
    "inspection": Task.INSPECT,
}
TREATMENTS = (Task.DRY_OIL, Task.RECLAIM_OIL, Task.PASSIVATE_OIL, Task.INHIBIT_OIL)

# A task's urgency is the whole part of its priority. It is an alert's severity, with the same days allowed.
ROUTINE, LOW, MEDIUM, HIGH, CRITICAL = map(int, Severity)

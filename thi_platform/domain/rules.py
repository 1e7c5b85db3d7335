"""The rules by which a result sets a floor. `thi.findings.rule` holds these names."""

from enum import StrEnum


class Rule(StrEnum):
    GAS_LEVEL = "gas_level"
    GAS_TOTAL = "gas_total"
    GAS_HOLD = "gas_hold"
    TREATED_WHILE_FAULTY = "treated_while_faulty"
    POOR_OIL = "poor_oil"
    AGED_PAPER = "aged_paper"
    TEST_LIMIT = "test_limit"
    TESTERS_VERDICT = "testers_verdict"

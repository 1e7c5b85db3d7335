"""The rules by which a result sets a floor. `thi.findings.rule` holds these names."""

from enum import StrEnum


class Rule(StrEnum):
    GAS_LEVEL = "gas_level"
    FAST_GAS_RISE = "fast_gas_rise"
    PAPER_GASSING = "paper_gassing"
    GAS_TOTAL = "gas_total"
    GAS_HOLD = "gas_hold"
    TREATED_WHILE_FAULTY = "treated_while_faulty"
    POOR_OIL = "poor_oil"
    WET_OIL = "wet_oil"
    CORROSIVE_SULPHUR = "corrosive_sulphur"
    LOW_PASSIVATOR = "low_passivator"
    LOW_INHIBITOR = "low_inhibitor"
    PCB = "pcb"
    AGED_PAPER = "aged_paper"
    UNCONFIRMED_PAPER = "unconfirmed_paper"
    DOUBTFUL_FURAN = "doubtful_furan"
    TEST_LIMIT = "test_limit"
    TESTERS_VERDICT = "testers_verdict"

"""The one place where a finding becomes a sentence."""

from collections.abc import Callable

from thi_platform.domain.findings import Finding, Texts
from thi_platform.domain.rules import Rule
from thi_platform.wording import components, doubts, gas, oil_and_tests

_WRITERS: dict[Rule, Callable[[Finding], Texts]] = (
    components.WRITERS | doubts.WRITERS | gas.WRITERS | oil_and_tests.WRITERS
)


def sentences(finding: Finding) -> Texts:
    """One for each of the finding's units."""
    return _WRITERS[finding.rule](finding) + "."

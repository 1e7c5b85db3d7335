"""Every component but the main tank. The module that is named after a kind examines it."""

from dataclasses import dataclass
from importlib import import_module

import numpy as np
import pandas as pd

from thi_platform.domain.components import OTHER_KINDS, ComponentKind
from thi_platform.domain.findings import Finding, Texts
from thi_platform.domain.fleet import Fleet, to_dates
from thi_platform.domain.rules import Rule
from thi_platform.standards.component_history import KEY, History, Measure, Verdicts
from thi_platform.standards.examination import Examination
from thi_platform.standards.ladder import UnitLimits
from thi_platform.wording.phrases import joined

_REPEAT = "Repeat the doubtful test of {}, and check its leads and its record"


@dataclass(frozen=True)
class Components:
    examinations: dict[str, Examination]
    """By kind."""
    rows: pd.DataFrame
    """One for each unit and component: KEY, `kind`, `last_tested_on`, `is_judged`, `action`, and the examiner's own."""
    measures: list[Measure]


def examine_components(fleet: Fleet, limits: UnitLimits) -> Components:
    examinations, rows, measures = {}, [], list[Measure]()
    for kind in OTHER_KINDS:
        history = History.of(fleet, kind)
        newest, action, findings = np.full(len(fleet), np.nan), np.full(len(fleet), "", object), list[Finding]()
        if len(history.known):
            np.fmax.at(newest, history.known["unit"].to_numpy(), history.known["day"].to_numpy(float))
            verdicts = _examine(kind, history, limits)
            findings, of_kind = verdicts.findings, verdicts.judged
            measures += verdicts.measures
            asked = of_kind.dropna(subset="action").sort_values(["unit", "floor"], ascending=[True, False])
            action = joined(len(fleet), asked["unit"].to_numpy(), asked["action"].to_numpy(object), ". ")
            rows.append(of_kind.drop(columns="floor"))
        examinations[kind.value] = Examination(findings, {f"{kind}_sampled_on": to_dates(newest)}, action)
    return Components(examinations, pd.concat(rows, ignore_index=True) if rows else pd.DataFrame(columns=KEY), measures)


def _examine(kind: ComponentKind, history: History, limits: UnitLimits) -> Verdicts:
    """With a row for every component, judged or not."""
    examiner = import_module(f"{__package__}.{kind}")
    rows = history.known[KEY].assign(kind=kind.value, last_tested_on=to_dates(history.known["day"].to_numpy()))
    if history.samples.empty:
        return Verdicts([], rows.assign(is_judged=False, floor=1, action=None))
    verdicts = examiner.examine(history, limits)
    findings = [finding for finding in verdicts.findings if len(finding.unit)]
    rows = rows.merge(verdicts.judged.assign(is_judged=True), how="left", on=KEY)
    rows = rows.assign(is_judged=rows["is_judged"].notna()).join(_worst_findings(findings), on=KEY)
    rows = rows.assign(action=_actions(rows, examiner.ACTIONS)).drop(columns="is_doubt")
    return Verdicts(findings, rows, verdicts.measures)


def _worst_findings(findings: list[Finding]) -> pd.DataFrame:
    """Of two with one floor, a sound result counts before a doubtful one."""
    columns = {name: np.concatenate([[], *(f.column(name) for f in findings)]) for name in (*KEY, "floor", "rule")}
    found = pd.DataFrame(columns).astype({"unit": int, "component": "str"})
    found["is_doubt"] = found.pop("rule") == Rule.DOUBTFUL_TEST
    return found.sort_values(["floor", "is_doubt"], ascending=[False, True]).drop_duplicates(KEY).set_index(KEY)


def _actions(rows: pd.DataFrame, by_floor: dict[int, str]) -> Texts:
    templates = rows["floor"].map(by_floor).astype(object).mask(rows["is_doubt"].eq(True), _REPEAT)
    # Only a bushing's name does without an article.
    names = rows["component"].where(rows["component"].str.startswith("bushing "), "the " + rows["component"])
    pairs = zip(templates, names, strict=True)
    return np.array([text.format(name) if isinstance(text, str) else None for text, name in pairs], object)

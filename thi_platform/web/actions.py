"""All that the workbench can change. An action is the fields of a form, and a call to the workflow with its rules."""

from dataclasses import dataclass
from datetime import date
from typing import Annotated, Any, ClassVar, Literal

import msgspec

from thi_platform.domain.accounts import Role
from thi_platform.errors import InvalidError
from thi_platform.settings import Settings
from thi_platform.web.background import Regrader
from thi_platform.web.pending import Pending
from thi_platform.wording.money import read_amount
from thi_platform.workflows import accounts, deciding, responding
from thi_platform.workflows.labelling import label_sample
from thi_platform.workflows.planning import make_plan
from thi_platform.workflows.regrouping import record_alias

Id = Annotated[int, msgspec.Meta(ge=1, le=2**63 - 1)]
Name = Annotated[str, msgspec.Meta(pattern="^[^\\x00]*$")]
"""Of something on record, which cannot hold a null character."""
Answer = dict[str, Any]
"""For the page: a `message`, and whatever else it shows."""


@dataclass(frozen=True)
class Desk:
    settings: Settings
    who: str
    regrader: Regrader
    pending: Pending


class Action(msgspec.Struct, forbid_unknown_fields=True):
    least: ClassVar[Role] = Role.ENGINEER
    records: ClassVar[bool] = True
    """Whether something is lost if it fails unseen."""

    def run(self, desk: Desk) -> Answer:
        raise NotImplementedError


class Respond(Action):
    how: Literal["acknowledge", "assign", "annotate", "resolve"]
    alert_ids: list[Id]
    why: str = ""
    to: str = ""
    work_order: str | None = None
    seen_in: int | None = None

    def run(self, desk: Desk) -> Answer:
        given = (desk.settings, self.alert_ids, desk.who, self.why)
        options = responding.Options(work_order=self.work_order, seen_in=self.seen_in)
        match self.how:
            case "acknowledge":
                done, changed = "Acknowledged", responding.acknowledge_alerts(*given, **options)
            case "assign":
                done, changed = "Assigned", responding.assign_alerts(*given, to=self.to, **options)
            case "annotate":
                done, changed = "Annotated", responding.annotate_alerts(*given, **options)
            case "resolve":
                done, changed = "Resolved", responding.resolve_alerts(*given, **options)
        which = f"the alert on {changed[0]['unit_id']}" if len(changed) == 1 else f"{len(changed)} alerts"
        return {"message": f"{done} {which}."}


class Decide(Action):
    unit_id: Name
    kind: Name
    why: str = ""
    on: date | None = None
    component: Name | None = None
    grade: int | None = None
    until: date | None = None
    task: Name | None = None

    def run(self, desk: Desk) -> Answer:
        recorded = deciding.record_decision(desk.settings, who=desk.who, **msgspec.structs.asdict(self))
        start, said = recorded.decision.effective_on, [f"Recorded as decision {recorded.decision_id}."]
        if recorded.floor:
            said.append(f"Measured values put this unit at grade {recorded.floor} or worse, which stays visible.")
        if recorded.starts_later:
            said.append(f"It takes effect on {start}.")
        desk.regrader.ask(date.min if recorded.starts_later else start)
        return {"message": " ".join(said)}


class Alias(Action):
    alias: Name
    unit_id: Name
    why: str = ""

    def run(self, desk: Desk) -> Answer:
        number = record_alias(desk.settings, self.alias, self.unit_id, desk.who, self.why)
        desk.regrader.ask()
        return {"message": f"Recorded as decision {number}."}


class Revoke(Action):
    decision_id: Id

    def run(self, desk: Desk) -> Answer:
        deciding.revoke_decision(desk.settings, self.decision_id, desk.who)
        desk.regrader.ask()
        return {"message": f"Revoked decision {self.decision_id}."}


class Label(Action):
    unit_id: Name
    on: date | None = None
    ageing_grade: int | None = None
    condition_grade: int | None = None

    def run(self, desk: Desk) -> Answer:
        grades = {"ageing_grade": self.ageing_grade, "condition_grade": self.condition_grade}
        day, _ = label_sample(desk.settings, self.unit_id, self.on, desk.who, **grades)
        desk.regrader.ask()
        return {"message": f"Graded the sample of {day}. The models learn from it at the next retraining."}


class Grade(Action):
    def run(self, desk: Desk) -> Answer:
        desk.regrader.ask()
        return {"message": "Grading the units that have news."}


class Dismiss(Action):
    records = False
    key: str

    def run(self, desk: Desk) -> Answer:
        desk.pending.dismiss(desk.who, self.key)
        return {"message": "Dismissed."}


class Replan(Action):
    budget: str
    years: int
    name: str = ""
    must: list[Name] = msgspec.field(default_factory=list)
    must_not: list[Name] = msgspec.field(default_factory=list)

    def run(self, desk: Desk) -> Answer:
        budget, named = read_amount(self.budget), {"must": self.must, "must_not": self.must_not}
        return {
            "message": f"Made plan {make_plan(desk.settings, budget, self.years, desk.who, name=self.name, **named)}."
        }


class Account(Action):
    least = Role.ADMIN
    how: Literal["add", "role", "reset", "remove"]
    name: str
    role: Role = Role.VIEWER

    def run(self, desk: Desk) -> Answer:
        if self.how != "add" and accounts.name_key(self.name) == accounts.name_key(desk.who):
            raise InvalidError("Another admin must change your own account, so that one is always left.")
        match self.how:
            case "add":
                return {
                    "message": f"Added {self.name}.",
                    "link": accounts.add_account(desk.settings, self.name, self.role),
                }
            case "reset":
                return {
                    "message": f"Signed {self.name} out.",
                    "link": accounts.reset_password(desk.settings, self.name),
                }
            case "role":
                accounts.change_role(desk.settings, self.name, self.role)
                return {"message": f"{self.name} is now {self.role}."}
            case "remove":
                accounts.remove_account(desk.settings, self.name)
                return {"message": f"Removed {self.name}."}


DAILY_ACTIONS = (Respond, Decide, Alias, Revoke, Label, Grade, Dismiss, Replan, Account)

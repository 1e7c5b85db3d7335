"""Recording and revoking engineers' decisions. Each takes effect at the next run."""

from dataclasses import dataclass
from datetime import date

from thi_platform.domain.components import MAIN_TANK, OPENINGS
from thi_platform.domain.decisions import (
    ALIAS,
    DECISION_KINDS,
    EARLIEST,
    EVENT_KINDS,
    LATEST,
    NEED_A_REASON,
    OF_WHOLE_UNIT,
    Decision,
)
from thi_platform.domain.grades import VERY_BAD, VERY_GOOD
from thi_platform.domain.tasks import Task
from thi_platform.errors import InvalidError, NotFoundError
from thi_platform.hosting.database import connect
from thi_platform.settings import Settings
from thi_platform.store import decisions
from thi_platform.store.connection import Connection
from thi_platform.store.runs import read_published
from thi_platform.store.units import Row
from thi_platform.workflows.statements import signed


@dataclass(frozen=True)
class Recorded:
    decision_id: int
    decision: Decision
    floor: int | None
    """The grade that measured values set, where an override gives a better one."""
    starts_later: bool


def record_decision(
    settings: Settings,
    unit_id: str,
    kind: str,
    who: str,
    why: str = "",
    *,
    on: date | None = None,
    component: str | None = None,
    grade: int | None = None,
    until: date | None = None,
    task: str | None = None,
) -> Recorded:
    """`on` defaults to the day of the published grades. An exclusion needs it, and an override `grade` and `until`."""
    who, why = signed(who, why, kind in NEED_A_REASON)
    if kind == "exclusion" and on is None:
        raise InvalidError("An exclusion needs the date of the sample.")
    if kind == "failure" and on is None:
        raise InvalidError("A failure needs the day on which it happened.")
    today = settings.today()
    with connect(settings) as db:
        published = read_published(db)
        on = on or (min(published.as_of, today) if published else today)
        decision = Decision(unit_id, kind, on, who, why, until, grade, _component(db, unit_id, kind, component), task)
        _check(decision, today)
        number = decisions.record(db, decision)
        floor = decisions.measured_floor(db, unit_id)
    return Recorded(number, decision, floor if grade and floor and grade < floor else None, on > today)


def revoke_decision(settings: Settings, decision_id: int, who: str) -> Row:
    """Returns its `unit_id` and `kind`. It stays on record."""
    who, _ = signed(who)
    with connect(settings) as db:
        if decisions.kind_of(db, decision_id) not in ("exclusion", ALIAS):
            return decisions.revoke(db, decision_id, who)
    # These merge samples again, which takes the heavy libraries.
    from thi_platform.workflows.regrouping import revoke_and_merge

    return revoke_and_merge(settings, decision_id, who)


def _component(db: Connection, unit_id: str, kind: str, name: str | None) -> str | None:
    """As it is spelt on record."""
    if not name:
        return None
    known = decisions.components_of(db, unit_id)
    if kind == "failure":
        # A part can fail without ever having been tested.
        known = list(dict.fromkeys([*known, *(openings[0] for openings in OPENINGS.values())]))
    for component in known:
        if component.casefold() == " ".join(name.split()).casefold():
            return None if component == MAIN_TANK and kind != "exclusion" else component
    raise NotFoundError("component", f"Unit {unit_id!r} has no component {name!r}. It has: {', '.join(known)}.")


def _check(decision: Decision, today: date) -> None:
    kind, start, until = decision.kind, decision.effective_on, decision.until
    if kind not in DECISION_KINDS:
        raise InvalidError(f"{kind!r} is not a kind of decision. The kinds are {', '.join(DECISION_KINDS)}.")
    if not all(EARLIEST <= day <= LATEST for day in (start, until or start)):
        raise InvalidError(f"A date must lie between {EARLIEST} and {LATEST}.")
    if (kind == "work") != (decision.task is not None) or decision.task not in (None, *Task):
        raise InvalidError(f"Work, and nothing else, needs a task. The tasks are {', '.join(Task)}.")
    if kind in (*EVENT_KINDS, "work", "failure") and start > today:
        raise InvalidError(f"{start} is in the future. Record the {kind.replace('_', ' ')} once it has happened.")
    if kind in OF_WHOLE_UNIT and decision.component:
        raise InvalidError(f"The {kind} is of the whole unit, and cannot name a component.")
    if kind == "replacement" and not decision.component:
        raise InvalidError("A replacement needs a component other than the main tank. A new unit gets a new id.")
    if kind != "override":
        if until or decision.grade is not None:
            raise InvalidError("Only an override has a grade and a last day.")
    elif until is None or decision.grade not in range(VERY_GOOD, VERY_BAD + 1):
        raise InvalidError(f"An override needs a grade from {VERY_GOOD} to {VERY_BAD}, and a last day.")
    elif until < start:
        raise InvalidError(f"Its last day, {until}, is before the override starts, on {start}.")

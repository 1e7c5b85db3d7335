"""Every question about a file at once, and a profile with the answers left to fill in."""

from collections.abc import Callable, Iterable
from datetime import date

import msgspec
import pyarrow as pa

from thi_platform.errors import ThiError
from thi_platform.intake.omissions import with_dangerous_gas
from thi_platform.intake.profile import UNANSWERED, Profile
from thi_platform.intake.questions import Line, Question, UnansweredError
from thi_platform.intake.report import FileReport
from thi_platform.intake.spelling import quoted
from thi_platform.text import one_line

_MOST_ROUNDS = 40
_UNITS_NAMED = 10

Reader = Callable[[Profile, FileReport], Iterable[pa.Table]]
"""Gives the readings of the file under a profile."""


def every_question(read: Reader, profile: Profile, first: UnansweredError) -> UnansweredError:
    """A doubt stops the reading, so each is answered on trial and the file is read again, until none is left."""
    asked, new, units = list(first.questions), list(first.questions), {}
    for _ in range(_MOST_ROUNDS):
        if not new or not all(question.answers for question in new):
            break
        profile = profile.answered(map(_on_trial, new))
        report, new = FileReport(""), []
        try:
            units = {unit: None for readings in read(profile, report) for unit in with_dangerous_gas(readings)}
            asked += report.open_questions()
        except UnansweredError as error:
            new = [question for question in error.questions if question not in asked]
        except ThiError as error:
            asked.append(Question(str(error)))
        asked += new
    names = ", ".join(map(quoted, list(units)[:_UNITS_NAMED])) + " and others" * (len(units) > _UNITS_NAMED)
    if any(line.key == "unit_id" for question in asked for line in question.answers):
        names = "some of its units"
    return UnansweredError(*asked, remark=f"Do not leave it: it shows dangerous gas in {names}." if units else "")


def _on_trial(question: Question) -> Line:
    # A wrong guess at the id column would raise doubts of its own.
    return (
        question.typed if question.typed and question.typed.key == "unit_id" else question.answers[question.searching]
    )


def draft_profile(profile: Profile, questions: Iterable[Question], remarks: dict[str, list[str]] | None = None) -> str:
    """The lines already given, and one to fill in for each question. `remarks` go last in each table, '' for none."""
    given = msgspec.to_builtins(profile, builtin_types=[date])
    tables = {name: given.pop(name) for name, lines in list(given.items()) if isinstance(lines, dict)}
    tables = {"": given} | tables
    blanks: dict[str, dict[str, str]] = {}
    for question in questions:
        for (table, key), values in (question.by_line() or {(None, ""): []}).items():
            choices = " or ".join(map(_as_toml, values)) + " (or your own)" * (question.typed is not None)
            line = f"{_as_toml(key) if table else key} = {_as_toml(UNANSWERED)}  # {one_line(choices)}\n" * bool(key)
            note = f"# {'Optional' if question.optional else 'Question'}: {one_line(question.text)}"
            tables.setdefault(table or "", {}).pop(key, None)
            blanks.setdefault(table or "", {}).setdefault(key, f"{note}\n{line}")
    text = (
        f"# How thi reads these files. Replace each {UNANSWERED} with an answer; a line that keeps it is passed over.\n"
    )
    for name in dict.fromkeys([*tables, *(remarks or ())]):
        text += f"\n[{name}]\n" if name else "\n"
        text += "".join(
            f"{_as_toml(key) if name else key} = {_as_toml(v)}\n" for key, v in tables.get(name, {}).items()
        )
        text += "".join(blanks.get(name, {}).values()) + "".join(
            f"# {line}\n" for line in (remarks or {}).get(name, ())
        )
    return text


def _as_toml(value: object) -> str:
    return msgspec.toml.encode({"x": value}).decode().removeprefix("x = ").rstrip()

"""What thi must ask about a file, as data: each doubt, and the lines of a profile that would settle it."""

from collections.abc import Iterable
from dataclasses import dataclass

from thi_platform.errors import ThiError
from thi_platform.intake.spelling import quoted

_OPTIONS = ("unit_id", "sampled_on", "date_order", "decimal")


@dataclass(frozen=True)
class Line:
    """`key = value` in a profile, under [table] if it has one."""

    key: str
    value: str
    table: str | None = None

    @property
    def option(self) -> str | None:
        """The same on the command line."""
        if self.table == "units":
            return f"--units {quoted(f'{self.key}={self.value}')}"
        is_option = self.table is None and self.key in _OPTIONS and "{" not in self.value
        return f"--{self.key.replace('_', '-')} {self.value}" if is_option else None


@dataclass(frozen=True)
class Question:
    text: str
    """The doubt, in whole sentences."""
    choices: tuple[Line, ...] = ()
    """Any one of them answers it."""
    column: str | None = None
    typed: Line | None = None
    """A line whose value the user may type instead, with an example."""
    optional: bool = False
    """Whether the file loads without an answer, and loses at most this column or test."""
    searching: int = 0
    """The choice under which most other doubts would come to light."""

    @property
    def answers(self) -> tuple[Line, ...]:
        return (*self.choices, self.typed) if self.typed else self.choices

    def by_line(self) -> dict[tuple[str | None, str], list[str]]:
        """The values offered for each table and key."""
        values: dict[tuple[str | None, str], list[str]] = {}
        for line in self.answers:
            values.setdefault((line.table, line.key), []).append(line.value)
        return values

    def __str__(self) -> str:
        lines = " or ".join(
            f"{quoted(key) if table else key} = {' or '.join(map(quoted, values))}" + f" under [{table}]" * bool(table)
            for (table, key), values in self.by_line().items()
        )
        if options := " or ".join(filter(None, (line.option for line in self.answers))):
            return f"{self.text} Pass {options}, or put {lines} in a profile."
        return f"{self.text} Put {lines} in a profile." if lines else self.text


class UnansweredError(ThiError):
    def __init__(self, *questions: Question, remark: str = "") -> None:
        self.questions = questions
        text = str(questions[0])
        if len(questions) > 1:
            numbered = (f"({n}) {'Optional: ' * asked.optional}{asked}" for n, asked in enumerate(questions, 1))
            text = f"There are {len(questions)} questions. {' '.join(numbered)}"
        super().__init__(f"{text} {remark}".rstrip())


def lines_for(key: str, values: Iterable[str], table: str | None = None) -> tuple[Line, ...]:
    return tuple(Line(key, value, table) for value in values)


def which_column(header: str, doubt: str, *targets: str, optional: bool = False) -> Question:
    """`doubt` goes on from the header, as in 'may or may not be H2'."""
    return Question(f"{quoted(header)} {doubt}.", lines_for(header, targets, "columns"), header, optional=optional)

"""What is known of one column of an equipment list."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Item:
    name: str
    title: str
    kind: Literal["text", "number", "whole", "flag", "choice"]
    description: str
    aliases: str = ""
    """English names in files, beside `name`, with commas between. One marked ~ gives way to any other column."""
    unit: str = ""
    low: float = 0
    high: float = 1e15
    """`low` and `high` bound a number to what is possible."""
    choices: dict[str, str] = field(default_factory=dict)
    """Each stored word, with a pattern for the cells that mean it. The first that is found wins. A cell is searched
    in lower case, without accents, spaces or punctuation. A flag may have patterns for "no" and "yes"."""
    default: str | bool | None = None
    grades: bool = False
    """Whether a change of it can change the unit's grade."""

    @property
    def unknown(self) -> str | float:
        """What stands in a frame for a unit of which no file has said it."""
        return float("nan") if self.default is None else self.default

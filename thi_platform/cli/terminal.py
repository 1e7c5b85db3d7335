"""Text for the terminal."""

import shutil
import textwrap
from collections.abc import Iterable, Sequence

import click

from thi_platform.text import printable

_WIDEST = 120


def paragraph(text: object, opening: str = "") -> None:
    """Wrapped to the terminal, with later lines indented as far as `opening` reaches."""
    width = max(min(shutil.get_terminal_size((_WIDEST, 0)).columns, _WIDEST), len(opening) + 20)
    wrapper = textwrap.TextWrapper(width, opening, " " * len(opening), break_on_hyphens=False, break_long_words=False)
    click.echo(wrapper.fill(printable(text)))


def table(header: Sequence[str], rows: Iterable[Sequence[object]], indent: str = "") -> None:
    """Aligned columns. The last one wraps."""
    cells = [list(header), *(["" if cell is None else printable(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) + 2 for column in zip(*cells, strict=True)]
    for *first, last in cells:
        opening = indent + "".join(map(str.ljust, first, widths))
        if last:
            paragraph(last, opening)
        else:
            click.echo(opening.rstrip())


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"

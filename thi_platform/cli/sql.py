"""`thi sql`."""

import csv
import re
import sys
from itertools import chain, islice

import click

from thi_platform.cli.demo_home import demo_option
from thi_platform.hosting.database import connect
from thi_platform.settings import load_settings
from thi_platform.store.adhoc import read_only

_ROWS_PER_WRITE = 2_000
_NUMBER = r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|Infinity)"
_FORMULA = re.compile(rf"(?!{_NUMBER}\Z)\s*[-=+@]")
# The same over a whole block, its cells joined by a character that PostgreSQL's text cannot hold.
_SUSPECT = re.compile(rf"\0(?=\s*[-=+@])(?!{_NUMBER}\0)")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class _Lines(list[str]):
    """Collects what a CSV writer writes. The writer quotes a carriage return only if its lines end in one."""

    def write(self, line: str) -> None:
        self.append(line[:-2])


def _is_formula(cell: str | None) -> bool:
    return cell is not None and _FORMULA.match(cell) is not None


@click.command()
@click.argument("query")
@click.option("--raw", is_flag=True, help="Leave text that a spreadsheet would run as a formula as it is.")
@demo_option
def sql(query: str, raw: bool) -> None:
    """Run a read-only QUERY (- reads it from standard input) and print CSV with a header.

    \b
    thi sql "SELECT unit_id, grade, reason FROM thi.fleet_health WHERE grade >= 4"
    """
    query = sys.stdin.read() if query == "-" else query
    with connect(load_settings()) as db, read_only(db, query) as (names, body):
        rows = chain([tuple(names)], body)
        marked = 0
        while block := list(islice(rows, _ROWS_PER_WRITE)):
            if not raw and (count := len(_SUSPECT.findall("\0" + "\0".join(filter(None, chain(*block))) + "\0"))):
                block = [tuple(f"'{cell}" if _is_formula(cell) else cell for cell in row) for row in block]
                marked += count
            lines = _Lines()
            csv.writer(lines).writerows(block)
            text = "\n".join(lines) + "\n"
            if sys.stdout.isatty():
                text = _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)
            click.echo(text.encode(), nl=False)
    if marked:
        click.echo(f"Put ' before {marked} values that a spreadsheet would run as formulas; --raw omits it.", err=True)

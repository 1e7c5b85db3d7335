"""Options that put a person's name and reason on record."""

import getpass
from collections.abc import Callable
from typing import Any

import click

_LONGEST = 1000


def _statement(ctx: click.Context, param: click.Parameter, text: str) -> str:
    text = " ".join((text or "").split())
    if len(text) > _LONGEST:
        raise click.BadParameter(f"it is longer than {_LONGEST} characters.")
    if not text and (param.required or param.name == "who"):
        raise click.BadParameter("it cannot be blank.")
    return text


who_option = click.option(
    "--who", "--by", default=getpass.getuser, callback=_statement, help="Your name.  [default: your login]"
)
# PostgreSQL's largest id.
ID = click.IntRange(1, 2**63 - 1)


def why_option(required: bool) -> Callable[[Any], Any]:
    return click.option("--why", "--note", required=required, callback=_statement, help="The reason, for the record.")

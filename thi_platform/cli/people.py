"""Options that put a person's name and reason on record."""

import getpass
from collections.abc import Callable
from typing import Any

import click

who_option = click.option("--who", "--by", default=getpass.getuser, help="Your name.  [default: your login]")
# PostgreSQL's largest id.
ID = click.IntRange(1, 2**63 - 1)


def why_option(required: bool) -> Callable[[Any], Any]:
    return click.option("--why", "--note", required=required, help="The reason, for the record.")

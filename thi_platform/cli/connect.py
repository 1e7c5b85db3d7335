"""`thi connect`."""

import click

from thi_platform.cli.demo_home import demo_option
from thi_platform.hosting import database
from thi_platform.settings import load_settings
from thi_platform.store.analyst import analyst_address, as_url


@click.command()
@click.option("--fields", is_flag=True, help="Print the host, port and so on one to a line, for a BI tool's form.")
@click.option("--rotate", is_flag=True, help="Replace the password. The old one stops working.")
@demo_option
def connect(fields: bool, rotate: bool) -> None:
    """Print the connection string of a role that can read the views in schema `thi`, and nothing else.

    \b
    psql "$(thi connect)"
    """
    with database.connect(load_settings()) as db:
        address = analyst_address(db, rotate)
    click.echo("\n".join(f"{name}={value}" for name, value in address.items()) if fields else as_url(address))

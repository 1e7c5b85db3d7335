"""`thi serve`."""

import click

from thi_platform.hosting.control import ROLES
from thi_platform.hosting.processes import serve_process
from thi_platform.settings import load_settings


@click.command()
@click.argument("role", type=click.Choice(ROLES))
def serve(role: str) -> None:
    """Run Dagster's code server, daemon or web server in the foreground. All three must share THI_HOME."""
    serve_process(load_settings(), role)

"""`thi serve`."""

import click

from thi_platform.hosting.control import ROLES, WORKBENCH
from thi_platform.settings import load_settings


@click.command()
@click.argument("role", type=click.Choice(ROLES))
def serve(role: str) -> None:
    """Run one of the service's processes in the foreground. All must share THI_HOME.

    `code`, `daemon` and `web` are Dagster's, and `workbench` serves the engineers' pages.
    """
    if role == WORKBENCH:
        from thi_platform.web.workbench import serve_workbench

        serve_workbench(load_settings())
    else:
        from thi_platform.hosting.processes import serve_process

        serve_process(load_settings(), role)

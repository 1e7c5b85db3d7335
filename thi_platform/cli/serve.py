"""`thi serve`."""

import gc
import importlib

import click

from thi_platform.hosting.control import ROLES, WORKBENCH
from thi_platform.hosting.standby import stand_by
from thi_platform.settings import Settings, load_settings


def _stand_by(settings: Settings) -> None:
    from thi_platform.cli.main import main
    from thi_platform.pipeline.jobs import JOBS

    for module in ("thi_platform.cli.run", "thi_platform.cli.summary", "great_expectations"):
        importlib.import_module(module)
    JOBS.resolve_job_def("nightly")
    gc.freeze()
    stand_by(settings.home, lambda arguments: main(arguments, prog_name="thi"))


@click.command()
@click.argument("role", type=click.Choice(ROLES))
def serve(role: str) -> None:
    """Run one of the service's processes in the foreground. All must share THI_HOME.

    `code`, `daemon` and `web` are Dagster's, and `workbench` serves the engineers' pages.
    `standby` is optional, and makes `thi run` start sooner.
    """
    if role == "standby":
        _stand_by(load_settings())
    elif role == WORKBENCH:
        from thi_platform.web.workbench import serve_workbench

        serve_workbench(load_settings())
    else:
        from thi_platform.hosting.processes import serve_process

        serve_process(load_settings(), role)

"""`thi worker`: a Dask worker that can run scoring steps."""

import click

from thi_platform.errors import ThiError
from thi_platform.settings import load_settings


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("dask_options", nargs=-1, type=click.UNPROCESSED)
def worker(dask_options: tuple[str, ...]) -> None:
    """Score shards for the scheduler in THI_DASK_SCHEDULER. DASK_OPTIONS go to `dask worker`."""
    from importlib.util import find_spec

    settings = load_settings()
    if not settings.dask_scheduler or not find_spec("dagster_dask"):
        raise ThiError("A worker needs thi's `dask` extra, and the scheduler's address in THI_DASK_SCHEDULER.")

    from distributed.cli.dask_worker import main

    from thi_platform.hosting.instance import open_instance

    # Dagster runs one step at a time in a process. Inside a step, scoring has threads of its own.
    fixed = ["--nthreads=1", "--no-nanny", "--no-dashboard", "--memory-limit=0"]
    with open_instance(settings):
        main([settings.dask_scheduler, *fixed, *dask_options], prog_name="thi worker")

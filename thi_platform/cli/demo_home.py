"""The demo's own home, inside THI_HOME, so that simulated data never mixes with a user's."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import click

from thi_platform.settings import Settings, load_settings

IN_DEMO = "thi.demo"
# They would lead the demo to the user's database, ports or mailbox.
_NOT_INHERITED = (
    "THI_DATABASE_URL",
    "THI_DAGSTER_DATABASE_URL",
    "THI_DATABASE_PORT",
    "THI_UI_PORT",
    "THI_WORKBENCH_PORT",
    "THI_DIGEST_URLS",
)


def demo_settings(settings: Settings) -> Settings:
    return Settings(home=settings.home / "demo", postgres_bin=settings.postgres_bin)


@contextmanager
def _demo_environment() -> Iterator[None]:
    demo = demo_settings(load_settings())
    before = dict(os.environ)
    for name in _NOT_INHERITED:
        os.environ.pop(name, None)
    os.environ.update(THI_HOME=str(demo.home), THI_POSTGRES_BIN=demo.postgres_bin or "")
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)


def enter_demo_home() -> None:
    """Until the current command ends, `load_settings` and child processes find the demo's home."""
    click.get_current_context().meta[IN_DEMO] = True
    click.get_current_context().with_resource(_demo_environment())


demo_option = click.option(
    "--demo",
    is_flag=True,
    expose_value=False,
    callback=lambda context, option, chosen: enter_demo_home() if chosen else None,
    help="Use the simulated fleet of `thi demo`.",
)

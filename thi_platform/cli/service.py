"""`thi up` and `thi down`."""

import signal
from contextlib import suppress

import click

from thi_platform.cli.demo_home import IN_DEMO, demo_option, demo_settings
from thi_platform.errors import ThiError
from thi_platform.hosting.cluster import Cluster
from thi_platform.hosting.control import WORKBENCH, Service
from thi_platform.hosting.dagster_database import paused
from thi_platform.hosting.recipients import recipients
from thi_platform.hosting.timetable import time_zone
from thi_platform.private_files import private_folder
from thi_platform.settings import Settings, home_folder, load_settings
from thi_platform.workflows.accounts import demo_link, first_link
from thi_platform.workflows.health import pause_problems


def _check(settings: Settings) -> None:
    """Finds a wrong setting here, where its message is seen."""
    from thi_platform.hosting.instance import open_instance
    from thi_platform.pipeline.automation import schedules

    schedules(settings)
    if settings.digest_urls:
        recipients(settings)
    with open_instance(settings):
        pass


def _timetable(settings: Settings) -> str:
    off = paused(settings)

    def unless_paused(name: str, text: str) -> str:
        return "paused" if name in off else text

    lines = (
        f"Grading     {unless_paused('nightly_schedule', f'{settings.nightly_at} ({time_zone(settings)})')}",
        f"New files   {unless_paused('inbox', 'graded as they arrive')}",
        f"Retraining  {unless_paused('retraining_schedule', settings.retrain_at)}",
        *(f"{problem.level.name:<12}{problem.text}" for problem in pause_problems(off)),
    )
    return "\n".join(lines)


def _print_way_in(service: Service) -> None:
    """There is no default password."""
    if click.get_current_context().meta.get(IN_DEMO):
        click.echo(f"\nThis link signs you in to the demo, once:\n{service.link(demo_link(service.settings))}")
    elif secret := first_link(service.settings):
        click.echo(f"\nThis link makes the first account, an admin's. It works once:\n{service.link(secret)}")


@click.command()
@click.option(
    "--port", type=click.IntRange(1, 65_535), help="The Dagster UI's port. By default the first free one from 3000."
)
@click.option("--foreground", is_flag=True, help="Stay until interrupted and then stop everything, as systemd expects.")
@demo_option
def up(port: int | None, foreground: bool) -> None:
    """Start the database, the workbench, the Dagster UI, the schedules and the inbox sensor, in the background."""
    settings = load_settings()
    service = Service(settings)
    _check(settings)
    private_folder(settings.inbox)
    supervisor = service.start(port)
    if not supervisor:
        click.echo(f"thi is already up at {service.url(WORKBENCH)}. To apply new settings, run `thi down` first.")
        for problem in pause_problems(paused(settings)):
            click.echo(f"{problem.level.name}: {problem.text}")
        _print_way_in(service)
        raise SystemExit(int(foreground))
    click.echo(
        f"Workbench   {service.url(WORKBENCH)}\n"
        f"Dagster UI  {service.url()}\n"
        f"Inbox       {settings.inbox}\n"
        f"{_timetable(settings)}\n"
        f"Logs        {service.logs}\n"
        "`thi status` says how it is doing, and `thi down` stops it."
    )
    _print_way_in(service)
    if foreground:
        for number in (signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            supervisor.wait()
            if service.is_expected():
                raise ThiError(f"The service died. See {service.logs}.")
        service.stop()
        Cluster(settings).stop()


@click.command()
@demo_option
def down() -> None:
    """Stop the service and the private database, and the demo's too. A server in THI_DATABASE_URL is left alone."""
    # The settings are not read, so that a mistake in them cannot keep the service running.
    settings = Settings(home=home_folder())
    stopped = [
        f"Stopped the {name} in {each.home}."
        for each in (settings, demo_settings(settings))
        for name, part in (("service", Service(each)), ("database", Cluster(each)))
        if part.stop()
    ]
    click.echo("\n".join(stopped) or "Nothing was running.")

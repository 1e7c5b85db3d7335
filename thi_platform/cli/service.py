"""`thi up` and `thi down`."""

import signal
from contextlib import suppress

import click

from thi_platform.cli.demo_home import demo_option, demo_settings
from thi_platform.errors import ThiError
from thi_platform.hosting.cluster import Cluster
from thi_platform.hosting.control import Service
from thi_platform.private_files import private_folder
from thi_platform.settings import Settings, load_settings


def _check(settings: Settings) -> str:
    """Finds a wrong setting here, where its message is seen, and returns the schedules' time zone."""
    from thi_platform.hosting.instance import open_instance
    from thi_platform.pipeline.automation import schedules, time_zone
    from thi_platform.workflows.digest import destinations

    schedules(settings)
    if settings.digest_urls:
        destinations(settings)
    with open_instance(settings):
        return time_zone(settings)


@click.command()
@click.option("--port", type=click.IntRange(1, 65_535), help="The UI's port. By default the first free one from 3000.")
@click.option("--foreground", is_flag=True, help="Stay until interrupted and then stop everything, as systemd expects.")
@demo_option
def up(port: int | None, foreground: bool) -> None:
    """Start the database, the Dagster UI, the schedules and the inbox sensor, in the background."""
    settings = load_settings()
    service = Service(settings)
    zone = _check(settings)
    private_folder(settings.inbox)
    supervisor = service.start(port)
    if not supervisor:
        click.echo(f"thi is already up at {service.url()}. To apply new settings, run `thi down` first.")
        raise SystemExit(int(foreground))
    click.echo(
        f"UI          {service.url()}\n"
        f"Inbox       {settings.inbox}\n"
        f"Grading     {settings.nightly_at} ({zone}), and whenever a file arrives\n"
        f"Retraining  {settings.retrain_at}\n"
        f"Logs        {service.logs}\n"
        "`thi status` says how it is doing, and `thi down` stops it."
    )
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
    settings = load_settings()
    stopped = [
        f"Stopped the {name} in {each.home}."
        for each in (settings, demo_settings(settings))
        for name, part in (("service", Service(each)), ("database", Cluster(each)))
        if part.stop()
    ]
    click.echo("\n".join(stopped) or "Nothing was running.")

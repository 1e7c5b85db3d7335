"""What the `thi evaluate` commands have in common."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from thi_platform.cli.demo_home import demo_option
from thi_platform.cli.reading import with_profile
from thi_platform.cli.terminal import printable
from thi_platform.errors import ThiError
from thi_platform.private_files import private_folder, replacing
from thi_platform.settings import Settings

if TYPE_CHECKING:
    from thi_platform.domain.fleet import Fleet
    from thi_platform.intake.profile import Profile

_EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def evaluation_options(command: Callable[..., None]) -> Any:
    """Gives the command `files`, `profile`, `plots` and `as_json`."""
    for option in (
        with_profile,
        demo_option,
        click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON, and nothing else."),
        click.option(
            "--plots",
            type=click.Path(file_okay=False, path_type=Path),
            help="Folder for the plots.  [default: under THI_HOME/evaluations]",
        ),
        click.argument("files", nargs=-1, type=_EXISTING_FILE, metavar="[FILE]..."),
    ):
        command = option(command)
    return command


def labelled_fleet(settings: Settings, files: Sequence[Path], profile: "Profile", *labels: str) -> "Fleet":
    """The files' units, without touching the database. With no file, the database's units that have such a label."""
    if files:
        from thi_platform.intake.fleet_files import read_fleet_file

        return read_fleet_file(files, profile)

    from thi_platform.hosting.database import connect
    from thi_platform.store.fleet import labelled_unit_keys, read_fleet

    with connect(settings) as db:
        return read_fleet(db, settings.today(), labelled_unit_keys(db, *labels))


def plot_folder(settings: Settings, chosen: Path | None, name: str) -> Path:
    """Call it before the work, so that a folder that cannot be made costs no waiting."""
    return private_folder(chosen or settings.home / "evaluations" / name)


def save_plots(folder: Path, plots: Mapping[str, bytes]) -> list[str]:
    files = {folder / f"{name}.png": image for name, image in plots.items()}
    try:
        for file, image in files.items():
            with replacing(file) as stream:
                stream.write(image)
    except OSError as error:
        raise ThiError(f"Cannot write to {folder}: {error.strerror}. Choose another folder with --plots.") from None
    return list(map(str, files))


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """Shows the current step on standard error, if that is a terminal."""
    from rich.console import Console

    with Console(file=sys.stderr, markup=False).status("Reading") as status:
        yield lambda step: status.update(printable(step))

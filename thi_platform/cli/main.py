"""The entry point. A command's module is imported only when it runs, so that light commands start quickly."""

import atexit
import gc
import importlib

import click

from thi_platform.errors import NotFoundError, ThiError

# name: (module in this package, one-line help)
COMMANDS = {
    "demo": ("demo", "Grade a simulated fleet, kept apart from your own data."),
    "run": ("run", "Load files and the inbox, then grade the fleet and raise alerts."),
    "ingest": ("ingest", "Load files without grading, or show how they would be read."),
    "files": ("files", "List, export and withdraw loaded files."),
    "explain": ("explain", "Show one unit's grade and its reasons."),
    "alerts": ("alerts", "List, acknowledge and resolve alerts."),
    "work": ("work", "List the work that is due by station, and record it as done."),
    "record": ("record", "Record an engineer's decision: exclusions, maintenance, overrides, grades."),
    "plan": ("plan", "Choose what to replace, refurbish or treat within a budget."),
    "limits": ("limits", "Show the limits in force."),
    "costs": ("plan", "Show the costs in force."),
    "report": ("report", "Write the fleet report as static HTML."),
    "export": ("export", "Write the fleet, its alerts, the work list and the plan as an Excel workbook."),
    "sql": ("sql", "Run a read-only query and print CSV."),
    "connect": ("connect", "Print the analysts' read-only connection string."),
    "train": ("train", "Retrain the models now."),
    "models": ("models", "List, activate and roll back models."),
    "evaluate": ("evaluate", "Validate the models beside their baselines."),
    "up": ("service", "Start the database, the workbench, the Dagster UI and the scheduler."),
    "down": ("service", "Stop all that thi started."),
    "users": ("users", "Add, list and remove the accounts that can sign in."),
    "worker": ("worker", "Score part of a very large fleet on this machine."),
    "serve": ("serve", "Run one of the service's processes in the foreground, for containers."),
    "status": ("status", "Say whether the service is healthy, with an exit code for monitors."),
    "migrate": ("migrate", "Create or upgrade the database schema."),
    "backup": ("backup", "Write everything to one file."),
    "restore": ("backup", "Restore a backup into an empty home."),
}
# What was not found: where to look.
_ADVICE = {
    "unit": '`thi sql "SELECT unit_id FROM thi.units"` lists the units.',
    "run": "`thi run` makes it.",
    "station": '`thi sql "SELECT DISTINCT station FROM thi.units"` lists the stations.',
    "grade": "`thi run` grades it.",
    "alert": "`thi alerts` lists them.",
    "decision": "`thi record list` shows them.",
    "model": "`thi models` lists them.",
    "account": "`thi users list` shows them.",
    "plan": "`thi plan` lists them.",
    "file": "`thi files` lists them.",
}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name not in COMMANDS:
            return None
        return getattr(importlib.import_module(f"{__package__}.{COMMANDS[name][0]}"), name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except NotFoundError as error:
            raise click.ClickException(f"{error} {_ADVICE.get(error.thing, '')}".rstrip()) from error
        except ThiError as error:
            raise click.ClickException(str(error)) from error
        except UnicodeEncodeError as error:
            raise click.ClickException(
                f"{error.object[:80]!a} is not valid text. Check the terminal's encoding."
            ) from error
        except BrokenPipeError:
            raise
        except OSError as error:
            raise click.ClickException(str(error)) from error
        except Exception as error:
            from psycopg import OperationalError

            if isinstance(error, OperationalError):
                raise click.ClickException(
                    f"The database failed: {error}\nRun the command again once it works."
                ) from error
            raise


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="thi-platform")
def main() -> None:
    """Grade a fleet of oil-immersed power transformers."""
    # Our libraries make a million lasting objects as they load, which the collector would search again and again.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)

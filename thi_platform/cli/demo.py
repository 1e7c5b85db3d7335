"""`thi demo`: the main job on a simulated fleet, in a home of its own."""

import tempfile
from datetime import timedelta
from pathlib import Path

import click

from thi_platform.cli.demo_home import enter_demo_home
from thi_platform.settings import load_settings

_SEED = 7
_GRADED_SHARE = 0.6


@click.command()
@click.option("--units", type=click.IntRange(1, 100_000), default=240, show_default=True, help="For a new demo home.")
def demo(units: int) -> None:
    """Simulate a fleet, train the models on its graded records, and grade it.

    It lives in THI_HOME/demo, with a database of its own, and never mixes with your data.
    """
    enter_demo_home()
    from thi_platform.cli.launch import run_nightly, run_retraining
    from thi_platform.cli.summary import print_night
    from thi_platform.hosting.database import connect
    from thi_platform.simulation.components import simulate_components
    from thi_platform.simulation.fleet import simulate
    from thi_platform.simulation.untidy import Habits, holdings
    from thi_platform.store.fleet import count_samples

    settings = load_settings()
    today = settings.today()
    with connect(settings) as db:
        is_new = not count_samples(db, today, most=1)
    with tempfile.TemporaryDirectory() as folder:
        equipment, earlier, latest, monitors = (
            Path(folder, f"simulated-{name}.csv") for name in ("equipment", "history", "month", "monitors")
        )
        if is_new:
            tidy = simulate(units, _SEED, end=today, graded=min(_GRADED_SHARE, 300 / units))
            simulated = holdings(tidy, _SEED, today, Habits(untested=(), abandoned=0.04))
            month_ago = today - timedelta(days=30)
            is_recent = simulated.samples["sampled_on"].dt.date > month_ago
            simulated.units.to_csv(equipment, index=False)
            simulated.samples[~is_recent].to_csv(earlier, index=False)
            for rows, path in ((simulated.samples[is_recent], latest), (simulated.readings, monitors)):
                if len(rows):
                    rows.to_csv(path, index=False)
            components = simulate_components(simulated.units["unit_id"], _SEED, month_ago).write(Path(folder))
            click.echo(f"Loading and grading {units} simulated transformers, as of a month ago...")
            run_nightly(settings, [equipment, earlier, *components], as_of=month_ago)
        click.echo("Training the ageing and condition models on the graded records...")
        for training in run_retraining(settings):
            click.echo(f"  {training.kind}: {training.summary}")
        click.echo("Running tonight's job...")
        night = run_nightly(settings, [path for path in (latest, monitors) if path.exists()])
    print_night(settings, night, demo=True)

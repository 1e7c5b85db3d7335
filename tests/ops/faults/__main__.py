"""Disturbs thi at random moments, and checks that nothing is lost or seen half done.

    python -m tests.ops.faults [--kills 100] [--seed N] [night] [migration] [retraining] [workbench]

Each module says what must hold. Filling the disk mounts a small tmpfs, and so needs root.
"""

import json
import random
import secrets
import tempfile
from collections import Counter
from functools import cache
from pathlib import Path

import click

from tests.ops.faults import harness
from tests.ops.faults.harness import HELD, kill_database, kill_job, run_twice, stop_database
from tests.ops.faults.night import two_nights
from tests.ops.faults.upgrading import Migration, Retraining
from tests.ops.faults.workbench import Workbench

SCENES = ("night", "migration", "retraining", "workbench")
_HELD_SHARE = 0.15


def _plans(folder, scenes, kills, units):
    """For each scene: the pieces of work to draw from, and how often each fault is to strike."""
    few, migration = -(-kills // 10), cache(lambda: Migration(folder))
    nights = cache(lambda: two_nights(folder, units))
    if "night" in scenes:
        first, later = nights()
        others = [kill_database, stop_database, run_twice, *([harness.fill_disk] if harness.can_mount(folder) else [])]
        yield "night", [first, later, later, later], {kill_job: kills, **dict.fromkeys(others, few)}
    if "migration" in scenes:
        yield "migration", [migration()], dict.fromkeys([kill_job, kill_database, run_twice], few)
    if "retraining" in scenes:
        yield "retraining", [Retraining(folder, migration().after)], {kill_job: few, kill_database: -(-few // 3)}
    if "workbench" in scenes:
        yield "workbench", [Workbench(nights()[1])], {kill_job: few, kill_database: few}


@click.command()
@click.argument("scenes", nargs=-1, type=click.Choice(SCENES))
@click.option("--kills", default=100, show_default=True, help="Nights to kill. Other faults strike a tenth as often.")
@click.option("--units", default=60, show_default=True)
@click.option("--seed", type=int, default=lambda: secrets.randbelow(10**6))
def campaign(scenes, kills, units, seed):
    harness.PROCESSES.set_forkserver_preload([*harness.PRELOADED, "torch._dynamo"])
    rng, tally, reads = random.Random(seed), Counter(), 0
    with tempfile.TemporaryDirectory() as folder:
        for scene, works, counts in _plans(Path(folder), scenes or SCENES, kills, units):
            for fault, count in counts.items():
                struck = 0
                while struck < count:
                    work = rng.choice(works)
                    is_held = work.source and (not struck or rng.random() < _HELD_SHARE)
                    moment = HELD if is_held else round(rng.random(), 3)
                    click.echo(f"{scene}: {fault.__name__} at {moment}", nl=False)
                    reached, checked = work.trial(fault, moment)
                    click.echo(f": {reached}")
                    tally[f"{scene}, {fault.__name__}: {reached}"] += 1
                    reads += checked
                    # A kill that came too late tested nothing.
                    struck += fault is not kill_job or reached != "finished"
    click.echo(json.dumps({"seed": seed, "reads": reads, "trials passed": dict(sorted(tally.items()))}, indent=2))


if __name__ == "__main__":
    campaign()

"""`python -m benchmarks.run [NAME...]`: each benchmark beside its peer, as a Markdown table."""

import importlib
import inspect
import os
import secrets

import click

from benchmarks.fleets import Home

BENCHMARKS = ("sampling", "ingest", "inbox", "one_file", "night", "monitors", "components", "risk", "scale")


def _seconds(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:,.{1 if seconds < 100 else 0}f} s"


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(BENCHMARKS))
@click.option("--seed", type=int, default=lambda: secrets.randbelow(1_000_000), help="[default: a fresh one]")
@click.option("--units", type=int, help="The size of the fleet, for those that can take another.")
@click.option("--cpu", is_flag=True, help="Time commands by processor time, PostgreSQL's included, on a busy machine.")
def main(names: tuple[str, ...], seed: int, units: int | None, cpu: bool) -> None:
    Home.by_cpu_time = cpu
    click.echo(f"Seed {seed}, {os.cpu_count()} cores. The ratio is the peer's time over thi's.\n")
    click.echo("| Work | thi | Peer | Its time | Ratio | Target | Note |\n|---|---|---|---|---|---|---|")
    for name in names or BENCHMARKS:
        run = importlib.import_module(f"benchmarks.{name}").run
        for row in run(seed, units) if units and "units" in inspect.signature(run).parameters else run(seed):
            ours, theirs, target = row["ours_seconds"], row["peer_seconds"], row["target"]
            verdict = "" if target is None else f"{target}{'' if theirs / ours >= target else ', **missed**'}"
            ratio = f"{theirs / ours:,.{2 if theirs < 2 * ours else 1}f}"
            cells = (row["work"], _seconds(ours), row["peer"], _seconds(theirs), ratio, verdict, row["note"])
            click.echo(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()

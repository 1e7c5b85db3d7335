"""The part of `thi explain` that shows tap changers, bushings and windings."""

import click

from thi_platform.cli.terminal import paragraph, table
from thi_platform.domain.measurements import CATALOGUE, FAULT_GASES
from thi_platform.store.components import ComponentDossier
from thi_platform.store.units import Row

_SISTERS = {"c2h4_percentile": "ethylene", "c2h2_percentile": "acetylene", "ratio_percentile": "C2H4/C2H2"}


def print_components(found: ComponentDossier) -> None:
    if len(found.health) < 2:
        return
    click.secho("\nComponents", bold=True)
    about = {row["component"]: _about(row) for row in found.tap_changers}
    lines = (
        (row["component"], row["grade"] or "none", row["last_tested_on"] or "never", about.get(row["component"], ""))
        for row in found.health
    )
    table(("Component", "Grade", "Last tested", ""), lines, "  ")
    for row in found.tap_changers:
        if ranks := [f"{row[name]}% have less {gas}" for name, gas in _SISTERS.items() if row.get(name) is not None]:
            verdict = "It stands out from them." if row["stands_out"] else "It is much like them."
            paragraph(f"Of the {row['component']}'s {row['sisters']} sisters, {', '.join(ranks)}. {verdict}", "  ")
    if found.gas_samples:
        click.secho("\nTheir newest gas samples, in ppm", bold=True)
        samples = (
            (
                row["component"],
                row["sampled_on"],
                *("-" if row[gas] is None else f"{row[gas]:.10g}" for gas in FAULT_GASES),
            )
            for row in found.gas_samples
        )
        table(("Component", "Date", *(CATALOGUE[gas].title for gas in FAULT_GASES)), samples, "  ")


def _about(row: Row) -> str:
    level = row["gas_level"] and f"gas level {row['gas_level']} of 4"
    return ", ".join(
        filter(
            None, (row["type"] and f"{row['type']} type", row["model"], level, row["fault"] and f"zone {row['fault']}")
        )
    )

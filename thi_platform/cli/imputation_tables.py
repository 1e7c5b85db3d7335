"""The figures of `thi evaluate imputation`, as tables for the terminal."""

from math import isnan
from typing import Any

import click

from thi_platform.cli.terminal import counted, paragraph, table
from thi_platform.domain.measurements import CATALOGUE

Figures = dict[str, Any]


def print_figures(figures: Figures) -> None:
    chosen = f" (chosen at random from {figures['units_available']:,})" * (
        figures["units"] < figures["units_available"]
    )
    split = f"{figures['folds']} folds by unit" if figures["folds"] else "imputers trained on the other fleet"
    paragraph(
        f"{counted(figures['units'], 'unit')}{chosen} with {counted(figures['samples'], 'sample')}; {split}; "
        f"{counted(len(figures['seeds']), 'seed')}. Each sample takes its turn as a unit's newest."
    )
    if figures["values"]:
        _print_values(figures["values"])
    if figures["grades"]:
        _print_grades(figures["grades"], figures["failure_cases"])
    if figures["classifiers"]:
        _print_classifiers(figures["classifiers"])


def _print_values(values: Figures) -> None:
    first = next(iter(values.values()))

    def error(scenario: Figures, title: str) -> str:
        below = scenario["thi_below"].get(title)
        return f"{scenario['error'][title]:.3f}" + (f" ({_percent(-below['mean'], '+.0%')})" if below else "")

    _section(
        "Mean absolute error in standard deviations of the log value (and thi's, relative to that row's)",
        ["hidden", *values],
        [[title, *(error(scenario, title) for scenario in values.values())] for title in first["error"]],
    )
    rows = [["all", *map(_coverage, values.values())]]
    rows.append(["gas above Table 1", *(_coverage(scenario["above_table_1"]) for scenario in values.values())])
    for name in first["by_measurement"]:
        parts = [scenario["by_measurement"].get(name) for scenario in values.values()]
        rows.append([CATALOGUE[name].title, *map(_coverage, parts)])
        if any(part and part["above_table_1"]["hidden_values"] for part in parts):
            rows.append(["  above Table 1", *(_coverage(part and part["above_table_1"]) for part in parts)])
    _section("Hidden values inside thi's 90% interval", ["hidden", *values], rows)


def _print_grades(grades: Figures, failure_cases: Figures) -> None:
    def section(heading: str, scenarios: Figures, cell: Any) -> None:
        titles = next(iter(scenarios.values()))
        rows = [[title, *(cell(scenario[title]) for scenario in scenarios.values())] for title in titles]
        _section(heading, ["hidden", *scenarios], rows)

    section(
        "Final grade unchanged by hiding (and made too good)",
        grades,
        lambda f: f"{_percent(f['agreement'])} ({_percent(f['too_good'])})",
    )
    section(
        "Grades of 4 or 5 that were missed (and false ones)",
        grades,
        lambda f: f"{f['missed']:,} of {f['high_risk']:,} ({f['false_high_risk']:,})",
    )
    if failure_cases:
        section(
            "Grades of 4 or 5 that survive the loss of these gases (and false ones)",
            failure_cases,
            lambda f: f"{f['high_risk'] - f['missed']:,} of {f['high_risk']:,} ({f['false_high_risk']:,})",
        )


def _print_classifiers(figures: Figures) -> None:
    _section(
        f"Labels predicted after imputation: {figures['records']:,} records, {figures['repeats']} splits of "
        f"leave-{figures['leave_out']}-out; the commonest grade is {figures['commonest_grade_share']:.1%}",
        ["", "cells hidden", *(f"{rate:.0%}" for rate in figures["rates"])],
        [
            [kind, title, *map(_percent, accuracy)]
            for kind, curves in figures["accuracy"].items()
            for title, accuracy in curves.items()
        ],
    )


def _section(heading: str, header: list[str], rows: list[list[str]]) -> None:
    click.secho(f"\n{heading}", bold=True)
    # The empty last column keeps figures from being wrapped.
    table([*header, ""], [[*row, ""] for row in rows], indent="  ")


def _coverage(figures: Figures | None) -> str:
    return f"{figures['coverage']:.1%} of {figures['hidden_values']:,}" if figures and figures["hidden_values"] else "-"


def _percent(share: float, style: str = ".1%") -> str:
    return "-" if isnan(share) else format(share, style)

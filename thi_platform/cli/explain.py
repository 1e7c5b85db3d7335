"""`thi explain`."""

import click

from thi_platform.cli.alerts import print_alert
from thi_platform.cli.demo_home import demo_option
from thi_platform.cli.explain_components import print_components
from thi_platform.cli.explain_risk import print_risk
from thi_platform.cli.record import print_decisions
from thi_platform.cli.terminal import paragraph, printable, table
from thi_platform.cli.work import print_task
from thi_platform.domain.grades import GRADE_NAMES, PROBABILITY_COLUMNS
from thi_platform.domain.measurements import CATALOGUE, NAMES, VERDICTS
from thi_platform.domain.parts import FAILURE_MODES
from thi_platform.hosting.database import connect
from thi_platform.settings import load_settings
from thi_platform.standards.faults import FAULTS
from thi_platform.store.components import read_components
from thi_platform.store.units import GASES_SHOWN, Dossier, Row, read_dossier
from thi_platform.text import one_line
from thi_platform.wording.missing import tests_to_name
from thi_platform.wording.outlook import outlook_facts

_BAR = 30
_OIL_TESTS = {
    "breakdown": "breakdown",
    "water": "water",
    "acidity": "acidity",
    "loss": "dissipation factor",
    "ift": "interfacial tension",
}


@click.command()
@demo_option
@click.argument("unit_id", metavar="UNIT")
@click.option("--risk", "every_step", is_flag=True, help="Also show every input and factor of its CNAIM calculation.")
def explain(unit_id: str, every_step: bool) -> None:
    """Show a unit's grade, the reasons for it, and the values behind it."""
    with connect(load_settings()) as db:
        dossier, components = read_dossier(db, unit_id), read_components(db, unit_id)
    _print_grade(dossier)
    if dossier.issues:
        _print_issues(dossier.issues, dossier.health["data_issues"])
    if dossier.findings:
        _heading("Limits exceeded")
        for finding in dossier.findings:
            paragraph(finding["text"], f"  floor {finding['floor']}  ")
    print_components(components)
    _print_diagnostics(dossier.diagnostics)
    if dossier.inputs:
        _heading("Values")
        inputs = sorted(dossier.inputs, key=lambda row: NAMES.index(row["measurement"]))
        table(("Measurement", "Value", "Source"), (_input(row, dossier.diagnostics) for row in inputs), "  ")
    if len(dossier.gas_samples) > 1:
        _heading("Newest gas samples, in ppm")
        table(("Date", *(CATALOGUE[gas].title for gas in GASES_SHOWN), ""), map(_gas_sample, dossier.gas_samples), "  ")
    if dossier.alerts:
        _heading("Open alerts")
        for alert in dossier.alerts:
            print_alert(alert, "  ")
    if dossier.outlook:
        _heading("Outlook, which never changes a grade")
        _facts(outlook_facts(dossier.outlook))
    if dossier.tasks:
        _heading("Work")
        for task in dossier.tasks:
            print_task(task, "  ")
    if dossier.decisions:
        _heading("Decisions")
        print_decisions(dossier.decisions, "  ")
    print_risk(load_settings(), unit_id, every_step)
    _heading("History")
    changes = ((h["as_of"], h["grade"] or "none", f"{h['health_index']:.2f}", h["cause"]) for h in dossier.history)
    table(("As of", "Grade", "Index", "Cause"), changes, "  ")


def _heading(text: str) -> None:
    click.secho(f"\n{text}", bold=True)


def _facts(facts: dict[str, object]) -> None:
    for label, text in facts.items():
        if text:
            paragraph(text, f"  {label:16}")


def _listed(*parts: object, separator: str = ", ") -> str:
    return separator.join(str(part) for part in parts if part)


def _print_grade(dossier: Dossier) -> None:
    unit = dossier.health
    grade = f"grade {unit['grade']}, {unit['grade_label'].replace('_', ' ')}" if unit["grade"] else "not graded"
    click.secho(f"{printable(unit['unit_id'])}: {grade}", bold=True)
    built = unit["year_built"] and f"built {unit['year_built']}"
    rating = unit["rated_kv"] and f"{unit['rated_kv']:g} kV"
    service = "assumed in service" if unit["in_service_assumed"] else not unit["in_service"] and "out of service"
    paragraph(_listed(unit["station"], unit["maker"], rating, built, service, f"as of {unit['as_of']}"))
    if dossier.is_outdated:
        paragraph("Samples or decisions have arrived since this grade. They take effect at the next run.")
    click.echo()
    interval = f"{unit['health_index_low']:.2f} to {unit['health_index_high']:.2f}"
    missing = tests_to_name(
        unit["next_test"], [row["measurement"] for row in dossier.inputs if row["source"] == "imputed"]
    )
    sources = {"limits": "limits_grade", "ageing model": "ageing_grade", "condition model": "condition_grade"}
    _facts(
        {
            "Why": unit["reason"],
            "Do": unit["action"],
            "Graded by": _listed(*(unit[column] and f"{name} {unit[column]}" for name, column in sources.items())),
            "Model's drivers": unit["drivers"],
            "Unfamiliar": unit["unfamiliar_inputs"] and f"{unit['unfamiliar_inputs']}: outside the models' training",
            "Health index": unit["grade"] and f"{unit['health_index']:.2f} (90%: {interval}), from 0 (best) to 1",
            "Evidence": _listed(unit["evidence"], unit["next_test"] and f"test next: {unit['next_test']}")
            + (f", to include {missing}" if missing else ""),
            "Versions": _listed(
                f"limits {unit['limits_version']}",
                f"model {unit['model_id']}",
                unit["condition_model_id"] and f"condition model {unit['condition_model_id']}",
                f"run {unit['run_id']}",
            ),
        }
    )
    if unit["computed_grade"]:
        _heading("Probability of each grade" + " before the override" * unit["overridden"])
        for number, (label, column) in enumerate(zip(GRADE_NAMES, PROBABILITY_COLUMNS, strict=True), 1):
            bar = "#" * round(unit[column] * _BAR)
            click.echo(f"  {number} {label.replace('_', ' '):10}{unit[column]:>7.1%}  {bar}".rstrip())


def _print_issues(issues: list[Row], count: int) -> None:
    _heading("Check these in the files, since the grade may lack a result")
    for issue in issues:
        row = issue["source_row"] and f"row {issue['source_row']}"
        place = _listed(issue["source_file"], issue["source_sheet"], row, issue["source_column"])
        paragraph(one_line(_listed(place, issue["raw_text"], separator=" = ")) + f": {issue['cause']}", "  ")
    if count > len(issues):
        paragraph(f"thi.data_issues has {count - len(issues):,} more.", "  ")


def _print_diagnostics(found: Row) -> None:
    if found["components"]:
        _heading("These point to")
        table(
            ("Component", "Failure modes"),
            ((part, FAILURE_MODES[part]) for part in found["components"].split(", ")),
            "  ",
        )

    def labelled(column: str, template: str) -> str | None:
        return None if found[column] is None else template.format(found[column])

    def zone(column: str) -> str | None:
        return found[column] and f"{found[column]}, {FAULTS[found[column]]}"

    tables = (labelled(f"above_table{table}", f"above Table {table}: {{}}") for table in range(1, 5))
    tests = (labelled(f"{test}_class", f"{title} {{}}") for test, title in _OIL_TESTS.items())
    waiting = found["rise_unconfirmed"] and "a rise awaits confirmation"
    limits = _listed(found["preservation"], labelled("o2_n2_ratio", "O2/N2 {:.3g}"), labelled("age_band", "age {}"))
    facts: dict[str, object] = {
        "DGA status": _listed(labelled("dga_status", "{} of 3"), waiting, *tables, separator="; "),
        "Gas limits": limits,
        "TDCG": _listed(labelled("tdcg_ppm", "{:.0f} ppm"), labelled("tdcg_condition", "condition {}")),
        "Duval triangle": zone("duval_triangle"),
        "Duval pentagon": zone("duval_pentagon"),
        "Ratios": _listed(labelled("co2_co_ratio", "CO2/CO {:.1f}"), labelled("c2h2_h2_ratio", "C2H2/H2 {:.2f}")),
        "Gas factor": _listed(
            labelled("gas_factor", "{:.2f}"), labelled("gas_factor_grade", "which would be grade {}")
        ),
        "Oil": found["oil_class"]
        and f"{found['oil_class']} ({_listed(*tests)}), by the limits for {found['voltage_class']}",
        "Paper": _listed(labelled("dp", "DP {}"), labelled("worst_furan_ppm", "from the worst furan, {:g} ppm")),
        "Electrical": found["electrical_class"],
        "Inspection": found["inspection_class"],
    }
    if any(facts.values()):
        _heading("Diagnostics, from measured values only")
        _facts(facts)


def _gas_sample(row: Row) -> tuple[str, ...]:
    values = ("-" if row[gas] is None else f"{row[gas]:.10g}" for gas in GASES_SHOWN)
    return row["sampled_on"], *values, "excluded" * row["excluded"]


def _input(row: Row, diagnostics: Row) -> tuple[str, str, str]:
    entry = CATALOGUE[row["measurement"]]

    def shown(value: float, figures: int = 8) -> str:
        return VERDICTS[round(value)] if entry.is_verdict else f"{float(f'{value:.{figures}g}'):.10g}"

    unit = "" if entry.is_verdict else entry.unit
    if row["source"] == "measured":
        rate = diagnostics.get(f"{entry.name}_year")
        trend = "" if rate is None else f", {rate:+.1f} ppm a year"
        return entry.title, f"{shown(row['value'])} {unit}", f"measured {row['last_measured_on']}{trend}"
    source = row["source"]
    if row["source"] == "imputed" and row["low"] < row["high"]:
        source += f", 90% from {shown(row['low'], 2)} to {shown(row['high'], 2)}"
    if row["last_measured_on"] and row["source"] != "derived":
        source += f"; was {shown(row['last_measured_value'])} on {row['last_measured_on']}"
    figures = 2 if row["source"] == "imputed" else 6 if entry.name == "tdcg_ppm" else 3
    return entry.title, f"{shown(row['value'], figures)} {unit}", source

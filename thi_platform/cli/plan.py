"""`thi plan` and `thi costs`."""

import click
from click.core import ParameterSource

from thi_platform.cli.demo_home import demo_option
from thi_platform.cli.people import ID, who_option
from thi_platform.cli.terminal import counted, paragraph, printable, table
from thi_platform.hosting.database import connect
from thi_platform.planning.costs import DEFAULTS_FILE, ClassCosts, load_costs
from thi_platform.settings import load_settings
from thi_platform.store.plans import STRATEGIES, StoredPlan, list_plans, read_plan
from thi_platform.wording.money import money, read_amount

_LEFT_OUT_SHOWN = 10


@click.command()
@demo_option
@click.option("--budget", metavar="AMOUNT", help="For each year, such as 2500000 or 2.5M. This makes a new plan.")
@click.option("--years", default=10, show_default=True, help="How many years to plan.")
@click.option("--must", metavar="UNIT", multiple=True, help="A unit that must be touched. May be repeated.")
@click.option("--must-not", metavar="UNIT", multiple=True, help="A unit to leave alone. May be repeated.")
@click.option("--name", default="", help="What to call the plan.")
@click.option("--show", type=ID, metavar="NUMBER", help="Show an earlier plan.")
@click.option("--limit", default=50, show_default=True, type=click.IntRange(1, 10**7), help="List at most this many.")
@who_option
def plan(
    budget: str | None,
    years: int,
    must: tuple[str, ...],
    must_not: tuple[str, ...],
    name: str,
    show: int | None,
    limit: int,
    who: str,
) -> None:
    """Choose what to replace, refurbish or treat in each year. With no options, list the plans made so far."""
    settings, source = load_settings(), click.get_current_context().get_parameter_source
    if budget is not None and show:
        raise click.UsageError("Give --budget for a new plan or --show for an earlier one, not both.")
    if budget is None and (must or must_not or name or source("years") is not ParameterSource.DEFAULT):
        raise click.UsageError("A new plan needs --budget.")
    if budget is not None:
        amount = read_amount(budget)
        # SciPy and pandas are needed only to make one.
        from thi_platform.workflows.planning import make_plan

        show = make_plan(settings, amount, years, who, name=name, must=must, must_not=must_not)
    with connect(settings) as db:
        if show:
            _print_plan(read_plan(db, show, limit))
            if budget is not None:
                from thi_platform.web.report import write_report

                page = printable(write_report(settings))
                click.echo(f"\nIt is in thi.replacement_plan, and on the Risk page of {page}")
        elif made := list_plans(db, limit):
            table(
                ("Plan", "Grades of", "Budget a year", "Years", "Cost", "Risk removed", "By", "Name"),
                (
                    (p["plan_id"], p["as_of"], money(p["budget"], p["currency"]), p["years"], f"{p['cost']:,.0f}",
                     f"{p['risk_removed']:,.0f}", p["who"], p["name"])
                    for p in made
                ),
            )  # fmt: skip
        else:
            click.echo("No plan has been made. `thi plan --budget AMOUNT` makes one.")


def _print_plan(stored: StoredPlan) -> None:
    made, currency = stored.plan, stored.plan["currency"]
    title = f"Plan {made['plan_id']}" + (f" ({made['name']})" if made["name"] else "")
    summary = f"{title}: {money(made['budget'], currency)} a year for {counted(made['years'], 'year')}, "
    summary += f"on the grades of {made['as_of']}."
    if stored.unit_count:
        summary += f" It spends {money(made['cost'], currency)} on {counted(stored.unit_count, 'unit')}, and removes "
        summary += f"{money(made['risk_removed'], currency)} of modelled risk, discounted over 31 years."
    if made["bound"]:
        summary += f" That is {made['risk_removed'] / made['bound']:.1%} of the solver's bound on any plan."
    if stored.unit_count:
        before, after = (sum(stored.of_strategy(each, "fleet_risk")) for each in ("do nothing", "plan"))
        summary += f" Within its own years it removes {money(before - after, currency)} of {money(before, currency)}, "
        summary += "undiscounted; the rest assumes that the work lasts, and that nothing else would ever be done."
    paragraph(f"{summary} {made['note']}")
    if stored.units:
        _heading("The work", len(stored.units), stored.unit_count, "plan_units")
        lines = ((u["year"], u["unit_id"], u["action"], f"{u['cost']:,.0f}", u["why"]) for u in stored.units)
        table(("Year", "Unit", "Action", "Cost", "Why"), lines, "  ")
    if left_out := stored.left_out[:_LEFT_OUT_SHOWN]:
        _heading("In a poor state, and left out", len(left_out), stored.left_out_count, "plan_left_out")
        reasons = ((u["unit_id"], f"{u['risk_per_year']:,.0f}", u["why"]) for u in left_out)
        table(("Unit", "Risk a year", "Why"), reasons, "  ")

    click.echo(f"\nThe fleet's risk in each year, {currency}")
    columns = [*(stored.of_strategy(each, "fleet_risk") for each in STRATEGIES), stored.of_strategy("plan", "cost")]
    totals = [*(sum(stored.of_strategy(each, "risk_removed")) for each in STRATEGIES), made["cost"]]
    by_year = [*zip(stored.of_strategy("plan", "year"), *columns, strict=True), ("Removed", *totals)]
    years = ((label, *(f"{amount:,.0f}" for amount in amounts)) for label, *amounts in by_year)
    table(("Year", *map(str.capitalize, STRATEGIES), "Plan's cost"), years, "  ")

    click.echo(f"\nRisk against budget, {currency}")
    budgets = ([f"{row[name]:,.0f}" for name in ("budget", "risk_removed", "fleet_risk")] for row in stored.budgets)
    table(("Budget a year", "Risk removed", "Risk in the last year"), budgets, "  ")


def _heading(title: str, shown: int, count: int, view: str) -> None:
    click.echo(f"\n{title}" + (f" (the first {shown:,} of {count:,}; thi.{view} has all)" if shown < count else ""))


@click.command()
@demo_option
@click.option("--defaults", is_flag=True, help="Print the file of default costs, which explains how to change them.")
def costs(defaults: bool) -> None:
    """Check your costs file, and show the costs in force."""
    if defaults:
        click.echo(DEFAULTS_FILE.read_text(encoding="utf-8"), nl=False)
        return
    file = load_settings().costs_file
    loaded, amounts = load_costs(file), ClassCosts.__struct_fields__
    by_class = zip(loaded.classes, *map(loaded.by_class, amounts), strict=True)
    lines = ((name, *(f"{figure:,.0f}" for figure in figures)) for name, *figures in by_class)
    table(("Class", *map(str.capitalize, amounts)), lines)
    click.echo()
    paragraph(
        f"Amounts are in {loaded.currency}. The discount rate is {loaded.discount_rate:.2%}, and major failures "
        f"average {loaded.base_rate:.2%} a year. Treating the oil costs {loaded.work.oil:.1%} of a new unit, bushings "
        f"{loaded.work.bushings:.1%} and a tap changer {loaded.work.tap_changer:.1%}."
    )
    paragraph(f"To change them, write {file}. `thi costs --defaults` shows how.")

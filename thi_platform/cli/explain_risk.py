"""The part of `thi explain` that shows a unit's risk, from the published figures."""

import click

from thi_platform.cli.terminal import paragraph, table
from thi_platform.hosting.database import connect
from thi_platform.settings import Settings
from thi_platform.store.plans import read_unit_risk
from thi_platform.store.units import Row
from thi_platform.wording.assumed import briefly
from thi_platform.wording.money import money

_PARTS = ("financial", "safety", "environmental", "network")


def print_risk(settings: Settings, unit_id: str, every_step: bool) -> None:
    with connect(settings) as db:
        risk, job = read_unit_risk(db, unit_id)
    if not risk:
        return
    click.secho(f"\nRisk in {risk['year']}, by CNAIM v2.1's tables for {risk['cnaim_class'][:-2]} kV", bold=True)
    assumed = risk["assumed"] if every_step else briefly(risk["assumed"])
    steps = [*_score(risk), *_money(risk), ("Assumed", assumed or "nothing")]
    if job:
        steps.append((f"Plan {job['plan_id']}", f"In {job['year']}, for {job['cost']:,.0f}. {job['why']}"))
    table(("Step", "Result"), steps, "  ")
    if every_step:
        # Only this needs NumPy and pandas.
        from thi_platform.cli.audit import print_audit

        print_audit(settings, unit_id)
    else:
        paragraph("`thi explain UNIT --risk` shows every input and factor.", "  ")


def _score(risk: Row) -> list[tuple[str, str]]:
    if risk["cnaim_score"] is None:
        return [("CNAIM score", "None, since its age is unknown. Give year_built in an equipment list.")]
    tap = risk["tap_changer_score"]
    return [
        ("Age score", "0.5 x 11^({age_years:.4g} years / {expected_life_years:.2f} expected), at most 5.5 = "
         "{initial_score:.3f}".format(**risk)),
        ("Main transformer", "{initial_score:.3f} x {condition_factor:.3f} for condition, at most 10 and at least "
         "{collar:.3f} = {main_score:.3f}".format(**risk)),
        ("Tap changer", "not scored" if tap is None else f"{tap:.3f}"),
        ("CNAIM score", "{cnaim_score:.3f}, band {cnaim_band}".format(**risk)),
        ("CNAIM probability", "{cnaim_pof:.3%} a year, counting minor failures".format(**risk)),
    ]  # fmt: skip


def _money(risk: Row) -> list[tuple[str, str]]:
    def amount(column: str) -> str:
        return money(risk[column], risk["currency"])

    parts = " + ".join(f"{risk[f'{part}_consequence']:,.0f} {part}" for part in _PARTS)
    steps = [("Consequence", f"{parts} = {amount('consequence')}, criticality {risk['cnaim_criticality']}")]
    if risk["cnaim_risk"] is not None:
        steps.append(("CNAIM risk", f"{amount('cnaim_risk')} a year"))
    if risk["risk_score"] > (risk["cnaim_score"] or 0.5):
        steps.append(("Raised score", f"{risk['risk_score']:.3f}, the least that its grade and results allow"))
    idle = "" if risk["in_service"] else ", since it is out of service"
    return [
        *steps,
        ("Money at risk", f"{amount('risk_per_year')} a year{idle}. A new unit costs {amount('replacement_cost')}."),
        ("Major failure", f"{risk['p_major_failure']:.2%} a year: an estimate, scaled to the base rate"),
    ]

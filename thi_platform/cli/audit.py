"""`thi explain --risk`: every input and factor of one unit's CNAIM calculation, with Ofgem's references."""

import math
from collections.abc import Iterator

import click

from thi_platform.cli.terminal import table
from thi_platform.domain.fleet import Floats, to_dates
from thi_platform.domain.measurements import FAULT_GASES
from thi_platform.domain.nameplate import NAMEPLATE
from thi_platform.planning.cnaim import curve, inspection
from thi_platform.planning.cnaim.health import Health, has_tap_changer
from thi_platform.planning.cnaim.oil import OIL_TESTS, oil_score
from thi_platform.planning.cnaim.terms import Inputs
from thi_platform.planning.risk import Risk
from thi_platform.settings import Settings
from thi_platform.workflows.risk import audit

Step = tuple[str, str, str, str]
_HEADER = ("Step", "Result", "Ofgem", "From")
_FORECAST_YEARS = 10
# The inputs behind each step.
_MAIN = {
    "duty": ("peak_load_pct",),
    "observed": tuple(inspection.OBSERVED),
    "measured": tuple(inspection.MEASURED),
    "oil": (*OIL_TESTS, "oil_score"),
    "gas": (*FAULT_GASES, "gas_score", "previous_gas_score"),
    "furan": ("furan_ppm",),
    "reliability": ("reliability_factor", "reliability_collar"),
}
_TAP = {
    "duty": ("taps_per_day",),
    "observed": tuple(inspection.TAP_OBSERVED),
    "measured": tuple(inspection.TAP_MEASURED),
    "oil": tuple(f"tap_{name}" for name in _MAIN["oil"]),
    "reliability": ("tap_reliability_factor", "tap_reliability_collar"),
}
_CONSEQUENCES = {
    "financial": ("T219-221", "rated_mva", "secondary_kv", "dual_secondary", "replacement_cost", "access"),
    "safety": ("T225", "type_risk", "location_risk"),
    "environmental": ("T230-231", "rated_mva", "watercourse_m", "bunded"),
    "network": ("T18, T235", "load_at_risk_mva", "network_secure", "customers", "kva_per_customer"),
}


def print_audit(settings: Settings, unit_id: str) -> None:
    risk = audit(settings, unit_id)
    inputs = risk.inputs.changed(oil_score=oil_score(risk.inputs), tap_oil_score=oil_score(risk.inputs, "tap_"))
    sections = {"Main transformer": _health(risk.main, inputs, _MAIN)}
    if has_tap_changer(inputs)[0]:
        sections["Tap changer"] = _health(risk.tap, inputs, _TAP)
    sections[f"Probability and consequence, in {risk.costs.currency}"] = _risk(risk)
    for title, steps in sections.items():
        click.secho(f"\n{title}", bold=True)
        table(_HEADER, steps, "  ")


def _figure(value: Floats) -> str:
    return "unknown" if math.isnan(value[0]) else f"{value[0]:,.7g}"


def _given(inputs: Inputs, *names: str) -> str:
    def shown(name: str) -> str:
        item, day = NAMEPLATE.get(name), inputs["gas_day" if name == "gas_score" else f"{name}_day"]
        words = list(item.choices) if item and item.kind == "choice" else ["no", "yes"]
        value = words[int(inputs[name][0])] if item and item.kind in ("choice", "flag") else f"{inputs[name][0]:.8g}"
        return f"{name} {value}" + ("" if math.isnan(day[0]) else f" ({to_dates(day)[0]})")

    return ", ".join(shown(name) for name in names if not inputs.lacks(name)[0]) or "no data"


def _health(health: Health, inputs: Inputs, sources: dict[str, tuple[str, ...]]) -> Iterator[Step]:
    site = _given(inputs, "indoor", "coast_km", "altitude_m", "corrosion_category")
    yield "Age", _figure(health.age), "", "whole years since it was built or renewed"
    yield "Normal life", _figure(health.normal_life), "T20", ""
    yield "Location factor", _figure(health.location), "T22-26", site
    yield "Duty factor", _figure(health.duty), "T33-34", _given(inputs, *sources["duty"])
    yield "Expected life", _figure(health.expected_life), "EQ 4", "normal life / (location x duty)"
    yield "Ageing rate B1", _figure(health.rate), "EQ 5", "ln(11) / expected life"
    yield "Initial score", _figure(health.initial_score), "EQ 6", "0.5 exp(B1 x age), at most 5.5"
    for name, modifier in (health.modifiers | {"reliability": health.reliability}).items():
        result = f"x {_figure(modifier.factor)}, collar {_figure(modifier.collar)}"
        yield name.capitalize(), result, "", _given(inputs, *sources[name])
    rule = f"all but reliability: the largest factor, plus the excess of up to {health.most_factors - 1} more / 1.5"
    if all(modifier.factor[0] <= 1 for modifier in health.modifiers.values()):
        rule = "all but reliability: the lowest factor, plus (the second lowest - 1) / 1.5"
    yield "Health factor", _figure(health.condition.factor), "T10-11", rule
    rule = f"initial score x health factor x reliability, at most 10 and at least {_figure(health.collar)}"
    yield "Score", _figure(health.score), "EQ 7-9", rule
    if not math.isnan(health.score[0]):
        rate = curve.forecast_rate(health.score, health.rate, health.age)
        yield "Forecast rate B2", _figure(rate), "EQ 10-11", "ln(score / 0.5) / age, at most 2 x B1"
        yield "Ageing reduction r", _figure(curve.ageing_reduction(health.score)), "T216", ""
        ahead = _figure(health.path.after([_FORECAST_YEARS])[:, 0])
        yield f"In {_FORECAST_YEARS} years", ahead, "EQ 12", "score x exp(B2 x years / r), at most 15"


def _risk(risk: Risk) -> Iterator[Step]:
    probability = risk.k * curve.failure_curve(risk.cnaim_score)
    rule = f"{risk.k[0]:f} x (1 + y + y^2/2 + y^3/6), with y = {curve.STEEPNESS} x max(score, {curve.FLAT_UP_TO})"
    yield "CNAIM score", _figure(risk.cnaim_score), "6.2", "the worse component's"
    yield "Probability", _figure(probability), "EQ 3, T21", rule
    for part, (reference, *names) in _CONSEQUENCES.items():
        factors = " x ".join(f"{_figure(factor)} ({name})" for name, factor in risk.factors[part].items())
        working = f"{_figure(risk.reference(part))} x {factors}; {_given(risk.inputs, *names)}"
        yield part.capitalize(), _figure(risk.parts[part]), reference, working
    ratio = _figure(risk.consequence / risk.reference_consequence)
    yield "Consequence", _figure(risk.consequence), "T6, T16", f"their sum, which is {ratio} of its class's"
    yield "CNAIM risk", _figure(probability * risk.consequence), "", "probability x consequence"
    yield "Raised score", _figure(risk.scores([0])[:, 0]), "", "thi's own: at least 5.5, 8 or 10 for grade 3, 4 or 5"
    yield "Risk in service", _figure(risk.yearly([0])[:, 0]), "", "the probability at that score x consequence"

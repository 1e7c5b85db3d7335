"""The fleet report: one page that holds its own data, script and style."""

import base64
import hashlib
from collections import Counter
from pathlib import Path
from typing import Any

import jinja2
import msgspec

from thi_platform.alerts.kinds import KINDS
from thi_platform.domain.grades import GRADE_NAMES, GRADES
from thi_platform.domain.measurements import CATALOGUE, TEST_PANELS
from thi_platform.domain.parts import FAILURE_MODES
from thi_platform.standards import duval
from thi_platform.standards.faults import FAULTS
from thi_platform.standards.gas import GASES, TDCG
from thi_platform.standards.limits import AGE_BANDS, FLUIDS, VOLTAGE_CLASSES, Limits, LimitSet
from thi_platform.standards.oil import OIL_TESTS
from thi_platform.standards.paper import FURAN, furan_at
from thi_platform.wording.phrases import title

_FOLDER = Path(__file__).with_name("page")
_SCRIPTS = ("elements.js", "data.js", "charts.js", "lists.js", "unit.js", "main.js")
_OIL = tuple(name for methods in OIL_TESTS.values() for name in methods)
CHARTED = (*GASES, TDCG, *_OIL, FURAN)
_EVIDENCE = {
    "complete": "every model input measured",
    "partial": "some inputs imputed",
    "stale": "no recent gas result",
    "insufficient": "never a gas result",
}


def render_page(summary: dict[str, Any], fluids: dict[str, str], tables: dict[str, str], limits: Limits) -> str:
    """`tables` are JSON already, and `fluids` has the units that are shown."""
    special = fluids.keys() & limits.user.units.keys()
    data = {
        "summary": summary,
        "labels": [label.replace("_", " ") for label in GRADE_NAMES],
        "measurements": {name: (title(name), CATALOGUE[name].unit, CATALOGUE[name].panel) for name in CHARTED},
        "duval": {"triangle": duval.TRIANGLE_ZONES, "pentagon": duval.PENTAGON_ZONES, "faults": FAULTS},
        "failureModes": FAILURE_MODES,
        "fluids": [(unit_id, fluid) for unit_id, fluid in fluids.items() if fluid != "mineral"],
        "fluidLines": {fluid: _limit_lines(limits.in_force(fluid)) for fluid in FLUIDS},
        "unitLines": [(unit_id, _limit_lines(limits.in_force(fluids[unit_id], unit_id))) for unit_id in special],
        "ageBands": AGE_BANDS,
        "voltageClasses": VOLTAGE_CLASSES,
        **{name: msgspec.Raw(text) for name, text in tables.items()},
    }
    script = "\n".join((_FOLDER / name).read_text(encoding="utf-8") for name in _SCRIPTS)
    environment = jinja2.Environment(loader=jinja2.FileSystemLoader(_FOLDER), autoescape=True, trim_blocks=True)
    environment.filters["grouped"] = "{:,}".format
    return environment.get_template("page.html").render(
        **_overview(summary),
        summary=summary,
        shown=len(fluids),
        limits_changed=summary["limits_version"] not in (None, limits.version),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        # Inside a script element, only "<" can end the data early.
        data=msgspec.json.encode(data).decode().replace("<", "\\u003c"),
    )


def _limit_lines(profile: LimitSet) -> dict[str, Any]:
    lines = {key: limit.figures for key, limit in profile.items() if key.split(".")[0] in CHARTED}
    return lines | {f"{FURAN}.ppm": [float(furan_at(dp)) for dp in profile[f"{FURAN}.dp"].figures]}


def _overview(summary: dict[str, Any]) -> dict[str, Any]:
    by_grade, by_evidence = Counter[int | None](), Counter[str]()
    for group in summary["groups"]:
        if group["in_service"]:
            by_grade[group["grade"]] += group["units"]
            by_evidence[group["evidence"]] += group["units"]
    alerts = {row["kind"]: row["alerts"] for row in summary["alerts"]}
    grades = [
        (str(grade), label.replace("_", " "), by_grade[grade]) for grade, label in zip(GRADES, GRADE_NAMES, strict=True)
    ]
    tested = {row["panel"]: (row["lately"], row["ever"]) for row in summary["panels"]}
    return {
        "in_service": by_grade.total(),
        "grades": grades[::-1] + [("none", "not graded", by_grade[None])] * (by_grade[None] > 0),
        "alerts": [(kind, alerts.get(kind, 0)) for kind in KINDS],
        "acknowledged": sum(row["acknowledged"] for row in summary["alerts"]),
        "evidence": [(name, meaning, by_evidence[name]) for name, meaning in _EVIDENCE.items()],
        "panels": [(panel, *tested.get(panel, (0, 0))) for panel in TEST_PANELS],
    }

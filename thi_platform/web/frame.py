"""The one page of the workbench and of the report. It holds its own script and style, and fetches neither."""

import base64
import hashlib
from collections.abc import Iterable
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

from thi_platform.alerts.kinds import KINDS
from thi_platform.domain.decisions import DECISION_KINDS, EVENT_KINDS, NEED_A_REASON, OF_WHOLE_UNIT
from thi_platform.domain.grades import GRADE_NAMES, PROBABILITY_COLUMNS
from thi_platform.domain.measurements import CATALOGUE, TEST_PANELS, VERDICTS
from thi_platform.domain.parts import FAILURE_MODES
from thi_platform.domain.tasks import Task
from thi_platform.standards.duval import PENTAGON_ZONES
from thi_platform.standards.faults import FAULTS
from thi_platform.store.listings import CHANGE_DAYS
from thi_platform.store.paging import Listing
from thi_platform.store.report import MOST_SAMPLES
from thi_platform.web.documents import to_json
from thi_platform.web.templates import FOLDER, render
from thi_platform.wording.phrases import title

_SHARED = ("elements", "charts", "lists", "alerts", "today", "samples", "unit", "work", "manager")
SCRIPTS = {
    "snapshot": ("snapshot", *_SHARED, "main"),
    "live": ("live", *_SHARED, "forms", "responses", "decisions", "files", "accounts", "main"),
}


def render_frame(mode: str, lists: Iterable[Listing], given: dict[str, Any]) -> str:
    """`given` is the whole of a snapshot, or who is signed in to the live pages."""
    data = _vocabulary() | {
        "lists": {each.name: asdict(each, dict_factory=_without_sql) for each in lists},
        mode: given,
    }
    script = "\n".join(Path(FOLDER, f"{name}.js").read_text(encoding="utf-8") for name in SCRIPTS[mode])
    return render(
        "page.html",
        live=given if mode == "live" else None,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        # Inside a script element, only "<" can end the data early.
        data=to_json(data).decode().replace("<", "\\u003c"),
    )


def _without_sql(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    return {name: value for name, value in fields if name not in ("source", "conditions")}


@cache
def _vocabulary() -> dict[str, Any]:
    return {
        "labels": [label.replace("_", " ") for label in GRADE_NAMES],
        "probabilities": PROBABILITY_COLUMNS,
        "measurements": {
            name: {"title": title(name), "unit": each.unit, "panel": each.panel, "worse": each.worse}
            for name, each in CATALOGUE.items()
        },
        "verdicts": VERDICTS,
        "panels": TEST_PANELS,
        "duval": {"pentagon": PENTAGON_ZONES, "faults": FAULTS},
        "failureModes": FAILURE_MODES,
        "alertKinds": KINDS,
        "decisions": {
            "kinds": DECISION_KINDS,
            "events": EVENT_KINDS,
            "reasoned": NEED_A_REASON,
            "whole": OF_WHOLE_UNIT,
        },
        "tasks": list(Task),
        "changeDays": CHANGE_DAYS,
        "mostSamples": MOST_SAMPLES,
    }

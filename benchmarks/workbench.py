"""How long the workbench takes over the requests that a page waits for. `scale` compares it between fleets."""

import statistics
import time
from urllib.parse import quote

from benchmarks.fleets import Home
from tests.web.served import PASSWORD, Visitor, serving
from thi_platform.domain.accounts import Role
from thi_platform.web.workbench import Workbench
from thi_platform.workflows.accounts import add_account, remove_account

_REPEATS = 30


def page_seconds(home: Home, unit_id: str) -> dict[str, float]:
    """Medians, over HTTP and signed in. A list's count of rows arrives after the page is drawn, and is left out."""
    pages = {
        "The workbench's first list": "/api/lists/alerts/rows?seen=not+acknowledged&size=51",
        "The workbench's fleet list": "/api/lists/units/rows?size=51",
        "The workbench's work list": "/api/lists/work/rows?size=51",
        "A unit's page": f"/api/unit?id={quote(unit_id)}",
    }
    add_account(home.settings, "bench", Role.VIEWER, PASSWORD)
    with serving(Workbench(home.settings).gate) as url, Visitor(url) as visitor:
        visitor.sign_in("bench")
        seconds = {
            name: statistics.median(_once(visitor, path) for _ in range(_REPEATS)) for name, path in pages.items()
        }
    remove_account(home.settings, "bench")
    return seconds


def _once(visitor: Visitor, path: str) -> float:
    started = time.perf_counter()
    answers = [visitor.get(each) for each in ("/api/documents/summary", path)]
    seconds = time.perf_counter() - started
    if not all(answer.ok for answer in answers) or "SIM-" not in answers[1].text:
        raise AssertionError(f"No units in {path}: {answers[1].text[:200]}")
    return seconds

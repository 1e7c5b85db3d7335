"""Made-up components, and what the standards say of them."""

import pandas as pd

from tests.standards.cases import findings_of
from thi_platform.domain.fleet import Fleet

GASES = ("ch4_ppm", "c2h6_ppm", "c2h4_ppm", "c2h2_ppm")


def compartment(kind, *samples, component="tap changer", events=()):
    """Each sample is its four GASES or a dictionary of results, a year after the one before."""
    rows = [one if isinstance(one, dict) else dict(zip(GASES, one, strict=True)) for one in samples]
    frame = pd.DataFrame(rows).assign(unit_id="T", component=component, series="")
    frame["sampled_on"] = [f"{2020 + at}-01-01" for at in range(len(rows))]
    events = pd.DataFrame(events, columns=["kind", "effective_on"]).assign(unit_id="T", component=component)
    return Fleet.from_frames(frame, pd.DataFrame([{"unit_id": "T", "tap_changer_type": kind}]), events)


def verdict(fleet, limits=None):
    """The first unit's floor, and all that is said of it."""
    found = findings_of(fleet, limits)
    return found.floor[0], " ".join(found.rows.loc[found.rows["unit"] == 0, "text"])

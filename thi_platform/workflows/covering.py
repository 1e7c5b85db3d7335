"""A decision covers only what was loaded when it was made. So does the acknowledgement or resolution of an alert."""

from dataclasses import replace
from datetime import date

import pandas as pd

from thi_platform.alerts.doubts import lifts_by_unit, unread_by_unit
from thi_platform.alerts.kinds import CORRECTED, HIGH_RISK, POSSIBLY_HIGH_RISK, UNREAD
from thi_platform.domain.components import MAIN_TANK
from thi_platform.domain.fleet import Ints, to_days
from thi_platform.domain.grades import BAD
from thi_platform.standards.limits import Limits
from thi_platform.store import doubts
from thi_platform.store.connection import Connection
from thi_platform.store.fleet import StoredFleet, read_unread
from thi_platform.workflows.judging import unseen_results


def _unseen(db: Connection, asked: pd.DataFrame, as_of: date, limits: Limits) -> pd.DataFrame:
    """`asked` has `unit_key` and `seen_at`. Each result comes with the other columns of its row, and its `label`."""
    found = unseen_results(db, asked["unit_key"].tolist(), asked["seen_at"].tolist(), as_of, limits)
    asked = asked.drop(columns="unit_key").reset_index(names="label")
    return found.merge(asked, left_on="asked", right_index=True, suffixes=("", "_asked"))


def with_clearances_cut_short(db: Connection, records: StoredFleet, as_of: date, limits: Limits) -> StoredFleet:
    """A clearance reaches no further than the eve of a grave result that was loaded after it."""
    made = records.decisions[records.decisions["kind"] == "clearance"].fillna({"component": MAIN_TANK})
    if made.empty:
        return records
    same = ["unit_key", "component", "effective_on"]
    late = _unseen(db, made.groupby(same, as_index=False)[["seen_at"]].max(), as_of, limits)
    is_gas = (late["panel"] == "gas") | (late["component"] != MAIN_TANK)
    late = late[(late["floor"] >= BAD) & is_gas & (late["component"] == late["component_asked"])]
    if (late := late[late["sampled_on"] <= late["effective_on"]]).empty:
        return records
    fleet, late = records.fleet, late.groupby(same, as_index=False)["sampled_on"].min()
    unit = pd.Index(fleet.units["unit_key"]).get_indexer(late["unit_key"])
    cuts = late.assign(
        unit=unit, kind="clearance", day=to_days(late["effective_on"]), eve=to_days(late["sampled_on"]) - 1
    )

    def cut(events: pd.DataFrame) -> pd.DataFrame:
        placed = events.assign(component=events.get("component", MAIN_TANK)).astype({"component": "str", "kind": "str"})
        return events.assign(day=placed.merge(cuts, how="left")["eve"].fillna(events["day"]).astype(int))

    return replace(records, fleet=replace(fleet, events=cut(fleet.events), other_events=cut(fleet.other_events)))


def with_what_nobody_has_seen(
    db: Connection, keys: Ints, results: pd.DataFrame, live: pd.DataFrame, as_of: date, limits: Limits
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Adds each unit's doubts and `override_is_outrun` to `results`, and `has_news` to the `live` alerts."""
    unread, lifts = unread_by_unit(read_unread(db, as_of, keys)), lifts_by_unit(doubts.show_lifts(db, keys))
    results = results.join(unread, on="unit_key").join(lifts, on="unit_key")

    leading = ["newest_finding_on", "leading_panel", "high_risk_findings", "computed_grade"]
    late = _unseen(db, results.loc[results["overridden"], ["unit_key", "seen_at", *leading]], as_of, limits)
    is_behind_it = (late["sampled_on"] == late["newest_finding_on"]) & (late["panel"] == late["leading_panel"])
    # A grade that no finding sets is a model's, and may rest on any result.
    is_behind_it |= late["high_risk_findings"] == 0
    outrun = late.loc[(late["floor"] >= BAD) | is_behind_it & (late["computed_grade"] >= BAD), "label"]

    seen = live[(live["acknowledged"] | live["dismissed"]) & live["kind"].isin((HIGH_RISK, POSSIBLY_HIGH_RISK))]
    late = _unseen(db, seen[["unit_key", "seen_at", "dismissed", "component", "panel", "awaits_after"]], as_of, limits)
    # An open alert expects the next sample of its own kind, and stays quiet unless that is worse.
    is_expected = (late["is_next"] | (late["sampled_on"] > late["awaits_after"])) & ~late["dismissed"].astype(bool)
    is_expected &= (late["panel"] == late["panel_asked"]) & (late["component"] == late["component_asked"])
    own = live[["unit_key"]].join(unread["unread_loaded_at"], on="unit_key").join(lifts["lift_is_new"], on="unit_key")
    has_news = (
        live.index.isin(late.loc[(late["floor"] >= BAD) & ~is_expected, "label"])
        | (live["kind"] == UNREAD) & (own["unread_loaded_at"] > live["seen_at"])
        | (live["kind"] == CORRECTED) & own["lift_is_new"].eq(True)
    )
    return results.assign(override_is_outrun=results.index.isin(outrun)), live.assign(has_news=has_news)

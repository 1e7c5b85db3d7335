"""Brings the alerts up to date with a run that is being published."""

from collections import Counter
from datetime import date

import numpy as np

from thi_platform.alerts.kinds import SEVERITIES
from thi_platform.alerts.life import reconcile
from thi_platform.alerts.policy import Policy
from thi_platform.settings import Settings
from thi_platform.standards.limits import Limits
from thi_platform.store import alert_updates
from thi_platform.store.connection import Connection
from thi_platform.store.doubts import settle_lifts
from thi_platform.workflows.covering import with_what_nobody_has_seen

BATCH_UNITS = 50_000


def alert_policy(settings: Settings) -> Policy:
    return Policy(
        settings.high_risk_alert_grade,
        settings.worsened_alert_grade,
        settings.possible_risk_probability,
        settings.live_evidence_days,
        settings.stale_after_days,
        {severity: getattr(settings, f"{severity}_due_days") for severity in SEVERITIES},
    )


def update_alerts(db: Connection, settings: Settings, run_id: int, as_of: date, limits: Limits) -> dict[str, int]:
    """Call it in the publishing transaction, once the run's results have replaced the old ones."""
    policy = alert_policy(settings)
    last_as_of = alert_updates.begin_sweep(db, as_of, repr(policy))
    keys = np.union1d(alert_updates.units_to_review(db, run_id, as_of, last_as_of), settle_lifts(db)).astype(int)
    counts = Counter(resolved=alert_updates.resolve_unlisted(db, run_id))
    unscored = "time" if last_as_of else "new settings"
    for start in range(0, len(keys), BATCH_UNITS):
        batch = keys[start : start + BATCH_UNITS]
        results = alert_updates.read_results(db, run_id, batch, unscored, policy.possible_risk)
        live = alert_updates.read_live_alerts(db, batch)
        changes = reconcile(*with_what_nobody_has_seen(db, batch, results, live, as_of, limits), policy, as_of)
        alert_updates.write_changes(db, run_id, changes)
        alert_updates.rank(db, batch)
        counts.update(changes["change"].value_counts().to_dict())
    return {change: counts[change] for change in ("opened", "worsened", "resolved")}

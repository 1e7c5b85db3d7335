"""The optional digest of new alerts and failed runs, sent by Apprise from an outbox."""

import hashlib
import logging
from typing import TYPE_CHECKING

import psycopg

from thi_platform.errors import ThiError
from thi_platform.hosting.database import connect
from thi_platform.settings import Settings
from thi_platform.store import outbox
from thi_platform.store.connection import Connection, exclusive

if TYPE_CHECKING:
    from apprise import Apprise

_ALERTS_LISTED = 50


def _one_line(text: str) -> str:
    return " ".join(text.split())


def queue_digest(db: Connection, settings: Settings, run_id: int) -> None:
    """Call it in the publishing transaction, so that an alert and its message exist together or not at all."""
    if not settings.digest_urls or not (alerts := outbox.new_alerts(db, run_id, _ALERTS_LISTED)):
        return
    total = alerts[0].total
    paragraphs = [
        f"Unit {_one_line(alert.unit_id)} ({alert.severity}): {_one_line(alert.message)}\n"
        f"By {alert.due_on}: {_one_line(alert.action)}"
        for alert in alerts
    ]
    if total > len(alerts):
        paragraphs.append(f"And {total - len(alerts):,} more. `thi alerts` lists them all.")
    subject = f"thi: {total:,} new or worsened transformer alert{'s' * (total > 1)}"
    outbox.queue_message(db, subject, "\n\n".join(paragraphs))


def queue_failure(db: Connection, settings: Settings, message: str) -> None:
    """A run that is retried and fails in the same way is reported twice a day, not each time."""
    body = f"{message}\n\nThe last published grades still stand. `thi status` says how old they are."
    if settings.digest_urls and not outbox.was_queued_lately(db, body):
        outbox.queue_message(db, "thi: a run failed", body)


def destinations(settings: Settings) -> dict[str, "Apprise"]:
    """By a hash of each URL, since the URL itself holds a password or token."""
    from apprise import Apprise, AppriseAsset

    # Apprise's warnings quote URLs.
    logging.getLogger("apprise").disabled = True
    found = {}
    for number, url in enumerate(settings.digest_urls.split(), 1):
        sender = Apprise(asset=AppriseAsset(app_id="thi", app_desc="thi", async_mode=False))
        if not sender.add(url):
            raise ThiError(f"Destination {number} of THI_DIGEST_URLS is not a URL that Apprise understands.")
        found[hashlib.sha256(url.encode()).hexdigest()[:8]] = sender
    return found


def send_digests(settings: Settings) -> list[str]:
    """Sends whatever is waiting, and returns what went wrong. What could not be sent waits for the next call."""
    if not settings.digest_urls:
        return []
    problems = []
    try:
        senders = destinations(settings)
        with connect(settings) as db, exclusive(db, "digest"):
            for number, (key, sender) in enumerate(senders.items(), 1):
                for message_id, subject, body in outbox.unsent_messages(db, key):
                    # Told that it is plain text, Apprise escapes it for a destination that reads HTML or Markdown.
                    if not sender.notify(title=subject, body=body, body_format="text"):
                        problems.append(f"Destination {number} of THI_DIGEST_URLS did not take the digest.")
                        break
                    outbox.mark_delivered(db, message_id, key)
            outbox.close_delivered(db, list(senders))
    except (ThiError, psycopg.Error) as error:
        problems.append(str(error))
    return problems

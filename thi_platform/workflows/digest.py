"""The optional digest of new alerts and failed runs, sent by Apprise from an outbox."""

from datetime import timedelta

import psycopg

from thi_platform.errors import ThiError
from thi_platform.hosting.database import connect
from thi_platform.hosting.recipients import Recipient, recipients
from thi_platform.settings import Settings
from thi_platform.store import outbox
from thi_platform.store.connection import Connection, exclusive
from thi_platform.text import one_line, printable

_ALERTS_LISTED = 50
_FIRST_PAUSE, _LONGEST_PAUSE, _GIVE_UP_AFTER = timedelta(minutes=1), timedelta(hours=1), timedelta(days=7)


def queue_digest(db: Connection, settings: Settings, run_id: int) -> None:
    """Call it in the publishing transaction, so that an alert and its message exist together or not at all."""
    if not settings.digest_urls or not (alerts := outbox.new_alerts(db, run_id, _ALERTS_LISTED)):
        return
    total = alerts[0].total
    paragraphs = [
        f"Unit {one_line(alert.unit_id)} ({alert.severity}): {one_line(alert.message)}\n"
        f"By {alert.due_on}: {one_line(alert.action)}"
        for alert in alerts
    ]
    if total > len(alerts):
        paragraphs.append(f"And {total - len(alerts):,} more. `thi alerts` lists them all.")
    subject = f"thi: {total:,} new or worsened transformer alert{'s' * (total > 1)}"
    outbox.queue_message(db, subject, "\n\n".join(paragraphs))


def queue_failure(db: Connection, settings: Settings, message: str) -> None:
    """A run that is retried and fails in the same way is reported twice a day, not each time."""
    cause = "\n".join(map(printable, message.splitlines()))
    body = f"{cause}\n\nThe last published grades still stand. `thi status` says how old they are."
    if settings.digest_urls and not outbox.was_queued_lately(db, body):
        outbox.queue_message(db, "thi: a run failed", body)


def _deliver(db: Connection, message: outbox.Message, recipient: Recipient) -> bool:
    """Goes on from the first part that the recipient lacks."""
    if {recipient.key, recipient.url_key} & set(message.delivered_to):
        return True
    parts = recipient.parts(message.subject, message.body)
    for number, part in enumerate(parts, 1):
        mark = recipient.key if number == len(parts) else f"{recipient.key}/{number}"
        if mark not in message.delivered_to:
            if not recipient.send(*part):
                return False
            outbox.mark_delivered(db, message.message_id, mark)
    return True


def _offer(db: Connection, message: outbox.Message, everyone: list[Recipient]) -> list[str]:
    problems = [f"{each.name} did not take the digest." for each in everyone if not _deliver(db, message, each)]
    if problems and message.age < _GIVE_UP_AFTER:
        pause = min(_FIRST_PAUSE * 2 ** min(message.failed_rounds, 10), _LONGEST_PAUSE)
        outbox.postpone(db, message.message_id, pause, " ".join(problems))
    else:
        outbox.close(db, message.message_id, " ".join(problems) or None)
    return problems


def send_digests(settings: Settings) -> list[str]:
    """Sends whatever is due, and returns what went wrong. No message or recipient waits for another to succeed."""
    if not settings.digest_urls:
        return []
    try:
        everyone = recipients(settings)
        with connect(settings) as db, exclusive(db, "digest"):
            problems = [problem for message in outbox.due_messages(db) for problem in _offer(db, message, everyone)]
    except (ThiError, psycopg.Error) as error:
        return [str(error)]
    return list(dict.fromkeys(problems))

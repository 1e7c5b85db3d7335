"""Messages for people, written in the same transaction as the news that they carry and sent afterwards."""

import sqlalchemy as sa

from thi_platform.store.tables.base import identity, metadata, moment, required, stamp

outbox = sa.Table(
    "outbox",
    metadata,
    identity("message_id"),
    required("subject", sa.Text),
    required("body", sa.Text),
    stamp("queued_at"),
    # Hashes of the destinations that have it, so that one's outage sends no duplicate to another.
    required("delivered_to", sa.ARRAY(sa.Text), "'{}'"),
    moment("sent_at"),
)

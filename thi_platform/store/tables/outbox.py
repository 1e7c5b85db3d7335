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
    # The keys of the recipients that have it whole, and `key/2` for one that has its second part.
    required("delivered_to", sa.ARRAY(sa.Text), "'{}'"),
    required("failed_rounds", sa.Integer, "0"),
    moment("retry_at"),
    sa.Column("error", sa.Text),
    # When every recipient had it, or with an error, when it was given up.
    moment("sent_at"),
)

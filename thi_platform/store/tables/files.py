"""The ledger of files, their originals, what was wrong with them, and the two ways in: inbox and staging."""

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import JSONB

from thi_platform.store.tables.base import identity, metadata, moment, one_of, required, stamp

files = sa.Table(
    "files",
    metadata,
    # Where two files report one result, the higher id wins. A file that is read again keeps its id.
    identity("file_id"),
    required("name", sa.Text),
    # NULL for a file that could not be opened or was too large to keep.
    sa.Column("sha256", sa.Text),
    # The unit and date given from outside. With others, the same bytes are another sample.
    required("given", sa.Text, "''"),
    sa.Column("size_bytes", sa.BigInteger),
    required("profile", sa.Text, "''"),
    required("status", sa.Text),
    sa.Column("error", sa.Text),
    required("report", JSONB, "'{}'"),
    # Rows that only repeat what is on record are not stored again. If that record is withdrawn, the file is reread.
    required("has_repeats", sa.Boolean, "false"),
    required("to_reread", sa.Boolean, "false"),
    # Whether it may have changed a result or a nameplate that an earlier file gave.
    required("corrects", sa.Boolean, "true"),
    stamp("loaded_at"),
    moment("withdrawn_at"),
    *(sa.Column(name, sa.Text) for name in ("loaded_by", "withdrawn_by")),
    one_of("status", "loaded", "refused", "withdrawn"),
    # Content that a later file corrected is entered again if it is sent again.
    sa.Index("files_by_content", "sha256"),
    sa.Index("files_to_reread", "file_id", postgresql_where=sa.text("to_reread")),
)

file_parts = sa.Table(
    "file_parts",
    metadata,
    sa.Column("file_id", sa.ForeignKey("files.file_id"), primary_key=True),
    sa.Column("part", sa.Integer, primary_key=True),
    required("size_bytes", sa.Integer),
    required("zstd", sa.LargeBinary),
)

issues = sa.Table(
    "issues",
    metadata,
    sa.Column("file_id", sa.Integer, nullable=False, index=True),
    required("scope", sa.Text),
    sa.Column("sheet", sa.Text),
    sa.Column("source_row", sa.Integer),
    sa.Column("source_column", sa.Text),
    sa.Column("unit_id", sa.Text, index=True),
    sa.Column("raw_text", sa.Text),
    required("cause", sa.Text),
    sa.Column("check_name", sa.Text),
    one_of("scope", "file", "row", "value", "unit"),
)

arrivals = sa.Table(
    "arrivals",
    metadata,
    sa.Column("path", sa.Text, primary_key=True),
    # Size and time of the inbox file, and its profile's hash, when it was last read.
    required("signature", sa.Text),
    # Of its content then; '' if it could not be opened.
    sa.Column("sha256", sa.Text, index=True),
    required("is_gone", sa.Boolean, "false"),
)

staging = sa.Table(
    "staging",
    metadata,
    identity("staged_id", sa.BigInteger),
    # All text, so that a bad row is explained in thi.data_issues and does not fail the sender's insert.
    *(sa.Column(name, sa.Text) for name in ("unit_id", "sampled_on", "test", "value", "uom")),
)

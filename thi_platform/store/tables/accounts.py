"""Who may use the workbench, and the secrets that stand for them. No view shows these."""

import sqlalchemy as sa

from thi_platform.domain.accounts import PassKind, Role
from thi_platform.store.tables.base import identity, metadata, one_of, required, stamp

accounts = sa.Table(
    "accounts",
    metadata,
    identity("account_id"),
    required("name", sa.Text),
    # The name without case, by which it is looked up.
    sa.Column("folded_name", sa.Text, nullable=False, unique=True),
    required("role", sa.Text),
    # NULL until its owner has followed their link.
    sa.Column("password_hash", sa.Text),
    stamp("added_at"),
    one_of("role", *Role),
)

# Only a secret's hash is kept, so that neither the database nor a backup can sign anyone in.
passes = sa.Table(
    "passes",
    metadata,
    sa.Column("secret_hash", sa.Text, primary_key=True),
    required("kind", sa.Text),
    # NULL in the link that makes the first account.
    sa.Column("account_id", sa.ForeignKey("accounts.account_id", ondelete="CASCADE")),
    required("expires_at", sa.DateTime(timezone=True)),
    one_of("kind", *PassKind),
)

"""Accounts, and their sign-ins, tokens and links."""

from collections.abc import Sequence
from datetime import timedelta

from thi_platform.domain.accounts import Account, PassKind, Role
from thi_platform.errors import ConflictError, NotFoundError
from thi_platform.store.connection import Connection
from thi_platform.store.units import Row, rows


def add(db: Connection, name: str, role: Role) -> Account:
    query = """
        INSERT INTO thi_data.accounts (name, folded_name, role) VALUES (%s, %s, %s)
        ON CONFLICT DO NOTHING RETURNING account_id, name, role"""
    if not (added := db.execute(query, (name, name.casefold(), str(role))).fetchone()):
        raise ConflictError(f"There is already an account {name!r}.")
    return Account(*added)


def find(db: Connection, name: str) -> tuple[Account, str | None] | None:
    """The account, and the hash of its password."""
    query = "SELECT account_id, name, role, password_hash FROM thi_data.accounts WHERE folded_name = %s"
    found = db.execute(query, (name.casefold(),)).fetchone()
    return (Account(*found[:3]), found[3]) if found else None


def named(db: Connection, name: str) -> Account:
    if not (found := find(db, name)):
        raise NotFoundError("account", f"There is no account {name!r}.")
    return found[0]


def list_accounts(db: Connection) -> list[Row]:
    query = f"""
        SELECT name, role, added_at::date AS added_on, password_hash IS NOT NULL AS has_password,
            (SELECT max(expires_at)::date FROM thi_data.passes p
             WHERE p.account_id = a.account_id AND kind = '{PassKind.TOKEN}' AND expires_at > now()) AS token_until
        FROM thi_data.accounts a ORDER BY folded_name"""
    return rows(db, query)


def has_admin(db: Connection) -> bool:
    """One who can sign in."""
    query = f"SELECT FROM thi_data.accounts WHERE role = '{Role.ADMIN}' AND password_hash IS NOT NULL"
    return db.execute(query).rowcount > 0


def remove(db: Connection, account: Account) -> None:
    db.execute("DELETE FROM thi_data.accounts WHERE account_id = %s", (account.account_id,))


def set_role(db: Connection, account: Account, role: Role) -> None:
    db.execute("UPDATE thi_data.accounts SET role = %s WHERE account_id = %s", (str(role), account.account_id))


def set_password_hash(db: Connection, account: Account, password_hash: str | None) -> None:
    query = "UPDATE thi_data.accounts SET password_hash = %s WHERE account_id = %s"
    db.execute(query, (password_hash, account.account_id))


def add_pass(db: Connection, secret_hash: str, kind: PassKind, account: Account | None, lasts: timedelta) -> None:
    db.execute("DELETE FROM thi_data.passes WHERE expires_at <= now()")
    db.execute(
        "INSERT INTO thi_data.passes (secret_hash, kind, account_id, expires_at) VALUES (%s, %s, %s, now() + %s)",
        (secret_hash, str(kind), account and account.account_id, lasts),
    )


def find_pass(db: Connection, secret_hash: str, kinds: Sequence[PassKind]) -> tuple[PassKind, Account | None] | None:
    query = """
        SELECT kind, account_id, name, role FROM thi_data.passes LEFT JOIN thi_data.accounts USING (account_id)
        WHERE secret_hash = %s AND kind = ANY(%s) AND expires_at > now()"""
    found = db.execute(query, (secret_hash, list(map(str, kinds)))).fetchone()
    return (PassKind(found[0]), Account(*found[1:]) if found[1] else None) if found else None


def end_pass(db: Connection, secret_hash: str) -> bool:
    """Of two who spend a link at once, only one gets True."""
    return db.execute("DELETE FROM thi_data.passes WHERE secret_hash = %s", (secret_hash,)).rowcount > 0


def end_passes(db: Connection, account: Account | None, kinds: Sequence[PassKind]) -> None:
    query = "DELETE FROM thi_data.passes WHERE account_id IS NOT DISTINCT FROM %s AND kind = ANY(%s)"
    db.execute(query, (account and account.account_id, list(map(str, kinds))))

"""The analysts' role, which can read the views and nothing else."""

import secrets
from urllib.parse import quote, urlencode

import psycopg
from psycopg import sql

from thi_platform.errors import ThiError
from thi_platform.store.connection import Address, Connection, address_of, exclusive

# Fewer than the server allows, so that dashboards cannot leave the night without a connection.
_CONNECTIONS = 30
# How to trust the server. The owner's own certificate and key are not for analysts.
_TLS = ("sslmode", "sslrootcert", "sslcrl", "sslcrldir")


def _credentials(db: Connection) -> tuple[str, str] | None:
    """They are kept outside the schemas that a backup holds."""
    if not db.execute("SELECT FROM pg_tables WHERE schemaname = 'thi_setup' AND tablename = 'analyst'").rowcount:
        return None
    return db.execute("SELECT role, password FROM thi_setup.analyst JOIN pg_roles ON rolname = role").fetchone()


def _grants(db: Connection, role: str) -> list[sql.Composed]:
    views = db.execute("SELECT viewname FROM pg_views WHERE schemaname = 'thi' ORDER BY 1")
    names = sql.SQL(", ").join(sql.Identifier("thi", name) for (name,) in views)
    return [
        sql.SQL("GRANT CONNECT ON DATABASE {} TO {}").format(sql.Identifier(db.info.dbname), sql.Identifier(role)),
        sql.SQL("GRANT USAGE ON SCHEMA thi TO {}").format(sql.Identifier(role)),
        sql.SQL("GRANT SELECT ON {} TO {}").format(names, sql.Identifier(role)),
    ]


def grant_views(db: Connection) -> None:
    """A view that a migration or a restore has created anew has lost its grants."""
    if credentials := _credentials(db):
        db.execute(sql.SQL("; ").join(_grants(db, credentials[0])))


def _set_up(db: Connection, role: str, password: str) -> None:
    name = sql.Identifier(role)
    exists = db.execute("SELECT FROM pg_roles WHERE rolname = %s", [role]).rowcount
    # Hashed here, so that the password cannot reach the server's log.
    verifier = db.pgconn.encrypt_password(password.encode(), role.encode(), b"scram-sha-256").decode()
    statements = [
        sql.SQL("{} ROLE {} LOGIN CONNECTION LIMIT {} PASSWORD {}").format(
            sql.SQL("ALTER" if exists else "CREATE"), name, _CONNECTIONS, verifier
        ),
        sql.SQL("ALTER ROLE {} SET default_transaction_read_only = on").format(name),
        sql.SQL("ALTER ROLE {} SET search_path = thi").format(name),
        # A forgotten transaction would keep replaced scores from being vacuumed, and block upgrades.
        sql.SQL("ALTER ROLE {} SET idle_in_transaction_session_timeout = '1h'").format(name),
        *_grants(db, role),
    ]
    try:
        with db.transaction():
            db.execute(sql.SQL("; ").join(statements))
            db.execute(
                "CREATE SCHEMA IF NOT EXISTS thi_setup; DROP TABLE IF EXISTS thi_setup.analyst; "
                "CREATE TABLE thi_setup.analyst (role text, password text)"
            )
            db.execute("INSERT INTO thi_setup.analyst VALUES (%s, %s)", (role, password))
    except psycopg.errors.InsufficientPrivilege:
        steps = [sql.SQL("CREATE ROLE {} LOGIN PASSWORD '...'").format(name), *_grants(db, role)]
        raise ThiError(
            f"The role {db.info.user} may not create or alter the analysts' role. Have an administrator give it "
            f"CREATEROLE, or run this in the database {db.info.dbname}:\n"
            + "".join(f"\n  {step.as_string(db)};" for step in steps)
        ) from None


def analyst_address(db: Connection, rotate: bool = False) -> Address:
    """Creates the role on first use. Roles belong to the whole server, so it is named after the database."""
    with exclusive(db, "analyst"):
        if rotate or not (credentials := _credentials(db)):
            credentials = f"{db.info.dbname}_analyst", secrets.token_urlsafe(24)
            _set_up(db, *credentials)
    where = {"host": db.info.host, "port": db.info.port, "dbname": db.info.dbname}
    own = address_of(db)
    tls = {} if own.get("sslmode") == "disable" else {name: own[name] for name in _TLS if name in own}
    return where | {"user": credentials[0], "password": credentials[1]} | tls


def as_url(address: Address) -> str:
    parts = {name: quote(str(value), safe="") for name, value in address.items()}
    if ":" in address["host"]:
        parts["host"] = f"[{address['host']}]"
    query = urlencode({name: address[name] for name in _TLS if name in address}, quote_via=quote)
    return "postgresql://{user}:{password}@{host}:{port}/{dbname}".format(**parts) + (query and f"?{query}")

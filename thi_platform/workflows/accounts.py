"""Accounts and signing in. There is no default password: each account begins with a link that works once."""

import hashlib
import secrets
import threading
from contextlib import suppress
from datetime import timedelta
from functools import cache

import argon2

from thi_platform.domain.accounts import Account, PassKind, Role
from thi_platform.errors import InvalidError, NotFoundError
from thi_platform.hosting.database import connect
from thi_platform.settings import Settings
from thi_platform.store import accounts
from thi_platform.store.connection import Connection

SHORTEST_PASSWORD, LONGEST_NAME, LINK_DAYS = 12, 80, 3
DEMO_ACCOUNT = "demo"
_LINKS = (PassKind.PASSWORD_LINK, PassKind.FIRST_LINK, PassKind.DEMO_LINK)
_hasher = argon2.PasswordHasher()
# A hash takes 64 MB, so a crowd of guesses must queue.
_hashing = threading.Semaphore(2)


def add_account(settings: Settings, name: str, role: Role, password: str | None = None) -> str | None:
    """Without a password, returns the secret of the link at which its owner chooses one."""
    with connect(settings) as db, db.transaction():
        account = accounts.add(db, _checked_name(name), role)
        if password is None:
            return _issue(db, PassKind.PASSWORD_LINK, account)
        _set_password(db, account, password)
    return None


def remove_account(settings: Settings, name: str) -> None:
    """Its sign-ins, token and links end with it. What it recorded keeps its name."""
    with connect(settings) as db:
        accounts.remove(db, accounts.named(db, _tidy(name)))


def change_role(settings: Settings, name: str, role: Role) -> None:
    with connect(settings) as db:
        accounts.set_role(db, accounts.named(db, _tidy(name)), role)


def reset_password(settings: Settings, name: str) -> str:
    """Ends the password and all that it opened, and returns a new link's secret."""
    with connect(settings) as db, db.transaction():
        account = accounts.named(db, _tidy(name))
        accounts.set_password_hash(db, account, None)
        accounts.end_passes(db, account, list(PassKind))
        return _issue(db, PassKind.PASSWORD_LINK, account)


def issue_token(settings: Settings, name: str, days: int) -> str:
    """For a script, with the account's role. It replaces the account's last token."""
    with connect(settings) as db, db.transaction():
        account = accounts.named(db, _tidy(name))
        accounts.end_passes(db, account, [PassKind.TOKEN])
        return _issue(db, PassKind.TOKEN, account, timedelta(days=days))


def first_link(settings: Settings) -> str | None:
    """The secret of a link that makes an admin's account, or None if an admin can sign in already."""
    with connect(settings) as db, db.transaction():
        accounts.end_passes(db, None, [PassKind.FIRST_LINK])
        return None if accounts.has_admin(db) else _issue(db, PassKind.FIRST_LINK, None)


def demo_link(settings: Settings) -> str:
    """The secret of a link that signs in to the demo, with no password to choose."""
    with connect(settings) as db, db.transaction():
        found = accounts.find(db, DEMO_ACCOUNT)
        return _issue(db, PassKind.DEMO_LINK, found[0] if found else accounts.add(db, DEMO_ACCOUNT, Role.ADMIN))


def read_link(settings: Settings, secret: str) -> tuple[PassKind, Account | None]:
    with connect(settings) as db:
        return _link(db, secret)


def follow_link(settings: Settings, secret: str, name: str, password: str) -> str:
    """Spends the link, and returns the secret of a sign-in. `name` is for the first account alone."""
    with connect(settings) as db, db.transaction():
        kind, account = _link(db, secret)
        if not accounts.end_pass(db, _hashed(secret)):
            raise _spent()
        account = account or accounts.add(db, _checked_name(name), Role.ADMIN)
        if kind != PassKind.DEMO_LINK:
            _set_password(db, account, password)
        return _open_session(db, settings, account)


def sign_in(settings: Settings, name: str, password: str) -> str:
    """Returns the sign-in's secret. Neither the answer nor its time says whether the name exists."""
    with connect(settings) as db:
        account, known = accounts.find(db, _tidy(name)) or (None, None)
    with _hashing, suppress(argon2.exceptions.VerificationError):
        if _hasher.verify(known or _decoy(), password) and account:
            with connect(settings) as db:
                return _open_session(db, settings, account)
    raise InvalidError("The name or the password is wrong.")


def sign_out(settings: Settings, secret: str) -> None:
    with connect(settings) as db:
        accounts.end_pass(db, _hashed(secret))


def holder_of(settings: Settings, secret: str, kind: PassKind) -> Account | None:
    with connect(settings) as db:
        found = accounts.find_pass(db, _hashed(secret), [kind])
    return found[1] if found else None


def name_key(name: str) -> str:
    """The same for every spelling that finds one account."""
    return _tidy(name).casefold()


def _link(db: Connection, secret: str) -> tuple[PassKind, Account | None]:
    found = accounts.find_pass(db, _hashed(secret), _LINKS)
    if not found or (found[0] == PassKind.FIRST_LINK and accounts.has_admin(db)):
        raise _spent()
    return found


def _spent() -> NotFoundError:
    return NotFoundError("link", "This link has been used or has expired. Sign in, or ask an admin for a new one.")


def _open_session(db: Connection, settings: Settings, account: Account) -> str:
    return _issue(db, PassKind.SESSION, account, timedelta(hours=settings.sign_in_hours))


def _issue(db: Connection, kind: PassKind, account: Account | None, lasts: timedelta = timedelta(LINK_DAYS)) -> str:
    secret = secrets.token_urlsafe(32)
    accounts.add_pass(db, _hashed(secret), kind, account, lasts)
    return secret


def _hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def _set_password(db: Connection, account: Account, password: str) -> None:
    if len(password) < SHORTEST_PASSWORD:
        raise InvalidError(f"A password needs at least {SHORTEST_PASSWORD} characters.")
    with _hashing:
        accounts.set_password_hash(db, account, _hasher.hash(password))


@cache
def _decoy() -> str:
    return _hasher.hash(secrets.token_urlsafe())


def _tidy(name: str) -> str:
    return " ".join(name.replace("\0", " ").split())


def _checked_name(name: str) -> str:
    name = _tidy(name)
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable():
        raise InvalidError(f"A name needs from 1 to {LONGEST_NAME} printable characters.")
    return name

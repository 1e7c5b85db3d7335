"""The people who use the workbench."""

from dataclasses import dataclass
from enum import StrEnum


class Role(StrEnum):
    """Each may do all that those before it may."""

    VIEWER = "viewer"
    ENGINEER = "engineer"
    ADMIN = "admin"


class PassKind(StrEnum):
    """What a secret is good for."""

    SESSION = "session"
    TOKEN = "token"
    PASSWORD_LINK = "password link"
    FIRST_LINK = "first link"
    DEMO_LINK = "demo link"


@dataclass(frozen=True)
class Account:
    account_id: int
    name: str
    role: str

    def may(self, role: Role) -> bool:
        ranks = list(map(str, Role))
        return ranks.index(self.role) >= ranks.index(role)

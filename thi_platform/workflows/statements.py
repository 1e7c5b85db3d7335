"""The name and the reason that go on record with whatever a person does."""

from thi_platform.errors import InvalidError

LONGEST = 1000


def signed(who: str, why: str = "", needs_reason: bool = False) -> tuple[str, str]:
    """Each on one line."""
    return statement("name", who, True), statement("reason", why, needs_reason)


def statement(what: str, text: str | None, required: bool) -> str:
    text = " ".join((text or "").replace("\0", " ").split())
    if len(text) > LONGEST:
        raise InvalidError(f"The {what} is longer than {LONGEST} characters.")
    if required and not text:
        raise InvalidError(f"The {what} cannot be blank.")
    return text

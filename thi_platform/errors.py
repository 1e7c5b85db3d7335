"""Conditions that a user can understand and cure."""


class ThiError(Exception):
    """Shown as its message alone, with no traceback. The message names the cause and the cure."""


class NotFoundError(ThiError):
    """The thing that was named is not on record."""

    def __init__(self, thing: str, message: str) -> None:
        """`thing` is its kind, such as `unit` or `alert`, by which a front can say where to find those that are."""
        super().__init__(message)
        self.thing = thing


class InvalidError(ThiError):
    """The request breaks a rule, whatever is on record."""


class ConflictError(ThiError):
    """The request clashes with what is on record now."""

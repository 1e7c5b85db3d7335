"""Conditions that a user can understand and cure."""


class ThiError(Exception):
    """Shown as its message alone, with no traceback. The message names the cause and the cure."""

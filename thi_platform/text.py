"""Text from a file or a person, made safe to show."""

import re

# Control characters, those that reorder or break a line, and halves of characters.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: object) -> str:
    """It must not move the cursor or pass for another line."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], str(text))


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))

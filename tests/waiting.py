"""Tests wait for a condition, never for a length of time."""

import time


def eventually(look, seconds=240):
    """Returns what `look` returns, once that is true."""
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, "The condition never came true."
        time.sleep(0.05)
    return found

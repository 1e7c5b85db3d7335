"""The final grade, its reasons and its alerts."""

"""Each alert rule, and the life of an alert."""

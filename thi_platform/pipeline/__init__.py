"""Dagster's definitions: assets, checks, jobs, schedules and sensors."""

"""Assets, checks, jobs, schedules and sensors: the only importer of Dagster."""

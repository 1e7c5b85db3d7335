# thi copies this file to THI_HOME/dagster. To change it, put the keys to replace in THI_HOME/dagster.yaml.

instance_class:
  module: thi_platform.hosting.instance
  class: WatchedInstance

storage:
  postgres:
    postgres_url:
      env: DAGSTER_POSTGRES_URL

telemetry:
  enabled: false

nux:
  enabled: false

# Capturing standard output starts four processes for each step. Steps log through Dagster, and the rest goes to
# THI_HOME/logs.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager

concurrency:
  runs:
    # One run of each job at a time. Runs of different jobs, and `thi run`, take turns at a lock in the database.
    tag_concurrency_limits:
      - key: thi/job
        value:
          applyLimitPerUniqueValue: true
        limit: 1

run_monitoring:
  enabled: true
  start_timeout_seconds: 600
  max_runtime_seconds: 43200
  free_slots_after_run_end_seconds: 60

retention:
  schedule:
    purge_after_days: 400
  sensor:
    purge_after_days:
      skipped: 1
      failure: 30
      success: 400

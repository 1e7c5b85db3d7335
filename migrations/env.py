"""Alembic's entry point. `thi migrate` runs it, inside one transaction."""

from alembic import context

connection = context.config.attributes["connection"]
# A schema of its own, because another program on the same database may own public.alembic_version.
connection.exec_driver_sql("CREATE SCHEMA IF NOT EXISTS thi_meta")
context.configure(connection=connection, version_table_schema="thi_meta")
context.run_migrations()

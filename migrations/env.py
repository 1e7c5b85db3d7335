"""Alembic's entry point. `thi migrate` runs it, inside one transaction."""

from alembic import context

from thi_platform.store.schema import all_tables

connection = context.config.attributes["connection"]
tables = all_tables()
# A schema of its own, because another program on the same database may own public.alembic_version.
connection.exec_driver_sql("CREATE SCHEMA IF NOT EXISTS thi_meta")
context.configure(
    connection=connection,
    version_table_schema="thi_meta",
    target_metadata=tables,
    include_schemas=True,
    include_name=lambda name, kind, parents: kind != "schema" or name == tables.schema,
    compare_server_default=True,
    autogenerate_plugins=["alembic.autogenerate.*", "alembic.ext.checkconstraint_byname"],
)
context.run_migrations()

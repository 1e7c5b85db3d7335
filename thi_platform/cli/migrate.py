"""`thi migrate`."""

import click

from thi_platform.hosting.database import connect
from thi_platform.hosting.instance import open_instance
from thi_platform.settings import load_settings
from thi_platform.store.revisions import stored_revision


@click.command()
def migrate() -> None:
    """Create or upgrade thi's tables and Dagster's. Other commands do so too when they must."""
    settings = load_settings()
    with connect(settings) as db, open_instance(settings):
        click.echo(f"The database {db.info.dbname} is at schema {stored_revision(db)}, and Dagster's is up to date.")

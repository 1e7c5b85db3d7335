"""Real PostgreSQL for every test: one cluster for each worker, and a clone of a migrated database for each test."""

import itertools
import os
from pathlib import Path

import hypothesis
import psycopg
import pytest
from click.testing import CliRunner

from thi_platform.cli.main import main
from thi_platform.hosting.cluster import Cluster
from thi_platform.hosting.database import connect
from thi_platform.settings import Settings, load_settings

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
hypothesis.settings.load_profile("seeded")

# A developer's own settings must not lead a test to their database or their inbox.
for _name in Settings.__struct_fields__:
    os.environ.pop(f"THI_{_name.upper()}", None)


def pytest_sessionfinish(session):
    """In CI, a test that was skipped has not passed."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") == "true" and reporter and (skipped := reporter.stats.get("skipped")):
        reporter.write_line("\nWith CI=true nothing may be skipped:", red=True)
        for report in skipped:
            reporter.write_line(f"  {report.nodeid}: {report.longrepr[-1]}")
        session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED


@pytest.fixture(autouse=True)
def terminal_width(monkeypatch):
    """Output wraps in the same places in any terminal, and in parallel workers."""
    monkeypatch.setenv("COLUMNS", "120")


@pytest.fixture(scope="session")
def new_database(tmp_path_factory):
    """Makes a migrated database (an empty one with `template="template0"`) and returns its URL."""
    home = Settings(home=tmp_path_factory.mktemp("cluster"))
    cluster = Cluster(home)
    cluster.create()
    (cluster.data / "postgresql.auto.conf").write_text("fsync = off\nfull_page_writes = off\nshared_buffers = 128MB\n")
    numbers = itertools.count()
    try:
        connect(home).close()
        address = cluster.address()
        with psycopg.connect(**address | {"dbname": "postgres"}, autocommit=True) as server:

            def create(template="thi"):
                name = f"test_{next(numbers)}"
                server.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
                return "postgresql://{user}:{password}@{host}:{port}/".format(**address) + name

            yield create
    finally:
        cluster.stop()


@pytest.fixture
def settings(new_database, tmp_path, monkeypatch):
    """A fresh home and database, which `load_settings` and child processes find too."""
    url = new_database()
    (tmp_path / "home").mkdir(exist_ok=True)
    monkeypatch.setenv("THI_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("THI_DATABASE_URL", url)
    yield load_settings()
    with psycopg.connect(url, dbname="postgres", autocommit=True) as server:
        server.execute(f"DROP DATABASE IF EXISTS {url.rpartition('/')[2]} WITH (FORCE)")


@pytest.fixture
def db(settings):
    with connect(settings) as connection:
        yield connection


@pytest.fixture
def thi(settings):
    """Calls the command line in this process. An exception that would give a traceback fails the test."""
    return lambda *arguments, **options: CliRunner().invoke(
        main, list(map(str, arguments)), catch_exceptions=False, **options
    )


@pytest.fixture(scope="session")
def reference_data():
    """The folder of public laboratory data, which is not part of the project."""
    folder = os.environ.get("THI_REFERENCE_DATA")
    if not folder:
        pytest.skip("THI_REFERENCE_DATA is not set")
    return Path(folder)

"""One small graded fleet, of which each test gets a copy and a server."""

import shutil
from datetime import date
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.alerts.utility import Utility
from tests.standards.cases import PERFECT_OIL, gas, only
from tests.waiting import eventually
from tests.web.served import MARKUP, PASSWORD, Visitor, serving
from thi_platform.domain.accounts import Role
from thi_platform.hosting.database import connect
from thi_platform.settings import Settings, load_settings
from thi_platform.web.workbench import Workbench
from thi_platform.workflows.accounts import add_account
from thi_platform.workflows.deciding import record_decision
from thi_platform.workflows.loading import load_files

ACCOUNTS = {"Ada": Role.ADMIN, "Eli": Role.ENGINEER, "Eva": Role.ENGINEER, "Vic": Role.VIEWER}
expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def graded_database(new_database, tmp_path_factory):
    """62 units, graded as of 2020-01-10 and again as of 2020-01-21."""
    settings = Settings(home=tmp_path_factory.mktemp("fleet"), database_url=new_database())
    with connect(settings) as db:
        utility = Utility(settings, db)
        history = gas("2018-01-01", **PERFECT_OIL), gas("2019-01-01", h2_ppm=5000), gas("2020-01-20", c2h2_ppm=500)
        utility.sample(MARKUP, *history, station=MARKUP)
        utility.sample("Arcing", gas("2020-01-01", c2h2_ppm=38), gas("2020-01-15", c2h2_ppm=800), station="Østby")
        utility.sample("Spare", gas("2020-01-01"), in_service=False, serial_number="SN-4711")
        utility.sample("Never sampled")
        utility.sample("Ester", only("2020-01-01", water_ppm=100), fluid="ester")
        for number in range(55):
            utility.sample(f"T{number}", gas("2020-01-01", **PERFECT_OIL), station="North")
        record_decision(settings, MARKUP, "exclusion", "Eli", MARKUP, on=date(2019, 1, 1))
        file = settings.home / "lab.csv"
        file.write_text("Unit,Date,H2,CH4,C2H2\nBounded,2020-01-02,<5,4,0\nBounded,2020-01-03,many,4,0\n")
        load_files(settings, [file])
        utility.night("2020-01-10")
        utility.sample("Newcomer", gas("2020-01-18", c2h4_ppm=900), station="=1+1", maker="<r>007</r>")
        utility.night("2020-01-21")
    for name, role in ACCOUNTS.items():
        add_account(settings, name, role, PASSWORD)
    return settings.database_url.rpartition("/")[2]


@pytest.fixture
def settings(new_database, graded_database, tmp_path, monkeypatch):
    monkeypatch.setenv("THI_HOME", str(tmp_path))
    monkeypatch.setenv("THI_DATABASE_URL", new_database(graded_database))
    monkeypatch.setenv("THI_UPLOAD_MB", "1")
    return load_settings()


@pytest.fixture
def utility(settings, db):
    return Utility(settings, db)


@pytest.fixture
def site(settings):
    """`visit(name)` is a signed-in visitor, and `visit()` a stranger."""
    workbench = Workbench(settings)
    with serving(workbench.gate) as url:

        def visit(name=None):
            visitor = Visitor(url)
            assert not name or visitor.sign_in(name).ok
            return visitor

        yield SimpleNamespace(url=url, visit=visit, workbench=workbench)
    eventually(lambda: not workbench.regrader.is_busy)


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        pytest.skip("no Chromium is installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    """Fails the test if a script goes wrong, or if the page asks anything of another host."""
    troubles = []
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        context.set_default_timeout(30_000)
        page = context.new_page()
        page.on("pageerror", troubles.append)
        page.on("console", lambda message: "Failed to load resource" in message.text or troubles.append(message.text))
        page.on("request", lambda asked: asked.url.startswith(("file:", "http://127.0.0.1:")) or troubles.append(asked))
        yield page
    assert troubles == []

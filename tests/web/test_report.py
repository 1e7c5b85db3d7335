import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.standards.cases import PERFECT_OIL, gas, only

MARKUP = "</script><img src=x onerror=alert(1)>&#1 %"


@pytest.fixture
def open_page():
    """Opens a report, and fails the test if its script goes wrong or it asks the network for anything."""
    browser = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if browser is None:
        pytest.skip("no Chromium is installed")
    troubles = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=browser).new_page()
        for event in ("pageerror", "console"):
            page.on(event, lambda trouble: troubles.append(trouble))
        page.on("request", lambda request: request.url.startswith("file:") or troubles.append(request.url))
        yield lambda result: page.goto(Path(result.output.strip()).as_uri()) and page
    assert troubles == []


def test_an_engineer_can_find_a_unit_and_see_its_evidence(utility, thi, open_page, tmp_path):
    history = gas("2018-01-01", **PERFECT_OIL), gas("2019-01-01", h2_ppm=5000), gas("2020-01-20", c2h2_ppm=500)
    utility.sample(MARKUP, *history, station=MARKUP)
    utility.sample("Never sampled")
    utility.sample("Ester", only("2020-01-01", water_ppm=300), fluid="ester")
    for number in range(55):
        utility.sample(f"T{number}", gas("2020-01-01", **PERFECT_OIL), station="North")
    thi("record", "exclude", MARKUP, "2019-01-01", "--why", MARKUP)
    (file := tmp_path / "lab.csv").write_text("Unit,Date,H2,C2H2\nT54,2020-01-02,10,over range\n")
    thi("ingest", str(file))
    utility.night("2020-01-10")
    utility.night("2020-01-21")
    page = open_page(thi("report"))

    names = page.locator("#list tbody td:first-child")
    expect(names).to_have_count(50)
    expect(names.first).to_have_text(MARKUP)
    page.get_by_role("button", name="Next").click()
    expect(names).to_have_count(8)
    page.get_by_label("station").select_option("North")
    page.get_by_role("button", name="Unit", exact=True).click()
    assert names.all_text_contents()[:3] == ["T0", "T1", "T2"]
    page.get_by_label("Search").fill("t54")
    page.get_by_role("link", name="T54").click()
    expect(page.locator("#unit")).to_contain_text("no healthy zone")
    expect(page.locator("#unit")).to_contain_text("1 in thi.data_issues")
    page.go_back()
    expect(names).to_have_text(["T54"])

    page.get_by_role("link", name="Gaps in the data").click()
    for name in ("Never sampled", "Ester"):
        page.get_by_role("link", name=name).click()
        expect(page.locator("#unit h1")).to_have_text(f"{name} not graded")
        page.get_by_role("link", name="Back to the fleet").click()
    page.get_by_role("link", name="High risk").first.click()
    expect(names).to_have_text([MARKUP])
    page.get_by_role("link", name="What changed").click()
    expect(page.locator("#list")).to_contain_text("new data")
    names.get_by_role("link").click()

    unit = page.locator("#unit")
    expect(unit).to_contain_text("C2H2 500 ppm on 2020-01-20 is above 35 ppm")
    expect(unit.get_by_label("The sample lies in zone D1")).to_have_count(2)
    hydrogen = unit.get_by_label("H2 over time", exact=True)
    expect(hydrogen).to_contain_text("Table 1: 80")
    assert (hydrogen.locator(".point").count(), hydrogen.locator(".excluded").count()) == (2, 1)
    expect(unit.get_by_label("Water over time").locator(".imputed")).to_have_count(1)
    assert page.locator("img").count() == 0


def test_a_large_fleets_report_holds_the_worst_units_and_says_so(arcing, thi, monkeypatch):
    monkeypatch.setattr("thi_platform.web.report.WHOLE_FLEET_UP_TO", 1)
    monkeypatch.setattr("thi_platform.web.report.WORST_OF_A_LARGER_FLEET", 1)
    arcing.sample("Healthy", gas("2020-01-01", **PERFECT_OIL))
    arcing.night("2020-01-11")
    text = " ".join(Path(thi("report").output.strip()).read_text().split())
    assert "only the worst 1 of its 2 units" in text
    assert ('"T"' in text, "Healthy" in text) == (True, False)


def test_an_empty_homes_report_says_how_to_begin(thi, open_page):
    page = open_page(thi("report"))
    expect(page.locator(".notice").first).to_contain_text("thi run FILE")
    page.get_by_role("link", name="Gaps in the data").click()
    expect(page.locator("#coverage")).not_to_contain_text("None")


def test_the_report_is_one_private_file(utility, thi, tmp_path):
    utility.night("2020-01-01")
    for _ in range(2):
        assert thi("report", "--out", tmp_path / "out").exit_code == 0
    assert [(file.name, file.stat().st_mode & 0o077) for file in (tmp_path / "out").iterdir()] == [("index.html", 0)]

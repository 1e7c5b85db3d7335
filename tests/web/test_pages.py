"""What the workbench and the offline report both show, in a browser."""

import io
import re
from datetime import date
from pathlib import Path

import pypdf
import pytest
from playwright.sync_api import expect

from tests.web.served import MARKUP, PASSWORD
from thi_platform.workflows.deciding import record_decision


@pytest.fixture(params=["workbench", "report"])
def go(request, page, thi):
    """Opens a page by the part of its address after the #."""

    def open_(place):
        if request.param == "report":
            page.goto(f"{Path(thi('report').output.strip()).as_uri()}#{place}")
        else:
            page.goto(f"{request.getfixturevalue('site').url}/#{place}")
            page.get_by_label("Name").fill("Vic")
            page.get_by_label("Password").fill(PASSWORD)
            page.get_by_role("button", name="Sign in").click()
        expect(page.locator("#page h1")).to_be_visible()

    return open_


def turn_to(page, place, title):
    page.evaluate("place => location.hash = place", place)
    expect(page.locator("#page h1")).to_contain_text(title)


def printed(page):
    pdf = pypdf.PdfReader(io.BytesIO(page.pdf(prefer_css_page_size=True)))
    return [" ".join(sheet.extract_text().split()) for sheet in pdf.pages]


def test_a_list_is_searched_sorted_and_paged_and_is_as_it_was_on_the_way_back(page, go):
    go("units")
    names = page.locator("#list tbody td:first-child b")
    expect(names).to_have_count(50)
    expect(page.locator(".pager")).to_contain_text("1–50 of 61")
    page.get_by_role("button", name="Next").click()
    expect(names).to_have_count(11)
    page.get_by_label("Station", exact=True).select_option("none")
    page.get_by_role("button", name="Unit", exact=True).click()
    expect(names).to_have_text(["Bounded", "Ester", "Never sampled"])
    page.get_by_label("Station", exact=True).select_option("North")
    expect(names.nth(10)).to_have_text("T10")
    expect(page).to_have_title("Fleet · Station: North · Service: in service · Transformer fleet health")

    far_down = page.get_by_role("link", name="T45", exact=True)
    for way_back in (page.go_back, page.get_by_role("link", name="Back to Fleet").click):
        far_down.scroll_into_view_if_needed()
        top = page.evaluate("scrollY")
        far_down.click()
        expect(page).to_have_title("Unit · T45 · Transformer fleet health")
        way_back()
        expect(far_down).to_be_focused()
        assert page.evaluate("scrollY") == top > 0
        expect(page.get_by_label("Station", exact=True)).to_have_value("North")

    for sought, found in (("sn-4711", "Spare"), ("østBY", "Arcing"), ("&#1 %", MARKUP)):
        page.get_by_label("Find a unit").fill(sought)
        page.keyboard.press("Enter")
        expect(names).to_have_text([found])

    turn_to(page, "changes", "What changed")
    for name, way in (("Newcomer", "new"), ("Arcing", "worse"), (MARKUP, "worse")):
        expect(page.locator("#list tr", has_text=name).locator(".tag").first).to_have_text(way)
    expect(page.get_by_role("link", name="T1", exact=True)).to_have_count(0)


def test_a_units_page_dates_its_evidence_and_draws_the_limit_that_sets_its_grade(page, go, settings, utility):
    for grade, start, until in ((4, 1, 5), (2, 10, 30), (3, 12, 31)):
        when = {"on": date(2020, 1, start), "until": date(2020, 1, until)}
        record_decision(settings, "Arcing", "override", "Eli", "known", grade=grade, **when)
    utility.night("2020-01-21")
    go("alerts?kind=high_risk")
    page.get_by_role("link", name=MARKUP).click()
    unit = page.locator("#page")
    expect(unit.locator(".finding").first).to_contain_text("C2H2 500 ppm on 2020-01-20 is above 35 ppm")
    expect(unit.get_by_label("The sample lies in zone D1")).to_have_count(2)
    expect(unit.get_by_text("Sample of 2020-01-20", exact=True)).to_have_count(2)
    expect(unit.get_by_label("C2H2 over time")).to_contain_text("Grade 5: 35")
    expect(unit.locator("figcaption", has_text="C2H2")).to_contain_text("500 ppm on 2020-01-20")
    hydrogen = unit.get_by_label("H2 over time", exact=True)
    expect(hydrogen).to_contain_text("Table 1: 80")
    assert (hydrogen.locator(".point").count(), hydrogen.locator(".excluded").count()) == (2, 1)
    expect(unit.locator(".samples .left-out")).to_contain_text("5000")
    expect(unit.get_by_label("Water over time").locator(".imputed")).to_have_count(1)
    assert (page.locator("img").count(), unit.get_by_role("button", name="Acknowledge").count()) == (0, 0)

    turn_to(page, "unit?id=Bounded", "Bounded")
    expect(unit.locator(".samples td", has_text="<5")).to_have_count(1)
    expect(unit).to_contain_text(re.compile("Data issues1.*: the grade may lack a result"))
    turn_to(page, "unit?id=Arcing", "Arcing")
    states = unit.locator(".card", has_text="Engineers' decisions").locator(".tag")
    expect(states).to_have_text(["in force", "replaced", "expired"])
    expect(unit.locator("dd", has_text="follows the override")).to_be_visible()
    for name in ("Never sampled", "Ester"):
        turn_to(page, f"unit?id={name}", f"{name} not graded")


def test_every_page_fits_a_phone(page, go):
    page.set_viewport_size({"width": 390, "height": 800})
    go("unit?id=Arcing")
    too_wide = """() => [document.documentElement, ...document.querySelectorAll('.scroll:has(.stacked)')]
        .filter((box) => box.scrollWidth > box.clientWidth).length"""
    assert page.evaluate(too_wide) == 0
    for link in page.locator("#menu a").all():
        link.click()
        expect(link).to_have_attribute("aria-current", "page")
        expect(page.locator("#page h1")).to_be_visible()
        assert page.evaluate(too_wide) == 0, link.text_content()


def test_a_printed_list_is_whole_and_every_sheet_names_its_filter_or_its_unit(page, go):
    go("units?station=North")
    sheets = printed(page)
    assert len(sheets) > 1
    assert all("Station: North" in sheet and "as of 2020-01-21" in sheet for sheet in sheets)
    assert {f"T{number}" for number in range(55)} <= set(" ".join(sheets).split())
    # The last column is on the paper, in every row.
    assert " ".join(sheets).count("2020-01-01") >= 55
    expect(page.locator("#list tbody tr")).to_have_count(50)

    turn_to(page, "alerts?q=Newcomer&kind=high_risk", "Alerts")
    (sheet,) = printed(page)
    assert all(text in sheet for text in ("C2H4 900 ppm", "Do: ", "2020-01-22"))
    turn_to(page, "unit?id=Arcing", "Arcing")
    sheets = printed(page)
    assert len(sheets) > 1
    assert all("Unit · Arcing" in sheet for sheet in sheets)


def test_a_large_fleets_report_holds_the_worst_units_and_says_so(page, thi, monkeypatch):
    monkeypatch.setattr("thi_platform.web.report.WHOLE_FLEET_UP_TO", 10)
    monkeypatch.setattr("thi_platform.web.report.WORST_OF_A_LARGER_FLEET", 3)
    file = Path(thi("report").output.strip())
    page.goto(file.as_uri())
    expect(page.locator("#notices")).to_contain_text("only the worst 3 of its 62 units")
    turn_to(page, "units", "Fleet")
    assert set(page.locator("#list td:first-child b").all_text_contents()) == {"Arcing", "Newcomer", MARKUP}


def test_an_empty_homes_report_says_how_to_begin(page, thi, new_database, monkeypatch):
    monkeypatch.setenv("THI_DATABASE_URL", new_database())
    page.goto(Path(thi("report").output.strip()).as_uri())
    expect(page.locator("#notices")).to_contain_text("thi run FILE")
    for link in page.locator("#menu a").all():
        link.click()
        expect(link).to_have_attribute("aria-current", "page")
        expect(page.locator("#page h1")).to_be_visible()
        expect(page.locator("#page")).not_to_contain_text("null")


def test_the_report_is_one_private_file(thi, tmp_path):
    for _ in range(2):
        assert thi("report", "--out", tmp_path / "out").exit_code == 0
    assert [(file.name, file.stat().st_mode & 0o077) for file in (tmp_path / "out").iterdir()] == [("index.html", 0)]

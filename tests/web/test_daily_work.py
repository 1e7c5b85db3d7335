"""An engineer's main jobs, in a browser, at a desk and on a phone."""

import re

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.web.served import PASSWORD
from thi_platform.store.connection import exclusive


@pytest.fixture(params=[1366, 390], ids=["desk", "phone"])
def page(request, page, site):
    page.set_viewport_size({"width": request.param, "height": 800})
    page.goto(site.url)
    page.get_by_label("Name").fill("ada")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    expect(page.locator("#page h1")).to_have_text("Today")
    return page


def submit(page, button, **typed):
    dialog = page.get_by_role("dialog")
    for label, value in typed.items():
        field = dialog.get_by_label(label.replace("_", " "))
        field.select_option(value) if field.evaluate("field => field.tagName") == "SELECT" else field.fill(value)
    dialog.get_by_role("button", name=button).dblclick()
    expect(dialog.get_by_role("button", name=button)).to_have_count(0)


def test_an_alert_goes_from_today_to_resolved_under_the_users_name(page, utility):
    expect(page.locator("#notices")).to_contain_text("no night has graded the fleet since 2020-01-21")
    both = page.locator(".alert", has_text="Arcing")
    expect(both).to_contain_text(re.compile("High risk.*Gassing.*Acknowledge both"))
    assert both.inner_text().count("Do:") == 1
    alert = page.locator(".alert", has_text="Newcomer")
    alert.get_by_role("button", name="Acknowledge").dblclick()
    expect(alert).to_have_count(0)
    page.locator("#menu").get_by_role("link", name="Alerts").click()
    page.get_by_label("Kind").select_option("high_risk")
    page.get_by_label("Search").fill("newcomer")
    row = page.locator("#list tbody tr")
    expect(row).to_have_count(1)
    row.get_by_role("button", name="Assign").click()
    submit(page, "Assign", Assign_to="Crew 7", Work_order="00123")
    expect(row).to_contain_text("Work order 00123")
    row.get_by_role("checkbox").check()
    page.locator(".ticked").get_by_role("button", name="Note").click()
    submit(page, "Save", Note="Outage booked")

    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    with open(download.value.path(), "rb") as file:  # noqa: PTH123
        titles, only = openpyxl.load_workbook(file).active.values
    assert dict(zip(titles, only, strict=True)).items() >= {"Unit": "Newcomer", "Work order": "00123"}.items()

    row.get_by_role("button", name="Resolve").click()
    submit(page, "Resolve", Reason="Repaired")
    expect(page.locator("#list")).to_contain_text("No open alert matches")
    assert utility.query("SELECT event, who, note FROM thi.alert_history WHERE who IS NOT NULL ORDER BY event_id") == [
        {"event": "acknowledged", "who": "Ada", "note": ""},
        {"event": "assigned", "who": "Ada", "note": "To Crew 7. (work order 00123)"},
        {"event": "annotated", "who": "Ada", "note": "Outage booked"},
        {"event": "resolved", "who": "Ada", "note": "Repaired"},
    ]


def test_a_decision_is_pending_behind_a_night_and_then_moves_the_grade(page, utility, db):
    page.get_by_role("link", name="Newcomer").first.click()
    page.get_by_role("button", name="Record a decision").click()
    with exclusive(db, "run"):
        submit(page, "Record", Decision="override", Grade="3", Until="2021-01-01", Reason="Sampled the wrong tank")
        expect(page.locator("#page .notice")).to_contain_text("Pending")
        expect(page.locator("#page h1")).to_have_text("Newcomer very bad")
    expect(page.locator("#page h1")).to_have_text("Newcomer moderate")
    expect(page.locator("#page .notice")).to_have_count(0)
    page.get_by_role("button", name="Revoke").click()
    submit(page, "Revoke")
    expect(page.locator("#page h1")).to_have_text("Newcomer very bad")

    page.get_by_role("button", name="Grade a sample").click()
    submit(page, "Save", Ageing="2")
    expect(page.locator("#page h2", has_text="Engineers' grades")).to_be_visible()
    task = page.locator("tr", has_text="Sample gas")
    task.get_by_role("button", name="Mark done").click()
    submit(page, "Record", Note="Sent to the laboratory")
    expect(page.locator("tr", has_text="Sample gas: done")).to_contain_text("in force")
    assert utility.query("SELECT kind, who FROM thi.decisions WHERE unit_id = 'Newcomer' ORDER BY decision_id") == [
        {"kind": "override", "who": "Ada"},
        {"kind": "work", "who": "Ada"},
    ]
    assert str(utility.health("Newcomer")["as_of"]) == "2020-01-21"

    page.locator("#menu").get_by_role("link", name="Replacement plan").click()
    page.get_by_role("button", name="Make a plan").click()
    submit(page, "Make the plan", Budget="2.5M", Years="2")
    expect(page.locator("#page")).to_contain_text("2,500,000 a year, for 2 years")


def test_a_files_questions_are_answered_once_for_its_laboratory(page, utility, settings):
    def drop(name, text):
        page.locator("[type=file]").set_input_files({"name": name, "mimeType": "text/csv", "buffer": text.encode()})

    page.locator("#menu").get_by_role("link", name="Files").click()
    drop("huge.csv", "x" * 2**21)
    expect(page.locator("#page .notice")).to_contain_text("larger than the 1 MB")
    drop("march.csv", "Unit,Date,Acetylene,Colleague\nT1,02/03/2020,90,Al\nT2,04/03/2020,0,Al\n")
    load = page.get_by_role("button", name="Load and grade")
    expect(load).to_be_disabled()
    page.locator("fieldset select").first.select_option(label="day, month, year")
    expect(page.locator("tr", has_text="Acetylene")).to_contain_text("c2h2_ppm")
    expect(page.locator("tr", has_text="Colleague")).to_contain_text("not read")
    expect(page.locator("fieldset")).to_contain_text("2020-03-02")
    assert not utility.query("SELECT 1 FROM thi.source_files WHERE name = 'march.csv'")
    page.get_by_label("Keep these answers").fill("Oil & Co")
    load.click()
    expect(page.locator("fieldset tr", has_text="T1")).to_contain_text("5 very bad")
    expect(page.locator("#list tr", has_text="march.csv")).to_contain_text("loaded by Ada")

    drop("april.csv", "Unit,Date,Acetylene\nT3,01/04/2020,0\n")
    page.get_by_label("Laboratory", exact=True).select_option("Oil & Co")
    load.click()
    expect(page.locator("#list tr", has_text="april.csv")).to_be_visible()
    assert utility.query("SELECT 1 FROM thi.inspections WHERE unit_id = 'T3' AND sampled_on = '2020-04-01'")
    assert (settings.home / "profiles" / "Oil & Co.toml").read_text().strip() == 'date_order = "dmy"'
    assert not list((settings.home / "uploads").iterdir())


def test_an_admin_invites_someone_who_then_has_only_their_role(page):
    page.locator("#menu").get_by_role("link", name="Accounts").click()
    page.get_by_role("button", name="Add an account").click()
    submit(page, "Confirm", Name="Zoë", Role="viewer")
    link = page.get_by_role("dialog").get_by_role("textbox").input_value()
    page.get_by_role("button", name="Close").click()
    page.get_by_role("button", name="Sign out").click()
    expect(page.locator("h1")).to_have_text("Sign in")
    page.goto(link)
    for field in page.get_by_label("assword").all():
        field.fill(PASSWORD)
    page.get_by_role("button", name="Save and sign in").click()
    expect(page.locator(".account")).to_contain_text("Zoë viewer")
    expect(page.locator(".alert").first).to_be_visible()
    assert page.locator("#page button").all_text_contents() == ["Print"]

"""Actions at the same time as each other and as a night, wrong ones, and the workbook."""

import io
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime
from http.client import HTTPConnection

import openpyxl
import pytest

from tests.standards.cases import gas
from tests.waiting import eventually
from thi_platform.domain.measurements import COMBUSTIBLE_GASES
from thi_platform.store import alerts, runs
from thi_platform.store.listings import LISTINGS
from thi_platform.web.workbench import Workbench
from thi_platform.workflows import scoring


@pytest.fixture
def alert(utility):
    """What the page sends of Newcomer's alert."""
    found = utility.alerts("Newcomer")["high_risk"]
    return {"alert_ids": [found["alert_id"]], "seen_in": found["run_id"]}


def responses(utility):
    found = utility.query("SELECT who, event FROM thi.alert_history WHERE who IS NOT NULL")
    return sorted((row["who"], row["event"]) for row in found)


def finished(send):
    while (response := send()).status_code == 202:
        pass
    return response


def test_two_people_on_one_alert_are_both_on_record_or_told_who_was_first(site, utility, alert):
    people = {name: site.visit(name) for name in ("Eli", "Eva")}

    def both(how):
        def respond(name):
            return finished(lambda: people[name].act("respond", how, how=how, why=name, **alert))

        with ThreadPoolExecutor() as pool:
            return sorted(pool.map(respond, people), key=lambda response: response.status_code)

    assert [response.ok for response in both("acknowledge")] == [True, True]
    first, second = both("resolve")
    (winner,) = [who for who, event in responses(utility) if event == "resolved"]
    assert (first.ok, second.status_code, f"resolved by {winner}" in second.text) == (True, 409, True)
    assert [response.ok for response in both("annotate")] == [True, True]
    assert len(responses(utility)) == 5


def test_the_same_request_twice_is_one_action(site, utility):
    engineer = site.visit("Eli")
    override = {"unit_id": "T1", "kind": "override", "grade": 4, "until": "2021-01-01", "why": "noisy"}
    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(lambda _: finished(lambda: engineer.act("decide", "key", **override)), range(4)))
    assert {answer.status_code for answer in answers} == {200}
    assert len(utility.query("SELECT 1 FROM thi.decisions WHERE unit_id = 'T1'")) == 1
    eventually(lambda: utility.health("T1")["grade"] == 4)


def test_an_action_during_publishing_is_pending_and_lands_unless_its_alert_worsened(site, utility, alert, monkeypatch):
    engineer, answers, queue_digest = site.visit("Eli"), [], scoring.queue_digest
    arcing = utility.alerts("Arcing")["high_risk"]
    requests = {"same": alert, "worse": {"alert_ids": [arcing["alert_id"]], "seen_in": arcing["run_id"]}}

    def acknowledge(key):
        return engineer.act("respond", key, how="acknowledge", **requests[key])

    def in_mid_publishing(*arguments):
        answers.extend(acknowledge(key).status_code for key in requests)
        answers.append(len(engineer.rows("alerts", q="Newcomer", kind="high_risk", seen="not acknowledged")))
        queue_digest(*arguments)

    monkeypatch.setattr("thi_platform.web.workbench.PATIENCE_S", 0.1)
    monkeypatch.setattr(scoring, "queue_digest", in_mid_publishing)
    utility.sample("Arcing", gas("2020-01-22", c2h2_ppm=30_000, c2h4_ppm=9_000))
    utility.night("2020-01-22")
    assert answers == [202, 202, 1]
    # Nobody has to ask again for it to be done.
    eventually(lambda: utility.alerts("Newcomer")["high_risk"]["acknowledged_by"] == "Eli")
    assert "worsened in the meantime" in finished(lambda: acknowledge("worse")).text
    assert responses(utility) == [("Eli", "acknowledged")]


def test_whoever_left_a_pending_action_is_told_if_it_fails_or_is_cut_short(site, settings, db, alert, monkeypatch):
    def undone(visitor):
        return visitor.get("/api/documents/summary").json()["undone"]

    engineer, colleague = site.visit("Eli"), site.visit("Eva")
    monkeypatch.setattr("thi_platform.web.workbench.PATIENCE_S", 0.1)
    with db.transaction():
        alerts.lock(db, alert["alert_ids"])
        assert (
            engineer.act("respond", "first", how="assign", to="Crew 7", why="Take ladders", **alert).status_code == 202
        )
        assert colleague.act("respond", "first", how="annotate", why="Seen", **alert).status_code == 202
        assert not undone(engineer)
        (after_a_restart,) = Workbench(settings).pending.undone("Eli")
        assert "stopped while it was pending" in after_a_restart.cause
        alerts.resolve(db, alert["alert_ids"], "Ada", "Repaired")
    eventually(lambda: undone(engineer))
    (told,) = undone(engineer)
    assert (told["note"], "resolved by Ada" in told["cause"]) == ("Take ladders", True)
    assert finished(lambda: engineer.post("/api/actions/dismiss", json={"key": told["key"]})).ok
    eventually(lambda: not list(settings.home.glob("pending/*/*")))


def test_a_samples_tdcg_is_the_sum_of_its_gases_only_where_all_six_were_measured(site):
    def samples(unit_id):
        return site.visit("Vic").get("/api/unit", params={"id": unit_id}).json()["tables"]["samples"]

    whole = samples("T1")
    assert whole["tdcg_ppm"] == [sum(whole[name][0] for name in COMBUSTIBLE_GASES)]
    assert [samples(unit_id)["tdcg_ppm"] for unit_id in ("Bounded", "Never sampled")] == [[None, None], []]


def test_a_typo_in_the_limits_and_a_failed_night_are_told_and_hide_nothing(site, settings, utility):
    viewer = site.visit("Vic")
    settings.limits_file.write_text("c2h2 = [")
    runs.fail_run(utility.db, runs.begin_run(utility.db, "nightly", date(2020, 1, 22), None), "The disk is full.")
    summary = viewer.get("/api/documents/summary").json()
    assert (summary["units"], summary["night_error"]) == (62, "The disk is full.")
    assert "limits.toml cannot be used" in summary["limits_error"]
    assert viewer.get("/api/unit", params={"id": "Arcing"}).json()["tables"]["units"]["grade"] == [5]
    settings.limits_file.unlink()
    utility.night("2020-01-22")
    assert viewer.get("/api/documents/summary").json()["night_error"] is None


def test_an_oversized_upload_is_refused_before_it_is_sent(site, settings):
    engineer = site.visit("Eli")
    headers = {"Cookie": "{}={}".format(*engineer.cookies.items()[0]), "Content-Length": str(10**11)}
    connection = HTTPConnection(site.url.removeprefix("http://"), timeout=30)
    connection.request("PUT", "/api/uploads?name=a.csv", b"Unit", headers | dict(engineer.headers))
    assert connection.getresponse().status == 413
    connection.close()
    assert engineer.put("/api/uploads?name=a.csv", data=iter([b"x" * (2**20 + 1)])).status_code == 413
    assert not list(settings.home.glob("uploads/*/*"))


def test_a_wrong_request_gets_a_plain_answer_and_writes_nowhere_else(site, settings):
    engineer = site.visit("Eli")
    upload = engineer.put(
        "/api/uploads", params={"name": "../../limits.toml"}, data=b"Unit,Date,H2\nT1,2020-01-05,1"
    ).json()
    for name, fields, status, words in (
        ("decide", {"unit_id": "T1", "kind": "override", "grade": 9, "until": "2021-01-01", "why": "x"}, 400, "1 to 5"),
        ("decide", {"unit_id": "T99", "kind": "retirement"}, 404, "no unit"),
        ("decide", {"unit_id": "T\0", "kind": "retirement"}, 400, "unit_id"),
        ("decide", {"unit_id": "T1", "kind": "retirement", "who": "Ada"}, 400, "unknown field"),
        ("respond", {"how": "resolve", "alert_ids": [1]}, 400, "reason cannot be blank"),
        ("replan", {"budget": "lots", "years": 5}, 400, "not an amount"),
        ("preview", {"upload": ".."}, 404, "no longer waiting"),
        ("load", {"upload": upload, "keep_as": "../thi"}, 400, "laboratory's name"),
    ):
        response = finished(lambda: engineer.act(name, name, **fields))  # noqa: B023
        assert (response.status_code, words in response.text) == (status, True), response.text
    assert not list(settings.home.glob("*.toml"))
    for query in ({"q": "\0"}, {"start": -1}, {"size": "many"}):
        assert engineer.get("/api/lists/units/rows", params=query).status_code == 400
    assert not engineer.rows("units", q=".*", grade="9; --", sort="1; --")


def test_every_list_sorts_by_each_column_and_filters_by_each_choice(site):
    viewer = site.visit("Vic")
    for name, listing in LISTINGS.items():
        whole = viewer.get(f"/api/lists/{name}/count").json()
        for column in listing.columns:
            assert not column.on_page or len(viewer.rows(name, sort=f"-{column.name}", size=999)) == whole
        for each in listing.filters:
            for choice in each.choices[:1]:
                assert {str(row[each.name]) for row in viewer.rows(name, **{each.name: choice})} <= {choice}


def test_the_workbook_has_typed_cells_and_keeps_text_as_text(thi, tmp_path, monkeypatch):
    assert "Fleet (62 rows)" in thi("export", tmp_path / "fleet.xlsx").output
    book = openpyxl.load_workbook(tmp_path / "fleet.xlsx")
    assert book.sheetnames == ["Fleet", "Components", "Alerts", "Work list", "Replacement plan"]
    assert all(sheet.freeze_panes == "B2" and sheet.auto_filter.ref.startswith("A1:") for sheet in book)
    titles, *rows = book["Fleet"].rows
    (cells,) = [dict(zip((t.value for t in titles), row, strict=True)) for row in rows if row[0].value == "Newcomer"]
    assert [(cells[name].value, cells[name].data_type) for name in ("Station", "Maker", "Grade", "Sampled")] == [
        ("=1+1", "s"),
        ("<r>007</r>", "s"),
        (5, "n"),
        (datetime(2020, 1, 18), "d"),
    ]
    assert (tmp_path / "fleet.xlsx").stat().st_mode & 0o077 == 0
    assert thi("export", tmp_path / "fleet.csv").exit_code == 2

    monkeypatch.setattr("thi_platform.workflows.exporting.SHEET_ROWS", 31)
    thi("export", tmp_path / "fleet.xlsx")
    book = openpyxl.load_workbook(io.BytesIO((tmp_path / "fleet.xlsx").read_bytes()))
    assert [sheet.max_row for sheet in book if sheet.title.startswith("Fleet")] == [32, 32]


def test_the_command_line_assigns_and_annotates_too(thi, utility):
    assert thi("alerts", "assign", "--unit", "Newcomer", "--to", "Crew 7", "--work-order", "WO-1").exit_code == 0
    assert "Give a note" in thi("alerts", "annotate", "--unit", "Newcomer").output
    assert thi("alerts", "annotate", "--unit", "Newcomer", "--note", "Booked").exit_code == 0
    listed = thi("alerts", "--unit", "Newcomer").output
    assert ("Assigned to: Crew 7" in listed, "Work order: WO-1" in listed) == (True, True)
    assert utility.alerts("Newcomer")["high_risk"]["acknowledged_at"] is None

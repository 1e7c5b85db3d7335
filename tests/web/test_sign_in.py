import re

import pytest
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Route, WebSocketRoute
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect as open_socket

from tests.web.served import PASSWORD, Visitor, serving
from thi_platform.domain.accounts import Role
from thi_platform.store.listings import LISTINGS
from thi_platform.web.documents import DOCUMENTS
from thi_platform.web.gate import Gate
from thi_platform.web.workbench import ACTIONS
from thi_platform.workflows import accounts

SUMMARY = "/api/documents/summary"


def every_route(site):
    for route in site.workbench.gate.app.routes:
        names = ACTIONS if "actions" in route.path else DOCUMENTS if "documents" in route.path else LISTINGS
        for path in {route.path.replace("{name}", name) for name in names}:
            yield min(route.methods), path


def test_no_route_answers_a_stranger_and_a_viewer_can_read_all_but_change_nothing(site):
    stranger, viewer, routes = site.visit(), site.visit("Vic"), list(every_route(site))
    assert {stranger.request(method, path).status_code for method, path in routes} == {401}
    sign_in = stranger.get("/", headers={"Accept": "text/html"})
    assert (sign_in.url, "Arcing" in sign_in.text) == (f"{site.url}/sign-in", False)
    answers = {(method, path): viewer.request(method, path).status_code for method, path in routes}
    forbidden = {route for route in routes if route[0] != "GET" or route[1] == "/api/accounts"}
    assert len(forbidden) > len(ACTIONS)
    assert answers == {route: 403 if route in forbidden else 200 for route in routes}
    assert site.visit("Eli").act("account", how="role", name="Vic", role="admin").status_code == 403


def test_a_sign_in_ends_with_its_account_its_time_or_its_sign_out(site, thi, db):
    removed, demoted, leaving, lingering = (site.visit(name) for name in ("Eli", "Eva", "Vic", "Ada"))
    thi("users", "remove", "ELI")
    thi("users", "role", "Eva", "viewer")
    assert (removed.get(SUMMARY).status_code, demoted.act("grade").status_code) == (401, 403)
    cookies = leaving.cookies.get_dict()
    leaving.post("/sign-out")
    assert leaving.get(SUMMARY, cookies=cookies).status_code == 401
    assert lingering.get(SUMMARY).ok
    db.execute("UPDATE thi_data.passes SET expires_at = expires_at - interval '12 hours'")
    assert lingering.get(SUMMARY).status_code == 401


def test_another_site_cannot_act_with_an_engineers_cookie(site):
    engineer = site.visit("Eli")
    cookie = engineer.sign_in("Eli").history[0].headers["set-cookie"].lower()
    assert ("httponly" in cookie, "samesite=lax" in cookie) == (True, True)
    for headers in (
        {"X-CSRF-Token": ""},
        {"X-CSRF-Token": site.visit("Eva").headers["X-CSRF-Token"]},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "elsewhere.example"},
    ):
        assert engineer.post("/api/actions/revoke", json={"decision_id": 1}, headers=headers).status_code == 403
    assert engineer.act("revoke", decision_id=1).ok


def test_guesses_at_one_name_run_out_however_it_is_spelt(site):
    guesser = site.visit()
    wrong = [guesser.sign_in(name, "guess") for name in ("Eli", "eli", " ELI", "Eli ", "eLi")]
    assert [response.status_code for response in wrong] == [401] * 5
    assert guesser.sign_in("Eli").status_code == 429
    assert "The name or the password is wrong." in guesser.sign_in("Nobody").text
    assert guesser.sign_in("Eva").ok


@pytest.mark.parametrize("onward", ["//elsewhere.example", "/\\elsewhere.example", "https://elsewhere.example"])
def test_signing_in_never_leads_to_another_site(site, onward):
    form = {"name": "Vic", "password": PASSWORD}
    response = site.visit().post("/sign-in", params={"next": onward}, data=form, allow_redirects=False)
    assert response.headers["location"] == "/"


def test_a_link_works_once_and_no_secret_is_stored(site, thi, db):
    link = re.search(r"/welcome\?link=\S+", thi("users", "add", "Zoë", "--role", "viewer").output)[0]
    owner = site.visit()
    assert owner.sign_in("Zoë", "").status_code == 401
    assert owner.post(link, data={"password": "short", "again": "short"}).status_code == 400
    assert owner.post(link, data={"password": PASSWORD, "again": PASSWORD}).ok
    assert owner.get(SUMMARY).ok
    assert (
        site.visit().post(link, data={"password": "another password", "again": "another password"}).status_code == 404
    )
    stored = str(db.execute("SELECT * FROM thi_data.accounts LEFT JOIN thi_data.passes USING (account_id)").fetchall())
    assert "$argon2id$" in stored
    assert not [secret for secret in (PASSWORD, *owner.cookies.values()) if secret in stored]
    assert "already an account" in thi("users", "add", "ZOË").output
    thi("users", "add", "robot", "--password-stdin", input=f"{PASSWORD}\n")
    assert site.visit().sign_in("robot").ok
    assert "robot" in thi("users", "list").output
    thi("users", "reset", "Zoë")
    assert (owner.get(SUMMARY).status_code, owner.sign_in("Zoë").status_code) == (401, 401)


def test_the_first_link_is_given_only_while_no_admin_can_sign_in(site, settings):
    assert accounts.first_link(settings) is None
    accounts.remove_account(settings, "Ada")
    older, newer = accounts.first_link(settings), accounts.first_link(settings)
    form, first = {"name": "Founder", "password": PASSWORD, "again": PASSWORD}, site.visit()
    assert first.post(f"/welcome?link={older}", data=form).status_code == 404
    assert first.post(f"/welcome?link={newer}", data=form).ok
    assert first.get("/api/accounts").ok
    tourist = site.visit()
    assert tourist.post(f"/welcome?link={accounts.demo_link(settings)}").ok
    assert (tourist.get(SUMMARY).ok, tourist.sign_in("demo", "").status_code) == (True, 401)


def test_an_admins_gate_takes_tokens_and_closes_a_removed_users_socket(settings, thi, monkeypatch):
    async def echo(socket):
        await socket.accept()
        async for text in socket.iter_text():
            await socket.send_text(text)

    app = Starlette(routes=[Route("/graphql", lambda _: PlainTextResponse("data")), WebSocketRoute("/graphql", echo)])
    ended, admin, engineer = (
        {"Authorization": f"Bearer {thi('users', 'token', name).output.strip()}"} for name in ("Ada", "Ada", "Eli")
    )
    monkeypatch.setattr("thi_platform.web.gate.SOCKET_CHECK_S", 0)
    with serving(Gate(app, settings, Role.ADMIN, lambda: True)) as url:
        statuses = [Visitor(url).get("/graphql", headers=each).status_code for each in ({}, ended, engineer, admin)]
        assert statuses == [401, 401, 403, 200]
        in_browser = Visitor(url)
        in_browser.sign_in("Ada")
        assert [in_browser.get(path).status_code for path in ("/graphql", "/graphql?query=mutation")] == [200, 403]
        address = f"{url.replace('http', 'ws')}/graphql"
        for headers in ({}, engineer, admin | {"Origin": "http://127.0.0.1:1"}):
            with pytest.raises(InvalidStatus, match="403"):
                open_socket(address, additional_headers=headers, proxy=None).__enter__()
        with open_socket(address, additional_headers=admin, proxy=None) as socket:
            socket.send("hello")
            assert socket.recv(30) == "hello"
            thi("users", "remove", "Ada")
            socket.send("still there?")
            with pytest.raises(ConnectionClosed):
                socket.recv(30)

import email
import email.policy
import hashlib
import json
import socket
import threading
from contextlib import contextmanager
from datetime import date, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from aiosmtpd.controller import Controller
from apprise.plugins.custom_json import NotifyJSON
from msgspec.structs import replace

from thi_platform.store.outbox import queue_message
from thi_platform.workflows.digest import queue_failure, send_digests
from thi_platform.workflows.loading import load_files
from thi_platform.workflows.scoring import score_fleet


class Mailbox(list):
    def __init__(self):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.url = f"mailto://127.0.0.1:{self.port}?from=thi@example.com&to=engineer@example.com"

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("gone"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if b"Subject: poison" in envelope.content:
            return "554 Refused by the content filter"
        self.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    @contextmanager
    def open(self):
        server = Controller(self, hostname="127.0.0.1", port=self.port, ready_timeout=60)
        server.start()
        try:
            yield
        finally:
            server.stop()


def end_the_pause(db):
    db.execute("UPDATE thi_data.outbox SET retry_at = now()")


@pytest.fixture
def chat(monkeypatch):
    """A service that refuses a message of over 300 characters, and each whose number is in `failing`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.offered += 1
            refuses = len(sent["title"] + sent["message"]) > 300 or server.offered in server.failing
            server.taken += [] if refuses else [sent["message"]]
            self.send_response(400 if refuses else 200)
            self.end_headers()

    monkeypatch.setattr(NotifyJSON, "body_maxlen", 300)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.offered, server.failing, server.taken = 0, set(), []
        server.url = f"json://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def arcing(settings, tmp_path):
    (tmp_path / "lab.csv").write_text("unit_id,sampled_on,c2h2_ppm\n<b>Süd</b>,2024-05-01,500\n", encoding="utf-8")
    load_files(settings, [tmp_path / "lab.csv"])


def test_nothing_is_queued_by_default(settings, db, arcing):
    score_fleet(settings, date(2024, 5, 2))
    queue_failure(db, settings, "The disk is full.")
    assert db.execute("SELECT FROM thi.open_alerts").rowcount
    assert not db.execute("SELECT FROM thi_data.outbox").rowcount


def test_a_new_alert_is_mailed_once_with_its_unit_as_text(settings, arcing):
    mailbox = Mailbox()
    settings = replace(settings, digest_urls=f"{mailbox.url} {mailbox.url}&format=html")
    with mailbox.open():
        for day in (2, 3):
            score_fleet(settings, date(2024, 5, day))
            assert send_digests(settings) == []
    mail, as_html = mailbox
    assert "transformer alert" in mail["Subject"]
    assert "Unit <b>Süd</b> (critical)" in mail.get_body(["plain"]).get_content()
    assert "&lt;b&gt;Süd" in as_html.get_body(["html"]).get_content()


def test_an_outage_loses_nothing_and_repeats_nothing(settings, db, caplog):
    working, broken = Mailbox(), Mailbox()
    settings = replace(settings, digest_urls=f"{broken.url}&name=s3cret {working.url}")
    for message in ("First.", "First.", "Second."):
        queue_failure(db, settings, message)
    with working.open():
        assert send_digests(settings) == ["Destination 1 of THI_DIGEST_URLS did not take the digest."]
        assert len(working) == 2
        with broken.open():
            end_the_pause(db)
            assert send_digests(settings) == []
    for mailbox in (working, broken):
        assert [mail.get_body(["plain"]).get_content().split()[0] for mail in mailbox] == ["First.", "Second."]
    assert not db.execute("SELECT FROM thi_data.outbox WHERE sent_at IS NULL").rowcount
    assert "s3cret" not in caplog.text


def test_a_wrong_url_is_named_without_its_secret(settings):
    (problem,) = send_digests(replace(settings, digest_urls="nonsense://user:s3cret@127.0.0.1"))
    assert "Destination 1" in problem
    assert "s3cret" not in problem


@pytest.mark.parametrize("others", [",gone@example.com", "&cc=gone@example.com", "&bcc=gone@example.com"])
def test_a_bad_recipient_costs_the_others_nothing(settings, db, thi, monkeypatch, others):
    mailbox = Mailbox()
    settings = replace(settings, digest_urls=mailbox.url + others)
    with mailbox.open():
        for subject in ("First", "Second", "Third"):
            queue_message(db, subject, "News.")
            (problem,) = send_digests(settings)
            end_the_pause(db)
    assert [(mail["Subject"], mail["To"]) for mail in mailbox] == [
        (subject, "engineer@example.com") for subject in ("First", "Second", "Third")
    ]
    monkeypatch.setenv("THI_DIGEST_URLS", settings.digest_urls)
    assert ", recipient " in problem
    assert problem in thi("status").stdout


def test_a_message_that_is_refused_blocks_no_later_one(settings, db):
    mailbox = Mailbox()
    queue_message(db, "poison", "News.")
    queue_message(db, "Later", "News.")
    with mailbox.open():
        assert send_digests(replace(settings, digest_urls=mailbox.url))
    assert [mail["Subject"] for mail in mailbox] == ["Later"]


def test_a_long_message_arrives_in_parts_each_once(settings, db, chat):
    settings = replace(settings, digest_urls=chat.url)
    paragraphs = [f"Unit T{number} (high): {'gas ' * 25}rose." for number in range(9)]
    queue_message(db, "Alerts", "\n\n".join(paragraphs))
    chat.failing = {3}
    assert send_digests(settings)
    end_the_pause(db)
    assert send_digests(settings) == []
    assert len(chat.taken) == 5
    assert "\n\n".join(chat.taken).split("\n\n") == paragraphs


def test_a_destination_that_is_down_is_tried_ever_less_often_and_given_up_after_a_week(settings, db, chat):
    settings, chat.failing = replace(settings, digest_urls=chat.url), range(100)
    queue_message(db, "Alerts", "News.")
    pauses = []
    for _ in range(8):
        assert send_digests(settings)
        assert send_digests(settings) == []
        (pause,) = db.execute("SELECT retry_at - now() FROM thi_data.outbox").fetchone()
        pauses.append(round(pause / timedelta(minutes=1)))
        end_the_pause(db)
    assert (pauses, chat.offered) == ([1, 2, 4, 8, 16, 32, 60, 60], 8)
    db.execute("UPDATE thi_data.outbox SET queued_at = now() - interval '8 days'")
    assert send_digests(settings)
    assert not db.execute("SELECT FROM thi_data.outbox WHERE sent_at IS NULL").rowcount


def test_what_the_last_release_delivered_is_not_sent_again(settings, db):
    url = Mailbox().url + ",manager@example.com"
    key = hashlib.sha256(url.encode()).hexdigest()[:8]
    db.execute("INSERT INTO thi_data.outbox (subject, body, delivered_to) VALUES ('Old', 'News.', %s)", [[key]])
    assert send_digests(replace(settings, digest_urls=url)) == []


def test_control_characters_do_not_reach_a_message(settings, db, arcing):
    settings = replace(settings, digest_urls="json://127.0.0.1")
    db.execute("UPDATE thi_data.units SET unit_id = %s", ["T\x1b[2J\u202e1"])
    score_fleet(settings, date(2024, 5, 2))
    queue_failure(db, settings, "Cannot read \x1b[2J.csv")
    bodies = [body for (body,) in db.execute("SELECT body FROM thi_data.outbox")]
    assert len(bodies) == 2
    assert all("\\x1b[2J" in body and body.replace("\n", "").isprintable() for body in bodies)

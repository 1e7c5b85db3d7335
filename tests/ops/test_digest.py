import email
import email.policy
import socket
from contextlib import contextmanager
from datetime import date

import pytest
from aiosmtpd.controller import Controller
from msgspec.structs import replace

from thi_platform.workflows.digest import queue_failure, send_digests
from thi_platform.workflows.loading import load_files
from thi_platform.workflows.scoring import score_fleet


class Mailbox(list):
    def __init__(self):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.url = f"mailto://127.0.0.1:{self.port}?from=thi@example.com&to=engineer@example.com"

    async def handle_DATA(self, server, session, envelope):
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
            assert send_digests(settings) == []
    for mailbox in (working, broken):
        assert [mail.get_body(["plain"]).get_content().split()[0] for mail in mailbox] == ["First.", "Second."]
    assert not db.execute("SELECT FROM thi_data.outbox WHERE sent_at IS NULL").rowcount
    assert "s3cret" not in caplog.text


def test_a_wrong_url_is_named_without_its_secret(settings):
    (problem,) = send_digests(replace(settings, digest_urls="nonsense://user:s3cret@127.0.0.1"))
    assert "Destination 1" in problem
    assert "s3cret" not in problem

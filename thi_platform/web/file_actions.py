"""The actions of the Files page."""

import msgspec

from thi_platform.hosting.database import connect
from thi_platform.intake.profile import TARGETS
from thi_platform.intake.questions import Line
from thi_platform.store.runs import read_published
from thi_platform.web.actions import Action, Answer, Desk, Id
from thi_platform.workflows import uploading


class _OfUpload(Action):
    upload: str
    laboratory: str = ""
    answers: list[Line] = msgspec.field(default_factory=list)


class Preview(_OfUpload):
    records = False

    def run(self, desk: Desk) -> Answer:
        report, first = uploading.preview_upload(desk.settings, self.upload, self.laboratory, self.answers)
        choices = {"targets": sorted(TARGETS), "laboratories": uploading.laboratories(desk.settings)}
        return {"report": report, "failed": report.failed, "first": first, **choices}


class Load(_OfUpload):
    keep_as: str = ""

    def run(self, desk: Desk) -> Answer:
        with connect(desk.settings) as db:
            before = read_published(db)
        chosen = (self.upload, self.laboratory, self.answers)
        report = uploading.load_upload(desk.settings, *chosen, desk.who, self.keep_as.strip())
        if not report.error:
            desk.regrader.ask(desk.settings.today())
        return {"report": report, "failed": report.failed, "run_before": before.run_id if before else 0}


class Withdraw(Action):
    file_id: Id

    def run(self, desk: Desk) -> Answer:
        report = uploading.withdraw_as(desk.settings, self.file_id, desk.who)
        desk.regrader.ask()
        return {"message": " ".join([f"Withdrew {report.name}.", *report.lifted[:3]])}


FILE_ACTIONS = (Preview, Load, Withdraw)

"""Whom THI_DIGEST_URLS names, one by one, so that a recipient who refuses a message concerns no other."""

import copy
import hashlib
import logging
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from thi_platform.errors import InvalidError
from thi_platform.settings import Settings

_MOST_PARTS = 20
_CUT_SHORT = "Cut short. `thi alerts` lists them all."
# For " (12/13)" after the subject, and the line break with which many services join it to the text.
_NUMBERING = 12


@dataclass(frozen=True)
class Recipient:
    name: str
    """For messages to the operator. It holds no part of the URL, which has a password or token."""
    key: str
    url_key: str
    """The key of the whole URL, which is this recipient's too if it names only one."""
    service: Any

    def parts(self, subject: str, body: str) -> list[tuple[str, str]]:
        """The message in pieces that the service takes, cut between paragraphs where possible."""
        if self.service.overflow_mode != "split":
            return [(subject, body)]
        room = max(self.service.body_maxlen - len(subject) - _NUMBERING, len(_CUT_SHORT))
        texts: list[str] = []
        for paragraph in body.split("\n\n"):
            for piece in textwrap.wrap(paragraph, room, replace_whitespace=False):
                if texts and len(joined := f"{texts[-1]}\n\n{piece}") <= room:
                    texts[-1] = joined
                else:
                    texts.append(piece)
        if len(texts) > _MOST_PARTS:
            texts[_MOST_PARTS - 1 :] = [_CUT_SHORT]
        return [(f"{subject} ({n}/{len(texts)})" if texts[1:] else subject, text) for n, text in enumerate(texts, 1)]

    def send(self, subject: str, body: str) -> bool:
        from apprise import Apprise

        # Told that it is plain text, Apprise escapes it for a service that reads HTML or Markdown.
        return bool(Apprise(self.service).notify(title=subject, body=body, body_format="text"))


def _key(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def _one_by_one(service: Any) -> Iterator[tuple[str, Any]]:
    """A copy of the service for each address, number or channel."""
    targets = getattr(service, "targets", None)
    reset: dict[str, set[str]] = {}
    if service.protocol == "mailto":
        addressed = {address for _, address in service.targets}
        targets = service.targets + [(False, address) for address in sorted((service.cc | service.bcc) - addressed)]
        reset = {"cc": set(), "bcc": set()}
    elif service.overflow_mode == "upstream":
        # Escaping can lengthen a part again, and then Apprise cuts it once more.
        service.overflow_mode = "split"
    if not isinstance(targets, list) or len(targets) < 2:
        yield "", service
        return
    for target in targets:
        single = copy.copy(service)
        vars(single).update(reset, targets=[target])
        yield repr(target), single


def recipients(settings: Settings) -> list[Recipient]:
    from apprise import Apprise, AppriseAsset

    # Apprise's warnings quote URLs.
    logging.getLogger("apprise").disabled = True
    found = []
    for number, url in enumerate(settings.digest_urls.split(), 1):
        name = f"Destination {number} of THI_DIGEST_URLS"
        services = Apprise(asset=AppriseAsset(app_id="thi", app_desc="thi", async_mode=False))
        if not services.add(url):
            raise InvalidError(f"{name} is not a URL that Apprise understands.")
        singles = [single for service in services for single in _one_by_one(service)]
        for place, (target, service) in enumerate(singles, 1):
            own_name = f"{name}, recipient {place}," if singles[1:] else name
            found.append(Recipient(own_name, _key(url + target), _key(url), service))
    return found

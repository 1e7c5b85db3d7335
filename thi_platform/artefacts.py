"""A trained model as plain data: arrays and JSON, never a pickle."""

import io
import json
from dataclasses import dataclass, field
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from thi_platform.errors import ThiError

FORMAT_VERSION = 2
ModelKind = Literal["ageing", "condition", "imputer", "outlook"]
_HEADER = "header.json"


@dataclass(frozen=True)
class Artefact:
    """All that is needed to apply a model."""

    config: dict[str, Any]
    arrays: dict[str, NDArray[Any]]

    def to_bytes(self) -> bytes:
        header = json.dumps({"format": FORMAT_VERSION, "config": self.config}, sort_keys=True)
        members: dict[str, Any] = {_HEADER: np.array(header), **self.arrays}
        buffer = io.BytesIO()
        np.savez_compressed(buffer, allow_pickle=False, **members)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, payload: bytes) -> Self:
        with np.load(io.BytesIO(payload), allow_pickle=False) as archive:
            header = json.loads(str(archive[_HEADER]))
            if header["format"] > FORMAT_VERSION:
                raise ThiError(
                    f"This model was stored by a newer thi (model format {header['format']}; this version reads "
                    f"up to {FORMAT_VERSION}). Upgrade thi, or activate an older model with `thi models`."
                )
            return cls(header["config"], {name: archive[name] for name in archive.files if name != _HEADER})


@dataclass(frozen=True)
class Candidate:
    """A newly trained model, with the evidence for or against activating it."""

    kind: ModelKind
    artefact: Artefact
    data_hash: str
    records: int
    settings: dict[str, Any]
    diagnostics: dict[str, Any]
    validation: dict[str, Any]
    objections: list[str]
    """Why it must not be activated, in sentences. Empty if it passed the gate."""
    plots: dict[str, bytes] = field(default_factory=dict)
    """PNG images by title."""

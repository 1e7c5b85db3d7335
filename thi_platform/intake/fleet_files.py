"""Files read straight into memory, for a preview or an evaluation, with no database."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from thi_platform.domain.fleet import Fleet
from thi_platform.domain.nameplate import DEFAULTS
from thi_platform.errors import ThiError
from thi_platform.intake.formats import check_file
from thi_platform.intake.merge import SAMPLE_KEY, merge_days
from thi_platform.intake.profile import Profile, load_profile
from thi_platform.intake.reading import read_file
from thi_platform.intake.report import FileReport


def read_fleet_file(paths: Sequence[Path] | Path, profile: Profile | Path | None = None) -> Fleet:
    """The fleet that loading these files into an empty database would give."""
    readings, nameplates = [], []
    for file_id, path in enumerate([paths] if isinstance(paths, Path) else paths, 1):
        try:
            check_file(path)
            for batch in read_file(path, load_profile(profile), FileReport(path.name)):
                readings.append(batch.readings.to_pandas(date_as_object=False).assign(file_id=file_id))
                nameplates.append(batch.nameplates.to_pandas())
        except ThiError as error:
            raise ThiError(f"{path}: {error}") from None
    if not any(map(len, readings)):
        raise ThiError("The files hold no usable results. `thi ingest --dry-run` shows how they are read.")
    samples = merge_days(pd.concat(readings), SAMPLE_KEY)
    units = pd.concat([*nameplates, samples[["unit_id"]]]).groupby("unit_id", as_index=False).last()
    units = units.fillna({name: default for name, default in DEFAULTS.items() if name in units})
    return Fleet.from_frames(samples[~samples["excluded"]], units)

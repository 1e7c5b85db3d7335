"""What TOA4's exports, and Doble's template that copies them, leave unsaid."""

from collections.abc import Sequence

import msgspec

from thi_platform.intake.profile import IGNORE, Profile, line_for
from thi_platform.intake.spelling import squashed


def is_toa4(headers: Sequence[str]) -> bool:
    return {"equipnum", "apprtype"} <= set(map(squashed, headers))


def with_toa4_conventions(profile: Profile, headers: Sequence[str]) -> Profile:
    """The user's own lines come first."""
    # `moisture_result` and its like are TOA4's verdicts, and TDCG beside the gases is its own sum.
    columns = {header: IGNORE for header in headers if squashed(header).endswith("result")}
    if "h2" in map(squashed, headers):
        columns["tdcg"] = IGNORE
    if {"o2", "n2"} <= set(map(squashed, headers)):
        columns["o2/n2"] = IGNORE
    units = {} if line_for(profile.units, "furan_ppm") else {"furfural": "ppb"}
    return msgspec.structs.replace(
        profile,
        strip_zeros=True,
        columns={name: to for name, to in columns.items() if not line_for(profile.columns, name)} | profile.columns,
        units={name: to for name, to in units.items() if not line_for(profile.units, name)} | profile.units,
    )

"""Every setting. `state_window_days` is read from THI_STATE_WINDOW_DAYS, else from `thi.toml` in THI_HOME."""

import os
import tomllib
from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

import msgspec

from thi_platform.errors import ThiError

Days = Annotated[int, msgspec.Meta(ge=0, le=36_500)]
Probability = Annotated[float, msgspec.Meta(ge=0, le=1)]
Port = Annotated[int, msgspec.Meta(ge=1, le=65_535)]
Count = Annotated[int, msgspec.Meta(ge=1)]


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    home: Path
    database_url: str | None = None
    dagster_database_url: str | None = None
    database_port: Port | None = None
    postgres_bin: str | None = None
    seed: int = 0

    timezone: str | None = None
    nightly_at: str = "02:00"
    retrain_at: str = "saturday 20:00"
    inbox_check_seconds: Count = 15
    late_after_hours: Count = 26
    ui_host: str = "127.0.0.1"
    ui_port: Port | None = None
    ui_names: str = ""
    workbench_port: Port | None = None
    sign_in_hours: Annotated[int, msgspec.Meta(ge=1, le=8_760)] = 12
    upload_mb: Count = 200
    digest_urls: str = ""

    state_window_days: Days = 90
    stale_after_days: Days = 730

    dask_scheduler: str | None = None
    dask_from_units: Count = 100_000

    high_risk_alert_grade: Annotated[int, msgspec.Meta(ge=2, le=5)] = 4
    worsened_alert_grade: Annotated[int, msgspec.Meta(ge=2, le=5)] = 3
    possible_risk_probability: Probability = 0.2
    live_evidence_days: Days = 365
    overdue_after_days: Days | None = None
    critical_due_days: Days = 1
    high_due_days: Days = 7
    medium_due_days: Days = 30
    low_due_days: Days = 90

    gas_interval_days: Annotated[int, msgspec.Meta(ge=1, le=36_500)] = 365
    watch_interval_days: Days = 182
    oil_interval_days: Days = 730
    furan_interval_days: Days = 1461
    electrical_interval_days: Days = 2191
    sample_sooner_probability: Annotated[float, msgspec.Meta(gt=0, lt=1)] = 0.03

    deep_head: Literal["monotone", "softmax"] = "monotone"

    @property
    def inbox(self) -> Path:
        return self.home / "inbox"

    @property
    def limits_file(self) -> Path:
        return self.home / "limits.toml"

    @property
    def costs_file(self) -> Path:
        return self.home / "costs.toml"

    @property
    def zone(self) -> ZoneInfo | None:
        """None is the machine's."""
        try:
            return ZoneInfo(self.timezone) if self.timezone else None
        except (KeyError, ValueError, OSError):
            raise ThiError(
                f"THI_TIMEZONE is {self.timezone!r}. Give an IANA name such as Europe/Oslo or UTC."
            ) from None

    def today(self) -> date:
        return datetime.now(self.zone).date()

    def __repr__(self) -> str:
        # URLs hold passwords, and a repr ends up in logs.
        return f"Settings(home={str(self.home)!r})"


def home_folder() -> Path:
    return Path(os.environ.get("THI_HOME") or "~/.thi").expanduser().resolve()


def load_settings() -> Settings:
    home = home_folder()
    file = home / "thi.toml"
    variables = {name: os.environ.get(f"THI_{name.upper()}") for name in Settings.__struct_fields__}
    try:
        written = tomllib.loads(file.read_text(encoding="utf-8-sig")) if file.exists() else {}
        chosen = written | {name: value for name, value in variables.items() if value} | {"home": home}
        return msgspec.convert(chosen, Settings, strict=False)
    except (ValueError, msgspec.ValidationError) as error:
        raise ThiError(f"A setting in {file} or in a THI_ variable is wrong: {error}") from error

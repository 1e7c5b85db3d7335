"""Writes the backup that test_upgrade.py opens. All of its data is made up.

Run it with the Python of the release whose format is wanted, and PostgreSQL 14 or 15, whose dumps every server reads:

    RELEASE/.venv/bin/python tests/upgrade/write_backup.py tests/upgrade/thi-0.1.0.zip
"""

import os
import sys
import tempfile
from datetime import date
from pathlib import Path

from click.testing import CliRunner

from thi_platform.cli.main import main
from thi_platform.simulation.fleet import simulate

EARLIER, LAST_NIGHT = "2024-03-01", "2024-06-01"
HEADER = "unit_id,sampled_on,h2_ppm,ch4_ppm,c2h6_ppm,c2h4_ppm,c2h2_ppm,co_ppm,co2_ppm,water_ppm,bdv_kv\n"
HEALTHY, ARCING, HOT = "8,4,3,2,0,90,900,7,72", "900,150,30,220,310,95,950,8,70", "160,520,140,690,1,99,990,8,70"
# Each unit's gases in January and in February.
STORIES = {
    "ARCING": (HEALTHY, ARCING),
    "RESOLVED": (HEALTHY, HOT),
    "UNSEEN": (HEALTHY, HOT),
    "EXCLUDED": (HEALTHY, ARCING),
    "OVERRIDDEN": (HEALTHY, HOT),
    "RETIRED": (HEALTHY, ARCING),
    "CLEARED": (ARCING, HEALTHY),
    "DEGASSED": (HOT, HEALTHY),
    "REWOUND": (ARCING, HEALTHY),
    "NEW OIL": (HEALTHY, HEALTHY),
    "CORRECTED": (HEALTHY, "8,4,3,2,0,90,900,70,72"),
    "WITHDRAWN": (HEALTHY, HEALTHY),
    "STRAY": (HEALTHY, "120,4,3,2,0,90,900,7,72"),
}
DECISIONS = (
    ("exclude", "EXCLUDED", "2024-02-15"),
    ("override", "OVERRIDDEN", "3", "--until", "2199-01-01"),
    ("retire", "RETIRED"),
    ("clearance", "CLEARED"),
    ("degassing", "DEGASSED", "--on", "2024-02-01"),
    ("rewind", "REWOUND", "--on", "2024-02-01"),
    ("oil-change", "NEW OIL", "--on", "2024-02-01"),
    ("retire", "ARCING"),
)
HOME_FILES = {
    "thi.toml": 'timezone = "Europe/Oslo"\nstale_after_days = 540\nhigh_due_days = 5\n',
    "limits.toml": 'version = "board of 2024"\n[water_ppm]\npoor = [35, 25, 20]\n'
    "[fluids.ester.water_ppm]\npoor = 300\n[units.STRAY.h2_ppm]\ntable1 = 300\ntable2 = 500\n",
    "profiles/north.toml": 'date_order = "dmy"\n[columns]\n"Plant ref" = "unit_id"\n[units]\nFuran = "ppb"\n'
    '[skip]\nStatus = ["Void"]\n',
}


def thi(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def written(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def live(home, files):
    for name, text in HOME_FILES.items():
        written(home / name, text)
    fleet = simulate(60, seed=11, samples=2, end=date.fromisoformat(EARLIER), graded=1.0)
    stories = "".join(
        f"{unit},2024-{month}-15,{gases}\n"
        for unit, both in STORIES.items()
        for month, gases in zip(("01", "02"), both, strict=True)
    )
    abandoned = f"ABANDONED,2009-01-15,{ARCING}\nABANDONED,never,{HEALTHY}\n"
    thi("ingest", written(files / "wrong.csv", f"{HEADER}WITHDRAWN,2024-02-20,{ARCING}\n"))
    north = written(
        files / "north.csv", "Plant ref;Date;Furan;Status\nSüd 1;01/02/2024;450;\nSüd 1;03/02/2024;9;Void\n"
    )
    thi("ingest", north, "--profile", home / "profiles/north.toml")
    thi(
        *("run", "--as-of", EARLIER),
        written(files / "units.csv", fleet.units.to_csv(index=False)),
        written(files / "samples.csv", fleet.samples.to_csv(index=False)),
        written(files / "stories.csv", HEADER + stories + abandoned),
    )
    thi("files", "withdraw", 1)
    for decision in DECISIONS:
        thi("record", *decision, "--who", "Åse", "--why", "As agreed on site.")
    thi("record", "revoke", len(DECISIONS), "--who", "Åse")
    thi("record", "grade", "STRAY", "--ageing", 2, "--condition", 1, "--who", "Åse")
    thi("train")
    thi("run", "--as-of", LAST_NIGHT, written(files / "mended.csv", f"{HEADER}CORRECTED,2024-02-15,{HEALTHY}\n"))
    for unit in ("ARCING", "ABANDONED"):
        thi("alerts", "acknowledge", "--unit", unit, "--who", "Åse", "--why", "A crew is on its way.")
    thi("alerts", "resolve", "--unit", "RESOLVED", "--who", "Åse", "--why", "A loose lead, now tightened.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["THI_HOME"] = str(Path(folder, "home"))
        try:
            live(Path(folder, "home"), Path(folder))
            print(thi("sql", "SELECT kind, status, note FROM thi.models"), thi("backup", "--force", sys.argv[1]))
        finally:
            thi("down")

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import yaml
from hatchling.builders.wheel import WheelBuilder

from thi_platform.cli.main import main
from thi_platform.settings import Settings

PROJECT = Path(__file__).parents[2]


def test_a_wheel_holds_all_that_an_empty_database_needs(new_database, tmp_path):
    (wheel,) = WheelBuilder(str(PROJECT)).build(directory=str(tmp_path), versions=["standard"])
    site = tmp_path / "bibliothèque partagée"
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)
    sources = [file for file in (PROJECT / "thi_platform").rglob("*.*") if "__pycache__" not in file.parts]
    assert [file for file in sources if not (site / file.relative_to(PROJECT)).exists()] == []

    script = "import thi_platform.cli.main as cli; print(cli.__file__); cli.main(['migrate'])"
    home = {"THI_HOME": str(tmp_path / "home"), "THI_DATABASE_URL": new_database("template0")}
    result = subprocess.run(
        [sys.executable, "-c", script], cwd=site, env=os.environ | home, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    assert result.stdout.startswith(str(site))


def test_compose_publishes_on_loopback_and_names_real_commands_and_settings():
    services = yaml.safe_load((PROJECT / "docker-compose.yml").read_bytes())["services"]
    ports = [port for service in services.values() for port in service.get("ports", [])]
    assert [port.partition(":")[0] for port in ports] == ["127.0.0.1"] * 3
    for name in ("migrate", "code", "web", "daemon", "workbench"):
        _, command, *arguments = services[name]["command"]
        main.get_command(None, command).make_context(command, arguments)
        variables = {key.removeprefix("THI_").lower() for key in services[name]["environment"] if "THI_" in key}
        assert variables <= set(Settings.__struct_fields__)


@pytest.mark.parametrize(("ci", "code"), [("true", 1), ("", 0)])
def test_a_skipped_test_fails_the_run_in_ci_only(tmp_path, ci, code):
    (tmp_path / "test_one.py").write_text("import pytest\ndef test_one(): pytest.skip('no browser')")
    command = [sys.executable, "-m", "pytest", "-p", "tests.conftest", "-p", "no:cacheprovider", tmp_path]
    result = subprocess.run(command, cwd=PROJECT, env=os.environ | {"CI": ci}, capture_output=True, text=True)
    assert (result.returncode, "1 skipped" in result.stdout) == (code, True)

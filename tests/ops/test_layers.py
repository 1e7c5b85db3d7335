import ast
import graphlib
import re
import subprocess
import sys
from pathlib import Path

import pytest

import thi_platform
from thi_platform.settings import Settings

PACKAGE = Path(thi_platform.__file__).parent
NUMERICAL = {"domain", "intake", "imputation", "grading", "standards", "assessment", "alerts", "wording", "evaluation"}
FRONTS = {"cli", "web", "pipeline"}
# What is imported: the layers that may import it.
IMPORTERS = {
    "thi_platform.cli": {"cli", "__main__.py"},
    "thi_platform.pipeline": {"cli", "pipeline"},
    "thi_platform.web": {"hosting", *FRONTS},
    "thi_platform.hosting": {"hosting", "workflows", *FRONTS},
    "thi_platform.workflows": {"workflows", *FRONTS},
    "thi_platform.store": {"store", "hosting", "workflows", *FRONTS},
    "dagster": {"pipeline", "hosting", "cli"},
    "psycopg": {"store", "hosting", "workflows", *FRONTS},
    "click": {"cli"},
}


def modules():
    for file in PACKAGE.rglob("*.py"):
        yield file, file.relative_to(PACKAGE).parts[0], list(ast.walk(ast.parse(file.read_text(encoding="utf-8"))))


def imported(nodes):
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_layers_import_only_downwards():
    found = [(file, layer, name) for file, layer, nodes in modules() for name in imported(nodes)]
    assert {layer for _, layer, _ in found} >= NUMERICAL
    assert [
        (str(file), name)
        for file, layer, name in found
        for prefix, layers in IMPORTERS.items()
        if name.startswith(prefix) and layer not in layers
    ] == []


def test_no_modules_import_each_other_in_a_circle():
    needs = {}
    for file, _, nodes in modules():
        for_types = {id(node) for branch in nodes if isinstance(branch, ast.If) for node in ast.walk(branch)}
        names = list(imported(node for node in nodes if id(node) not in for_types))
        module = ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts)
        needs[module] = {*names, *(name.rpartition(".")[0] for name in names)}
    order = list(graphlib.TopologicalSorter(needs).static_order())
    assert order.index("thi_platform.store.connection") < order.index("thi_platform.hosting.database")


def test_only_the_store_and_its_hosting_execute_sql():
    assert [
        f"{file}:{node.lineno}"
        for file, layer, nodes in modules()
        for node in nodes
        if layer not in ("store", "hosting")
        and isinstance(node, ast.Attribute)
        and node.attr in ("execute", "executemany")
    ] == []


@pytest.mark.parametrize(
    "command", [["--help"], ["sql", "SELECT 1"], ["status"], ["alerts"], ["work"], ["explain", "T1"]]
)
def test_light_commands_load_no_heavy_library(settings, command):
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "thi_platform", *command], capture_output=True, text=True
    )
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "click" in loaded
    assert "Traceback" not in result.stderr
    assert not loaded & {"numpy", "pandas", "pyarrow", "sqlalchemy", "alembic", "dagster", "torch", "pymc"}


def test_every_setting_is_documented():
    page = (PACKAGE.parent / "docs" / "settings.md").read_text(encoding="utf-8")
    assert set(re.findall(r"^\| `THI_(\w+)`", page, re.MULTILINE)) == set(map(str.upper, Settings.__struct_fields__))

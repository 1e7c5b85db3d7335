"""The manual's commands and queries work as they are written."""

import re
import shlex
from pathlib import Path

import click
import pytest

from thi_platform.cli.main import main

ROOT = Path(__file__).parents[2]
PAGES = {file.name: file.read_text(encoding="utf-8") for file in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page], re.MULTILINE | re.DOTALL)


def commands(page):
    lines = (line for block in blocks(page, "sh") for line in block.splitlines() if line.startswith("thi "))
    return [shlex.split(re.split(r" (?:&&|>) ", line)[0], comments=True)[1:] for line in lines]


def test_the_walkthrough_and_the_commands_that_follow_from_it_run(thi, db, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in zip(("equipment.csv", "results.csv"), blocks("walkthrough.md", "csv"), strict=True):
        Path(name).write_text(text)
    said = ""
    for arguments in commands("walkthrough.md"):
        result = thi(*arguments)
        assert result.exit_code == 0, (arguments, result.output)
        said += result.output

    table = re.findall(r"^\| (T-\d+) \| (\d) \| (.*) \|$", PAGES["walkthrough.md"], re.MULTILINE)
    graded = {
        unit: (grade, reason)
        for unit, grade, reason in db.execute("SELECT unit_id, grade, reason FROM thi.fleet_health")
    }
    assert len(table) == len(graded)
    for unit, grade, because in table:
        assert (graded[unit][0], because in graded[unit][1]) == (int(grade), True)
    assert all(words in said for words in ("DT, discharge and overheating", "ageing model 2", "while there"))
    plan = dict(db.execute("SELECT unit_id, action FROM thi.replacement_plan"))
    assert (plan["T-230"], "T-104" in plan) == ("replace", False)

    for page in PAGES:
        queries = [block for block in blocks(page, "sql") if block.startswith("SELECT")]
        reading = [arguments for arguments in commands(page) if arguments[0] in ("sql", "explain", "limits", "costs")]
        for arguments in [*reading, *(["sql", query] for query in queries)]:
            result = thi(*arguments)
            assert result.exit_code == 0, (page, arguments, result.output)


@pytest.mark.parametrize("page", sorted(page for page in PAGES if commands(page)))
def test_every_documented_command_and_option_exists(page):
    for arguments in commands(page):
        command, words = main, [word for word in arguments if not word.startswith("-")]
        options = set()
        while isinstance(command, click.Group) and words:
            if not (inner := command.get_command(click.Context(command), words.pop(0))):
                assert command.invoke_without_command, arguments
                break
            command = inner
            options |= {name for parameter in command.params for name in (*parameter.opts, *parameter.secondary_opts)}
        assert {word.partition("=")[0] for word in arguments if word.startswith("--")} <= options, arguments


@pytest.mark.parametrize("page", sorted(PAGES))
def test_every_link_leads_to_a_file_and_a_heading(page):
    folder = ROOT if page == "README.md" else ROOT / "docs"
    for target, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page]):
        file = folder / (target or page)
        assert file.exists(), target
        if heading:
            headings = re.findall(r"^#+ (.*)", file.read_text(encoding="utf-8"), re.MULTILINE)
            assert heading in {re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings}, (
                target,
                heading,
            )

import csv
import io
import re
from pathlib import Path

from tests.standards.cases import PERFECT_OIL, gas, only
from thi_platform.store.schema import all_views

PAGE = (Path(__file__).parents[2] / "docs" / "sql.md").read_text(encoding="utf-8")


def test_the_page_lists_every_view():
    assert set(re.findall(r"^\| `(\w+)` \|", PAGE, re.MULTILINE)) == {view.name for view in all_views()}


def test_every_query_on_the_page_gives_the_answer_that_it_promises(utility, thi):
    north = {"station": "North", "maker": "A", "year_built": 1975}
    utility.sample("Arcing", gas("2019-01-01", **PERFECT_OIL), gas("2020-01-20", c2h2_ppm=500), **north)
    utility.sample(
        "Wet", gas("2020-01-01", **PERFECT_OIL | {"water_ppm": 45}), station="South", maker="B", year_built=2015
    )
    utility.sample("Unknown", only("2020-01-01", water_ppm=5))
    utility.night("2020-01-10")
    utility.night("2020-01-21")

    first_column = {}
    for title, query in re.findall(r"^#+ ([^\n]+)\n(?:(?!^#).)*?```sql\n(.*?)```", PAGE, re.MULTILINE | re.DOTALL):
        result = thi("sql", query)
        assert result.exit_code == 0, result.output
        first_column[title] = [row[0] for row in csv.reader(io.StringIO(result.stdout))][1:]
    assert set(first_column.pop("Views")) == {view.name for view in all_views()}
    assert len(first_column.pop("Alerts that are past due")) == 4
    assert first_column == {
        "The worst twenty": ["Arcing", "Wet"],
        "What changed this week": ["Arcing"],
        "What to sample next": ["Arcing", "Unknown", "Wet"],
        "The likeliest next faults": ["Wet", "Arcing"],
        "Grades by station": ["North", "South", ""],
        "Grades by maker": ["A", "B"],
        "Grades by age": ["0", "40", ""],
        "Arcing units": ["Arcing"],
        "Oil to treat": ["Wet"],
    }

from pathlib import Path

from thi_platform.intake.dictionary import page
from thi_platform.intake.profile import Profile

DOCS = Path(__file__).parents[2] / "docs"


def test_the_data_dictionary_is_current():
    assert (DOCS / "measurements.md").read_text(encoding="utf-8") == page(), "The page names the command that writes it"


def test_every_line_of_a_profile_is_documented():
    text = (DOCS / "files.md").read_text(encoding="utf-8")
    assert [
        name for name in Profile.__struct_fields__ if f"| `{name} " not in text and f"| `[{name}]" not in text
    ] == []

"""The words of the trade, as one TOML file a language. Case, accents and punctuation do not count in them.

Each entry is a text with commas between its words, or a list of such texts from the most to the least preferred.

[columns]    Names of each column of thi, beside the English ones in the catalogues. One marked ~ gives way to others.
[headers]    Words that may stand beside a name. A `filler` changes nothing, a `helper` makes the column a limit, rate
             or note, a `hedge` may do so, and an `other_test` is a test that thi does not judge.
[cells]      Words that stand for a value.
[apparatus]  Words for what a row was taken from. A * stands for any letters. `main_tank` and `tap_changer` are whole
             names, which count even as the name of a sheet or under an unknown header.
"""

import tomllib
from collections import defaultdict
from importlib.resources import files

from thi_platform.intake.spelling import keys, listed

LANGUAGES = ("en", "es", "pt", "fr", "de", "zh", "it", "id", "vi", "tr", "ru")
"""Among names that are equally preferred, the earlier language's is read."""


def _read() -> dict[str, dict[str, list[list[str]]]]:
    tables: dict[str, dict[str, list[list[str]]]] = defaultdict(dict)
    for language in LANGUAGES:
        for table, entries in tomllib.loads((files(__name__) / f"{language}.toml").read_text("utf-8")).items():
            for entry, given in entries.items():
                tiers = tables[table].setdefault(entry, [])
                for at, text in enumerate([given] if isinstance(given, str) else given):
                    tiers += [[]] if at == len(tiers) else []
                    tiers[at] += filter(None, listed(text))
    return dict(tables)


TABLES = _read()
"""By table and entry, the words of every language at each level of preference."""


def words_for(table: str, entry: str) -> list[str]:
    return [word for tier in TABLES[table].get(entry, ()) for word in tier]


def keys_for(table: str, entry: str) -> list[str]:
    return keys(*words_for(table, entry))

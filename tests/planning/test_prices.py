import pytest

from thi_platform.workflows.loading import load_files

CASES = [
    ("Replacement cost (£k)", "850", 850_000),
    ("Replacement cost (£000)", "850", 850_000),
    ("Replacement cost kEUR", "850", 850_000),
    ("Replacement value ($m)", "1.25", 1_250_000),
    ("Replacement cost (USD)", "850000", 850_000),
    ("Replacement cost", "£1,250,000", 1_250_000),
    ("replacement_cost", "1.250.000\u00a0€", 1_250_000),
    ("Replacement cost (₹ lakh)", "850", None),
]


def test_a_price_is_read_with_its_currency_and_multiple_or_not_at_all(settings, db, tmp_path):
    for number, (header, cell, price) in enumerate(CASES):
        file = tmp_path / f"{number}.csv"
        file.write_text(f'unit_id,rated_kv,{header}\nT{number},33,"{cell}"\n', encoding="utf-8")
        load_files(settings, [file])
        found = db.execute("SELECT replacement_cost FROM thi.units WHERE unit_id = %s", (f"T{number}",)).fetchone()
        assert found[0] == pytest.approx(price), header

"""The five grades. Each covers a fifth of the health index, which runs from 0 (best) to 1."""

GRADE_NAMES = ("very_good", "good", "moderate", "bad", "very_bad")
GRADES = (1, 2, 3, 4, 5)
VERY_GOOD, GOOD, MODERATE, BAD, VERY_BAD = GRADES
PROBABILITY_COLUMNS = tuple(f"p_{label}" for label in GRADE_NAMES)

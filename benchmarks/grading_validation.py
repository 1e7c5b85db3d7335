"""`python -m benchmarks.grading_validation`: the simulated figures of docs/grading-validation.md."""

import click
import numpy as np

from benchmarks.graders import GRADERS, graded_by
from thi_platform.evaluation.cross_validation import MODELS, predict
from thi_platform.grading.metrics import ranked_probability_scores

FLEETS_BY_LABELS = {50: 10, 500: 3}
UNSEEN = 1000
_COMPARED = [name for name in MODELS["condition"] if name not in ("wide", "deep")]


@click.command()
@click.option("--seed", default=100, show_default=True)
def main(seed: int) -> None:
    """Each model's ranked probability score on unseen units, as a mean over several training fleets."""
    click.echo(f"| Grader | Labels | {' | '.join(_COMPARED)} |")
    for title, grader in GRADERS.items():
        unseen = graded_by(grader, UNSEEN, seed)
        for labels, count in FLEETS_BY_LABELS.items():
            fleets = [graded_by(grader, labels, seed + labels + number) for number in range(count)]
            forecasts = ([predict(name, known, unseen, "monotone", seed)[1] for known in fleets] for name in _COMPARED)
            scores = (np.mean([ranked_probability_scores(one, unseen.grade) for one in each]) for each in forecasts)
            click.echo(f"| {title} | {labels} | {' | '.join(f'{score:.4f}' for score in scores)} |")


if __name__ == "__main__":
    main()

"""`python -m benchmarks.grading_validation`: the simulated figures of docs/grading-validation.md."""

from dataclasses import replace

import click
import numpy as np

from thi_platform.artefacts import ModelKind
from thi_platform.assessment.grade import DRAWS
from thi_platform.evaluation.cross_validation import predict_unseen
from thi_platform.evaluation.metrics import grade_of, reliability, summary
from thi_platform.grading.fitting import fit
from thi_platform.grading.gate import check_safety, compare
from thi_platform.grading.labelled import Labelled, labelled_records
from thi_platform.grading.model import reference_model
from thi_platform.grading.observations import OBJECTIVES
from thi_platform.grading.sampling import Effort, posterior_of
from thi_platform.imputation.imputer import Imputer
from thi_platform.simulation.fleet import simulate

FLEETS = 3
LABELS = 2000
UNSEEN = 4000


def _labelled(units: int, seed: int, kind: ModelKind = "ageing") -> Labelled:
    return labelled_records(simulate(units, seed, samples=2, graded=1.0).fleet(), Imputer.untrained(), kind, 90)


def _unseen_units(kind: ModelKind, seed: int) -> None:
    """Each fleet trains its own models and has its own unseen units. The figures are over all of those."""
    pairs = [(_labelled(LABELS, seed + 2 * n, kind), _labelled(UNSEEN, seed + 2 * n + 1, kind)) for n in range(FLEETS)]
    truth = np.concatenate([unseen.grade for _, unseen in pairs])
    click.echo(f"\n{kind}: right, bad found, false bad, RPS, calibration error, worst bin (its forecasts)")
    forecasts = {}
    for name in ("joint", "wide", "svm", "knn", "forest"):
        grades, forecasts[name] = zip(*(predict_unseen(name, *pair, "monotone", seed) for pair in pairs), strict=True)
        each = summary(np.vstack(forecasts[name]), truth, np.concatenate(grades))
        stated, observed, counts = reliability(np.vstack(forecasts[name]), truth)
        gaps = np.abs(stated - observed)
        click.echo(
            f"| {name} | {each['correct'] / len(truth):.1%} | {each['bad_found']} of {each['bad']} "
            f"| {each['false_bad']} | {each['rps']:.4f} | {each['calibration_error'] * 100:.1f} "
            f"| {gaps.max() * 100:.1f} ({counts[gaps.argmax()]:,}) |"
        )
    for (_, unseen), joint, wide in zip(pairs, forecasts["joint"], forecasts["wide"], strict=True):
        click.echo(f"Joint against wide: {compare(unseen, joint, wide)}")


def _retraining(seed: int) -> None:
    reference, fleet, unseen = reference_model(), _labelled(400, seed), _labelled(UNSEEN, seed + 1)
    healthy = fleet[fleet.grade <= 2][np.arange(20)]
    click.echo(f"\nThe reference model: mean grade {grade_of(unseen.probabilities(reference.posterior)).mean():.2f}")
    for title, records, grades in (
        ("20 healthy units, all labelled good", healthy, np.full(20, 2)),
        ("20 healthy units, all labelled very good", healthy, np.full(20, 1)),
        ("400 units", fleet, fleet.grade),
        ("400 units, one grade stricter", fleet, np.minimum(fleet.grade + 1, 5)),
    ):
        relabelled = replace(records, grade=grades, index=np.full(len(grades), np.nan))
        fitted = fit(relabelled, "monotone", seed, reference, efforts=(Effort(draws=1000),))
        whole = posterior_of(fitted.chains, fitted.prior, fitted.observations, OBJECTIVES["joint"])
        severity, stored = unseen.severity[:, :, None], fitted.model.posterior
        gaps = np.abs(stored.probabilities(severity, DRAWS) - whole.probabilities(severity, len(whole.draws)))
        mean_grade = grade_of(unseen.probabilities(stored)).mean()
        click.echo(
            f"{title}: mean grade {mean_grade:.2f}; {check_safety(fitted.model)[0]}; "
            f"{DRAWS} draws are within {np.quantile(gaps.max(axis=1), 0.99):.4f} of {len(whole.draws)} for 99% of units"
        )


@click.command()
@click.option("--seed", default=100, show_default=True)
def main(seed: int) -> None:
    _unseen_units("ageing", seed)
    _unseen_units("condition", seed)
    _retraining(seed)


if __name__ == "__main__":
    main()

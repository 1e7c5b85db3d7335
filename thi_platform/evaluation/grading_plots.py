"""Plots of the grading models, each as a PNG image."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from thi_platform.domain.fleet import Floats, Ints
from thi_platform.domain.grades import GRADE_NAMES, GRADES
from thi_platform.evaluation.png import png
from thi_platform.grading import metrics
from thi_platform.grading.labelled import Labelled
from thi_platform.grading.training import Trained

_NAMES = [label.replace("_", " ") for label in GRADE_NAMES]
_TICKS = [f"{grade}\n{name}" for grade, name in zip(GRADES, _NAMES, strict=True)]


def _panels(count: int, width: float = 4.6, height: float = 3.8) -> tuple[Figure, list[Any]]:
    across = count if count <= 4 else 3 if count <= 6 else 4
    down = -(-count // across)
    figure = Figure(figsize=(width * across, height * down), layout="constrained")
    return figure, [figure.add_subplot(down, across, place + 1) for place in range(count)]


def training_plots(trained: Trained, labelled: Labelled, seed: int) -> dict[str, bytes]:
    """What is stored with a candidate, by title."""
    candidate, model, unseen = trained
    draws = labelled.draws(model.inputs)
    replicated = replicated_grades(model.cumulative(draws, draws.shape[2]), seed)
    plots = {
        "Posterior predictive check": predictive_check(replicated, labelled.grade),
        "Fusion weight": fusion_weight(model.posterior.weights["fusion"].ravel()),
    }
    if unseen is not None:
        plots["Confusion on held-out units"] = confusions({"joint": candidate.validation["holdout"]["confusion"]})
        plots["Reliability on held-out units"] = reliability({"joint": unseen}, labelled.grade)
    return plots


def confusions(matrices: Mapping[str, Sequence[Sequence[int]]]) -> bytes:
    figure, panels = _panels(len(matrices), width=3.8)
    for panel, (name, matrix) in zip(panels, matrices.items(), strict=True):
        counts = np.array(matrix)
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        panel.imshow(shares, cmap="Blues", vmin=0, vmax=1, extent=(0.5, 5.5, 5.5, 0.5))
        for (row, column), count in np.ndenumerate(counts):
            colour = "white" if shares[row, column] > 0.6 else "black" if count else "silver"
            panel.text(column + 1, row + 1, count, ha="center", va="center", color=colour)
        title = f"{name}: {counts.trace()} of {counts.sum()} right"
        panel.set(title=title, xlabel="Grade given", ylabel="True grade", xticks=GRADES, yticks=GRADES)
    return png(figure)


def reliability(probabilities: Mapping[str, Floats], truth: Ints) -> bytes:
    figure, panels = _panels(len(probabilities), width=3.8)
    for panel, (name, each) in zip(panels, probabilities.items(), strict=True):
        stated, observed, counts = metrics.reliability(each, truth)
        panel.fill_between([0, 1], [-0.05, 0.95], [0.05, 1.05], color="0.9", label="within 5 points")
        panel.errorbar(stated, observed, np.sqrt(stated * (1 - stated) / counts), fmt="o", label="± chance (1 s.d.)")
        panel.set(title=name, xlabel="Stated probability of a grade", ylabel="Share that came true")
        panel.set(xlim=(0, 1), ylim=(-0.03, 1.03))
    panels[0].legend(loc="upper left", fontsize="small")
    return png(figure)


def fusion_weight(draws: Floats) -> bytes:
    figure, (panel,) = _panels(1)
    panel.hist(draws.astype(float), bins=40, range=(0, 1), density=True)
    title = f"Posterior of the fusion weight, mean {draws.mean(dtype=float):.2f}"
    panel.set(title=title, xlabel="α (0 is all deep, 1 is all wide)", ylabel="Density", xlim=(0, 1))
    return png(figure)


def replicated_grades(cumulative: Floats, seed: int) -> Ints:
    """(draws, records) the grades that each posterior draw would hand out, from (4, records, draws)."""
    return 1 + (cumulative < np.random.default_rng(seed).random(cumulative.shape[1:])).sum(axis=0).T


def predictive_check(replicated: Ints, truth: Ints) -> bytes:
    figure, (panel,) = _panels(1)
    low, middle, high = np.quantile((replicated[:, :, None] == GRADES).sum(axis=1), [0.05, 0.5, 0.95], axis=0)
    panel.bar(_TICKS, (truth[:, None] == GRADES).sum(axis=0), color="0.8", label="labels")
    panel.errorbar(_TICKS, middle, [middle - low, high - middle], fmt="o", capsize=4, label="model, 90% interval")
    panel.set(title="Posterior predictive check", ylabel="Records")
    panel.yaxis.set_major_locator(MaxNLocator(integer=True))
    panel.legend(fontsize="small")
    return png(figure)


def scores_by_grade(figures: Mapping[str, Mapping[str, Mapping[str, float | None]]]) -> bytes:
    """`figures` has `metrics.by_grade` for each model."""
    figure, panels = _panels(3)
    width = 0.8 / len(figures)
    for panel, title in zip(panels, ("Precision", "Recall", "F1"), strict=True):
        for place, (name, grades) in enumerate(figures.items()):
            heights = np.array([grades[label][title.lower()] for label in GRADE_NAMES], float)
            panel.bar(np.array(GRADES) - 0.4 + (place + 0.5) * width, heights, width, label=name)
        panel.set(title=title, ylim=(0, 1.02), xticks=GRADES, xticklabels=_TICKS)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right upper")
    return png(figure)


def roc_curves(probabilities: Mapping[str, Floats], truth: Ints) -> bytes:
    from sklearn.metrics import auc, roc_curve

    figure, panels = _panels(len(probabilities))
    for panel, (name, each) in zip(panels, probabilities.items(), strict=True):
        for grade in GRADES:
            if 0 < np.mean(truth == grade) < 1:
                false, true, _ = roc_curve(truth == grade, each[:, grade - 1])
                panel.plot(false, true, label=f"{_NAMES[grade - 1]}, AUC {auc(false, true):.2f}")
        panel.plot([0, 1], [0, 1], color="0.8", linestyle=":", label="chance")
        panel.set(title=name, xlabel="False positive rate", ylabel="True positive rate")
        panel.legend(loc="lower right", fontsize="small")
    return png(figure)


def unit_probabilities(draws: Floats, title: str) -> bytes:
    """`draws` is (draws, 5): one unit's probabilities under each posterior draw."""
    figure, (panel,) = _panels(1)
    jitter = np.random.default_rng(0).uniform(-0.18, 0.18, draws.shape)
    panel.scatter(jitter + GRADES, draws, s=3, alpha=0.2)
    panel.boxplot(draws, tick_labels=_TICKS, showfliers=False)
    panel.set(ylabel="Probability", ylim=(-0.02, 1.02))
    panel.set_title(title, parse_math=False)
    return png(figure)

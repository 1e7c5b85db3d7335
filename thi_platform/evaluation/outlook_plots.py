"""Plots of the outlook's back-test, each as a PNG image."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from thi_platform.evaluation.outlook import BY_FOLDS, IN_TIME, SHIPPED, BackTest, resampled_by_unit
from thi_platform.evaluation.png import png

_BIN_EDGES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4)
_FEWEST_IN_A_BIN = 5
_TICKS = (0, 0.01, 0.05, 0.1, 0.2, 0.4, 0.7, 1)


def reliability(test: BackTest, seed: int) -> bytes:
    figure = Figure(figsize=(12.6, 4.4), layout="constrained")
    weights = resampled_by_unit(test.unit, test.fault, seed)
    for panel, name in zip(figure.subplots(1, 3), (IN_TIME, BY_FOLDS, SHIPPED), strict=True):
        bins = np.digitize(test.scores[name], _BIN_EDGES)
        for here in (bins == number for number in np.flatnonzero(np.bincount(bins) >= _FEWEST_IN_A_BIN)):
            drawn = weights[weights[:, here].any(axis=1)][:, here]
            seen, stated = drawn @ test.fault[here] / drawn.sum(axis=1), test.scores[name][here].mean()
            low, high = np.quantile(seen, [0.05, 0.95])
            panel.plot([stated] * 2, [low, high], color="C0")
            panel.plot(stated, seen[0], "o", color="C0", clip_on=False)
            label = {"textcoords": "offset points", "size": "x-small", "rotation": 90, "ha": "center"}
            panel.annotate(f"{here.sum():,}", (stated, high), (0, 3) if high < 0.85 else (7, -20), **label)
        panel.plot([0, 1], [0, 1], color="0.7", zorder=0)
        # Most forecasts are of a few percent.
        for set_scale, axis in ((panel.set_xscale, panel.xaxis), (panel.set_yscale, panel.yaxis)):
            set_scale("function", functions=(lambda share: np.sqrt(np.abs(share)), np.square))
            axis.set(ticks=_TICKS, major_formatter=PercentFormatter(1, decimals=0))
        panel.set(title=name.capitalize(), xlim=(0, 1), ylim=(0, 1))
        panel.set(xlabel="Stated chance of a fault within two years", ylabel="Share followed by a fault")
    figure.supxlabel("Bars are 90% intervals by unit. Numbers count the samples.", size="small")
    return png(figure)


def precision(test: BackTest) -> bytes:
    figure = Figure(figsize=(7.5, 3.8), layout="constrained")
    panel, rankings = figure.subplots(), test.figures["rankings"]
    for place, (name, each) in enumerate(rankings.items()):
        found, colour = each["average_precision"], "C0" if name in (IN_TIME, BY_FOLDS, SHIPPED) else "0.4"
        panel.plot([found["low"], found["high"]], [place] * 2, color=colour)
        panel.plot(found["value"], place, "o", color=colour)
    panel.axvline(test.fault.mean(), color="0.7", linestyle="--", label="chance")
    panel.set_yticks(range(len(rankings)), list(rankings))
    panel.set(xlim=(0, None), xlabel="Average precision, with its 90% interval by unit")
    panel.invert_yaxis()
    panel.legend(loc="lower right")
    return png(figure)

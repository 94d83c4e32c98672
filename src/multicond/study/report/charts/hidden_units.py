"""A picture of what a max-margin harmonium's hidden units respond to."""

import numpy as np
from matplotlib.figure import Figure
from scipy.optimize import linear_sum_assignment

from multicond.study.report.charts.results import Results
from multicond.study.report.charts.style import WIDTH
from multicond.study.spec.experiment import FigureSpec

DIGIT_SHAPE = 16, 15
N_PIXELS = DIGIT_SHAPE[0] * DIGIT_SHAPE[1]
N_EXAMPLES = 4


def digit_topics(results: Results, spec: FigureSpec) -> Figure | None:
    """Show, for each class, a hidden unit that favours it.

    Each column of the figure has the unit's pixel weights, the test rows that activate it most, and
    its mean activity in each class. The data's first columns must be the pixels of ``mfeat``.
    """
    if not (trials := results.trials(spec, needs="intercept_hidden_")):
        return None
    name, trial = next(iter(trials.items()))
    model, activity, X = trial.encoder, trial.embed(trial.test.X), trial.test.X
    classes, weights = trial.final.classes_, trial.final.coef_
    means = np.array([activity[trial.test.y == label].mean(axis=0) for label in classes])
    class_indices, units = linear_sum_assignment(weights, maximize=True)

    figure = Figure((WIDTH, 4.4), layout="constrained")
    grid = figure.subplots(3, len(units), squeeze=False, height_ratios=[1, 1, 1.6])
    for (top, middle, bottom), class_name, unit in zip(
        grid.T, classes[class_indices], units, strict=True
    ):
        pattern = model.components_[unit, :N_PIXELS].reshape(DIGIT_SHAPE)
        top.imshow(pattern, cmap="RdBu_r", vmin=-np.abs(pattern).max(), vmax=np.abs(pattern).max())
        top.set(title=f"class {class_name}\nunit {unit}", xticks=[], yticks=[])

        top_rows = np.argsort(-activity[:, unit], kind="stable")[:N_EXAMPLES]
        digits = [np.pad(X[row, :N_PIXELS].reshape(DIGIT_SHAPE), 2) for row in top_rows]
        middle.imshow(np.block([digits[:2], digits[2:]]), cmap="Greys")
        middle.set(xticks=[], yticks=[])

        bottom.barh(range(len(classes)), means[:, unit], color=results.colours[name])
        bottom.set(xlim=(0, 1), xticks=[0, 1], ylim=(len(classes) - 0.5, -0.5))
        bottom.set_yticks(range(len(classes)), classes)
        bottom.label_outer()
    for ax, label in zip(grid[:, 0], ["weights", "top rows", "class"], strict=True):
        ax.set_ylabel(label)
    figure.supxlabel("mean activity of the unit", fontsize="medium")
    return figure

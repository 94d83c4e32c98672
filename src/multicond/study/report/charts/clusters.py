"""A picture of the classes that an infinite SVM's clusters hold."""

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from multicond.study.report.charts.results import Results
from multicond.study.report.charts.style import new_panels
from multicond.study.spec.experiment import FigureSpec


def classes_in_clusters(results: Results, spec: FigureSpec) -> Figure | None:
    """The number of test rows of each class in each cluster, with a panel for each method."""
    if not (trials := results.trials(spec, needs="predict_component")):
        return None
    figure, axes = new_panels(len(trials), 4.8, per_row=2)
    for ax, (name, trial) in zip(axes, trials.items(), strict=True):
        counts = pd.crosstab(trial.final.predict_component(trial.inputs) + 1, trial.test.y)
        shade = sns.light_palette(results.colours[name], as_cmap=True)
        numbers = counts.astype(str).replace("0", "")
        sns.heatmap(counts, vmin=0, annot=numbers, fmt="", cmap=shade, cbar=False, ax=ax)
        ax.set(title=results.labels[name], xlabel="class", ylabel="cluster")
        ax.tick_params(axis="y", rotation=0)
    return figure

"""A chart of methods that are fitted at every cell of a grid of open choices."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from multicond.study.report.charts.results import Results
from multicond.study.report.charts.style import legend_below, new_panels
from multicond.study.spec.experiment import FigureSpec


def by_option(results: Results, spec: FigureSpec) -> Figure | None:
    """A panel for each open choice, with each cell's score plotted above the option it takes."""
    metric = (spec.metrics or results.metrics)[0]
    scores = results.table("curves", spec.methods)
    scores = scores[(scores.case == "") & (scores.metric == metric) & (scores.x_name == "cell")]
    if scores.empty:
        return None
    experiment = results.experiment
    cells = [experiment.fitted[experiment.owner(r.method)].points[r.x] for r in scores.itertuples()]
    options = pd.DataFrame([{name: str(option) for name, option in cell.items()} for cell in cells])
    methods = list(dict.fromkeys(scores.method))
    width = 0.8 / len(methods)
    figure, axes = new_panels(len(options.columns), 3.8, len(options.columns), sharey=True)
    for ax, choice in zip(axes, options.columns, strict=True):
        option_codes, names = pd.factorize(options[choice])
        for rank, method in enumerate(methods):
            is_shown = (scores.method == method).to_numpy() & (option_codes >= 0)
            x, values = option_codes[is_shown] + (rank + 0.5) * width - 0.4, scores.value[is_shown]
            colour, means = results.colours[method], values.groupby(x).mean()
            ax.scatter(x, values, s=12, color=colour, alpha=0.5, label=results.labels[method])
            ax.hlines(means, means.index - width / 2, means.index + width / 2, color="black")
        ax.set_xticks(np.arange(len(names)), names)
        ax.set_xlabel(choice.replace("_", " "))
    axes[0].set_ylabel(f"test {results.metric_label(metric)}")
    legend_below(figure, ncols=len(methods))
    return figure

"""Figures drawn from an experiment's selected models."""

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from sklearn.manifold import TSNE

from multicond.plots import plot_components, plot_topics
from multicond.study.report.charts.results import Results
from multicond.study.report.charts.style import WIDTH, legend_below, new_panels
from multicond.study.spec.experiment import FigureSpec

EMBEDDED_ROWS = 1500


def _title(results: Results, method: str, metrics: list[str]) -> str:
    """Return a method's name above some of its scores."""
    table = results.table("metrics", [method])
    rows = table[(table.case == "") & table.metric.isin(metrics)]
    scores = [f"{results.metric_label(row.metric)} {row.value:.3g}" for row in rows.itertuples()]
    return f"{results.labels[method]}\n{', '.join(scores)}".strip()


def components(results: Results, spec: FigureSpec) -> Figure | None:
    """Ellipses and decision regions of mixtures on two columns."""
    if not (trials := results.trials(spec, needs="component_classes_")):
        return None
    figure, axes = new_panels(len(trials), 4.2, sharex=True, sharey=True)
    for ax, (name, trial) in zip(axes, trials.items(), strict=True):
        plot_components(trial.final, trial.train.X, trial.train.y, ax=ax)
        ax.set_title(
            _title(results, name, results.metrics[:2] if spec.metrics is None else spec.metrics)
        )
        ax.legend().remove()
        ax.label_outer()
    legend_below(figure, ncols=8)
    return figure


def regions(results: Results, spec: FigureSpec) -> Figure | None:
    """Any classifier's decisions on two columns, with the borders of its clusters if it has any."""
    if not (trials := results.trials(spec, needs="classes_")):
        return None
    figure, axes = new_panels(len(trials), 4.2, sharex=True, sharey=True)
    for ax, (name, trial) in zip(axes, trials.items(), strict=True):
        X, y, classes = trial.train.X, trial.train.y, trial.final.classes_
        mesh = np.meshgrid(*np.linspace(X.min(axis=0) - 1, X.max(axis=0) + 1, 300).T)
        grid = trial.prepare(np.reshape(mesh, (2, -1)).T)
        colours = colormaps["tab10"](range(len(classes)))
        predicted = np.searchsorted(classes, trial.final.predict(grid)).reshape(300, 300)
        ax.contourf(*mesh, predicted, np.arange(len(classes) + 1) - 0.5, colors=colours, alpha=0.18)
        if hasattr(trial.final, "predict_component"):
            clusters = trial.final.predict_component(grid).reshape(300, 300)
            for cluster in np.unique(clusters):
                ax.contour(*mesh, clusters == cluster, [0.5], colors="black", linewidths=0.8)
        for label, colour in zip(classes, colours, strict=True):
            horizontal, vertical = X[y == label].T
            ax.scatter(
                horizontal, vertical, s=6, color=colour, linewidths=0, label=f"class {label}"
            )
        ax.set_title(_title(results, name, results.metrics[:2]))
        ax.set(xlabel="column 0", ylabel="column 1")
        ax.label_outer()
    legend_below(figure, ncols=8, markerscale=2)
    return figure


def embedding(results: Results, spec: FigureSpec) -> Figure | None:
    """t-SNE of each method's latent space, on the same test rows, coloured by class."""
    if not (trials := results.trials(spec)):
        return None
    figure, axes = new_panels(len(trials), 5.6 if len(trials) < 3 else 4.4)
    for ax, (name, trial) in zip(axes, trials.items(), strict=True):
        rows = np.random.default_rng(0).permutation(len(trial.test.y))[:EMBEDDED_ROWS]
        shown = trial.test.take(rows)
        t_sne = TSNE(perplexity=min(30, (len(rows) - 1) / 3), max_iter=500, random_state=0)
        points, classes = t_sne.fit_transform(trial.embed(shown.X)), np.unique(shown.y)
        palette = colormaps["tab10" if len(classes) <= 10 else "tab20"]
        for i, label in enumerate(classes):
            colour = palette(i % palette.N)
            horizontal, vertical = points[shown.y == label].T
            ax.scatter(horizontal, vertical, s=9, color=colour, linewidths=0, label=label)
        ax.set_title(_title(results, name, spec.metrics or []))
        ax.set(xlabel="t-SNE 1", ylabel="t-SNE 2", xticks=[], yticks=[])
    legend_below(figure, ncols=5 if len(classes) <= 10 else 4, markerscale=2)
    return figure


def topics(results: Results, spec: FigureSpec) -> Figure | None:
    """The top words of a topic model's topics."""
    if not (trials := results.trials(spec, needs="top_words")):
        return None
    figure, axes = new_panels(len(trials), 5.0, per_row=1)
    figure.set_figwidth(WIDTH)
    for ax, (name, trial) in zip(axes, trials.items(), strict=True):
        plot_topics(trial.encoder, trial.vocabulary, ax=ax, color=results.colours[name])
        ax.set_title(results.labels[name])
    return figure


def weights(results: Results, spec: FigureSpec) -> Figure | None:
    """Each feature's weights in a linear model, as a share of the largest."""
    if not (trials := results.trials(spec, needs="coef_")):
        return None
    figure, axes = new_panels(len(trials), 3.0, sharey=True)
    for ax, (name, trial) in zip(axes, trials.items(), strict=True):
        scaled = np.atleast_2d(trial.final.coef_) / np.abs(trial.final.coef_).max()
        features = np.arange(1, scaled.shape[1] + 1)
        ax.vlines(features, scaled.min(axis=0), scaled.max(axis=0), color=results.colours[name])
        ax.set(title=results.labels[name], xlabel="feature", ylabel="range of its weights")
        ax.label_outer()
    return figure

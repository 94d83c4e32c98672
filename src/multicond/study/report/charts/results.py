"""One experiment's tables and selected models, as they are passed to a chart."""

from contextlib import suppress
from itertools import filterfalse
from pathlib import Path

import pandas as pd

from multicond.study.datasets.dataset import Dataset
from multicond.study.protocol.fits import Cell, Selection, read
from multicond.study.protocol.splits import Training
from multicond.study.protocol.trial import Trial
from multicond.study.report.charts.style import method_colours
from multicond.study.results.rows import Tables, as_frame
from multicond.study.spec.experiment import FigureSpec


class Results:
    """An experiment's results, which a chart function receives as its first argument.

    Attributes
    ----------
    labels : dict of str to str
        Each method's name in the report.
    colours : dict of str to str
        Each method's colour in the report.
    """

    def __init__(
        self, tables: Tables, train: Path, test: Path, selections: dict[str, Path]
    ) -> None:
        self._tables, self._train, self._test, self._selections = tables, train, test, selections
        self.labels, self.metrics = tables.experiment.labels, tables.experiment.metrics
        self.experiment, data = tables.experiment, tables.experiment.data
        self.data_sets = [entry.title for entry in data] if len(data) > 1 else []
        self.repeated = [entry.title for entry in data if entry.repeats]
        self.colours = method_colours(list(self.labels))

    def table(self, name: str, methods: list[str] | None = None) -> pd.DataFrame:
        """Return one of the result tables.

        Parameters
        ----------
        name : str
            The name of a CSV output without its suffix, such as "metrics" or "curves".
        methods : list of str, default=None
            The methods whose rows are returned. By default, all of them.

        Returns
        -------
        table : DataFrame
            The rows. The column ``case`` names a data set or one of its repeats, and is empty
            for the mean over all the data.
        """
        frame = as_frame([self._tables], name)
        return frame if methods is None else frame[frame.method.isin(methods)]

    def metric_label(self, metric: str) -> str:
        return self._tables.metrics[metric].label if metric in self._tables.metrics else metric

    def trials(self, spec: FigureSpec, needs: str = "fit") -> dict[str, Trial]:
        """Return the selected model of each of a figure's methods, on the first data set.

        Parameters
        ----------
        spec : FigureSpec
            The figure's keys. ``spec.methods`` chooses the methods, and ``spec.at`` the point
            of any sweep.
        needs : str, default="fit"
            A method is left out if its model lacks this attribute.

        Returns
        -------
        trials : dict of str to Trial
            Each method's fitted model, with the training and test parts of the first repeat.
        """
        case, test = next(iter(read(self._test, dict[str, Dataset]).items()))
        train, trials = read(self._train, dict[str, Training])[case].data, {}
        # Only the scoring of an oracle knows which restart it keeps.
        for method in filterfalse(self.experiment.is_oracle, spec.methods or self.labels):
            cells = read(self._selections[method], dict[Cell, Selection])
            for fit in (cells.get((case, spec.at)) or next(iter(cells.values()))).kept[:1]:
                with suppress(ModuleNotFoundError):  # Its package is in its own environment.
                    if (trial := Trial(fit.model(), train, test, seed=0)).has(needs):
                        trials[method] = trial
        return trials

"""Draw an experiment's figures, as PNG and PDF."""

from pathlib import Path
from pkgutil import resolve_name

from matplotlib.figure import Figure

from multicond.study.planning.jobs import FiguresJob, run_stage
from multicond.study.protocol.fits import read
from multicond.study.report.charts.results import Results
from multicond.study.report.charts.style import chart_style
from multicond.study.results.rows import Tables
from multicond.utils.atomic import replacing
from multicond.utils.errors import InputError


def main(
    job: FiguresJob, tables: Path, train: Path, test: Path, selections: list[Path], folder: Path
) -> None:
    by_method = {path.parent.name: path for path in selections}
    results = Results(read(tables, Tables), train, test, by_method)
    with chart_style(), replacing(folder) as temporary:
        temporary.mkdir(parents=True)
        for spec in job.figures:
            figure = resolve_name(job.charts[spec.kind])(results, spec)
            if not isinstance(figure, Figure | None):
                raise InputError(f"{spec.kind} must return a Matplotlib Figure, or None.")
            if figure:
                figure.savefig(temporary / f"{spec.id}.png", dpi=150)
                figure.savefig(temporary / f"{spec.id}.pdf", metadata={"CreationDate": None})


if __name__ == "__main__":
    run_stage(main)

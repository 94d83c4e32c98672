"""The sentences with which a comparison's report opens."""

from multicond.study.protocol.fits import Exported
from multicond.study.report.formatting import as_figure
from multicond.study.results.rows import Tables


def takeaway(result: Tables, exported: Exported | None) -> str | None:
    """Return the conclusion, and compare any saved model with any dummy baseline."""
    experiment, metric = result.experiment, result.experiment.metrics[0]
    scores = {
        r.method: r.value for r in result.table("metrics") if (r.metric, r.case) == (metric, "")
    }
    guesses = [
        name
        for name, method in experiment.fitted.items()
        if method.estimator.startswith("sklearn.dummy.") and name in scores
    ]
    if not (result.conclusion and exported and guesses and exported.method in scores):
        return result.conclusion
    saved, guess = exported.method, guesses[0]
    precisions = {
        row.method: as_figure(row.value)
        for row in result.table("metrics")
        if (row.metric, row.case) == ("average_precision", "")
    }
    more = ""
    if metric != "average_precision" and {saved, guess} <= precisions.keys():
        more = f" In average precision, it has {precisions[saved]} and a guess {precisions[guess]}."
    return (
        f"{result.conclusion} The saved model, {experiment.labels[saved]}, scores "
        f"{as_figure(scores[saved])}, where a guess that ignores the columns scores "
        f"{as_figure(scores[guess])}.{more}"
    )

"""The kinds of figure that an experiment may ask for. Each returns None if it has no data."""

from multicond.study.charts import models, scores

CHARTS = {
    chart.__name__: chart
    for chart in (
        scores.intervals,
        scores.restarts,
        scores.spread,
        scores.differences,
        scores.curves,
        scores.confusions,
        scores.timings,
        models.components,
        models.regions,
        models.embedding,
        models.topics,
        models.weights,
    )
}

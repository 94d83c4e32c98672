"""The metrics that come with the pipeline. Each is named as an experiment names it."""

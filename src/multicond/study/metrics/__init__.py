"""The built-in metrics. Each function's name is the metric's name in an experiment file."""

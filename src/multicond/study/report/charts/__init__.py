"""The charts that come with the pipeline. Each returns None if it has no data."""

"""One module for each stage of the pipeline, with a function ``run(settings, **files)``."""

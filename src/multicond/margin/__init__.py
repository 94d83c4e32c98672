"""The one max-margin solver, its oracle, and the step that hidden variables add to it."""

"""The solver that all max-margin models share, its decoder, and the step for hidden variables."""

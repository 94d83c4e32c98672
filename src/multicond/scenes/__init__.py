"""The upstream scene model."""

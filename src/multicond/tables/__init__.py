"""Models of whole mixed tables, trained on random families of conditionals."""

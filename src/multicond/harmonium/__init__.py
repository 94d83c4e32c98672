"""Harmoniums: binary words, an optional label and Gaussian hidden units."""

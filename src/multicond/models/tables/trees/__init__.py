"""Boosted trees, which a predictor pools with its mixtures."""

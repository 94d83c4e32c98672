"""Gaussian mixture classifiers under multi-conditional objectives."""

"""Inferring the type of each column, and converting its cells."""

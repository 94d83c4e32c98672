"""Compiled building blocks. They take plain arrays, and never check input or print."""

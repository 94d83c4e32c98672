"""Judging claims, first comparison by comparison and then as a whole."""

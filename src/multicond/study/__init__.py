"""Experiments: their files, the stages that run them, and the verdicts on their claims."""

"""Harmoniums (restricted Boltzmann machines), with or without a label."""

"""The ``multicond`` command: its parser, its subcommands, and the helpers that they share."""

from multicond.cli.parser import main

__all__ = ["main"]

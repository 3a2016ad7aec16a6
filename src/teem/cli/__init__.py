"""The `teem` command."""

from teem.cli.commands import main

__all__ = ["main"]

"""The `teem` command."""

from teem.cli import batch, research, sheet  # noqa: F401 (which add their commands)
from teem.cli.commands import main

__all__ = ["main"]

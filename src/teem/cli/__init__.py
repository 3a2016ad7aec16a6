"""The `teem` command."""

from teem.cli import sheet  # noqa: F401 (which adds its command)
from teem.cli.commands import main

__all__ = ["main"]

"""State machines, which pick each animal's state and target."""

from teem.routines import fluttering, perching, shuttling  # noqa: F401

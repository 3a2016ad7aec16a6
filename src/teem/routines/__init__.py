"""State machines, which pick each animal's state and target."""

from teem.routines import fluttering, hunting, perching, roosting, shuttling  # noqa: F401

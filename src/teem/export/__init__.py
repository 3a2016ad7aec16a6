"""Bakes: a run, written to a file."""

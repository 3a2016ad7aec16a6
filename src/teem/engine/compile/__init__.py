"""Compiling rules with Numba, and keeping the results on disk."""

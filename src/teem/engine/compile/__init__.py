"""Compiling with Numba, and caching the results. No other folder touches Numba's internals."""

"""The part of Python that is compiled into the engine, and the bridge by which Python uses the result.

Nothing here imports Numba, so a wheel that has the engine inside doesn't need it.
"""

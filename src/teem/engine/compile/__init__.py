"""Compiling the engine. It changes Numba's internals, so it runs in processes of its own."""

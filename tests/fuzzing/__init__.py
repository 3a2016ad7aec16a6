"""Damaged input gives a result or a TeemError. `make fuzz` runs this, and tests/test_fuzzing.py a slice."""

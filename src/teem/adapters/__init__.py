"""teem in game libraries, one a module."""

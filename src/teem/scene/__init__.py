"""The scene file."""

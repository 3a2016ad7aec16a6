"""Drawing plants."""

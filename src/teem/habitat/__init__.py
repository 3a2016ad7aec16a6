"""The place that animals live in."""

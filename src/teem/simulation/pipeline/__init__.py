"""Turning a group's settings into its schedule of rules, and keeping that current."""

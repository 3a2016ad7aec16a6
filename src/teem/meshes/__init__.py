"""Tools for modeling, painting and bending a body, and the pose table in which every body ends."""

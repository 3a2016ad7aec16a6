"""Deferred shading: the scenery's G-buffer, and the passes that light it."""

"""OpenGL contexts, shader programs, and passes that any painter may use."""

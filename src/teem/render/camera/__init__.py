"""Where the camera stands, what it looks at, and its lens."""

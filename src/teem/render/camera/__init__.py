"""Where the camera stands, and what it looks at."""

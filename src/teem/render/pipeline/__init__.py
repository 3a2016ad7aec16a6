"""The order of the passes that make a picture, in 3D and in 2D."""

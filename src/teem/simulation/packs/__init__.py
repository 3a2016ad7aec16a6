"""Packs: a whole world in one file that the engine opens and saves without Python."""

"""Maps from the Tiled editor, as TMX or JSON.

pytiled-parser can't open a map whose tileset file is missing, and unpacks layers with no limit.
"""

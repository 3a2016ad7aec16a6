"""Maps from the Tiled editor, as TMX or JSON.

Neither library would do. PyTMX reads no JSON, infinite map or zstd, and pytiled-parser can't open a map whose
tileset file is missing. Both unpack layers with no limit, and neither lays out cells or places shapes.
"""

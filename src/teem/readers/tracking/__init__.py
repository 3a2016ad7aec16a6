"""Tables of tracks, as trackers and archives write them."""

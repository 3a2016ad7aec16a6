"""Writing pictures as films, stills and a notebook's clips."""

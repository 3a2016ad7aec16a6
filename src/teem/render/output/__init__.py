"""Writing pictures as films, stills, clips and labels."""

"""Finding where a bird can stand on any shapes: ledges, ridges, rails, tops and open floors."""

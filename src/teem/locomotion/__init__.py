"""Ways of moving, which turn the behaviors' wishes into motion, and what all of them share."""

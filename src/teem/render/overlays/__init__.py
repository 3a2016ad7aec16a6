"""Marks over a picture that show why animals do what they do."""

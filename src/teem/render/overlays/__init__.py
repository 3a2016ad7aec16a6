"""Marks and text over a picture, such as those that show why animals do what they do."""

"""Finds the lesion in a frame, and measures its colour, texture and shape."""

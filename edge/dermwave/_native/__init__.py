"""Typed Python that `pip install` compiles: loops over arrays, with no knowledge of skin."""

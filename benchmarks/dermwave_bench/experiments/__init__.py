"""The measurements behind figures in the docs. Each runs with `python -m`."""

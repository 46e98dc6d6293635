"""What `predict` does to a photo's pixels, as formulas, against the Python array API.

    borders -> frame -> rules, lesion/ or paper -> screening

On NumPy this is the oracle that the compiled code is tested against. Traced by `portable`, it is the graph
that phones run. It imports no formula or constant from `dermwave`, so a change to either fails a test.

A photo is uint8 `[row, column, channel]`. All else is float32 `[..., row, column]`, which holds the
integers of the fixed-point steps. `arrays`, `lines`, `maps` and `wavelets` are the shared tools.
"""

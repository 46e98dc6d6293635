"""Folds, metrics and their intervals, and how well a model's verdicts do."""

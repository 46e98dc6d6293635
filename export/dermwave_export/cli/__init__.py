"""The commands that write model files."""

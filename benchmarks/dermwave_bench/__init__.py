"""Measures dermwave and its rivals under qemu-aarch64, or on the machine at hand."""

"""arm64 Python under QEMU: its system, its wheels and its instruction counter."""

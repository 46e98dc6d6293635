"""What `dermwave bench` measures: time, instructions, memory and parity."""

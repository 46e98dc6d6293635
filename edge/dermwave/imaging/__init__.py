"""A file, a PIL image or an array becomes a frame. A new photo format goes into `formats` and `limits`."""

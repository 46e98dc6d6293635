"""Which wavelets keep their accuracy as the photo shrinks."""

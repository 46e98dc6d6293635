"""The `lesion` features: colour, wavelet texture and shape, over the lesion, its parts and the skin.

pyramid -> outline -> regions -> colour, texture, shape -> pooling -> recipe
"""

"""Version 2 of the `lesion` features: colour, texture and shape, over the lesion, its parts and the skin.

    pyramid -> outline -> regions -> colour, texture, packets, shape -> pooling -> features

Unless a docstring says otherwise, a constant was set by hand, by AUC on ham10000, isic2016 and bcn-acral.
"""

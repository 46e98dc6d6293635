"""Maps of the lesion's colour against that of the skin around it, in natural logarithms."""

from dermwave_export.definition.arrays import Array, namespace
from dermwave_export.definition.lesion.pyramid import Colours
from dermwave_export.definition.maps import positive


def skin_colour(colours: Colours, skin: Array) -> Colours:
    return Colours(*(namespace(skin).sum(plane * skin) for plane in colours))


def colour_maps(colours: Colours, skin: Colours) -> dict[str, Array]:
    """Each colour less the skin's, and each hue for a unit of darkness: hue / (max(-lightness, 0) + 0.25).

    The last two tell brown from grey and blue, however deep the pigment is.
    """
    lightness, redness, yellowness = (plane - level for plane, level in zip(colours, skin, strict=True))
    darkness = positive(-lightness) + 0.25
    return {
        "lightness": lightness,
        "redness": redness,
        "yellowness": yellowness,
        "pigment_redness": redness / darkness,
        "pigment_yellowness": yellowness / darkness,
    }

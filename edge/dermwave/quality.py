"""Whether a frame is a photo that a model can judge."""

from dermwave.errors import UnusablePhotoError
from dermwave.photo import Frame


def check_frame(frame: Frame) -> None:
    """Raises UnusablePhotoError, with what to do about it."""
    if frame.enlargement > 2:
        raise UnusablePhotoError("too small; use a photo of at least 284x213 pixels")
    if frame.rgb[::4, ::4].std(axis=(0, 1)).max() < 1:
        raise UnusablePhotoError("the picture is blank; take the photo again")

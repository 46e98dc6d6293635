"""Wavelet features: the device's own sets, and the book chapter's 231, of the photo or of its blocks."""

import numpy as np
from numpy.typing import NDArray
from skimage.util import view_as_blocks

from dermwave.features import FeatureSet, paper
from dermwave.wavelets import BAND_NAMES
from dermwave_train.arrays import Floats
from dermwave_train.compare.images import Mask, Rgb, as_frame, grey
from dermwave_train.modelling.banks import filter_bank

BLOCK_SIDE = 64
MOST_BLOCKS = 16

DB3_NAMES = tuple(
    name
    for node in (band[:-1] for band in BAND_NAMES[::4])
    for name in (
        *(f"energy_{node}{band}" for band in "ahvd"),
        *(f"to_largest_{node}{other}" for other in (1, 2, 3)),
        *(f"to_others_{node}{band}" for band in "ahvd"),
    )
)


def device_features(feature_set: FeatureSet, wavelet: str, rgb: Rgb, _: Mask) -> dict[str, float]:
    row = feature_set.extract(as_frame(rgb), filter_bank(wavelet))
    return dict(zip(feature_set.names, row.tolist(), strict=True))


def db3_features(rgb: Rgb, _: Mask) -> dict[str, float]:
    return dict(zip(DB3_NAMES, _db3_row(paper.luma_plane(as_frame(rgb))).tolist(), strict=True))


def db3_block_features(rgb: Rgb, mask: Mask) -> dict[str, float]:
    """For MOST_BLOCKS blocks that are mostly lesion, one after another. Those that it lacks are NaN."""
    # The tiling is centred on the lesion, so that a small one is not cut in four.
    start = (np.argwhere(mask).mean(axis=0).astype(int) - BLOCK_SIDE // 2) % BLOCK_SIDE
    tiled = tuple(
        slice(first, side - (side - first) % BLOCK_SIDE)
        for first, side in zip(start, mask.shape, strict=True)
    )
    blocks, inside = (
        view_as_blocks(plane[tiled], (BLOCK_SIDE, BLOCK_SIDE)).reshape(-1, BLOCK_SIDE, BLOCK_SIDE)
        for plane in (grey(rgb), mask)
    )
    cover = inside.mean(axis=(1, 2))
    blocks = blocks[cover >= min(0.5, cover.max())]
    rows = np.full((MOST_BLOCKS, len(DB3_NAMES)), np.nan)
    for i, block in enumerate(np.linspace(0, len(blocks) - 1, min(len(blocks), MOST_BLOCKS), dtype=int)):
        rows[i] = _db3_row(blocks[block])
    return dict(zip(_BLOCK_NAMES, rows.ravel().tolist(), strict=True))


_BLOCK_NAMES = tuple(f"block_{block}:{name}" for block in range(MOST_BLOCKS) for name in DB3_NAMES)


def _db3_row(plane: NDArray[np.uint8]) -> Floats:
    """The resolution study's twelve for each node, less the largest band's ratio to itself."""
    nodes = paper.of_plane(plane, filter_bank("db3")).reshape(-1, 12)
    return np.asarray(nodes[np.arange(12) != 4 + nodes[:, :4].argmax(axis=1, keepdims=True)])

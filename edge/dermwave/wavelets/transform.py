"""The wavelet packet transform and the undecimated one, on the fixed-point kernel."""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from dermwave._native import kernel
from dermwave.wavelets.banks import LEVELS, FilterBank, kernel_taps

BAND_NAMES = tuple("".join(path) for level in LEVELS for path in product("ahvd", repeat=level))
"""PyWavelets' names for the 84 bands, in the order of `packet_energies`."""


SECOND_LEVEL = tuple(name for name in BAND_NAMES if len(name) == 2)

_IS_SECOND_LEVEL = np.array([name in SECOND_LEVEL for name in BAND_NAMES])
_BAND_SHARES = np.array([0.25 ** len(name) for name in BAND_NAMES])


def packet_energies(plane: NDArray[np.uint8], bank: FilterBank) -> NDArray[np.float64]:
    """The mean absolute coefficient of each of the 84 bands of a three-level wavelet packet tree.

    `plane` is uint8, indexed [row, column], with sides that are multiples of 8. The result is in
    PyWavelets' scale for `mode="periodization"`, in the order of `BAND_NAMES`.

    >>> packet_energies(plane, filter_bank("rbio3.1")).shape
    (84,)
    """
    if not isinstance(plane, np.ndarray) or plane.dtype != np.uint8 or plane.ndim != 2:
        raise ValueError("a plane must be a two-dimensional uint8 array")
    taps, units = kernel_taps(bank)
    sums: NDArray[np.int64] = kernel.packet_sums(np.ascontiguousarray(plane), taps)
    return np.asarray(sums / (units * _BAND_SHARES * plane.size))


def undecimated_bands(planes: NDArray[np.int16], bank: FilterBank) -> NDArray[np.int16]:
    """One level of the stationary transform, as `bands[plane, row, band, column]`.

    The bands are h and v, with a sample at each corner of a pixel, from filters whose taps'
    magnitudes sum to one. Columns past the last corner are padding.
    """
    bands: NDArray[np.int16] = kernel.undecimated(planes, kernel_taps(bank)[0])
    return bands


def packet_magnitudes(plane: NDArray[np.int16], bank: FilterBank) -> NDArray[np.float32]:
    """The absolute coefficients of the 16 packets of two levels, as `result[band, row, column]`.

    `plane` has sides that are multiples of 4, and is mirrored at its edges. The result is in PyWavelets'
    scale, with the bands in the order of `SECOND_LEVEL`.
    """
    taps, units = kernel_taps(bank)
    scales = kernel.SAMPLE_SCALE / units[_IS_SECOND_LEVEL]
    magnitudes: NDArray[np.float32] = kernel.packet_magnitudes(plane, taps, scales)
    return magnitudes

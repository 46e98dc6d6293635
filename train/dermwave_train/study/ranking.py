"""The paper's five conditions, and the wavelet to deploy."""

from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

from dermwave.imaging.frame import FRAME_SIZE, Size
from dermwave_train.study.plan import RESOLUTIONS, size_name

OUTSTANDING = 6
_SURVIVORS = 8


class Cell(NamedTuple):
    wavelet: str
    resolution: Size
    kernel: str


Areas: TypeAlias = Mapping[Cell, float]


def at_resolution(areas: Areas, kernel: str, resolution: Size) -> list[str]:
    """Wavelets, best first."""
    cells = [cell for cell in areas if cell.kernel == kernel and cell.resolution == resolution]
    return [cell.wavelet for cell in sorted(cells, key=lambda cell: -areas[cell])]


def over_resolutions(areas: Areas, kernel: str) -> list[str]:
    """Wavelets by the sum of their AUCs at all resolutions, best first."""
    sums: dict[str, float] = {}
    for cell, area in areas.items():
        if cell.kernel == kernel:
            sums[cell.wavelet] = sums.get(cell.wavelet, 0) + area
    return sorted(sums, key=lambda wavelet: -sums[wavelet])


def robust(areas: Areas, kernel: str, preferred: Size) -> list[str]:
    """Conditions 3 to 5: the best over all resolutions, in their order at the preferred one."""
    best = over_resolutions(areas, kernel)[:OUTSTANDING]
    return [wavelet for wavelet in at_resolution(areas, kernel, preferred) if wavelet in best]


def conditions(areas: Areas, kernel: str) -> dict[str, list[str]]:
    """Each condition's wavelets. One whose resolution was not studied has none."""
    studied = list(dict.fromkeys(cell.resolution for cell in areas))
    ranked = {size_name(size): at_resolution(areas, kernel, size) for size in studied}
    return {
        **{f"1: outstanding at {size}": wavelets[:OUTSTANDING] for size, wavelets in ranked.items()},
        **{f"2: best at {size}": wavelets[:1] for size, wavelets in ranked.items()},
        **{
            f"{number}: high at all resolutions, in order at {size_name(size)}": robust(areas, kernel, size)
            for number, size in enumerate(RESOLUTIONS[:3], start=3)
        },
    }


def survivors(areas: Areas) -> list[Cell]:
    """The cells worth tuning: every resolution of each kernel's best wavelets, overall and at any one."""
    kept = set()
    for kernel in {cell.kernel for cell in areas}:
        leaders = [at_resolution(areas, kernel, size)[0] for size in {cell.resolution for cell in areas}]
        kept |= {(wavelet, kernel) for wavelet in over_resolutions(areas, kernel)[:_SURVIVORS] + leaders}
    return [cell for cell in areas if (cell.wavelet, cell.kernel) in kept]


def winner(areas: Areas) -> Cell:
    """Condition 5's first wavelet, with the kernel under which that does best."""
    kernels = dict.fromkeys(cell.kernel for cell in areas)
    leaders = [Cell(robust(areas, kernel, FRAME_SIZE)[0], FRAME_SIZE, kernel) for kernel in kernels]
    return max(leaders, key=lambda cell: areas[cell])

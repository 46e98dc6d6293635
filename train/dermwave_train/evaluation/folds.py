"""Folds and subsamples that never split a patient or a lesion."""

import numpy as np
from numpy.typing import NDArray

from dermwave.errors import DermwaveError

MIN_GROUPS = 10


def require_both_classes(
    is_melanoma: NDArray[np.bool_], groups: NDArray[np.int64], least: int = MIN_GROUPS
) -> None:
    for name, members in (("melanoma", is_melanoma), ("nevus", ~is_melanoma)):
        if (count := len(np.unique(groups[members]))) < least:
            raise DermwaveError(
                f"the class {name} is too small: it has {count} lesions or patients, and needs {least}. "
                f"Its {members.sum()} photos count as one where they share an id or a folder"
            )


def assign_folds(
    classes: NDArray[np.bool_] | NDArray[np.int64], groups: NDArray[np.int64], count: int, seed: int
) -> NDArray[np.int64]:
    """A fold for each photo, with each class about equally shared. The highest class is shared first.

    scikit-learn's StratifiedGroupKFold may leave a small class out of a fold, and takes seconds.
    """
    require_both_classes(classes == max(classes.max(initial=0), 1), groups, count)
    names, member_of = np.unique(groups, return_inverse=True)
    sizes = np.zeros((len(names), int(classes.max()) + 1))
    np.add.at(sizes, (member_of, classes.astype(int)), 1)
    order = np.random.default_rng(seed).permutation(len(sizes))
    # Groups with several classes go first, so that each fold can still be given the class that it lacks.
    order = order[np.argsort((sizes[order] > 0).sum(axis=1) < 2, kind="stable")]
    filled, fold_of = np.zeros((count, sizes.shape[1])), np.empty(len(sizes), np.int64)
    for group in order:
        fold_of[group] = filled[:, np.flatnonzero(sizes[group])[-1]].argmin()
        filled[fold_of[group]] += sizes[group]
    return fold_of[member_of]


def subsample(
    is_melanoma: NDArray[np.bool_], groups: NDArray[np.int64], limit: int, seed: int, ratio: float = np.inf
) -> NDArray[np.bool_]:
    """Picks about `limit` photos at most, and `ratio` of the larger class to one of the smaller.

    The smaller class may fill half the sample. Photos are drawn lesion by lesion in turn, so
    that the sample holds as many different lesions as it can.
    """
    smaller, larger = sorted((np.flatnonzero(is_melanoma), np.flatnonzero(~is_melanoma)), key=len)
    few = min(len(smaller), limit // 2)
    random, chosen = np.random.default_rng(seed), np.zeros(len(groups), bool)
    for members, quota in ((smaller, few), (larger, int(min(limit - few, ratio * few)))):
        members = random.permutation(members)
        by_group = np.argsort(groups[members], kind="stable")
        in_order = groups[members][by_group]
        turn = np.empty(len(members), np.int64)
        turn[by_group] = np.arange(len(members)) - np.searchsorted(in_order, in_order)
        chosen[members[np.argsort(turn, kind="stable")[:quota]]] = True
    return chosen

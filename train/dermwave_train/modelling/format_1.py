"""Opens a run of format 1, which held its rows and its settings but not the model fitted to them."""

from typing import Any

import numpy as np

from dermwave.features.feature_set import Scaling
from dermwave_train.arrays import Floats
from dermwave_train.modelling.svm import Setting
from dermwave_train.modelling.whitening import standardising, whitened_pca


def from_format_1(stored: dict[str, Any]) -> dict[str, Any]:
    """What format 2 holds besides. The scaler and the SVM are fitted as that release fitted them."""
    (rows, *copies), is_melanoma = stored["views"].astype(np.float64), stored["is_melanoma"]
    weights, settings = _weights(stored), stored["scaling"]
    if copies:
        scaling = Scaling(axes=settings["axes"], emphasis=settings["emphasis"])
        nuisance = [(strength, rows, copy) for strength, copy in zip(settings["muting"], copies, strict=True)]
        scaler = whitened_pca(scaling, rows, np.where(is_melanoma, 1.0, -1.0)[:, None], weights, nuisance)
    else:
        scaler = standardising(rows)
    scaled = scaler(rows)
    svm = Setting(**stored["svm"]).classifier(scaled.shape[1]).fit(scaled, is_melanoma, weights)
    slope, offset = stored["sigmoid"]["slope"], stored["sigmoid"]["offset"]
    return {
        "rows": rows,
        "labels": np.where(is_melanoma, "melanoma", "nevus"),
        "gate": np.array("null"),
        "base": np.empty(0, np.uint8),
        "contrasts": ["melanoma"],
        "centres": svm.support_vectors_.astype(np.float32),
        "coefficients": slope * svm.dual_coef_.T,
        "intercepts": slope * svm.intercept_ + offset,
        **scaler._asdict(),
    }


def _weights(stored: dict[str, Any]) -> Floats:
    """Both classes weighed the same in each source."""
    groups, sources = stored["groups"], stored["sources"]
    weights = np.asarray(np.bincount(groups)[groups] ** -0.5, np.float64)
    for source in np.unique(sources):
        classes = [(sources == source) & (stored["is_melanoma"] == label) for label in (False, True)]
        totals = [weights[members].sum() for members in classes]
        if min(totals) > 0:
            for members, total in zip(classes, totals, strict=True):
                weights[members] *= sum(totals) / 2 / total
    return weights / float(weights.mean())

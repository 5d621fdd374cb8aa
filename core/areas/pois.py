"""POIs by class, and the land-use mix of those classes."""

import numpy as np
from scipy.special import entr

from ..progress import Progress
from ..variables import POI_SHARE
from .catchments import Catchments
from .classes import Classification
from .features import Features
from .measured import Variable
from .overlay import Overlay


def poi_variables(
    catchments: Catchments,
    pois: Features,
    classification: Classification,
    measure: str,
    progress: Progress,
) -> dict[str, Variable]:
    """A `count` or `density` for every class, found or not, the exclusive share and the mix."""
    classes, codes = classification.classes, classification.codes + 1
    overlay = Overlay(catchments, pois.as_points(), progress)
    counts = overlay.each(
        lambda inside: np.bincount(codes[inside.rows], inside.weight, len(classes) + 1)[1:]
    )
    variables = {}
    for name, values in zip(classes, counts.T, strict=True):
        variable = Variable(values, "count", "total", details=classification.settings)
        if measure == "count":
            variables[f"poi_count_{name}"] = variable
        else:
            variables[f"poi_{name}"] = variable.per_km2(catchments)
    if np.isfinite(catchments.stations).all():
        shares = overlay.nearest_shares(codes > 0)
        variables[POI_SHARE] = Variable(shares, "share", "other", "", classification.settings)
    details = {**classification.settings, "classes": sorted(classes)}
    return {**variables, "land_use_mix": Variable(entropy(counts), "entropy", "other", "", details)}


def entropy(counts: np.ndarray) -> np.ndarray:
    """`-sum(p ln p) / ln N` over all N classes of each row; NaN with no POI, or with one class."""
    with np.errstate(invalid="ignore"):
        shares = counts / counts.sum(axis=1, keepdims=True)
        return np.abs(entr(shares).sum(axis=1)) / np.log(counts.shape[1])

"""Statistics of a layer's features in each catchment. NaN stands for no data."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import shapely

from ..language import tr
from ..progress import Progress
from . import ground
from .catchments import Catchments
from .features import Features
from .overlay import Contents, Overlay

# Smaller polygons are buildings or plots, with empty ground between them; larger are zones.
SMALLEST_ZONE_KM2 = 0.005


def count(catchments: Catchments, features: Features, progress: Progress) -> np.ndarray:
    """Points and lines inside, and polygons whose centre is, so that each has one place."""
    overlay = Overlay(catchments, features.as_points(ground.POLYGON), progress)
    counts = overlay.each(lambda inside: inside.weight.sum())
    return within_outline(catchments, features, counts, progress)


def distinct(
    catchments: Catchments, features: Features, values: Sequence[frozenset[str]], progress: Progress
) -> np.ndarray:
    """How many different values the features that meet a catchment have. A row may have several."""
    codes, sets = pd.factorize(pd.Series(values, dtype=object))
    _report_empty(features, sum(not entry for entry in values), progress)
    counts = Overlay(catchments, features, progress).each_touching(
        lambda rows: len(frozenset().union(*sets[np.unique(codes[rows])]))
    )
    return within_outline(catchments, features, counts, progress)


def total(
    catchments: Catchments, features: Features, values: np.ndarray, progress: Progress
) -> np.ndarray:
    """The sum of the values, each spread evenly over its feature."""
    known = ~np.isnan(values)
    _report_empty(features, (~known).sum(), progress)

    def summarise(inside: Contents) -> tuple[float, float]:
        has_value = known[inside.rows]
        if len(has_value) and not has_value.any():
            return np.nan, 0
        amounts = values[inside.rows] * inside.share * inside.weight
        return amounts[has_value].sum(), inside.size[has_value].sum()

    totals, sizes = Overlay(catchments, features, progress).each(summarise).T
    if _are_zones(features):
        covered = sizes / catchments.area_km2
        return catchments.where_covered(totals, covered, features.name, progress)
    totals = catchments.where_covered(totals, 1.0 - np.isnan(totals), features.name, progress)
    return within_outline(catchments, features, totals, progress)


def mean(
    catchments: Catchments, features: Features, values: np.ndarray, progress: Progress
) -> np.ndarray:
    """The mean of the values; lines and polygons weigh by their length or area inside."""
    known = ~np.isnan(values)
    _report_empty(features, (~known).sum(), progress)
    is_mixed = bool(len(features.points)) + len(features.whole.dimensions) > 1

    def summarise(inside: Contents) -> tuple[float, float]:
        has_value = known[inside.rows]
        weights = ((inside.share if is_mixed else inside.size) * inside.weight)[has_value]
        if not weights.any():
            return np.nan, 0
        return weights @ values[inside.rows[has_value]] / weights.sum(), inside.size @ has_value

    means, sizes = Overlay(catchments, features, progress).each(summarise).T
    covered = sizes / catchments.area_km2 if _are_zones(features) else 1.0 * (sizes > 0)
    return catchments.where_covered(means, covered, features.name, progress)


def length_km(catchments: Catchments, features: Features, progress: Progress) -> np.ndarray:
    overlay = Overlay(catchments, features.only(ground.LINE, progress), progress)
    return overlay.each(lambda inside: inside.size @ inside.weight)


def area_km2(catchments: Catchments, features: Features, progress: Progress) -> np.ndarray:
    polygons = features.only(ground.POLYGON, progress)
    areas = Overlay(catchments, polygons, progress).covered_km2()
    return within_outline(catchments, polygons, areas, progress)


def within_outline(
    catchments: Catchments, features: Features, values: np.ndarray, progress: Progress
) -> np.ndarray:
    """The values, with NaN beyond the convex hull of a polygon layer. Within it, none means 0."""
    if not features.are_polygons:
        return values
    outline = features.whole.outline()
    shapely.prepare(outline)
    covered = np.ones(len(catchments))
    beyond = ~shapely.contains_properly(outline, catchments.shapes)
    inside = shapely.intersection(catchments.shapes[beyond], outline)
    covered[beyond] = ground.areas_km2(inside) / catchments.area_km2[beyond]
    return catchments.where_covered(values, covered, features.name, progress)


def _are_zones(features: Features) -> bool:
    """Whether the features divide up the ground, so that a gap between them is missing data."""
    return features.are_polygons and features.whole.typical_extent_km2() >= SMALLEST_ZONE_KM2


def _report_empty(features: Features, empty: int, progress: Progress) -> None:
    if empty:
        progress.warn(
            tr(
                "{layer}: {count} of {total} features have no value and are left out.",
                layer=features.name,
                count=empty,
                total=len(features),
            )
        )

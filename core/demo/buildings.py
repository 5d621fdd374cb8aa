"""Buildings on the blocks of each district, as tall as what they hold requires."""

import numpy as np
import pandas as pd
import shapely

from .districts import District
from .landuse import CELL
from .plane import random_stream
from .tables import Outline

KERB_METRES = 12.0
FLOOR_M2 = {"residents": 45.0, "office": 14_000.0, "commercial": 1200.0}
COVERED_SHARE = 0.3
# Each block has four lots. These are their near corners, and the corners of a unit square.
LOTS = np.array([(0, 0), (1, 0), (0, 1), (1, 1)]) * 0.43 + 0.07
SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])


def raise_buildings(
    outline: Outline, districts: list[District], main_roads: np.ndarray
) -> tuple[pd.DataFrame, np.ndarray]:
    """The buildings' floors and use, and their footprints."""
    rng = random_stream(outline.site.seed, "buildings")
    corners = np.concatenate([_footprints(district, rng) for district in districts])
    land = outline.land.at(corners.mean(axis=1))
    standing = rng.random(len(land)) < 1.35 * (land["town"] - 0.28)
    footprints = shapely.polygons(corners)
    # A main road may end inside a district.
    standing[shapely.STRtree(footprints).query(main_roads, "intersects")[1]] = False
    land = land[standing].reset_index(drop=True)

    floor_area = land[list(FLOOR_M2)] * pd.Series(FLOOR_M2)
    storeys = floor_area.sum(axis=1) / (COVERED_SHARE * CELL**2)
    is_works = rng.uniform(0.25, 0.6, len(land)) < land["belt"]
    is_business = rng.uniform(0.45, 0.95, len(land)) * floor_area.sum(axis=1) < floor_area.drop(
        columns="residents"
    ).sum(axis=1)
    floors = np.where(is_works, 1, storeys + 1) * rng.lognormal(0, 0.35, len(land))
    rows = {
        "floors": np.clip(np.ceil(floors), 1, 70).astype(int),
        "use": np.select([is_works, is_business], ["industry", "business"], "homes"),
    }
    return pd.DataFrame(rows), footprints[standing]


def _footprints(district: District, rng: np.random.Generator) -> np.ndarray:
    """Four corners for each building that fits inside the district."""
    grid = district.corners
    blocks = np.stack([grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]], axis=2)
    blocks = blocks.reshape(-1, 4, 2)
    size = rng.uniform(0.24, 0.41, (len(blocks), len(LOTS), 1, 2))
    # A building fronts on the street, which leaves the yard in the middle of the block.
    near = LOTS[:, None] + (LOTS[:, None] > 0.25) * (0.43 - size)
    u, v = np.moveaxis(near + size * SQUARE, -1, 0)
    weights = np.stack([(1 - u) * (1 - v), u * (1 - v), u * v, (1 - u) * v], axis=-1)
    corners = (weights @ blocks[:, None]).reshape(-1, 4, 2)
    plot = district.shape.buffer(-KERB_METRES)
    shapely.prepare(plot)
    return corners[shapely.contains_xy(plot, corners[..., 0], corners[..., 1]).all(axis=1)]

"""Main roads, and the districts between them, each with its own bending grid of blocks."""

from dataclasses import dataclass

import numpy as np
import shapely

from .plane import heading, random_stream, ripple
from .tables import Outline

AVENUE_SPACING = 1750.0
QUAY_METRES = 45.0


@dataclass(frozen=True)
class District:
    shape: shapely.Polygon
    corners: np.ndarray
    """The crossings of a grid that covers the shape: columns, rows, then x and y."""


def avenues(outline: Outline) -> np.ndarray:
    """A loose grid, a road above each metro line, and roads around the water and the parks."""
    site = outline.site
    rng = random_stream(site.seed, "avenues")
    reach = 1.25 * site.half_extent[0]
    fine = 10
    steps = np.arange(-reach, reach, AVENUE_SPACING / fine)
    grid = _lattice(steps, steps, 0.3)
    grid = _bent(_bent(grid, 330, 9000, rng), 60, 3000, rng)
    loose = [*shapely.linestrings(grid[::fine]), *shapely.linestrings(grid.swapaxes(0, 1)[::fine])]
    quays = site.water.buffer(QUAY_METRES).boundary
    parks = shapely.union_all(outline.land.parks)
    roads = shapely.difference([*loose, *outline.metro.tracks()], parks.buffer(-1))
    frame = shapely.box(*-site.half_extent, *site.half_extent)
    return shapely.simplify(shapely.intersection([*roads, quays, parks.boundary], frame), 0.5)


def lay_out_districts(outline: Outline, main_roads: np.ndarray) -> list[District]:
    rng = random_stream(outline.site.seed, "districts")
    shapes = shapely.get_parts(shapely.polygonize([shapely.union_all(main_roads)]))
    inside = shapely.point_on_surface(shapes)
    open_space = shapely.union_all([outline.site.water.buffer(QUAY_METRES), *outline.land.parks])
    shapely.prepare(open_space)
    built = shapely.STRtree(shapely.points(outline.land.xy[outline.land.cells["town"] > 0.3]))
    settled = np.isin(np.arange(len(shapes)), built.query(shapes, "dwithin", 150)[0])
    wanted = settled & ~shapely.contains(open_space, inside) & (shapely.area(shapes) > 25_000)
    land = outline.land.at(shapely.get_coordinates(inside[wanted]))
    blocks = (135 + 110 * land["belt"]) * rng.uniform(0.8, 1.2, len(land))
    return [
        District(shape, _grid(shape, block, rng))
        for shape, block in zip(shapes[wanted], blocks, strict=True)
    ]


def _grid(shape: shapely.Polygon, block: float, rng: np.random.Generator) -> np.ndarray:
    """Uneven blocks that line up with the district's longest side."""
    sides = np.diff(shapely.get_coordinates(shape.exterior.simplify(80)), axis=0)
    east, north = sides[np.argmax(np.linalg.norm(sides, axis=1))]
    angle = np.arctan2(north, east) + rng.integers(2) * np.pi / 2
    axes = heading(np.array([angle, angle + np.pi / 2]))
    turned = shapely.get_coordinates(shape) @ axes.T
    positions = []
    for along, size in zip(turned.T, (block, block * rng.uniform(1.2, 1.6)), strict=True):
        steps = np.arange(along.min() - size, along.max() + 2 * size, size)
        positions.append(steps + rng.uniform(-0.13, 0.13, len(steps)) * size)
    return _bent(_lattice(positions[0], positions[1], angle), rng.uniform(5, 50), 1900, rng)


def _lattice(columns: np.ndarray, rows: np.ndarray, angle: float) -> np.ndarray:
    points = np.stack(np.meshgrid(columns, rows, indexing="ij"), axis=-1)
    return points @ heading(np.array([angle, angle + np.pi / 2]))


def _bent(
    grid: np.ndarray, metres: float, wavelength: float, rng: np.random.Generator
) -> np.ndarray:
    drift = np.column_stack([ripple(grid.reshape(-1, 2), wavelength, rng) for _ in "xy"])
    return grid + metres * drift.reshape(grid.shape)

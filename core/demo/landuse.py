"""Where people live, and the places they go to."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import shapely
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from scipy.special import expit

from . import planted
from .metro import Metro
from .plane import falloff, heading, random_stream, ripple
from .site import Site

CELL = 250.0
CELL_KM2 = (CELL / 1000) ** 2
CIRCLE_KM2 = np.pi * (planted.RADIUS / 1000) ** 2
MOST_DOCKS = 18

# Per km² around the median station. Half the stations are thus beyond the planted threshold.
TYPICAL_RESIDENTS = 8000.0
TYPICAL_POIS = {
    "residential": 30.0,
    "commercial": planted.THRESHOLD,
    "industrial": 5.0,
    "public_service": 16.0,
    "office": 18.0,
    "scenic": 4.0,
    "transport": 9.0,
}


@dataclass(frozen=True)
class LandUse:
    """A grid of square cells over the site."""

    xy: np.ndarray
    cells: pd.DataFrame
    """`residents`, `price`, expected POIs by class, and from 0 to 1: `belt` (how industrial),
    `town` (how urban) and `built` (the same, but 0 in parks and water)."""
    parks: np.ndarray

    def at(self, xy: np.ndarray) -> pd.DataFrame:
        """The cell under each point."""
        shape = np.rint((self.xy[-1] - self.xy[0]) / CELL).astype(int) + 1
        position = np.rint((xy - self.xy[0]) / CELL).astype(int)
        rows = np.ravel_multi_index(tuple(position.T), shape, mode="clip")
        return self.cells.iloc[rows].reset_index(drop=True)

    def around(self, stations: np.ndarray) -> pd.DataFrame:
        """Each column's mean in each station's circle, with cells on its edge counted in part."""
        near = KDTree(stations).sparse_distance_matrix(
            KDTree(self.xy), planted.RADIUS + CELL / 2, output_type="coo_matrix"
        )
        near.data = np.clip(0.5 + (planted.RADIUS - near.data) / CELL, 0, 1)
        means = (near @ self.cells.to_numpy()) / np.asarray(near.sum(axis=1))
        return pd.DataFrame(means, columns=self.cells.columns)


def develop_land(site: Site, metro: Metro) -> LandUse:
    rng = random_stream(site.seed, "land")
    axes = [np.arange(-half, half) * CELL for half in np.ceil(site.half_extent / CELL)]
    xy = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, 2)
    to_station = KDTree(metro.xy).query(xy)[0]
    to_water = KDTree(shapely.get_coordinates(site.water.segmentize(200))).query(xy)[0]
    belt = falloff(KDTree(shapely.get_coordinates(site.belt)).query(xy)[0], 0.75 * site.scale)
    pull = falloff(cdist(xy, site.centres[:, :2]), site.centres[:, 2])
    central = pull.max(axis=1)
    offices, homes = (pull @ site.centres[:, 3:]).T

    def patchy(strength: float, wavelength: float = 3200) -> np.ndarray:
        """Each use has its own patches, so that no two are the same map."""
        return np.exp(strength * ripple(xy, wavelength, rng))

    parks = _parks(site, xy[(to_station > 750) & (to_station < 1150) & (belt < 0.1)], rng)
    usable = site.is_dry(xy) & ~shapely.contains_xy(shapely.union_all(parks), *xy.T)
    sprawl = 0.9 * falloff(to_station, 780) + 1.25 * central + 0.8 * belt
    sprawl += 0.5 * falloff(np.linalg.norm(xy, axis=1), 4 * site.scale)
    town = expit(9 * (sprawl * patchy(0.3, 2400) - 0.5))
    town[town < 0.12] = 0
    built = town * usable
    living = (0.35 + homes) * (1 - 0.8 * belt) * patchy(0.5)
    cells = pd.DataFrame(
        {
            "residents": living,
            "residential": living**0.6 * patchy(0.6),
            "commercial": (0.6 + 0.5 * central) * patchy(0.85, 2800),
            "industrial": (0.04 + belt) * patchy(0.5),
            "public_service": (0.5 + central) * patchy(0.6),
            "office": (0.1 + offices) * patchy(0.75),
            "scenic": (0.2 + falloff(to_water, 600) * (1 - belt)) * patchy(0.6),
            "transport": (0.4 + central + belt / 2) * patchy(0.45),
        }
    ).mul(built * (0.6 + falloff(to_station, 500)), axis=0)

    typical = pd.Series({"residents": TYPICAL_RESIDENTS, **TYPICAL_POIS}) * CELL_KM2
    cells *= typical / LandUse(xy, cells, parks).around(metro.xy).median()
    price = 3000 * (1 + 0.7 * offices + 0.4 * falloff(to_water, 900)) * (1 - 0.4 * belt)
    cells["residents"] = cells["residents"].round()
    cells = cells.assign(town=town, built=built, belt=belt, price=price * patchy(0.14))
    return LandUse(xy, cells, parks)


def cell_shapes(centres: np.ndarray) -> np.ndarray:
    return shapely.box(*(centres - CELL / 2).T, *(centres + CELL / 2).T)


def built_up_area(land: LandUse) -> np.ndarray:
    cells = cell_shapes(land.xy[land.cells["town"] > 0.3])
    rounded = shapely.coverage_union_all(cells).buffer(CELL).buffer(-2.2 * CELL).buffer(1.2 * CELL)
    return shapely.get_parts(rounded)


def scatter(
    site: Site, centres: np.ndarray, expected: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Random points on dry land, about as many in each cell as expected."""
    xy = np.repeat(centres, rng.poisson(expected), axis=0)
    xy += rng.uniform(-CELL / 2, CELL / 2, xy.shape)
    return xy[site.is_dry(xy)]


def place_pois(site: Site, land: LandUse, purpose: str = "pois") -> dict[str, np.ndarray]:
    rng = random_stream(site.seed, purpose)
    return {kind: scatter(site, land.xy, land.cells[kind].to_numpy(), rng) for kind in TYPICAL_POIS}


def place_bike_docks(site: Site, metro: Metro) -> np.ndarray:
    """A random number for each station, out of reach of the others.

    A dock that two stations shared would tie the count to how close together stations are.
    """
    rng = random_stream(site.seed, "docks")
    tries = (len(metro.xy), 400)
    reach = rng.uniform(40, planted.RADIUS - 10, (*tries, 1))
    spots = metro.xy[:, None] + reach * heading(rng.uniform(0, 2 * np.pi, tries))
    second_nearest = KDTree(metro.xy).query(spots, k=2)[0][..., 1]
    free = (second_nearest > planted.RADIUS + 10) & site.is_dry(spots)
    wanted = rng.integers(MOST_DOCKS + 1, size=(len(metro.xy), 1))
    return spots[free & (free.cumsum(axis=1) <= wanted)]


def entrance_counts(site: Site, metro: Metro) -> np.ndarray:
    lines = metro.line_counts()
    return 2 * lines + random_stream(site.seed, "entrances").integers(-1, 3, len(lines))


def _parks(site: Site, candidates: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Rounded patches in the gaps between lines, the innermost first."""
    to_highway = shapely.distance(
        shapely.points(candidates), shapely.multilinestrings(site.highways)
    )
    candidates = candidates[site.is_dry(candidates) & (to_highway > 700)]
    remoteness = np.linalg.norm(candidates, axis=1) * rng.uniform(0.4, 1.6, len(candidates))
    candidates = candidates[np.argsort(remoteness)]
    parks = []
    for _ in range(round(14 * site.scale / 1000)):
        if not len(candidates):
            break
        corners = candidates[0] + rng.uniform(-1, 1, (7, 2)) * rng.uniform(280, 560)
        parks.append(shapely.multipoints(corners).convex_hull.buffer(70).difference(site.water))
        candidates = candidates[np.linalg.norm(candidates - candidates[0], axis=1) > 2300]
    return shapely.get_parts(parks)

"""A plan to forecast: an extension, an infill station and a rezoning."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import shapely

from . import landuse, site
from .metro import Metro, name_stations, off_the_river
from .tables import Outline

EXTENDED_LINE = "Line 1"
# Along and to the left of the way from the terminus to the unserved district's centre.
EXTENSION = np.array([(0.4, 0.05), (0.8, 0.04), (1.2, -0.06)])
REZONING_METRES = 650.0
# Added for each km² of the rezoned land, whose industry leaves.
REZONING = {"residents": 14_000, "residential": 50, "commercial": 70, "office": 45}


@dataclass(frozen=True)
class Plan:
    outline: Outline
    """The city as planned. New stations come after the existing ones."""
    status: list[str]
    new_track: shapely.LineString
    rezoned: shapely.Geometry


def draw_plan(today: Outline) -> Plan:
    metro = _with_new_stations(today)
    status = ["existing"] * len(today.metro.xy) + ["extension"] * len(EXTENSION) + ["infill"]
    track = metro.tracks()[list(metro.lines).index(EXTENDED_LINE)]
    vertices = shapely.get_coordinates(track)
    terminus = today.metro.xy[today.metro.lines[EXTENDED_LINE][-1]]
    new_track = shapely.LineString(vertices[np.linalg.norm(vertices - terminus, axis=1).argmin() :])

    land = today.land
    in_the_works = today.metro.xy[land.around(today.metro.xy)["belt"].argmax()]
    is_rezoned = np.linalg.norm(land.xy - in_the_works, axis=1) < REZONING_METRES
    is_rezoned &= land.cells["built"].to_numpy() > 0
    rezoned = shapely.union_all(landuse.cell_shapes(land.xy[is_rezoned]))
    added = land.cells * 0.0
    for column, density in REZONING.items():
        added.loc[is_rezoned, column] = density * landuse.CELL_KM2
    opened = landuse.place_pois(today.site, replace(land, cells=added), "rezoning")
    pois = {kind: np.concatenate([xy, opened[kind]]) for kind, xy in today.pois.items()}
    pois["industrial"] = pois["industrial"][~shapely.contains_xy(rezoned, pois["industrial"])]
    planned = replace(today, metro=metro, land=replace(land, cells=land.cells + added), pois=pois)
    return Plan(planned, status, new_track, rezoned)


def _with_new_stations(today: Outline) -> Metro:
    xy, count = today.metro.xy, len(today.metro.xy)
    lines = {line: list(stops) for line, stops in today.metro.lines.items()}
    terminus = xy[lines[EXTENDED_LINE][-1]]
    east, north = today.site.centres[site.UNSERVED_CENTRE, :2] - terminus
    extension = terminus + EXTENSION @ [(east, north), (-north, east)]

    # The infill goes where a long gap between two stations has the most residents.
    gaps = [
        (line, position, ends)
        for line, stops in lines.items()
        for position, ends in enumerate(pairwise(stops), start=1)
    ]
    middles = off_the_river(xy[[ends for *_, ends in gaps]].mean(axis=1), today.site)
    room = np.linalg.norm(middles[:, None] - xy, axis=2).min(axis=1)
    best = np.argmax(today.land.around(middles)["residents"] * room**4)
    line, position, _ = gaps[best]
    lines[line].insert(position, count + len(extension))
    lines[EXTENDED_LINE] += range(count, count + len(extension))
    planned = np.vstack([xy, extension, middles[best]])
    return Metro(name_stations(today.site.seed, len(planned)), planned, lines)

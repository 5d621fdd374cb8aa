"""Centralities, pairs and link loads against networkx, and GTFS import against pandas."""

import tempfile
import zipfile
from collections import Counter
from functools import partial
from itertools import pairwise
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd

from ..core.network.centrality import measure_network
from ..core.network.gtfs.importing import import_feed
from ..core.network.loads import link_loads
from ..core.network.rail import RailNetwork, Timing
from ..core.progress import Progress
from ..core.stations import Stations
from ..core.tables import Table
from .measuring import Row, measure_algorithm, timed

TIMING = Timing(speed_kmh=40, dwell_minutes=0.5, transfer_minutes=5)


def run() -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        return [
            *_against_networkx(500),
            _whole_run(2000, Path(folder)),
            _against_pandas(60_000, Path(folder) / "feed.zip"),
        ]


def city(count: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Stations and links of lines that cross the middle of a grid."""
    random = np.random.default_rng(count)
    cells: dict[tuple[int, int], str] = {}
    links: list[tuple[str, str, str]] = []
    while len(cells) < count:
        line = f"Line {len(links)}"
        start = list(cells)[random.integers(len(cells))] if cells else (0, 0)
        heading = random.uniform(0, 2 * np.pi) + np.cumsum(random.normal(0, 0.15, 35))
        path = start + np.cumsum(np.column_stack([np.cos(heading), np.sin(heading)]), axis=0)
        stops = []
        for cell in dict.fromkeys([start, *map(tuple, path.round().astype(int).tolist())]):
            if len(cells) < count:
                stops.append(cells.setdefault(cell, f"Station {len(cells)}"))
        links += [(one, other, line) for one, other in pairwise(stops)]
    lon, lat = (np.array(list(cells)) + random.uniform(-0.3, 0.3, (count, 2))).T / 100
    stations = pd.DataFrame({"station": list(cells.values()), "lon": lon + 114, "lat": lat + 22})
    return stations, pd.DataFrame(links, columns=["from_station", "to_station", "line"])


def _against_networkx(count: int) -> list[Row]:
    rows, links = city(count)
    lonlat = rows[["lon", "lat"]].to_numpy()
    stations = Stations.identify(Table("", rows), "station", lonlat, Progress())
    network = RailNetwork.build(stations, Table("", links), TIMING, Progress())
    ours, (_, journeys) = timed(partial(measure_network, network, Progress()), 2)
    flows = Table("", journeys.table(stations.ids).assign(am=1.0))
    our_loads, _ = timed(partial(link_loads, network, flows, ["am"], Progress()), 2)
    return [
        _row(
            f"centralities and pairs, {count} stations",
            ours,
            "networkx",
            timed(partial(_networkx_measures, network))[0],
        ),
        _row(
            f"link loads, {len(flows):,} flows",
            our_loads,
            "networkx",
            timed(partial(_networkx_loads, network))[0],
        ),
    ]


def _platforms(network: RailNetwork) -> nx.DiGraph:
    graph = nx.DiGraph()
    for link in network.links.itertuples():
        platform = (link.start, link.line)
        graph.add_edge(platform, (link.end, link.line), weight=link.minutes)
        graph.add_edge(link.start, platform, weight=TIMING.transfer_minutes)
        graph.add_edge(platform, link.start, weight=0)
    return nx.convert_node_labels_to_integers(graph, label_attribute="place")


def _origins(graph: nx.DiGraph) -> list[int]:
    return [node for node, place in graph.nodes(data="place") if not isinstance(place, tuple)]


def _networkx_measures(network: RailNetwork) -> None:
    """The centralities and the pairs' minutes; their km and transfers would cost more."""
    track = nx.from_pandas_edgelist(network.links, "start", "end", "metres")
    nx.closeness_centrality(track)
    nx.closeness_centrality(track, distance="metres")
    nx.betweenness_centrality(track)
    graph = _platforms(network)
    for origin in _origins(graph):
        nx.single_source_dijkstra_path_length(graph, origin)


def _networkx_loads(network: RailNetwork) -> None:
    graph = _platforms(network)
    origins = _origins(graph)
    for origin in origins:
        before, minutes = nx.dijkstra_predecessor_and_distance(graph, origin)
        onward = Counter(origins)
        for node in reversed(list(minutes)[1:]):
            onward[before[node][0]] += onward[node]


def _whole_run(count: int, folder: Path) -> Row:
    stations, links = city(count)
    points = [
        f"POINT ({lon} {lat})" for lon, lat in zip(stations["lon"], stations["lat"], strict=True)
    ]
    stations.assign(WKT=points).to_csv(folder / "stations.csv", index=False)
    links.to_csv(folder / "links.csv", index=False)
    located = f"delimitedtext://{(folder / 'stations.csv').as_uri()}?wktField=WKT&crs=EPSG:4326"
    whole = measure_algorithm(
        "ridershed:network",
        INPUT=located,
        LINKS=folder / "links.csv",
        OUTPUT=folder / "stations.gpkg",
        PAIRS=folder / "pairs.gpkg",
    )
    case = f"qgis_process, {count:,} stations, {count * (count - 1):,} pairs written"
    return {"case": case, "seconds": whole.seconds, "peak_gb": whole.peak_gb}


def write_feed(trips: int, path: Path) -> int:
    """A feed in which one trip in five is a train. Returns its number of stop times."""
    stations, links = city(1000)
    lines = list(dict.fromkeys(links["line"]))
    stops_of = {
        line: [own["from_station"].iloc[0], *own["to_station"]]
        for line, own in links.groupby("line")
    }
    clock = [f"{s // 3600}:{s // 60 % 60:02}:{s % 60:02}" for s in range(30 * 3600)]
    line_of = [lines[trip % len(lines)] for trip in range(trips)]
    calls = [
        f"T{trip},{(at := clock[18_000 + trip * 37 % 70_000 + 110 * order])},{at},{stop},{order}"
        for trip, line in enumerate(line_of)
        for order, stop in enumerate(stops_of[line])
    ]
    files = {
        "stops": ["stop_id,stop_lon,stop_lat", stations.to_csv(index=False, header=False)],
        "routes": [
            "route_id,route_type",
            *(f"{n},{3 if i % 5 else 1}" for i, n in enumerate(lines)),
        ],
        "trips": ["trip_id,route_id", *(f"T{trip},{line}" for trip, line in enumerate(line_of))],
        "stop_times": ["trip_id,arrival_time,departure_time,stop_id,stop_sequence", *calls],
    }
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, rows in files.items():
            archive.writestr(f"{name}.txt", "\n".join(rows))
    return len(calls)


def _against_pandas(trips: int, path: Path) -> Row:
    calls = write_feed(trips, path)
    ours, _ = timed(partial(import_feed, path, "1", 0, Progress()), 2)
    return _row(
        f"GTFS, {calls:,} stop times", ours, "pandas", timed(partial(_pandas_links, path), 2)[0]
    )


def _pandas_links(path: Path) -> pd.Series:
    """Median times between stops, with no interchanges, expresses or checks."""
    with zipfile.ZipFile(path) as archive:
        routes, trips, calls = (
            pd.read_csv(archive.open(f"{name}.txt")) for name in ("routes", "trips", "stop_times")
        )
    calls = calls.merge(trips.merge(routes[routes["route_type"] == 1]))
    calls = calls.sort_values(["trip_id", "stop_sequence"])
    calls["time"] = pd.to_timedelta(calls["departure_time"])
    following = calls.groupby("trip_id")[["stop_id", "time"]].shift(-1)
    hops = [calls["route_id"], calls["stop_id"], following["stop_id"]]
    return (following["time"] - calls["time"]).groupby(hops).median()


def _row(case: str, seconds: float, rival: str, rival_seconds: float) -> Row:
    return {
        "case": case,
        "seconds": seconds,
        "rival": rival,
        "rival_seconds": rival_seconds,
        "ratio": rival_seconds / seconds,
    }

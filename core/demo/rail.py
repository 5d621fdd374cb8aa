"""The metro's pairs and centralities."""

import networkx as nx
import numpy as np
import pandas as pd
from scipy.sparse.csgraph import shortest_path

from .metro import Metro


def rail_tables(metro: Metro) -> tuple[pd.DataFrame, pd.DataFrame]:
    count = len(metro.names)
    station = np.concatenate(list(metro.lines.values()))
    line = np.repeat(np.arange(len(metro.lines)), [len(stops) for stops in metro.lines.values()])
    first = np.flatnonzero(line[1:] == line[:-1])
    km = np.linalg.norm(metro.xy[station[first]] - metro.xy[station[first + 1]], axis=1) / 1000
    graph = nx.Graph()
    graph.add_nodes_from(range(count))
    graph.add_weighted_edges_from(zip(station[first], station[first + 1], km, strict=True))
    hops = shortest_path(nx.to_scipy_sparse_array(graph), unweighted=True)
    distance = shortest_path(nx.to_scipy_sparse_array(graph))

    # The quickest route's boardings ride along in the digits below its rounded minutes.
    platforms = np.zeros((count + len(station),) * 2)
    platforms[count + first, count + first + 1] = np.round(km * 1.7 + 0.5, 2)
    platforms[station, count + np.arange(len(station))] = 2.5 + 5e-6
    cost = shortest_path(platforms, directed=False, indices=np.arange(count))[:, :count]
    minutes = np.maximum(cost.round(2) - 5, 0)
    transfers = np.rint((cost - cost.round(2)) * 1e5).astype(int) - 1

    ends = np.nonzero(~np.eye(count, dtype=bool))
    names = np.array(metro.names, dtype=object)
    pairs = {"origin": names[ends[0]], "destination": names[ends[1]], "km": distance[ends]}
    measures = {
        "degree": (hops == 1).sum(axis=1),
        "closeness": (count - 1) / hops.sum(axis=1),
        "closeness_km": (count - 1) / distance.sum(axis=1),
        "betweenness": list(nx.betweenness_centrality(graph).values()),
        "lines": np.bincount(station),
        "mean_minutes": minutes.sum(axis=0) / (count - 1),
    }
    return pd.DataFrame(measures), pd.DataFrame(
        {**pairs, "minutes": minutes[ends], "transfers": transfers[ends]}
    )

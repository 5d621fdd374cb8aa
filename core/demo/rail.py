"""The metro's centralities and pairs, as the `network` algorithm measures them."""

import pandas as pd

from ..network.centrality import measure_network
from ..network.rail import RailNetwork, Timing
from ..network.sequence import links_from_sequence
from ..progress import Progress
from ..stations import Stations
from ..tables import Table
from .metro import Metro
from .plane import to_lonlat

TIMING = Timing(speed_kmh=40, dwell_minutes=0.5, transfer_minutes=5)


def rail_tables(metro: Metro) -> tuple[pd.DataFrame, pd.DataFrame]:
    quiet = Progress()
    names = Table("stations", pd.DataFrame({"name": metro.names}))
    stations = Stations.identify(names, "name", to_lonlat(metro.xy), quiet)
    stops = Table("lines", metro.sequence())
    links = Table("links", links_from_sequence(stops, "line", "sequence", "station", quiet))
    centralities, journeys = measure_network(
        RailNetwork.build(stations, links, TIMING, quiet), quiet
    )
    return centralities, journeys.table(stations.ids).astype({"origin": str, "destination": str})

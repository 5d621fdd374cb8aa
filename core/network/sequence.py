"""Links from each line's stations in order."""

import pandas as pd

from ..tables import Table


def links_from_sequence(stops: Table, line: str, order: str, station: str) -> pd.DataFrame:
    rows = pd.DataFrame(
        {
            "from_station": stops.texts(station),
            "line": stops.texts(line),
            "order": stops.numbers(order),
        }
    ).sort_values(["line", "order"])
    rows["to_station"] = rows.groupby("line")["from_station"].shift(-1)
    return rows.dropna(subset="to_station")[["from_station", "to_station", "line"]]

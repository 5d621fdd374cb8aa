"""Links from each line's stations in order."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..errors import RidershedError, listing
from ..language import tr
from ..progress import Progress
from ..stations import USUAL_ID_FIELDS
from ..tables import Table
from .fields import USUAL_LINE_FIELDS, filled_texts, line_names, require_filled, usual_field

USUAL_ORDER_FIELDS = (
    *("sequence", "order", "seq", "stop_sequence", "station_sequence", "stop_order"),
    *("station_order", "position", "站序", "顺序", "序号"),
)
USUAL_STATION_FIELDS = (*USUAL_ID_FIELDS[:3], "stop", *USUAL_ID_FIELDS[3:])


def links_from_sequence(
    table: Table, line: str, order: str, station: str, progress: Progress
) -> pd.DataFrame:
    """Link each stop to the next on its line. A blank field is recognised by its name."""
    line = _field(table, line, "LINE", USUAL_LINE_FIELDS, progress)
    order = _field(table, order, "ORDER", USUAL_ORDER_FIELDS, progress)
    station = _field(table, station, "STATION", USUAL_STATION_FIELDS, progress)
    stops = pd.DataFrame(
        {
            "from_station": filled_texts(table, station),
            "line": line_names(filled_texts(table, line)),
            "order": table.numbers(order),
        }
    )
    require_filled(table, order, stops["order"].isna().to_numpy())
    stops = stops.drop_duplicates().sort_values(["line", "order"])
    _require_one_stop_a_place(stops, table.name)

    stops["to_station"] = stops.groupby("line")["from_station"].shift(-1)
    steps = stops.dropna(subset="to_station")
    links = distinct_links(steps)
    if links.empty:
        raise RidershedError(
            tr(
                "No line of {layer} has two stations. Check the line and station fields.",
                layer=table.name,
            )
        )
    if repeats := len(table) - len(stops) + len(steps) - len(links):
        progress.info(tr("{count} rows repeat a stop or a link, and add nothing.", count=repeats))
    warn_of_short_lines(set(stops["line"]), links, progress)
    return links


def distinct_links(steps: pd.DataFrame) -> pd.DataFrame:
    """Each line's links once, whichever way and however often they are run."""
    steps = steps.loc[steps["from_station"] != steps["to_station"]]
    ends = np.sort(steps[["from_station", "to_station"]].to_numpy(dtype=object), axis=1)
    repeated = pd.DataFrame(ends).assign(line=steps["line"].to_numpy()).duplicated().to_numpy()
    first = ["from_station", "to_station", "line"]
    return steps.loc[~repeated, first]


def warn_of_short_lines(lines: set[str], links: pd.DataFrame, progress: Progress) -> None:
    if short := sorted(lines - set(links["line"])):
        progress.warn(
            tr(
                "These lines have fewer than two stations, so they have no link: {lines}.",
                lines=listing(short),
            )
        )


def _field(
    table: Table, given: str, parameter: str, usual: Sequence[str], progress: Progress
) -> str:
    if given:
        return table.field(given)
    found = usual_field(table, usual)
    if found is None:
        raise RidershedError(
            tr(
                "Choose the {parameter} field of {layer}. Its fields are: {fields}.",
                parameter=parameter,
                layer=table.name,
                fields=listing(table.rows.columns, 30),
            )
        )
    progress.info(tr("{parameter} is read from field '{field}'.", parameter=parameter, field=found))
    return found


def _require_one_stop_a_place(stops: pd.DataFrame, layer: str) -> None:
    clashes = stops[stops.duplicated(["line", "order"], keep=False)]
    for (line, order), clash in clashes.groupby(["line", "order"]):
        raise RidershedError(
            tr(
                "In {layer}, line '{line}' has several stations at number {order}: {stations}. "
                "List one direction only, and give each branch its own line name.",
                layer=layer,
                line=line,
                order=f"{order:g}",
                stations=listing(clash["from_station"]),
            )
        )

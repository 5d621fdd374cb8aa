"""Remove a line's last five stations from Singapore, train, and forecast them by `scenario`."""

import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pandas as pd
from qgis.core import QgsExpression

from . import singapore
from .measuring import Row

LENGTH = 5
PERIOD = "am"


def line_ends(lines: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """The last five stops at each end of each line, from the terminus inwards; loops have none."""
    for _, line in lines.sort_values("sequence").groupby("line"):
        if len(line) > 2 * LENGTH and line["station"].is_unique:
            yield from (line[:LENGTH], line[::-1][:LENGTH])


def where(source: Any, condition: str) -> Any:
    options = {"INPUT": source, "EXPRESSION": condition, "OUTPUT": "memory:"}
    return singapore.run("native:extractbyexpression", **options)["OUTPUT"]


def none_of(field: str, values: Iterable[Any]) -> str:
    return f'"{field}" NOT IN ({", ".join(QgsExpression.quotedString(str(v)) for v in values)})'


def forecast(folder: Path, flows: Path, end: pd.DataFrame, removed: list[str]) -> Row:
    stations, lines, model = singapore.layer("stations"), singapore.layer("lines"), folder / "m.zip"
    rest = where(stations, none_of("name", removed)), where(lines, none_of("fid", end["fid"]))
    known = where(flows, f"{none_of('origin', removed)} AND {none_of('destination', removed)}")
    singapore.run(
        "trainod", **singapore.measure(folder, *rest), FLOWS=known, TARGETS=PERIOD, MODEL=model
    )
    outputs = {"ridership": folder / "ridership.gpkg", "summary": folder / "summary.gpkg"}
    outputs |= {name: folder / f"{name}.gpkg" for name in ("forecast", "change", "catchments")}
    singapore.run(
        "scenario", MODEL=model, STATIONS=stations, LINKS=lines, **singapore.land_use(), **outputs
    )

    real = singapore.table(flows)
    ends = real[["origin", "destination"]].isin(removed)
    totals = sum(real.groupby(end)[PERIOD].sum() for end in ends)
    new = singapore.table(outputs["ridership"]).set_index("name").loc[removed]
    actual, column = pd.Series(totals)[removed], f"{PERIOD}_total"
    project, observed = (
        singapore.table(outputs["summary"]).iloc[0],
        real[PERIOD][ends.any(axis=1)].sum(),
    )
    return {
        "line": end["line"].iloc[0],
        "terminus": end["station"].iloc[0],
        "new_stations": len(removed),
        "observed": round(observed),
        "forecast": round(project["gross"]),
        "error": project["gross"] / observed - 1,
        "in_80": project["gross_low80"] <= observed <= project["gross_high80"],
        "in_95": project["gross_low95"] <= observed <= project["gross_high95"],
        "median_station_error": (new[column] / actual - 1).abs().median(),
        "stations_in_80": actual.between(new[f"{column}_low80"], new[f"{column}_high80"]).sum(),
    }


def run() -> list[Row]:
    lines, rows = singapore.table(singapore.layer("lines")), []
    with tempfile.TemporaryDirectory() as name:
        flows = singapore.import_flows(Path(name))
        for index, end in enumerate(line_ends(lines)):
            # An interchange loses this line, but stays as a station of its other one.
            removed = sorted(set(end["station"]) - set(lines.drop(end.index)["station"]))
            if removed:
                (folder := Path(name) / str(index)).mkdir()
                rows.append(forecast(folder, flows, end, removed))
    return rows

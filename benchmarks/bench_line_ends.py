"""Remove a line's last five stations from Singapore, train, and forecast them by `scenario`."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
from qgis.core import QgsExpression

from . import singapore
from .measuring import Row

LENGTH = 5
PERIOD = "am"


def line_ends(lines: pd.DataFrame) -> Iterator[list[str]]:
    """The ends whose five stations no other line serves, from the terminus inwards."""
    calls = lines["station"].value_counts()
    for _, line in lines.sort_values("sequence").groupby("line"):
        stations = list(line["station"])
        for end in (stations[:LENGTH], stations[::-1][:LENGTH]):
            if len(stations) > LENGTH and (calls[end] == 1).all():
                yield end


def without(source: Any, fields: list[str], removed: list[str]) -> Any:
    names = ", ".join(map(QgsExpression.quotedString, removed))
    kept = " AND ".join(f'"{field}" NOT IN ({names})' for field in fields)
    options = {"INPUT": source, "EXPRESSION": kept, "OUTPUT": "memory:"}
    return singapore.run("native:extractbyexpression", **options)["OUTPUT"]


def forecast(folder: Path, flows: Path, removed: list[str]) -> Row:
    stations, lines, model = singapore.layer("stations"), singapore.layer("lines"), folder / "m.zip"
    rest = without(stations, ["name"], removed), without(lines, ["station"], removed)
    known = without(flows, ["origin", "destination"], removed)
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
        "terminus": removed[0],
        "observed": round(observed),
        "forecast": round(project["gross"]),
        "error": project["gross"] / observed - 1,
        "in_80": project["gross_low80"] <= observed <= project["gross_high80"],
        "in_95": project["gross_low95"] <= observed <= project["gross_high95"],
        "median_station_error": (new[column] / actual - 1).abs().median(),
        "stations_in_80": actual.between(new[f"{column}_low80"], new[f"{column}_high80"]).sum(),
    }


def run() -> list[Row]:
    with tempfile.TemporaryDirectory() as name:
        flows, rows = singapore.import_flows(Path(name)), []
        for index, removed in enumerate(line_ends(singapore.table(singapore.layer("lines")))):
            (folder := Path(name) / str(index)).mkdir()
            rows.append(forecast(folder, flows, removed))
    return rows

"""Singapore's reference data, prepared through the plugin's own algorithms."""

from pathlib import Path
from typing import Any

import pandas as pd
from qgis.core import QgsVariantUtils, QgsVectorLayer

from .measuring import reference_file


def layer(name: str) -> str:
    return f"{reference_file('singapore/singapore.gpkg')}|layername={name}"


def run(algorithm: str, **parameters: Any) -> dict[str, Any]:
    from qgis import processing

    values = {k: str(v) if isinstance(v, Path) else v for k, v in parameters.items()}
    return processing.run(algorithm if ":" in algorithm else f"ridershed:{algorithm}", values)


def table(source: Any) -> pd.DataFrame:
    opened = source if isinstance(source, QgsVectorLayer) else QgsVectorLayer(str(source))
    rows = [
        [None if QgsVariantUtils.isNull(value) else value for value in feature.attributes()]
        for feature in opened.getFeatures()
    ]
    return pd.DataFrame(rows, columns=opened.fields().names())


def fare_inputs() -> dict[str, Any]:
    return {"FILTER": "DAY_TYPE=WEEKDAY", "DAY_COUNT": 21, "ALIASES": layer("station_codes")}


def fare_file() -> Path:
    return reference_file("singapore/origin_destination_train_202001.csv.xz")


def land_use() -> dict[str, str]:
    return {
        "POIS": layer("pois"),
        "POI_CATEGORY": "category",
        "POPULATION": layer("population"),
        "ROADS": layer("roads"),
        "BUS_STOPS": layer("bus_stops"),
        "BUS_ROUTES": layer("bus_route_stops"),
        "BIKE_DOCKS": layer("bike_parking"),
        "ENTRANCES": layer("entrances"),
        "PRICES": layer("flat_sales"),
        "PRICE_FIELD": "price_per_m2",
    }


def import_flows(folder: Path) -> Path:
    flows = folder / "flows.gpkg"
    run("importflows", INPUT=fare_file(), STATIONS=layer("stations"), **fare_inputs(), OUTPUT=flows)
    return flows


def measure(folder: Path, stations: Any, lines: Any) -> dict[str, Path]:
    """The `INPUT` and `PAIRS` of training, for these stations and line sequences."""
    files = {
        name: folder / f"{name}.gpkg" for name in ("links", "net", "pairs", "areas", "measured")
    }
    run("linksfromsequence", INPUT=lines, OUTPUT=files["links"])
    run("network", INPUT=stations, LINKS=files["links"], OUTPUT=files["net"], PAIRS=files["pairs"])
    run("catchments", INPUT=files["net"], OUTPUT=files["areas"])
    run("builtenvironment", INPUT=files["areas"], **land_use(), OUTPUT=files["measured"])
    return {"INPUT": files["measured"], "PAIRS": files["pairs"]}

"""The algorithms through `qgis_process`, less its start-up, on synthetic cities of two sizes."""

import tempfile
from pathlib import Path
from typing import Any

import shapely

from ..core.demo.city import Features, fare_files, map_layers
from ..core.demo.tables import outline_city
from ..core.progress import Progress
from ..processing.demo.folder import GEOPACKAGE
from ..processing.demo.geopackage import write_geopackage
from ..tools.demo import PLANNED, TODAY, city_layers
from .measuring import Row, measure_algorithm, start_up_seconds

SIZES = (80, 500)
REGRESSED = "population_density;poi_office;poi_commercial;bus_stops;closeness;road_density"


def write_city(folder: Path, stations: int) -> None:
    outline = outline_city(0, stations)
    layers = map_layers(outline, Progress())
    rows, shapes = layers["pois"]
    in_china = shapely.transform(shapes, lambda lonlat: lonlat - lonlat.mean(axis=0) + [114, 30])
    layers["offset_pois"] = Features(rows, in_china)
    write_geopackage(folder / GEOPACKAGE, layers, Progress())
    for name, content in fare_files(outline, Progress()).items():
        (folder / name).write_bytes(content)


def steps(folder: Path) -> dict[str, dict[str, Any]]:
    """Each algorithm's parameters, with one period or target, and with its report."""
    today = city_layers(folder, TODAY)
    stations, lines = today.pop("STATIONS"), today.pop("LINKS")
    drawn = city_layers(folder, {"LINES": "line_shapes"})
    flows, ridership, links, network, pairs, areas, measured, output = (
        folder / f"{number}.gpkg" for number in range(8)
    )
    model, results = (
        folder / "model.ridershed",
        {"OUTPUT": output, "REPORT": folder / "report.html"},
    )
    fares = {"STATIONS": stations, **results}
    regression = {"INPUT": measured, "VARIABLES": REGRESSED}
    return {
        "importtrips": {
            "INPUT": folder / "trips.csv",
            **fares,
            "OUTPUT": flows,
            "RIDERSHIP": ridership,
        },
        "importtaps": {"INPUT": folder / "taps.csv", **fares},
        "flowlines": {"INPUT": stations, "FLOWS": flows, "OUTPUT": output},
        "linksfromlines": {"INPUT": stations, **drawn, "OUTPUT": output},
        "linksfromsequence": {"INPUT": lines, "OUTPUT": links},
        "network": {"INPUT": ridership, "LINKS": links, "OUTPUT": network, "PAIRS": pairs},
        "convertcoordinates": {**city_layers(folder, {"INPUT": "offset_pois"}), "OUTPUT": output},
        "catchments": {"INPUT": network, "OUTPUT": areas},
        "builtenvironment": {"INPUT": areas, **today, "OUTPUT": measured},
        "addvariable": {"INPUT": measured, "LAYER": today["POIS"], "NAME": "all", "OUTPUT": output},
        "screenvariables": {"INPUT": measured, **results},
        "spatialregression": {**regression, "TARGET": "am_in", **results},
        "comparemodels": {**regression, "TARGETS": "am_in", "SCORES": output},
        "trainstations": {"INPUT": measured, "TARGETS": "am_in", "MODEL": model, **results},
        "trainod": {
            "INPUT": measured,
            "FLOWS": flows,
            "PAIRS": pairs,
            "TARGETS": "am",
            "MODEL": model,
            **results,
        },
        "explain": {"MODEL": model, **results},
        "predict": {"MODEL": model, "INPUT": measured, **results},
        "linkloads": {"INPUT": stations, "LINKS": links, "FLOWS": flows, "OUTPUT": output},
        "scenario": {
            "MODEL": model,
            **today,
            **city_layers(folder, PLANNED),
            "report": results["REPORT"],
        },
    }


def run() -> list[Row]:
    start_up, rows = start_up_seconds(), dict[str, Row]()
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            write_city(Path(folder), size)
            for name, parameters in steps(Path(folder)).items():
                taken = measure_algorithm(f"ridershed:{name}", **parameters)
                figures = {f"s at {size}": taken.seconds - start_up, f"GB at {size}": taken.peak_gb}
                rows.setdefault(name, {"algorithm": name}).update(figures)
    return list(rows.values())

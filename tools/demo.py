"""`./dev demo [FOLDER]`: run both studies on the demo city, and forecast its plan."""

import argparse
import sys
import time
from pathlib import Path
from typing import Any

from qgis.core import QgsProcessingException, QgsProcessingFeedback, QgsProject, QgsVectorLayer

from ..processing.demo.folder import GEOPACKAGE, PROJECT, TRIPS
from ..processing.study import registered
from .headless import start_qgis

TODAY = {
    "STATIONS": "stations",
    "LINKS": "lines",
    "POIS": "pois",
    "POPULATION": "population",
    "BUILDINGS": "buildings",
    "ROADS": "roads",
    "BUS_STOPS": "bus_stops",
    "BUS_ROUTES": "bus_routes",
    "BIKE_DOCKS": "bike_docks",
    "ENTRANCES": "entrances",
    "PRICES": "prices",
}
PLANNED = TODAY | {
    name: f"plan_{TODAY[name]}" for name in ("STATIONS", "LINKS", "POIS", "POPULATION", "ENTRANCES")
}
REPORTS = {
    "What drives flows": "odstudy/report.html",
    "What drives station ridership": "stationstudy/report.html",
    "Local coefficients (MGWR)": "stationstudy/mgwr_report_1.html",
    "Regressions against boosting": "stationstudy/comparison_report.html",
    "The plan's forecast": "scenario/report.html",
}
LEGEND = {
    "scenario": ("ridership", "change", "link_loads", "summary"),
    "stationstudy": ("mgwr_1", "effects", "predictions", "thresholds", "comparison"),
    "odstudy": ("effects", "catchments", "thresholds", "importance", "scores"),
}
SHOWN = ("scenario", "ridership")
GROUPS_ABOVE = 2
"""The plan and the metro stay on top, or the catchments would hide them."""


def city_layers(city: Path, layers: dict[str, str]) -> dict[str, str]:
    return {name: f"{city / GEOPACKAGE}|layername={layer}" for name, layer in layers.items()}


def run_demo(folder: Path) -> None:
    city = folder / "city"
    _run("demodata", {"OUTPUT": str(city)})
    today = {**city_layers(city, TODAY), "INPUT": str(city / TRIPS)}
    _run_study("odstudy", folder, today)
    _run_study("stationstudy", folder, today)
    model = str(folder / "odstudy" / "model.ridershed")
    _run_study("scenario", folder, {**city_layers(city, PLANNED), "MODEL": model})


def write_results_project(folder: Path) -> Path:
    """The city's own project, with a group of results for each study."""
    project, path = QgsProject(), folder / "results.qgz"
    project.read(str(folder / "city" / PROJECT))
    root = project.layerTreeRoot()
    for position, (name, outputs) in enumerate(LEGEND.items(), GROUPS_ABOVE):
        study = registered(name)
        group = root.insertGroup(position, study.displayName())
        for output in outputs:
            title = study.outputDefinition(output).description()
            layer = QgsVectorLayer(str(folder / name / f"{output}.gpkg"), title)
            node = group.addLayer(project.addMapLayer(layer, addToLegend=False))
            node.setItemVisibilityChecked((name, output) == SHOWN)
            node.setExpanded((name, output) == SHOWN)
    written, problem = project.write(str(path)), project.error()
    project.clear()
    if not written:
        sys.exit(f"{path}: {problem}")
    return path


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="./dev demo", description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path("demo-output"))
    folder = parser.parse_args(arguments).folder.resolve()
    start_qgis()
    try:
        run_demo(folder)
    except QgsProcessingException as error:
        sys.exit(str(error))
    project = write_results_project(folder)
    print("\nReports")
    for title, report in REPORTS.items():
        print(f"  {title:<31}{folder / report}")
    print(f"\nQGIS project with the results\n  {project}\n  Open it with: ./dev qgis '{project}'")


def _run_study(name: str, folder: Path, inputs: dict[str, str]) -> None:
    """Run a study, with each of its outputs in a folder of its name."""
    outputs = {
        output.name(): str(folder / name / f"{output.name()}.{_extension(output)}")
        for output in registered(name).destinationParameterDefinitions()
    }
    _run(name, inputs | outputs)


def _extension(output: Any) -> str:
    return "gpkg" if output.type() == "sink" else output.defaultFileExtension()


def _run(name: str, parameters: dict[str, str]) -> None:
    from processing.tools.general import run

    print(f"{registered(name).displayName()} (ridershed:{name}) ...", end=" ", flush=True)
    start = time.perf_counter()
    run(f"ridershed:{name}", parameters, feedback=QgsProcessingFeedback())
    print(f"{time.perf_counter() - start:.0f} s")


if __name__ == "__main__":
    main(sys.argv[1:])

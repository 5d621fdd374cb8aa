"""Which algorithms each page runs, and how their files pass from one to the next."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from qgis.core import QgsApplication, QgsProcessingAlgorithm, QgsVectorLayer

Values = Mapping[str, Any]

MOST_FLOW_LINES = 1500


class Made(str):
    """The name of a file in the run's own folder."""


REPORT = Made("report.html")
FLOWS, FLOW_LINES = Made("flows.gpkg"), Made("flow_lines.gpkg")
RIDERSHIP, UNMATCHED = Made("ridership.gpkg"), Made("unmatched.gpkg")
LINKS, NETWORK, PAIRS = Made("links.gpkg"), Made("network.gpkg"), Made("pairs.gpkg")
CATCHMENTS, VARIABLES = Made("catchments.gpkg"), Made("variables.gpkg")
UNCLASSIFIED = Made("unclassified.gpkg")
MODEL, SCORES, HELD_OUT = Made("model.ridershed"), Made("scores.gpkg"), Made("held_out.gpkg")
IMPORTANCE, CURVES = Made("importance.gpkg"), Made("curves.gpkg")
THRESHOLDS, EFFECTS = Made("thresholds.gpkg"), Made("effects.gpkg")
CHANGE, SUMMARY, LOADS = Made("change.gpkg"), Made("summary.gpkg"), Made("link_loads.gpkg")


@dataclass(frozen=True)
class Step:
    algorithm: str
    parameters: dict[str, Any]
    is_needed: Callable[[Path], bool] = lambda folder: True
    """Asked when the earlier steps have filled the folder."""


def algorithm(name: str) -> QgsProcessingAlgorithm:
    return QgsApplication.processingRegistry().algorithmById(f"ridershed:{name}")


def step(name: str, values: Values, **wired: Any) -> Step:
    """The algorithm with those of the values that it has a parameter for, blanks left out."""
    known = {definition.name() for definition in algorithm(name).parameterDefinitions()}
    given = {**values, **wired}.items()
    return Step(name, {key: value for key, value in given if key in known and is_given(value)})


def is_given(value: Any) -> bool:
    return value is not None and value not in ("", [])


def importing(values: Values) -> list[Step]:
    made = {"OUTPUT": FLOWS, "RIDERSHIP": RIDERSHIP, "UNMATCHED": UNMATCHED, "REPORT": REPORT}
    steps = [step(values["IMPORTER"], values, **made)]
    if (stations := values["STATIONS"]) is not None and stations.isSpatial():
        wired = {"FLOWS": FLOWS, "MAX_LINES": MOST_FLOW_LINES, "OUTPUT": FLOW_LINES}
        steps.append(step("flowlines", values, INPUT=stations, **wired))
    return steps


def preparing(values: Values) -> list[Step]:
    """From stations to their variables, for today's city and for a plan alike."""
    steps, stations = [], values["INPUT"]
    if values["RAIL"] == "list":
        listed = {"INPUT": values["LIST"], "LINE": values["LIST_LINE"]}
        steps.append(step("linksfromsequence", values, **listed, OUTPUT=LINKS))
    if values["RAIL"] == "lines":
        steps.append(step("linksfromlines", values, OUTPUT=LINKS))
    if values["RAIL"] != "no_rail":
        steps.append(step("network", values, LINKS=_links(values), OUTPUT=NETWORK, PAIRS=PAIRS))
        stations = NETWORK
    unused = {} if values["METHOD"] == "walk" else dict.fromkeys(["ROADS", "ENTRANCES"])
    steps.append(step("catchments", values, **unused, INPUT=stations, OUTPUT=CATCHMENTS))
    made = {"OUTPUT": VARIABLES, "UNCLASSIFIED": UNCLASSIFIED}
    return [*steps, step("builtenvironment", values, INPUT=CATCHMENTS, **made)]


def training(values: Values) -> list[Step]:
    own = {}
    if values["TRAINER"] == "trainstations":
        own = {"TARGETS": values["STATION_TARGETS"], "PRESET": values["STATION_PRESET"]}
    made = {"MODEL": MODEL, "SCORES": SCORES, "OUTPUT": HELD_OUT, "REPORT": REPORT}
    return [step(values["TRAINER"], values, **own, **made)]


def explaining(values: Values) -> list[Step]:
    made = {"IMPORTANCE": IMPORTANCE, "CURVES": CURVES, "THRESHOLDS": THRESHOLDS}
    return [step("explain", values, **made, OUTPUT=EFFECTS, REPORT=REPORT)]


def forecasting(today: Values, plan: Values) -> list[Step]:
    """Today's preparation with the plan's layers in their places, then the forecast."""
    values = {**today, **{key: value for key, value in plan.items() if is_given(value)}}
    has_rail = values["RAIL"] != "no_rail"
    made = {"OUTPUT": FLOWS, "RIDERSHIP": RIDERSHIP, "CHANGE": CHANGE, "SUMMARY": SUMMARY}
    wired = {"INPUT": VARIABLES, "PAIRS": PAIRS if has_rail else None, "REPORT": REPORT}
    steps = [*preparing(values), step("predict", values, **wired, **made)]
    if has_rail:
        loads = step("linkloads", values, LINKS=_links(values), FLOWS=FLOWS, OUTPUT=LOADS)
        steps.append(Step(loads.algorithm, loads.parameters, has_flows))
    return steps


def has_flows(folder: Path) -> bool:
    """Whether a forecast is of pairs. A station model's is of stations, which have a place."""
    return not QgsVectorLayer(str(folder / FLOWS), "", "ogr").isSpatial()


def _links(values: Values) -> Any:
    return values["LINKS"] if values["RAIL"] == "links" else LINKS

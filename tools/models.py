"""The steps of the shipped models, and what feeds each. Their parameters are the studies' own."""

from dataclasses import replace

from ..processing.models.choosetargets import NUMBERS
from ..processing.study_parameters import (
    CATCHMENTS,
    FARES,
    LAND_USE,
    RARE_FARES,
    TIMING,
    TRAINING,
)
from .model_files import Step, expression, given, made, value

STATIONS = given("STATIONS")
MEASURED = made("variables", "OUTPUT")
ID = ("STATION_ID",)
NO_BUILD_LAYERS = {
    "STATIONS": "BASELINE",
    **{
        name: f"BASELINE_{name}"
        for name in ("LINKS", "POIS", "POPULATION", "POPULATION_RASTER", "BUILDINGS", "ENTRANCES")
    },
}


def workflows() -> dict[str, list[Step]]:
    """For each study, its steps from the top of the diagram down."""
    return {"odstudy": od_study(), "stationstudy": station_study(), "scenario": scenario()}


def od_study() -> list[Step]:
    training = Step(
        "training",
        "trainod",
        (*ID, "TARGETS", "VARIABLES", *TRAINING),
        {"INPUT": MEASURED, "FLOWS": made("fares", "OUTPUT"), "PAIRS": made("network", "PAIRS")},
        {"MODEL": "model", "SCORES": "scores", "OUTPUT": "predictions"},
    )
    links, network, *areas = measuring(made("fares", "RIDERSHIP"))
    return [
        fares("FLOWS", OUTPUT="observed_flows"),
        links,
        replace(network, outputs={"PAIRS": "pairs"}),
        *areas,
        training,
        explanation(),
    ]


def station_study() -> list[Step]:
    targets = Step("targets", "choosetargets", (*ID, "TARGETS"), {"INPUT": MEASURED})
    fields = {"INPUT": MEASURED, "TARGETS": made("targets", "ALL")}
    kept = made("screen", "KEPT")
    screen = Step(
        "screen",
        "screenvariables",
        (*ID, "VARIABLES", "MAX_CORRELATION"),
        fields,
        {"OUTPUT": "screening", "REPORT": "screening_report"},
        # A city too small for MGWR then still gets its boosted model.
        after=("explanation", ""),
    )
    regressions = [
        Step(
            f"mgwr_{number}",
            "spatialregression",
            (*ID, "KERNEL", "SEED"),
            {
                "INPUT": MEASURED,
                "TARGET": made("targets", f"TARGET_{number}"),
                "VARIABLES": kept,
                "METHOD": value("mgwr"),
            },
            {"OUTPUT": f"mgwr_{number}", "REPORT": f"mgwr_report_{number}"},
            title=f"MGWR of target {number}",
        )
        for number in NUMBERS
    ]
    training = Step(
        "training",
        "trainstations",
        (*ID, "VARIABLES", *TRAINING),
        fields,
        {"MODEL": "model", "SCORES": "scores", "OUTPUT": "predictions"},
    )
    comparison = Step(
        "comparison",
        "comparemodels",
        (*ID, "VARIABLES", "KERNEL", *TRAINING),
        {**fields, "REGRESSION_VARIABLES": kept},
        {"SCORES": "comparison", "REPORT": "comparison_report"},
    )
    preparation = [fares(), *measuring(made("fares", "RIDERSHIP")), targets]
    return [*preparation, training, explanation(), screen, *regressions, comparison]


def scenario() -> list[Step]:
    differences = ", ".join(f"@{name}" for name in NO_BUILD_LAYERS.values())
    has_no_build = branch(
        "has_no_build", "Is there a no-build case?", f"coalesce({differences}) IS NOT NULL"
    )
    # A link to a skipped step would skip the forecast too. An expression only waits for it.
    forecast = Step(
        "forecast",
        "predict",
        (*ID, "MODEL", "ANNUAL_FACTOR", "DAILY_FACTOR"),
        {
            "INPUT": MEASURED,
            "PAIRS": made("network", "PAIRS"),
            "BASELINE": expression("@Baseline_variables_OUTPUT"),
            "BASELINE_PAIRS": expression("@Baseline_network_PAIRS"),
        },
        {
            "REPORT": "report",
            "RIDERSHIP": "ridership",
            "OUTPUT": "forecast",
            "CHANGE": "change",
            "SUMMARY": "summary",
            **{name: name.lower() for name in ("GROSS_TRIPS", "DIVERTED_TRIPS", "NET_TRIPS")},
        },
        title="Forecast a plan",
    )
    pairs = "aggregate(@Forecast_a_plan_OUTPUT, 'count', destination)"
    has_flows = branch("has_flows", "Is it a flow model?", f"try({pairs}, 0) > 0")
    loads = Step(
        "loads",
        "linkloads",
        (*ID, *TIMING),
        {"INPUT": STATIONS, "LINKS": made("links", "OUTPUT"), "FLOWS": made("forecast", "OUTPUT")},
        {"OUTPUT": "link_loads"},
        after=("has_flows", "has_flows"),
    )
    return [
        *measuring(STATIONS),
        replace(has_no_build, shows=tuple(NO_BUILD_LAYERS.values())),
        *map(without_the_plan, measuring(STATIONS)),
        forecast,
        replace(has_flows, after=("forecast", "")),
        loads,
    ]


def fares(*others: str, **outputs: str) -> Step:
    takes = ("STATIONS", *ID, *FARES, *others, *RARE_FARES)
    outputs |= {"UNMATCHED": "unmatched", "REPORT": "import_report"}
    return Step("fares", "anyflows", takes, {}, outputs)


def measuring(stations: object) -> list[Step]:
    """From stations to their variables: the same steps in a study and in a scenario."""
    for_walking = {
        name: expression(f"if(to_string(@METHOD) IN ('walk', '1'), parameter('{name}'), NULL)")
        for name in ("ROADS", "ENTRANCES")
    }
    return [
        Step("links", "anylinks", (*ID, "LINKS"), {"INPUT": stations}),
        Step(
            "network",
            "network",
            (*ID, *TIMING),
            {"INPUT": stations, "LINKS": made("links", "OUTPUT")},
        ),
        Step(
            "catchments",
            "catchments",
            (*ID, *CATCHMENTS, "ENTRANCE_STATION"),
            {"INPUT": made("network", "OUTPUT"), **for_walking},
            shows=("ROADS", "ENTRANCES"),
        ),
        Step(
            "variables",
            "builtenvironment",
            (*ID, *LAND_USE),
            {"INPUT": made("catchments", "OUTPUT")},
            {"OUTPUT": "catchments"},
        ),
    ]


def without_the_plan(step: Step) -> Step:
    """A measuring step, on the no-build layers where they are given and else on the plan's."""

    def no_build(name: str) -> str:
        if name not in NO_BUILD_LAYERS:
            return f"parameter('{name}')"
        return f"coalesce(parameter('{NO_BUILD_LAYERS[name]}'), parameter('{name}'))"

    sources = {}
    for name, source in step.all_sources().items():
        if source.parameterName():
            source = expression(no_build(source.parameterName()))
        elif source.outputChildId():
            source = made(f"no_build_{source.outputChildId()}", source.outputName())
        elif name == "ENTRANCES":
            source = expression(source.expression().replace(f"parameter('{name}')", no_build(name)))
        sources[name] = source
    if step.id == "network":
        sources["PAIRS"] = value("TEMPORARY_OUTPUT")
    after = ("has_no_build", "has_no_build") if step.id == "links" else None
    title = f"Baseline {step.id}"
    return Step(f"no_build_{step.id}", step.algorithm, (), sources, title=title, after=after)


def explanation() -> Step:
    tables = {name: name.lower() for name in ("REPORT", "IMPORTANCE", "CURVES", "THRESHOLDS")}
    sources = {"MODEL": made("training", "MODEL")}
    return Step("explanation", "explain", (), sources, {**tables, "OUTPUT": "effects"})


def branch(step_id: str, question: str, condition: str) -> Step:
    # The log calls a condition by its name.
    conditions = {"conditions": [{"name": step_id, "expression": condition}]}
    return Step(step_id, "native:condition", title=question, configuration=conditions)

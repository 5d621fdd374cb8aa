"""The models as files and as toolbox entries. Nothing here runs a study."""

from itertools import combinations

import pytest
from qgis.core import Qgis, QgsApplication, QgsProcessingModelAlgorithm
from qgis.PyQt.QtCore import QRectF

from ridershed.core import language
from ridershed.processing.algorithm import icon_path
from ridershed.processing.study import registered
from ridershed.tools import generate, translations

TRAINED = "report model scores predictions importance curves thresholds effects"
PREPARED = "catchments unmatched import_report"
OUTPUTS = {
    "odstudy": f"{TRAINED} observed_flows pairs {PREPARED}",
    "stationstudy": f"{TRAINED} screening screening_report mgwr_1 mgwr_report_1 mgwr_2 "
    f"mgwr_report_2 mgwr_3 mgwr_report_3 comparison comparison_report {PREPARED}",
    "scenario": "report ridership forecast change summary link_loads catchments",
}
each_study = pytest.mark.parametrize("name", OUTPUTS)


def names(definitions):
    return [definition.name() for definition in definitions]


def resaved(text, folder):
    """What this QGIS makes of a file, since versions write the same model differently."""
    (folder / "model.model3").write_text(text, "utf-8")
    model = QgsProcessingModelAlgorithm()
    assert model.fromFile(str(folder / "model.model3"))
    return generate.model_files.as_text(model)


def test_the_models_are_current(tmp_path):
    for path, text in generate.models().items():
        is_current = resaved(path.read_text("utf-8"), tmp_path) == resaved(text, tmp_path)
        assert is_current, f"{path.name} is out of date: run ./dev generate"


def test_the_reference_is_current():
    is_current = generate.REFERENCE.read_text("utf-8") == generate.reference_text()
    assert is_current, "docs/algorithms.md is out of date: run ./dev generate"


def test_the_reference_names_every_parameter():
    sections = generate.reference_text().split("\n## ")[1:]
    by_name = {section.partition("\n")[0]: section for section in sections}
    for algorithm in registered("odstudy").provider().algorithms():
        wanted = names([*algorithm.parameterDefinitions(), *algorithm.outputDefinitions()])
        assert not [name for name in wanted if f"`{name}`" not in by_name[algorithm.name()]]


@each_study
def test_the_file_is_valid_and_has_the_studys_parameters(name):
    study, model = registered(name), registered(name).model()
    assert model.validate() == (True, [])
    assert names(study.destinationParameterDefinitions()) == OUTPUTS[name].split()
    assert set(names(model.parameterDefinitions())) == set(names(study.parameterDefinitions()))
    for step in model.childAlgorithms().values():
        assert set(step.parameterSources()) <= set(names(step.algorithm().parameterDefinitions()))


@each_study
def test_a_study_has_an_icon_help_and_few_required_inputs(name):
    study = registered(name)
    assert (study.groupId(), study.svgIconPath()) == ("studies", icon_path(name))
    assert not [p.name() for p in study.parameterDefinitions() if not p.help()]
    required = [
        p.name()
        for p in study.parameterDefinitions()
        if not p.flags() & Qgis.ProcessingParameterFlag.Optional and p.defaultValue() is None
    ]
    assert required == ["MODEL"] * (name == "scenario") + ["STATIONS", "LINKS"]


@pytest.mark.parametrize("name", ["odstudy", "stationstudy"])
def test_a_scenario_measures_as_the_studies_do_by_default(name):
    shared = [
        (own.defaultValue(), other.defaultValue())
        for own in registered("scenario").parameterDefinitions()
        if (other := registered(name).parameterDefinition(own.name())) and not other.isDestination()
    ]
    assert len(shared) > 25
    assert all(own == other for own, other in shared)
    assert registered("scenario").parameterDefinition("EXCLUSIVE").defaultValue() is False


def test_the_forecast_waits_for_the_no_build_case_without_being_skipped_with_it():
    model = registered("scenario").model()
    assert "no_build_variables" in model.dependsOnChildAlgorithms("forecast")
    assert "forecast" not in model.dependentChildAlgorithms("has_no_build", "yes")


@each_study
def test_no_boxes_overlap_in_the_diagram(name):
    model = registered(name).model()
    steps = list(model.childAlgorithms().values())
    outputs = [output for step in steps for output in step.modelOutputs().values()]
    boxes = []
    for component in [*model.parameterComponents().values(), *steps, *outputs]:
        boxes.append(QRectF(component.position(), component.size()))
        boxes[-1].moveCenter(component.position())
    assert not [pair for pair in combinations(boxes, 2) if pair[0].intersects(pair[1])]
    assert all(QRectF(0, 0, 4000, 4000).contains(box) for box in boxes)


@each_study
def test_translation_changes_the_labels_and_no_name(name, monkeypatch):
    catalogue = {text: f"译{text}" for text in translations.source_strings()}
    monkeypatch.setattr(language, "_catalogue", catalogue)
    study = registered(name).create()
    texts = [text for p in study.parameterDefinitions() for text in (p.description(), p.help())]
    assert all(text[0] == "译" for text in [study.displayName(), *study.manual(), *texts])
    assert names(study.destinationParameterDefinitions()) == OUTPUTS[name].split()


def test_a_refresh_keeps_the_studies():
    provider = QgsApplication.processingRegistry().providerById("ridershed")
    provider.refreshAlgorithms()
    assert all(provider.algorithm(name).model().canExecute()[0] for name in OUTPUTS)

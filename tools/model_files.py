"""Turn a study and its steps into a `.model3` file with a tidy diagram.

The steps run down one column. Each input sits to the left of the first step that takes it, and
each output to the right of the step that makes it.
"""

import math
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from qgis.core import (
    QgsProcessingModelAlgorithm,
    QgsProcessingModelChildAlgorithm,
    QgsProcessingModelChildDependency,
    QgsProcessingModelOutput,
    QgsProcessingModelParameter,
)
from qgis.core import QgsProcessingModelChildParameterSource as Source
from qgis.PyQt.QtCore import QPointF, QSizeF

from ..processing.study import Study

given, made = Source.fromModelParameter, Source.fromChildOutput
value, expression = Source.fromStaticValue, Source.fromExpression

BOX = QSizeF(200, 34)
STEP_BOX = QSizeF(240, 36)
COLUMN, ROW, OUTPUT_ROW, MARGIN = 220, 64, 40, 25
COLUMNS = 4
STEP_X = MARGIN + COLUMN * (COLUMNS + 1.2)
ABOVE_THE_STEPS = "STATION_ID"
"""Nearly every step takes it, so its lines would otherwise cross the whole diagram."""


@dataclass(frozen=True)
class Step:
    id: str
    algorithm: str
    takes: tuple[str, ...] = ()
    """Parameters that are fed by the study's input of the same name."""
    sources: dict[str, Source] = field(default_factory=dict)
    outputs: dict[str, str] = field(default_factory=dict)
    """The study's name for each output that it keeps."""
    title: str = ""
    after: tuple[str, str] | None = None
    """A step to wait for, and the branch of it that must be taken, if any."""
    shows: tuple[str, ...] = ()
    """Inputs to draw beside the step, which it reads only in expressions."""
    configuration: dict[str, Any] = field(default_factory=dict)

    def all_sources(self) -> dict[str, Source]:
        return {name: given(name) for name in self.takes} | self.sources


def build(study: Study, steps: list[Step]) -> QgsProcessingModelAlgorithm:
    model = QgsProcessingModelAlgorithm(study.displayName(), "Ridershed")
    inputs = [p.name() for p in study.parameterDefinitions() if not p.isDestination()]
    _add_input(model, study, ABOVE_THE_STEPS, STEP_X - 0.55 * COLUMN, MARGIN)
    top = float(MARGIN + ROW)
    for step in steps:
        taken = {*step.shows, *(source.parameterName() for source in step.all_sources().values())}
        own = [name for name in inputs if name in taken and not model.parameterDefinition(name)]
        top = _add_inputs(model, study, own, top)
        model.addChildAlgorithm(_child(step, steps, top))
        top += max(2 * ROW, (len(step.outputs) + 1) * OUTPUT_ROW)
    model.updateDestinationParameters()
    model.setParameterOrder(inputs)
    help = {p.name(): p.help() for p in study.parameterDefinitions()}
    paragraphs = [text for text in study.manual() if text != study.editing_manual()]
    model.setHelpContent(
        help | {"ALG_DESC": "\n".join(paragraphs), "SHORT_DESCRIPTION": study.shortDescription()}
    )
    return model


def as_text(model: QgsProcessingModelAlgorithm) -> str:
    """The model's file. Qt writes attributes in a random order, so they are sorted."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model.model3"
        model.toFile(str(path))
        root = ElementTree.parse(path).getroot()
    for element in root.iter():
        element.attrib = dict(sorted(element.attrib.items()))
    return f"<!DOCTYPE model>\n{ElementTree.tostring(root, encoding='unicode')}\n"


def _add_inputs(
    model: QgsProcessingModelAlgorithm, study: Study, names: list[str], top: float
) -> float:
    """Add the inputs as a grid, and return the height at which their step belongs."""
    if not names:
        return top
    columns, rows = min(len(names), COLUMNS), math.ceil(len(names) / COLUMNS)
    top = max(top - ROW, MARGIN)
    left = MARGIN + (COLUMNS - columns) * COLUMN
    for index, name in enumerate(names):
        row, column = divmod(index, columns)
        _add_input(model, study, name, left + (column + 0.5) * COLUMN, top + row * ROW)
    return top + (rows + 0.2) * ROW


def _add_input(
    model: QgsProcessingModelAlgorithm, study: Study, name: str, x: float, y: float
) -> None:
    component = QgsProcessingModelParameter(name)
    component.setSize(BOX)
    component.setPosition(QPointF(x, y))
    model.addModelParameter(study.parameterDefinition(name).clone(), component)


def _child(step: Step, steps: list[Step], y: float) -> QgsProcessingModelChildAlgorithm:
    algorithm = step.algorithm if ":" in step.algorithm else f"ridershed:{step.algorithm}"
    child = QgsProcessingModelChildAlgorithm(algorithm)
    child.setChildId(step.id)
    child.setConfiguration(step.configuration)
    child.setDescription(step.title or child.algorithm().displayName())
    child.setSize(STEP_BOX)
    child.setPosition(QPointF(STEP_X, y))
    for name, source in step.all_sources().items():
        child.addParameterSources(name, [source])
    if step.after:
        child.setDependencies([QgsProcessingModelChildDependency(*step.after)])
    outputs = [_output(step, name, index, steps, y) for index, name in enumerate(step.outputs)]
    child.setModelOutputs({output.name(): output for output in outputs})
    return child


def _output(
    step: Step, name: str, index: int, steps: list[Step], y: float
) -> QgsProcessingModelOutput:
    # QGIS derives an output's name from its label.
    label = step.outputs[name].replace("_", " ").capitalize().replace("Mgwr", "MGWR")
    output = QgsProcessingModelOutput(label, label)
    output.setChildId(step.id)
    output.setChildOutputName(name)
    # A later step would get nothing from an output that the user has skipped.
    output.setMandatory(any(made(step.id, name) in later.sources.values() for later in steps))
    output.setSize(BOX)
    output.setPosition(QPointF(STEP_X + 1.5 * COLUMN, y + (index + 0.7) * OUTPUT_ROW))
    return output

"""An algorithm that runs a shipped model, and the steps that only such models need.

A model that is registered as it stands cannot be translated, has no icon, and is read at every
start. So a study has parameters of its own, and reads its model only when it runs.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from qgis.core import (
    Qgis,
    QgsApplication,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingModelAlgorithm,
)

from ..core.errors import RidershedError
from ..core.language import tr
from .algorithm import Algorithm, Definition, icon_path

if TYPE_CHECKING:
    from .job import Job

MODELS = Path(__file__).with_name("models")


class Study(Algorithm):
    group_id = "studies"

    def model(self) -> QgsProcessingModelAlgorithm:
        model, path = QgsProcessingModelAlgorithm(), MODELS / f"{self.name()}.model3"
        if not model.fromFile(str(path)):
            raise RidershedError(tr("{path} cannot be read. Reinstall Ridershed.", path=path))
        return model

    def editing_manual(self) -> str:
        return tr(
            "To change the steps, right-click it in the toolbox and edit a copy of the model."
        )

    def check(self, job: Job) -> None:
        """Refuse what only a late step would find wrong."""

    def perform(
        self, values: dict[str, Any], context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> dict[str, Any]:
        from .job import Job

        job, model = Job(self, values, context, feedback), self.model()
        self.check(job)
        given = {name: values[name] for name in values if self._is_given(name, job)}
        for name in given:
            self._protect(name, job, given)
        # Expressions in the model compare choices as text, and another model gives an index.
        given |= {p.name(): job.choice(p.name()) for p in self._parameters_of("enum")}
        needed = [
            output.name()
            for output in model.destinationParameterDefinitions()
            if not output.flags() & Qgis.ProcessingParameterFlag.Optional
        ]
        temporary = dict.fromkeys(needed, "TEMPORARY_OUTPUT")
        with _own_context(context) as inner:
            ran, _ = model.run(temporary | given, inner, feedback, catchExceptions=False)
        if feedback.isCanceled():
            raise QgsProcessingException(tr("Cancelled. Finished steps have kept their outputs."))
        unasked = temporary.keys() - given.keys()
        outputs = _named_outputs(model, ran["CHILD_RESULTS"])
        results = {name: value for name, value in outputs.items() if name not in unasked}
        self._label_layers(results, context)
        return results

    def _is_given(self, name: str, job: Job) -> bool:
        definition = self.parameterDefinition(name)
        if definition is None:
            return False
        return job.outputs.wanted(name) if definition.isDestination() else job.given(name)

    def _parameters_of(self, kind: str) -> list[Definition]:
        return [p for p in self.parameterDefinitions() if p.type() == kind]

    def _protect(self, name: str, job: Job, values: dict[str, Any]) -> None:
        """A step guards only its own inputs, and could overwrite those of another."""
        kind = self.parameterDefinition(name).type()
        if kind == "file":
            job.path(name)
        elif kind == "raster":
            job.raster(name)
        elif kind == "source" and job.whole_layer(name) is None:
            # The model's expressions would take a layer that cannot be read for a blank.
            raise RidershedError(self.invalidSourceError(values, name))

    def _label_layers(self, results: dict[str, Any], context: QgsProcessingContext) -> None:
        """Give the layers that QGIS will load their translated titles."""
        for name, value in results.items():
            if isinstance(value, str) and context.willLoadLayerOnCompletion(value):
                details = context.layerToLoadOnCompletionDetails(value)
                details.name, details.outputName = self.outputDefinition(name).description(), name


class StudyStep(Algorithm):
    """A step that the model designer offers, and the toolbox does not."""

    icon_name: ClassVar[str]

    def flags(self) -> Qgis.ProcessingAlgorithmFlags:
        return super().flags() | Qgis.ProcessingAlgorithmFlag.HideFromToolbox

    def svgIconPath(self) -> str:
        return icon_path(self.icon_name)


def registered(name: str) -> QgsProcessingAlgorithm:
    return QgsApplication.processingRegistry().algorithmById(f"ridershed:{name}")


def _named_outputs(model: QgsProcessingModelAlgorithm, steps: dict[str, Any]) -> dict[str, Any]:
    """The outputs that the steps made. A model's own results leave out the numbers."""
    return {
        model.safeName(label): value
        for step_id, step in model.childAlgorithms().items()
        for label, output in step.modelOutputs().items()
        if (value := steps.get(step_id, {}).get(output.childOutputName())) is not None
    }


@contextmanager
def _own_context(outer: QgsProcessingContext) -> Iterator[QgsProcessingContext]:
    """A context for one run of a model, which shares the outer one's layers.

    A context remembers the steps that have run in it, and a second model would skip as many.
    """
    inner, carrier = QgsProcessingContext(), QgsProcessingContext()
    inner.copyThreadSafeSettings(outer)
    inner.takeResultsFrom(carrier)  # to forget the steps, which were copied too
    inner.temporaryLayerStore().transferLayersFromStore(outer.temporaryLayerStore())
    try:
        yield inner
    finally:
        # Only `takeResultsFrom` moves post-processors, but it replaces what the taker had.
        carrier.takeResultsFrom(outer)
        for layer, details in inner.layersToLoadOnCompletion().items():
            carrier.addLayerToLoadOnCompletion(layer, details)
        inner.takeResultsFrom(carrier)
        outer.takeResultsFrom(inner)

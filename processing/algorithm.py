"""What all algorithms share: their identity, and the one place where errors reach QGIS."""

from __future__ import annotations

import html
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

from qgis.core import (
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingOutputDefinition,
    QgsProcessingParameterDefinition,
)
from qgis.PyQt.QtGui import QIcon

from ..core.dependencies import packages
from ..core.errors import Cancelled, RidershedError
from ..core.language import tr
from ..core.progress import Progress

if TYPE_CHECKING:
    from .job import Job

ICONS = Path(__file__).parents[1] / "icons"

Definition: TypeAlias = QgsProcessingParameterDefinition | QgsProcessingOutputDefinition


def icon_path(name: str) -> str:
    return str(ICONS / f"{name}.svg")


def progress_of(feedback: QgsProcessingFeedback) -> Progress:
    return Progress(
        on_fraction=lambda fraction: feedback.setProgress(100 * fraction),
        on_info=feedback.pushInfo,
        on_warning=feedback.pushWarning,
        is_cancelled=feedback.isCanceled,
    )


def group_titles() -> dict[str, str]:
    """The toolbox's groups, numbered because it sorts them by name."""
    return {
        "start": tr("0 Get started"),
        "flows": tr("1 Flows"),
        "network": tr("2 Rail network"),
        "areas": tr("3 Station areas"),
        "models": tr("4 Boosted models"),
        "spatial": tr("5 Spatial regression"),
        "forecast": tr("6 Forecast"),
        "studies": tr("7 Whole studies"),
    }


class Algorithm(QgsProcessingAlgorithm):
    """A subclass gives `displayName`, `manual`, `definitions` and `execute`."""

    group_id: ClassVar[str]

    def manual(self) -> list[str]:
        """Paragraphs of plain text: first what the algorithm is for, then its method."""
        raise NotImplementedError

    def definitions(self) -> list[Definition]:
        raise NotImplementedError

    def execute(self, job: Job) -> None:
        """Read the inputs, call core and hand the outputs to `job.outputs`."""
        raise NotImplementedError

    def name(self) -> str:
        """The id, which is the name of the algorithm's file."""
        return type(self).__module__.rpartition(".")[2]

    def groupId(self) -> str:
        return self.group_id

    def group(self) -> str:
        return group_titles()[self.group_id]

    def icon(self) -> QIcon:
        return QIcon(self.svgIconPath())

    def svgIconPath(self) -> str:
        return icon_path(self.name())

    def shortDescription(self) -> str:
        return self.manual()[0]

    def shortHelpString(self) -> str:
        return "\n".join(html.escape(paragraph, quote=False) for paragraph in self.manual())

    def createInstance(self) -> Algorithm:
        return type(self)()

    def initAlgorithm(self, configuration: dict[str, Any] | None = None) -> None:
        for definition in self.definitions():
            if isinstance(definition, QgsProcessingOutputDefinition):
                self.addOutput(definition)
            else:
                self.addParameter(definition)

    def processAlgorithm(
        self,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback | None,
    ) -> dict[str, Any]:
        try:
            return self.perform(parameters, context, feedback or QgsProcessingFeedback())
        except RidershedError as error:
            raise QgsProcessingException(str(error)) from None
        except Cancelled:
            raise QgsProcessingException(tr("Cancelled. Nothing was written.")) from None
        except ModuleNotFoundError as error:
            raise QgsProcessingException(
                tr(
                    "These Python packages are missing: {packages}. Run 'Install dependencies' "
                    "(ridershed:installdependencies), then try again.",
                    packages=packages.names(packages.missing()) or error.name,
                )
            ) from None
        except (ImportError, AttributeError, TypeError) as error:
            # This is how a library fails when it is older than the code that calls it.
            if advice := packages.outdated_advice():
                raise QgsProcessingException(f"{advice} ({error})") from None
            raise

    def perform(
        self, values: dict[str, Any], context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> dict[str, Any]:
        from .job import Job

        job = Job(self, values, context, feedback)
        self.execute(job)
        job.progress.check()
        return job.outputs.commit()

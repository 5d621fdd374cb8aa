"""Parameters that the algorithms of boosted models share."""

from collections.abc import Sequence

from qgis.core import QgsProcessingParameterDefinition as Parameter

from ..core.language import tr
from . import parameters


def model_filter() -> str:
    return tr("Ridershed models (*.ridershed)")


def model_input() -> Parameter:
    help = tr("A model file from 'Train a flow model' or 'Train a station model'.")
    return parameters.file("MODEL", tr("Model"), help, f"{model_filter()};;{tr('All files (*)')}")


def training_options(presets: Sequence[str], preset_help: str) -> list[Parameter]:
    engine_help = tr(
        "The library that grows the trees. 'auto' takes LightGBM, which is faster, if it is "
        "installed, and otherwise scikit-learn."
    )
    return [
        parameters.choice("PRESET", tr("Preset"), preset_help, presets),
        parameters.seed(),
        parameters.advanced(
            parameters.choice("ENGINE", tr("Engine"), engine_help, ["auto", "lightgbm", "sklearn"])
        ),
    ]


def training_outputs(predictions_help: str, kind: object = parameters.TABLE) -> list[Parameter]:
    model_help = tr("The trained model, to explain and to forecast with.")
    scores_help = tr("Fitted and held-out scores, beside those of a gravity model.")
    return [
        parameters.file_output("MODEL", tr("Model"), model_help, model_filter()),
        parameters.sink("SCORES", tr("Scores"), scores_help, optional=True),
        parameters.sink(
            "OUTPUT", tr("Held-out predictions"), predictions_help, kind, optional=True
        ),
        parameters.report(),
    ]


def on_request(output: Parameter) -> Parameter:
    """An optional output that is made only if the user names a place for it."""
    output.setCreateByDefault(False)
    return output

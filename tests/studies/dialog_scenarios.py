"""Played inside the desktop: Processing's own dialogs, on the plugin's algorithms."""

import json
import os

from qgis.core import QgsApplication, QgsProcessingOutputLayerDefinition

from ridershed.processing.study import registered
from ridershed.tests.support import frame


def algorithms():
    return QgsApplication.processingRegistry().providerById("ridershed").algorithms()


def parameter_names(algorithm):
    return {parameter.name() for parameter in algorithm.parameterDefinitions()}


def opened(desktop, algorithm, batch=False):
    from processing.gui.AlgorithmDialog import AlgorithmDialog
    from processing.gui.BatchAlgorithmDialog import BatchAlgorithmDialog

    kind = BatchAlgorithmDialog if batch else AlgorithmDialog
    dialog = kind(algorithm.create(), parent=desktop.window)
    dialog.show()
    desktop.pause(1)
    photograph(dialog, f"{algorithm.name()}-{kind.__name__}")
    return dialog


def photograph(window, name):
    if folder := os.environ.get("RIDERSHED_SCREENSHOTS"):
        window.grab().save(f"{folder}/{name}.png")


def each_dialog_has_a_widget_for_each_parameter(desktop):
    for algorithm in algorithms():
        dialog = opened(desktop, algorithm)
        assert set(dialog.mainWidget().wrappers) == parameter_names(algorithm)
        dialog.close()


def each_batch_dialog_has_a_column_for_each_parameter(desktop):
    for algorithm in algorithms():
        dialog = opened(desktop, algorithm, batch=True)
        assert set(dialog.mainWidget().parameter_to_column) == parameter_names(algorithm)
        dialog.close()


def the_toolbox_opens_a_copy_of_each_study_in_the_designer(desktop):
    from processing.gui.ProviderActions import ProviderContextMenuActions
    from processing.modeler.ModelerDialog import ModelerDialog

    [edit] = [each for each in ProviderContextMenuActions.actions if "copy" in str(each.name)]
    steps = {}
    for algorithm in algorithms():
        edit.setData(algorithm, None)
        if edit.isEnabled():
            edit.execute()
            designer = ModelerDialog.dlgs[-1]
            photograph(designer, f"{algorithm.name()}-designer")
            assert not designer.model().sourceFilePath()
            steps[algorithm.name()] = len(designer.model().childAlgorithms())
            designer.close()
    assert steps == {"odstudy": 7, "stationstudy": 13, "scenario": 12}


def a_scenario_runs_from_its_dialog(desktop):
    dialog = opened(desktop, registered("scenario"))
    temporary = QgsProcessingOutputLayerDefinition("TEMPORARY_OUTPUT", desktop.project)
    dialog.setParameters(json.loads(os.environ["PLAN"]) | {"link_loads": temporary})
    dialog.runAlgorithm()
    desktop.wait(dialog.wasExecuted, 120)
    assert desktop.project.mapLayersByName("Link loads")[0].featureCount() == 180
    dialog.close()


def scenarios_run_as_a_batch(desktop):
    dialog = opened(desktop, registered("scenario"), batch=True)
    files = {case: str(desktop.folder / f"{case}.gpkg") for case in ("PLAN", "TODAY")}
    dialog.execute([json.loads(os.environ[case]) | {"ridership": files[case]} for case in files])
    desktop.wait(lambda: os.path.exists(files["TODAY"]) and dialog.runButton().isEnabled(), 120)
    assert [len(frame(file)) for file in files.values()] == [84, 80]
    dialog.close()


SCENARIOS = [
    each_dialog_has_a_widget_for_each_parameter,
    each_batch_dialog_has_a_column_for_each_parameter,
    the_toolbox_opens_a_copy_of_each_study_in_the_designer,
    a_scenario_runs_from_its_dialog,
    scenarios_run_as_a_batch,
]

"""The toolbox's menu entry that opens a study in the model designer."""

from processing.gui.ContextAction import ContextAction

from ..core.language import tr
from .study import Study


class EditStudy(ContextAction):
    def __init__(self) -> None:
        super().__init__()
        self.name = tr("Edit a copy of the model…")

    def isEnabled(self) -> bool:
        return isinstance(self.itemData, Study)

    def execute(self) -> None:
        from processing.modeler.ModelerDialog import ModelerDialog
        from qgis.core import QgsApplication

        # The copy has no file yet, so saving it cannot harm the shipped one.
        designer = ModelerDialog.create(self.itemData.model())
        users_models = QgsApplication.processingRegistry().providerById("model")
        designer.update_model.connect(users_models.refreshAlgorithms)
        designer.show()

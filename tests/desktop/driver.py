"""Runs inside the desktop: works the panel's own widgets as a user would."""

import faulthandler
import importlib
import json
import os
import sys
import time
import traceback
from pathlib import Path

from qgis import utils
from qgis.core import QgsApplication, QgsProject
from qgis.PyQt.QtCore import QEvent, QEventLoop, Qt, QTimer
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QDockWidget, QWidget

NARROW = 340
SECONDS_A_SCENARIO = 240
SECONDS_TO_QUIT = 30
LEFT = Qt.MouseButton.LeftButton
PLAIN = Qt.KeyboardModifier.NoModifier


class Desktop:
    def __init__(self, folder):
        self.folder, self.iface, self.project = folder, utils.iface, QgsProject.instance()
        self.window, self.canvas = self.iface.mainWindow(), self.iface.mapCanvas()
        self.errors = []
        # QGIS would show these in a message bar, and carry on.
        sys.excepthook = lambda *error: self.errors.append(traceback.format_exception(*error))
        self.window.setGeometry(0, 0, 1680, 1050)
        self.window.findChild(QDockWidget, "Browser").hide()

    @property
    def plugin(self):
        return utils.plugins["ridershed"]

    @property
    def panel(self):
        return self.plugin.panel

    def open_panel(self):
        self.click(self.iface.pluginToolBar().widgetForAction(self.plugin.actions[0]))
        self.resize(NARROW)
        self.widget("start.FOLDER").setFilePath(str(self.folder / "study" / "results"))

    def resize(self, width):
        self.window.resizeDocks([self.panel], [width], Qt.Orientation.Horizontal)
        self.pause(50)

    def page(self, name):
        return next(page for page in self.panel.pages if page.name == name)

    def turn_to(self, name):
        self.click(self.panel.step_buttons[self.panel.pages.index(self.page(name))])
        return self.page(name)

    def widget(self, name):
        return self.panel.findChild(QWidget, name)

    def click(self, widget):
        assert widget.isVisible()
        assert widget.isEnabled()
        QTest.mouseClick(widget, LEFT)

    def select(self, box, index):
        assert index >= 0
        box.setCurrentIndex(index)
        box.activated.emit(index)

    def choose(self, name, value):
        self.select(self.widget(name), self.widget(name).findData(value))

    def choose_layer(self, name, layer):
        box = self.widget(name)
        box.setLayer(layer)
        assert box.currentLayer() is layer
        self.select(box, box.currentIndex())

    def tick(self, name, field):
        box = self.widget(name)
        box.showPopup()
        self.pause(20)
        item = box.view().visualRect(box.model().index(box.findData(field), 0))
        QTest.mouseClick(box.view().viewport(), LEFT, PLAIN, item.center())
        box.view().window().hide()
        assert field in box.checkedItemsData()

    def click_bar(self, paper, gid):
        QTest.mouseClick(
            paper, LEFT, PLAIN, paper.place(paper.picture.bars[gid]).center().toPoint()
        )

    def click_map(self, layer, feature):
        settings = self.canvas.mapSettings()
        point = settings.layerToMapCoordinates(layer, feature.geometry().asPoint())
        pixel = settings.mapToPixel().transform(point).toQPointF().toPoint()
        QTest.mouseClick(self.canvas.viewport(), LEFT, PLAIN, pixel)

    def begin(self):
        self.click(self.panel.run_button)
        assert self.panel.run, self.panel.page.problem.text()

    def run(self):
        """Press the page's main button, and wait for it to succeed."""
        self.begin()
        self.finish()

    def finish(self):
        self.settle()
        assert not self.panel.page.problem.text(), self.panel.page.problem.text()
        assert self.panel.page.is_done()

    def settle(self):
        def is_idle():
            timers = self.panel.findChildren(QTimer, "pause")
            waiting = self.panel.run or any(timer.isActive() for timer in timers)
            return not waiting and self.panel.background.is_idle()

        for _ in range(2):
            self.pause(20)
            self.wait(is_idle)

    def wait(self, condition, seconds=200):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, "waited in vain"
            self.pause(5)

    def pause(self, milliseconds):
        loop = QEventLoop()
        QTimer.singleShot(milliseconds, loop.quit)
        loop.exec()

    def delete_deferred(self):
        QgsApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def photograph(self, name, whole_page=True):
        """Save the desktop, and the whole length of the page, if screenshots are wanted."""
        if not (wanted := os.environ.get("RIDERSHED_SCREENSHOTS")):
            return
        Path(wanted).mkdir(parents=True, exist_ok=True)
        self.pause(300)
        self.wait(lambda: not self.canvas.isDrawing())
        self.pause(300)
        self.window.grab().save(f"{wanted}/{name}-desktop.png")
        self.panel.grab().save(f"{wanted}/{name}.png")
        if whole_page:
            self.panel.page.widget().grab().save(f"{wanted}/{name}-page.png")


def start(module, folder):
    faulthandler.enable(sys.__stderr__)
    QTimer.singleShot(0, lambda: _play(module, Path(folder)))


def _give_up_after(seconds):
    """A dialog that nobody answers ends the desktop, with a traceback of where it stood."""
    faulthandler.dump_traceback_later(seconds, exit=True, file=sys.__stderr__)


def _play(module, folder):
    outcomes = {}
    try:
        desktop = Desktop(folder)
        for scenario in importlib.import_module(module).SCENARIOS:
            _give_up_after(SECONDS_A_SCENARIO)
            try:
                scenario(desktop)
                outcome = "".join(line for error in desktop.errors for line in error)
            except Exception:
                outcome = "".join([*map("".join, desktop.errors), traceback.format_exc()])
            desktop.errors.clear()
            outcomes[scenario.__name__] = outcome
            (folder / "outcomes.json").write_text(json.dumps(outcomes))
    except BaseException:
        traceback.print_exc(file=sys.__stderr__)
        os._exit(1)
    _give_up_after(SECONDS_TO_QUIT)
    QgsProject.instance().clear()
    QTimer.singleShot(0, utils.iface.actionExit().trigger)

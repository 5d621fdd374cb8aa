"""One of the report's charts in the panel: drawn to fit, clickable and exportable."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from qgis.core import QgsApplication, QgsFileUtils
from qgis.PyQt.QtCore import QRectF, Qt, QTimer, pyqtSignal
from qgis.PyQt.QtGui import QColor, QImage, QPainter, QPen
from qgis.PyQt.QtWidgets import QFileDialog, QHBoxLayout, QToolButton, QWidget

from ..core.language import tr
from ..core.palette import INK
from .background import Background
from .look import Text, column

FORMATS = "PNG (*.png);;SVG (*.svg);;PDF (*.pdf)"
PIXELS_AN_INCH = 88
MARGIN_INCHES = 0.06
RESIZE_PAUSE_MS = 120
LAYOUT_PAUSE_MS = 15
MOST_REMEMBERED = 24


@dataclass(frozen=True)
class Picture:
    image: QImage
    bars: dict[str, tuple[float, float, float, float]]
    """Where each artist with a `gid` lies: left, top, width and height, in the image's pixels."""


def take_picture(chart: Callable[..., Any], inches: float, dpi: float) -> Picture:
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    from ..core.report.theme import themed

    with themed():
        figure = chart(width=inches)
        figure.set_dpi(dpi)
        figure.set_layout_engine("constrained", w_pad=MARGIN_INCHES, h_pad=MARGIN_INCHES)
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
    pixels = canvas.buffer_rgba()
    height, width, _ = pixels.shape
    named = [bar for axes in figure.axes for bar in axes.patches if bar.get_gid()]
    boxes = {str(bar.get_gid()): bar.get_window_extent() for bar in named}
    return Picture(
        QImage(bytes(pixels), width, height, QImage.Format.Format_RGBA8888).copy(),
        {gid: (box.xmin, height - box.ymax, *map(abs, box.size)) for gid, box in boxes.items()},
    )


def write_chart(chart: Callable[..., Any], path: Path) -> None:
    from ..core.report.theme import render

    path.write_bytes(render(chart(), path.suffix[1:].lower()))


class Paper(QWidget):
    """The picture on white, as it will print, whatever the theme."""

    picked = pyqtSignal(str)
    resized = pyqtSignal()
    presented = pyqtSignal()

    def __init__(self) -> None:
        super().__init__()
        self.picture: Picture | None = None
        self.marked = ""
        self.setFixedHeight(120)

    def present(self, picture: Picture) -> None:
        self.picture = picture
        self.setFixedHeight(round(picture.image.height() / self.devicePixelRatioF()))
        shapes = Qt.CursorShape
        self.setCursor(shapes.PointingHandCursor if picture.bars else shapes.ArrowCursor)
        self.update()
        self.presented.emit()

    def place(self, box: tuple[float, float, float, float]) -> QRectF:
        """A box of the image in the widget, in which the image is centred."""
        ratio = self.devicePixelRatioF()
        width = self.picture.image.width() / ratio if self.picture else 0
        margin = max((self.width() - width) // 2, 0)
        return QRectF(*(length / ratio for length in box)).translated(margin, 0)

    def paintEvent(self, event: Any) -> None:
        painter = QPainter(self)
        painter.fillRect(self.rect(), QColor("white"))
        if self.picture:
            image = self.picture.image
            painter.drawImage(self.place((0, 0, image.width(), image.height())), image)
            if self.marked in self.picture.bars:
                painter.setPen(QPen(QColor(INK), 1.5))
                painter.drawRect(self.place(self.picture.bars[self.marked]).adjusted(-1, -1, 1, 1))
        painter.setPen(QColor(128, 128, 128, 90))
        painter.drawRect(self.rect().adjusted(0, 0, -1, -1))
        painter.end()

    def resizeEvent(self, event: Any) -> None:
        if event.size().width() != event.oldSize().width():
            self.resized.emit()

    def mousePressEvent(self, event: Any) -> None:
        """Pick the nearest bar in the row, so that its label and the shortest bars work too."""
        if not self.picture or not self.picture.bars or event.button() != Qt.MouseButton.LeftButton:
            return
        boxes = {gid: self.place(box) for gid, box in self.picture.bars.items()}
        away = {gid: abs(box.center().y() - event.pos().y()) for gid, box in boxes.items()}
        nearest = min(away, key=away.__getitem__)
        if away[nearest] <= 1.5 * boxes[nearest].height():
            self.picked.emit(nearest)


class ChartView(QWidget):
    def __init__(self, title: str, background: Background) -> None:
        super().__init__()
        self.paper, self.problem = Paper(), Text(role="error")
        self.export_button = QToolButton(autoRaise=True, toolTip=tr("Export the chart"))
        self.export_button.setIcon(QgsApplication.getThemeIcon("/mActionFileSave.svg"))
        self.export_button.clicked.connect(self._ask_and_export)
        heading = QHBoxLayout()
        heading.addWidget(Text(title, bold=True), 1)
        heading.addWidget(self.export_button)
        layout = column(self, spacing=2)
        layout.addLayout(heading)
        layout.addWidget(self.problem)
        layout.addWidget(self.paper)

        self._background = background
        self._chart: Callable[..., Any] | None = None
        self._name = ""
        self._pictures: dict[tuple[str, float, float], Picture] = {}
        self._pause = QTimer(self, objectName="pause", singleShot=True)
        self._pause.timeout.connect(self._draw)
        self.paper.resized.connect(self._draw_soon)
        self.hide()

    def present(self, name: str, chart: Callable[..., Any], *arguments: Any) -> None:
        """Show `chart(*arguments)`. Until `clear`, one name stands for one chart."""
        self._name, self._chart = name, partial(chart, *arguments)
        if self.isVisible():
            self._draw()
        self.show()

    def clear(self) -> None:
        self._background.withdraw(self)
        self._chart = self.paper.picture = None
        self._pictures.clear()
        self.hide()

    def export(self, path: Path) -> None:
        if self._chart:
            work = partial(write_chart, self._chart, path)
            self._background.request(path, work, lambda _: self.problem.say(), self.problem.say)

    def showEvent(self, event: Any) -> None:
        self._draw_soon()

    def _draw_soon(self) -> None:
        """A first picture waits only for the layout; later ones, for the dragging to end."""
        self._pause.start(RESIZE_PAUSE_MS if self.paper.picture else LAYOUT_PAUSE_MS)

    def _draw(self) -> None:
        if self._chart is None or not self.isVisible():
            return
        scale = max(PIXELS_AN_INCH, 7 * self.fontInfo().pixelSize())
        size = self.paper.width() / scale, scale * self.devicePixelRatioF()
        key = (self._name, *size)

        def remember(picture: Picture) -> None:
            if len(self._pictures) >= MOST_REMEMBERED:
                del self._pictures[next(iter(self._pictures))]
            self._pictures[key] = picture
            self.paper.present(picture)

        if key in self._pictures:
            self._background.withdraw(self)
            self.paper.present(self._pictures[key])
        else:
            work = partial(take_picture, self._chart, *size)
            self._background.request(self, work, remember, self.problem.say)

    def _ask_and_export(self) -> None:
        name = QgsFileUtils.stringToSafeFilename(self._name)
        path, chosen = QFileDialog.getSaveFileName(self, tr("Export the chart"), name, FORMATS)
        if path:
            is_known = f"*{Path(path).suffix.lower()})" in FORMATS
            self.export(
                Path(path if is_known else QgsFileUtils.addExtensionFromFilter(path, chosen))
            )

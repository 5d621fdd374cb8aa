"""The row of steps at the top of the panel, with a tick on each that is done."""

from __future__ import annotations

from typing import Any

from qgis.PyQt.QtCore import QPointF, QSize, Qt
from qgis.PyQt.QtGui import QColor, QIcon, QPainter, QPen
from qgis.PyQt.QtWidgets import QSizePolicy, QToolButton

from ..core.palette import GREEN
from ..processing.algorithm import icon_path
from .look import restyle_font

ICON_SIZE = 22


class StepButton(QToolButton):
    def __init__(self, title: str, icon: str) -> None:
        super().__init__(text=title, checkable=True, autoExclusive=True)
        self.is_done = False
        self.setProperty("role", "step")
        self.setIcon(QIcon(icon_path(icon)))
        self.setIconSize(QSize(ICON_SIZE, ICON_SIZE))
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        restyle_font(self, 0.88)

    def tick(self, is_done: bool) -> None:
        self.is_done = is_done
        self.update()

    def minimumSizeHint(self) -> QSize:
        width = self.fontMetrics().horizontalAdvance(self.text()) + 8
        return QSize(width, self.sizeHint().height())

    def paintEvent(self, event: Any) -> None:
        super().paintEvent(event)
        if not self.is_done:
            return
        painter = QPainter(self)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(self.width() / 2 + ICON_SIZE / 2 + 4, 10)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(GREEN))
        painter.drawEllipse(QPointF(), 6, 6)
        painter.setPen(QPen(QColor("white"), 1.5))
        painter.drawLine(QPointF(-3, 0), QPointF(-1, 2.3))
        painter.drawLine(QPointF(-1, 2.3), QPointF(3, -2.3))
        painter.end()

"""The panel's small building blocks. Their colours are translucent, to suit any theme."""

from __future__ import annotations

from qgis.gui import QgsCollapsibleGroupBoxBasic
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from ..core.palette import BLUE, GREEN, ORANGE, VERMILION

STYLE_SHEET = f"""
QLabel[role="done"], QLabel[role="caution"], QLabel[role="error"] {{
    padding: 6px; border-left: 3px solid {GREEN}; background: rgba(0, 158, 115, 30);
}}
QLabel[role="caution"] {{ border-color: {ORANGE}; background: rgba(230, 159, 0, 36); }}
QLabel[role="error"] {{ border-color: {VERMILION}; background: rgba(213, 94, 0, 36); }}
QLabel[role="tile"] {{ padding: 2px 2px 6px 2px; background: rgba(86, 180, 233, 40); }}
QPushButton[role="main"] {{
    background: {BLUE}; color: white; font-weight: bold;
    border: 1px solid {BLUE}; border-radius: 3px; padding: 5px 10px;
}}
QPushButton[role="main"]:hover, QPushButton[role="main"]:focus {{ background: #0a86cc; }}
QPushButton[role="main"]:disabled {{
    background: rgba(128, 128, 128, 70); border-color: transparent; color: gray;
}}
QToolButton[role="step"] {{
    background: transparent; border: none; border-radius: 0; margin: 0; padding: 4px 0 2px 0;
    border-bottom: 3px solid rgba(128, 128, 128, 60);
}}
QToolButton[role="step"]:hover, QToolButton[role="step"]:focus {{
    background: rgba(128, 128, 128, 40);
}}
QToolButton[role="step"]:checked {{
    background: rgba(86, 180, 233, 50); border-bottom-color: {BLUE};
}}
"""


class Text(QLabel):
    """Wrapped plain text, which takes no room while it is empty."""

    def __init__(
        self, text: str = "", role: str = "", scale: float = 1, bold: bool = False
    ) -> None:
        super().__init__(wordWrap=True, textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        # A long path must not widen the dock.
        self.setMinimumWidth(1)
        if scale != 1 or bold:
            restyle_font(self, scale, bold)
        self.setText(text)
        if not text:
            self.hide()

    def say(self, *paragraphs: str) -> None:
        self.setText("\n\n".join(filter(None, paragraphs)))
        self.setVisible(any(paragraphs))


class Section(QgsCollapsibleGroupBoxBasic):
    """A titled box that folds. Its widgets go into `body`, and stay hidden if they were."""

    def __init__(self, title: str, folded: bool = False) -> None:
        super().__init__(title)
        self.setScrollOnExpand(False)
        inner = QWidget()
        self.body = column(inner)
        outer = column(self)
        outer.setContentsMargins(6, 6, 6, 6)
        outer.addWidget(inner)
        self.setCollapsed(folded)


def restyle_font(widget: QWidget, scale: float, bold: bool = False) -> None:
    # QGIS sets its fonts by a style sheet, which only another style sheet overrides.
    size = widget.font().pointSizeF() * scale
    widget.setStyleSheet(f"font-size: {size:.1f}pt; font-weight: {'bold' if bold else 'normal'};")


def highlight(button: QWidget, is_main: bool) -> None:
    role = "main" if is_main else ""
    if button.property("role") != role:
        button.setProperty("role", role)
        button.style().unpolish(button)
        button.style().polish(button)


def column(parent: QWidget | None = None, spacing: int = 5) -> QBoxLayout:
    layout = QVBoxLayout(parent)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    return layout


def labelled(label: str, widget: QWidget, help: str = "") -> QWidget:
    """One row of a form, which shrinks with the dock."""
    row, name = QWidget(), QLabel(label, wordWrap=True, textFormat=Qt.TextFormat.PlainText)
    layout = QHBoxLayout(row)
    layout.setContentsMargins(0, 0, 0, 0)
    for part, share in ((name, 2), (widget, 3)):
        policy = part.sizePolicy()
        policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)
        part.setSizePolicy(policy)
        layout.addWidget(part, share)
    widget.setAccessibleName(label)
    row.setToolTip(f"<p>{help.replace('&', '&amp;').replace('<', '&lt;')}</p>" if help else "")
    return row


def fill(box: QComboBox, titles: dict[str, str], current: object) -> None:
    """Offer these values under their titles, and show `current`, or else the first."""
    if [(box.itemData(at), box.itemText(at)) for at in range(box.count())] != [*titles.items()]:
        box.clear()
        for value, title in titles.items():
            box.addItem(title, value)
    box.setCurrentIndex(max(box.findData(current), 0))

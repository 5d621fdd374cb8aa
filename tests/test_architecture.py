import ast
import json
import re
import subprocess
import sys
from importlib.util import resolve_name
from xml.etree import ElementTree

import pytest
from qgis.core import QgsApplication
from qgis.PyQt.QtGui import QIcon

from ridershed.core.dependencies.packages import PACKAGES
from ridershed.processing.algorithm import icon_path
from ridershed.processing.provider import algorithm_classes
from ridershed.tests.support import CHECKOUT
from ridershed.tools import qt_names

LAYERS = ["core", "processing", "ui", "plugin", "__init__"]
SOURCES = [
    *(path for layer in LAYERS for path in sorted((CHECKOUT / layer).rglob("*.py"))),
    CHECKOUT / "plugin.py",
    CHECKOUT / "__init__.py",
]
HEAVY = sorted({package.module for package in PACKAGES} - {"numpy"})
ALGORITHM_IDS = sorted(
    path.stem for path in (CHECKOUT / "processing" / "algorithms").glob("[a-z]*.py")
)

LOAD_THE_PLUGIN = """
import json, sys
from qgis.core import QgsApplication, QgsProcessingContext, QgsProcessingFeedback
application = QgsApplication([], True, sys.argv[1])
application.initQgis()
sys.modules.update(dict.fromkeys(sys.argv[2:]))
before = set(sys.modules)

import ridershed
plugin = ridershed.classFactory(None)
plugin.initProcessing()
import ridershed.ui.dependency_dialog, ridershed.core.dependencies.installing
helped = [a.name() for a in plugin.provider.algorithms() if a.create().shortHelpString()]
imported = sorted({name.partition(".")[0] for name in set(sys.modules) - before})

feedback = QgsProcessingFeedback()
plugin.provider.algorithm("linksfromsequence").run({}, QgsProcessingContext(), feedback)
print(json.dumps([helped, imported, feedback.textLog()]))
application.exitQgis()
"""


def imports():
    """For each import in the plugin: its file, its layer, what it imports, and if relatively."""
    for path in SOURCES:
        parts = path.relative_to(CHECKOUT).with_suffix("").parts
        package, file = ".".join(["ridershed", *parts[:-1]]), "/".join(parts)
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((file, parts[0], alias.name.split("."), False) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), package).split(".")
                yield from ((file, parts[0], [*module, a.name], node.level > 0) for a in node.names)


def load_the_plugin(profile, absent):
    command = [sys.executable, "-c", LOAD_THE_PLUGIN, str(profile), *absent]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def test_imports_run_one_way():
    assert not [
        (file, ".".join(module))
        for file, layer, module, relative in imports()
        if relative and module[1] not in LAYERS[: LAYERS.index(layer) + 1]
    ]


def test_other_imports_are_qgis_the_standard_library_or_declared_packages():
    anywhere = {"osgeo", *sys.stdlib_module_names, *(package.module for package in PACKAGES)}
    above_core = {"qgis", "processing"}
    assert not [
        (file, ".".join(module))
        for file, layer, module, relative in imports()
        if not relative and module[0] not in anywhere | (set() if layer == "core" else above_core)
    ]


def test_the_plugin_lists_every_algorithm_without_its_packages(tmp_path):
    listed, _, log = load_the_plugin(tmp_path, HEAVY)
    assert set(ALGORITHM_IDS) <= set(listed)
    assert re.search(r"missing: pandas, .*scikit-optimize\. Run 'Install dependencies'", log)


def test_loading_the_plugin_imports_no_heavy_package(tmp_path):
    _, imported, _ = load_the_plugin(tmp_path, [])
    assert "ridershed" in imported
    assert not {"numpy", *HEAVY}.intersection(imported)


@pytest.mark.parametrize("name", ALGORITHM_IDS)
def test_an_algorithm_has_an_icon_a_method_and_help_for_each_parameter(name):
    algorithm = QgsApplication.processingRegistry().createAlgorithmById(f"ridershed:{name}")
    assert algorithm.svgIconPath() == icon_path(name)
    assert not algorithm.icon().pixmap(16).isNull()
    assert algorithm.displayName()
    assert algorithm.group()
    assert len(algorithm.manual()) >= 2
    assert not [p.name() for p in algorithm.parameterDefinitions() if not p.help()]


def test_each_file_holds_one_algorithm():
    assert sorted(algorithm().name() for algorithm in algorithm_classes()) == ALGORITHM_IDS


def test_the_resource_list_is_the_icons_and_each_draws():
    listed = [file.text for file in ElementTree.parse(CHECKOUT / "resources.qrc").iter("file")]
    assert sorted(listed) == sorted(f"icons/{path.name}" for path in CHECKOUT.glob("icons/*"))
    models = [path.stem for path in CHECKOUT.glob("processing/models/*.model3")]
    assert {f"icons/{name}.svg" for name in ["ridershed", *ALGORITHM_IDS, *models]} <= set(listed)
    for file in listed:
        image = QIcon(str(CHECKOUT / file)).pixmap(16).toImage()
        inked = sum(image.pixelColor(x, y).alpha() > 127 for x in range(16) for y in range(16))
        assert inked > 25, file


def test_qt_names_exist_in_pyqt6():
    found = {path: qt_names.problems(path.read_text("utf-8")) for path in SOURCES}
    assert not {str(path.relative_to(CHECKOUT)): names for path, names in found.items() if names}


@pytest.mark.parametrize(
    ("source", "problem"),
    [
        ("from PyQt5 import QtCore", "PyQt5.QtCore"),
        ("from qgis.PyQt.QtCore import QRegExp", "qgis.PyQt.QtCore.QRegExp"),
        ("from qgis.PyQt.QtCore import Qt; Qt.AlignLeft", "qgis.PyQt.QtCore.Qt.AlignLeft"),
        ("from qgis.PyQt import QtCore as c; c.QVariant.Int", "qgis.PyQt.QtCore.QVariant.Int"),
        ("from qgis.core import QgsTask; QgsTask.CanCancel", "qgis.core.QgsTask.CanCancel"),
        ("dialog.exec_()", "exec_"),
        ("time.toTime_t()", "toTime_t"),
    ],
)
def test_the_qt_check_finds_what_qt6_removed(source, problem):
    assert qt_names.problems(source) == [problem]

"""Find the names in our source that work in QGIS 3 but not in QGIS 4.

Qt's names are looked up in PyQt6's type stubs, which are read and never imported. QGIS's own
enums must be scoped as well, which the running QGIS can tell.
"""

import ast
import functools
import importlib
import sys
from collections.abc import Iterator
from pathlib import Path

from .environment import PYQT6

STUBS = Path(sys.prefix) / PYQT6 / "PyQt6"
# Qt 6 moved these, and qgis.PyQt offers them in both places.
IN_BOTH = {"QAction", "QActionGroup", "QShortcut"}
WIDGET_MODULES = ("QtCore", "QtGui", "QtWidgets")

Scope = dict[str, ast.AST]


def problems(source: str) -> list[str]:
    tree = ast.parse(source)
    imported = dict(_imports(tree))
    names = {*imported.values(), *_dotted_names(tree, imported)}
    found = {name for name in names if not _is_portable(name.split("."))}
    calls = [node.func for node in ast.walk(tree) if isinstance(node, ast.Call)]
    methods = {call.attr for call in calls if isinstance(call, ast.Attribute)}
    return sorted(found | (methods & _removed_methods()))


def _imports(tree: ast.AST) -> Iterator[tuple[str, str]]:
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and not node.level:
            yield from ((a.asname or a.name, f"{node.module}.{a.name}") for a in node.names)
        elif isinstance(node, ast.Import):
            yield from ((alias.asname or alias.name, alias.name) for alias in node.names)


def _dotted_names(tree: ast.AST, imported: dict[str, str]) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute):
            first, *rest = ast.unparse(node).split(".")
            if first in imported and all(part.isidentifier() for part in rest):
                yield ".".join([imported[first], *rest])


def _is_portable(parts: list[str]) -> bool:
    match parts:
        case ["PyQt5" | "PyQt6" | "sip", *_]:
            return False
        case ["qgis", "PyQt", module, *names]:
            return _is_in_pyqt6("QtGui" if IN_BOTH.intersection(names) else module, names)
        case ["qgis", "core" | "gui" as module, owner, member, *_]:
            return not _is_unscoped(f"qgis.{module}", owner, member)
    return True


def _is_in_pyqt6(module: str, names: list[str]) -> bool:
    scope = _module(module)
    for name in names:
        node = scope.get(name)
        if not isinstance(node, ast.ClassDef):
            return node is not None
        scope = _members(node, module)
    return (STUBS / f"{module}.pyi").exists()


def _is_unscoped(module: str, owner: str, member: str) -> bool:
    """Whether this is a value of one of the class's own enums, named without that enum."""
    scope = getattr(importlib.import_module(module), owner, None)
    value = getattr(scope, member, None)
    # The enums that QGIS has made Python's own keep their old spellings in QGIS 4.
    return type(type(value)).__name__ == "enumtype"


@functools.cache
def _module(name: str) -> Scope:
    path = STUBS / f"{name}.pyi"
    return _declared(ast.parse(path.read_text("utf-8")).body) if path.exists() else {}


def _declared(body: list[ast.stmt]) -> Scope:
    scope: Scope = {}
    for node in body:
        match node:
            case (
                ast.ClassDef(name=name)
                | ast.FunctionDef(name=name)
                | ast.Assign(targets=[ast.Name(id=name)])
                | ast.AnnAssign(target=ast.Name(id=name))
            ):
                scope[name] = node
    return scope


def _members(node: ast.ClassDef, module: str) -> Scope:
    inherited: Scope = {}
    for base in node.bases:
        home, _, name = ast.unparse(base).rpartition(".")
        if isinstance(parent := _module(home or module).get(name), ast.ClassDef):
            inherited |= _members(parent, home or module)
    return inherited | _declared(node.body)


@functools.cache
def _removed_methods() -> set[str]:
    """Qt 5's methods that no class of PyQt6 or of QGIS has, and whose spelling is Qt's own."""
    kept = {
        node.name
        for module in WIDGET_MODULES
        for top in _module(module).values()
        for node in ast.walk(top)
        if isinstance(node, ast.FunctionDef)
    }
    old = _running_methods([f"qgis.PyQt.{module}" for module in WIDGET_MODULES])
    removed = old - kept - _running_methods(["qgis.core", "qgis.gui"])
    return {name for name in removed if not name.islower() and name[0] != "_"} | {"exec_", "print_"}


def _running_methods(modules: list[str]) -> set[str]:
    owners = [value for name in modules for value in vars(importlib.import_module(name)).values()]
    return {
        name
        for owner in owners
        if isinstance(owner, type)
        for name in vars(owner)
        if name[0].islower()
    }

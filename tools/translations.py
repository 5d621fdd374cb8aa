"""Keep the catalogues in `i18n/` in step with the strings that the shipped source translates."""

import ast
import json
from collections.abc import Iterator
from pathlib import Path

from .environment import CHECKOUT
from .package import FILES, FOLDERS

LANGUAGES = ("zh",)


def source_strings() -> set[str]:
    paths = [CHECKOUT / name for name in FILES if name.endswith(".py")]
    paths += [path for folder in FOLDERS for path in (CHECKOUT / folder).rglob("*.py")]
    return {text for path in paths for text in literals(path.read_text("utf-8"), str(path))}


def literals(source: str, file: str) -> Iterator[str]:
    """The first argument of each `tr(...)`, which must be a literal to be translated."""
    for node in ast.walk(ast.parse(source, file)):
        match node:
            case ast.Call(func=ast.Name(id="tr") | ast.Attribute(attr="tr"), args=arguments):
                match arguments:
                    case [ast.Constant(value=str(text)), *_]:
                        yield text
                    case _:
                        raise ValueError(f"{file}:{node.lineno}: tr() needs a plain string literal")


def catalogue_text(path: Path, strings: set[str]) -> str:
    """The catalogue with these strings alone: known ones as translated, and new ones blank."""
    known = json.loads(path.read_text("utf-8")) if path.exists() else {}
    catalogue = {text: known.get(text, "") for text in sorted(strings)}
    return json.dumps(catalogue, ensure_ascii=False, indent=1) + "\n"


def catalogues() -> dict[Path, str]:
    paths = [CHECKOUT / "i18n" / f"{language}.json" for language in LANGUAGES]
    strings = source_strings()
    return {path: catalogue_text(path, strings) for path in paths}

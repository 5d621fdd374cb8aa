"""`./dev generate`: rewrite the shipped models, the algorithm reference and the catalogues."""

from pathlib import Path

from ..core import language
from ..processing.study import MODELS, registered
from . import model_files, translations
from .environment import CHECKOUT
from .headless import start_qgis
from .models import workflows
from .reference import reference

REFERENCE = CHECKOUT / "docs" / "algorithms.md"


def models() -> dict[Path, str]:
    return {
        MODELS / f"{name}.model3": model_files.as_text(model_files.build(registered(name), steps))
        for name, steps in workflows().items()
    }


def reference_text() -> str:
    provider = start_qgis()[1].provider
    return reference(provider.algorithms() if provider else [])


def main() -> None:
    provider = start_qgis()[1].provider
    # These files are in English, whatever the machine's language.
    language.use("en")
    if provider is not None:
        provider.refreshAlgorithms()
    for path, text in {
        **models(),
        REFERENCE: reference_text(),
        **translations.catalogues(),
    }.items():
        if not path.exists() or path.read_text("utf-8") != text:
            path.parent.mkdir(exist_ok=True)
            path.write_text(text, "utf-8", newline="\n")
            print(path.resolve().relative_to(CHECKOUT))


if __name__ == "__main__":
    main()

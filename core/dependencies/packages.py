"""Which packages the plugin needs, and which of them this Python lacks."""

import importlib.util
import re
from dataclasses import dataclass

from ..language import tr


@dataclass(frozen=True)
class Package:
    name: str
    module: str
    oldest: str
    below: str = ""
    """The first version that is not to be installed, where a new one is likely to break us."""
    optional: bool = False

    @property
    def requirement(self) -> str:
        return f"{self.name}>={self.oldest}" + (f",<{self.below}" if self.below else "")


PACKAGES = (
    Package("NumPy", "numpy", "1.21"),
    Package("pandas", "pandas", "2.0", "4"),
    Package("SciPy", "scipy", "1.8"),
    Package("Shapely", "shapely", "2.0", "3"),
    Package("networkx", "networkx", "2.4"),
    Package("matplotlib", "matplotlib", "3.6"),
    Package("contourpy", "contourpy", "1.0"),
    Package("Jinja2", "jinja2", "3.0"),
    Package("charset-normalizer", "charset_normalizer", "2.0"),
    Package("DuckDB", "duckdb", "1.3", "3"),
    Package("scikit-learn", "sklearn", "1.4", "1.11"),
    Package("threadpoolctl", "threadpoolctl", "3.0"),
    Package("scikit-optimize", "skopt", "0.10.2", "0.11"),
    Package("LightGBM", "lightgbm", "4.0", "5", optional=True),
)


def is_present(module: str) -> bool:
    """Whether a module could be imported, without importing it."""
    try:
        spec = importlib.util.find_spec(module)
    except (ImportError, ValueError):
        return False
    # A bare folder of that name, as an uninstaller may leave, has no origin.
    return spec is not None and spec.origin is not None


def missing(optional: bool = False) -> list[Package]:
    """The required packages that are absent, or else the optional ones."""
    return [p for p in PACKAGES if p.optional == optional and not is_present(p.module)]


def names(packages: list[Package]) -> str:
    return ", ".join(package.name for package in packages)


def installed_versions() -> dict[str, str]:
    """Each distribution's version by its normalised name; of two copies, the one imported."""
    from importlib import metadata  # too slow to import while QGIS starts

    versions: dict[str, str] = {}
    for distribution in metadata.distributions():
        about = distribution.metadata
        if about and "Name" in about and "Version" in about:
            versions.setdefault(normalised(about["Name"]), about["Version"])
    return versions


def normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def outdated_advice() -> str:
    """What to do about packages that are too old, which the plugin never replaces; or ''."""
    versions = installed_versions()
    outdated = [
        f"{package.name} {version} < {package.oldest}"
        for package in PACKAGES
        if not package.optional
        and (version := versions.get(normalised(package.name)))
        and _numbers(version) < _numbers(package.oldest)
    ]
    if not outdated:
        return ""
    return tr(
        "These Python packages are too old for Ridershed: {packages}. Update them, or QGIS, "
        "with the installer that they came from.",
        packages=", ".join(outdated),
    )


def _numbers(version: str) -> list[int]:
    return [int(number) for number in [*re.findall(r"\d+", version), 0, 0][:3]]

"""The versions that a result was made with."""

import configparser
import sys
from pathlib import Path

LIBRARIES = {
    "numpy": "NumPy",
    "pandas": "pandas",
    "scipy": "SciPy",
    "duckdb": "DuckDB",
    "sklearn": "scikit-learn",
    "lightgbm": "LightGBM",
    "skopt": "scikit-optimize",
}


def plugin_version() -> str:
    metadata = configparser.ConfigParser()
    metadata.read(Path(__file__).parents[1] / "metadata.txt", "utf-8")
    return metadata["general"]["version"]


def library_versions() -> dict[str, str]:
    """Ridershed's version, and those of the numerical libraries that are in use."""
    in_use = {
        name: module.__version__
        for module_name, name in LIBRARIES.items()
        if (module := sys.modules.get(module_name))
    }
    return {"Ridershed": plugin_version(), **in_use}

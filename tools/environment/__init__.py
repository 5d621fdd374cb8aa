"""Build a real QGIS and a private profile in the user's cache, with the standard library alone."""

from __future__ import annotations

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
CHECKOUT = HERE.parents[1]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ridershed"
DEFAULT_QGIS = "3.44"
PYQT6 = "share/pyqt6"

PROFILE_SETTINGS = """\
[PythonPlugins]
processing=true
ridershed=true

[qgis]
checkVersion=false
allowVersionCheck=false

[core]
httpsfeedqgisorg\\disabled=true

[app]
news-feed\\items\\httpsfeedqgisorg\\disabled=true

[fonts]
downloadMissingFonts=false
"""


def supported_versions() -> list[str]:
    return sorted(path.stem.split("-")[1] for path in HERE.glob("qgis-*.txt"))


def prepare(qgis: str, requirements: list[str]) -> dict[str, str]:
    """Build whatever is missing, and return the variables under which commands run in it."""
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / f"qgis-{qgis}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        prefix = _qgis_prefix(qgis)
        for name in requirements:
            _install_requirements(prefix, HERE / f"{name}.txt")
        if "development" in requirements:
            # Apart from QGIS's own packages, where matplotlib would take it for the Qt in use.
            _install_requirements(
                prefix, HERE / "pyqt6.txt", "--no-deps", "--upgrade", "--target", prefix / PYQT6
            )
        profiles = CACHE / f"profiles-{qgis}-{_digest(str(CHECKOUT))}"
        plugins = create_profile(profiles)
        if not (plugins / "ridershed").is_symlink():
            (plugins / "ridershed").symlink_to(CHECKOUT)
    return _variables(prefix, profiles, plugins)


def create_profile(profiles: Path) -> Path:
    """Make a quiet QGIS profile with the plugin enabled, and return its plugins folder."""
    profile = profiles / "profiles" / "default"
    plugins = profile / "python" / "plugins"
    plugins.mkdir(parents=True, exist_ok=True)
    settings = profile / "QGIS" / "QGIS3.ini"
    if not settings.exists():
        settings.parent.mkdir(exist_ok=True)
        settings.write_text(PROFILE_SETTINGS)
    return plugins


def _qgis_prefix(qgis: str) -> Path:
    lines = (HERE / f"qgis-{qgis}.txt").read_text().splitlines()
    packages = [line for line in lines if line and not line.startswith("#")]
    prefix = CACHE / f"qgis-{qgis}-{_digest(' '.join(packages))}"
    if not (prefix / ".complete").exists():
        print(f"Installing QGIS {qgis} into {prefix}. This happens once.", file=sys.stderr)
        shutil.rmtree(prefix, ignore_errors=True)
        with tempfile.TemporaryDirectory() as solver:
            python = Path(solver) / "bin" / "python"
            _run(sys.executable, "-m", "venv", solver)
            _run(python, "-m", "pip", "install", "--quiet", "py-rattler~=0.30.2")
            _run(python, HERE / "solve.py", prefix, *packages)
        (prefix / ".complete").touch()
    return prefix


def _install_requirements(prefix: Path, requirements: Path, *options: str | Path) -> None:
    marker = prefix / f".{requirements.stem}-{_digest(requirements.read_text())}"
    if not marker.exists():
        print(f"Installing the {requirements.stem} packages. This happens once.", file=sys.stderr)
        python = prefix / "bin" / "python"
        _run(python, "-I", "-m", "pip", "install", "--quiet", *options, "-r", requirements)
        marker.touch()


def _variables(prefix: Path, profiles: Path, plugins: Path) -> dict[str, str]:
    qgis_python = prefix / "share" / "qgis" / "python"
    runtime = CACHE / "runtime"
    runtime.mkdir(mode=0o700, exist_ok=True)
    return {
        "QT_QPA_PLATFORM": "offscreen",
        "XDG_RUNTIME_DIR": str(runtime),
        **os.environ,
        "PATH": os.pathsep.join([str(prefix / "bin"), os.environ.get("PATH", "")]),
        "CONDA_PREFIX": str(prefix),
        "QGIS_PREFIX_PATH": str(prefix),
        "QGIS_CUSTOM_CONFIG_PATH": str(profiles),
        "QT_PLUGIN_PATH": str(prefix / "plugins"),
        "GDAL_DATA": str(prefix / "share" / "gdal"),
        "GDAL_DRIVER_PATH": str(prefix / "lib" / "gdalplugins"),
        "PROJ_DATA": str(prefix / "share" / "proj"),
        "PROJ_NETWORK": "OFF",
        "PYTHONPATH": os.pathsep.join(map(str, [qgis_python, qgis_python / "plugins", plugins])),
        "MYPYPATH": str(plugins),
        "PYTHONNOUSERSITE": "1",
        # The checkout's processing/ folder would shadow QGIS's own.
        "PYTHONSAFEPATH": "1",
    }


def _run(*command: str | Path) -> None:
    # Standard output belongs to the command that the user asked for.
    if subprocess.run(list(map(str, command)), stdout=sys.stderr, check=False).returncode:
        sys.exit("The environment could not be built; the cause is printed above.")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]

"""Install what is missing into a folder of our own, and nothing that QGIS already has.

`pip install --target` ignores what is installed, and would bring a second NumPy. So pip first only
plans, with every present package held at its version, and then fetches just the planned wheels.
"""

import importlib
import json
import os
import re
import shutil
import tempfile
import threading
from dataclasses import dataclass
from pathlib import Path

from ..errors import RidershedError
from ..language import tr
from ..progress import Progress
from . import packages, pip
from .packages import Package

NEVER_INSTALLED = {"pyarrow"}  # it clashes with the Arrow library in GDAL
PIP_THAT_PLANS = 23
PIP_OPTIONS = ("--only-binary=:all:", "--no-input", "--no-user", "--disable-pip-version-check")
PLAIN_VERSION = re.compile(r"\d+(\.\d+)*((a|b|rc)\d+)?(\.post\d+)?(\.dev\d+)?(\+[a-z\d.]+)?")

_installing = threading.Lock()


@dataclass(frozen=True)
class Source:
    """Where wheels come from: a folder, or else the index that the user's pip is set to use."""

    wheels: Path | None = None
    proxy: str = ""


def install_missing(
    folder: Path, with_optional: bool, source: Source, progress: Progress
) -> list[str]:
    """Install into a folder that is on `sys.path`, and return the names of what was added."""
    if not _installing.acquire(blocking=False):
        raise RidershedError(tr("The packages are being installed already. Wait for that to end."))
    try:
        importlib.invalidate_caches()
        added = _install(packages.missing(), folder, source, progress.part(0, 0.8))
        extras = packages.missing(optional=True) if with_optional else []
        try:
            added += _install(extras, folder, source, progress.part(0.8, 1))
        except RidershedError as error:
            progress.info(str(error))
            progress.warn(
                tr(
                    "{packages} could not be installed. Ridershed works without it, but trains "
                    "more slowly.",
                    packages=packages.names(extras),
                )
            )
    finally:
        _installing.release()
    if advice := packages.outdated_advice():
        progress.warn(advice)
    progress.info(
        tr("Installed into {folder}: {packages}.", folder=folder, packages=", ".join(added))
        if added
        else tr("Nothing was installed: all required packages are present.")
    )
    return added


def _install(wanted: list[Package], folder: Path, source: Source, progress: Progress) -> list[str]:
    if not wanted:
        return []
    if source.wheels and not any(source.wheels.glob("*.whl")):
        raise RidershedError(
            tr(
                "{folder} holds no wheels (.whl files). Choose another folder.",
                folder=source.wheels,
            )
        )
    progress.info(tr("Installing {packages}…", packages=packages.names(wanted)))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # Staged beside the folder, so that a failure or a cancellation leaves it as it was.
        with tempfile.TemporaryDirectory(dir=folder.parent, ignore_cleanup_errors=True) as name:
            installer = _Installer(pip.find_python(progress), Path(name), source, progress)
            pins = installer.plan(wanted)
            progress.advance(0.5)
            staged = installer.fetch(pins)
            progress.advance(1)
            _move(staged, folder)
    except pip.CommandFailed as failure:
        raise RidershedError(_advice(str(failure), wanted)) from failure
    except OSError as error:
        raise RidershedError(
            tr(
                "The packages could not be put in {folder}: {cause}. Free some space, or ask "
                "your administrator for the right to write there and to run Python.",
                folder=folder,
                cause=error.strerror or error,
            )
        ) from error
    importlib.invalidate_caches()
    if absent := [package for package in wanted if not packages.is_present(package.module)]:
        raise RidershedError(
            tr(
                "{packages} is registered with Python, but its files are gone. Delete {folder} "
                "and try again, or repair QGIS with its installer.",
                packages=packages.names(absent),
                folder=folder,
            )
        )
    return [pin.replace("==", " ") for pin in pins]


@dataclass(frozen=True)
class _Installer:
    python: Path
    scratch: Path
    source: Source
    progress: Progress

    def plan(self, wanted: list[Package]) -> list[str]:
        """Exact versions of the wanted packages, and of what they need that is absent."""
        present = packages.installed_versions()
        if "pip" in present and int(present["pip"].split(".")[0]) < PIP_THAT_PLANS:
            # Python looks in its working folder first, so this pip serves the calls below.
            self._pip("--target", ".", f"pip>={PIP_THAT_PLANS}.1")
        held = [f"{name}=={v}" for name, v in present.items() if PLAIN_VERSION.fullmatch(v)]
        (self.scratch / "held.txt").write_text("\n".join(held), "utf-8")
        requirements = [package.requirement for package in wanted]
        self._pip("--dry-run", "--report", "plan.json", "--constraint", "held.txt", *requirements)
        plan = json.loads((self.scratch / "plan.json").read_text("utf-8"))["install"]
        # A package can be importable and yet unknown to pip.
        importable = {p.name for p in packages.PACKAGES if packages.is_present(p.module)}
        barred = {*present, *map(packages.normalised, importable), *NEVER_INSTALLED}
        return sorted(
            f"{about['name']}=={about['version']}"
            for about in (entry["metadata"] for entry in plan)
            if packages.normalised(about["name"]) not in barred
        )

    def fetch(self, pins: list[str]) -> Path:
        staged = self.scratch / "staged"
        staged.mkdir()
        if pins:
            self._pip("--no-deps", "--target", str(staged), *pins)
        return staged

    def _pip(self, *arguments: str) -> None:
        command = [str(self.python), "-m", "pip", "install", *PIP_OPTIONS, "--progress-bar=off"]
        if self.source.wheels:
            command += ["--no-index", "--find-links", self.source.wheels.resolve().as_uri()]
        variables = {
            "PYTHONSAFEPATH": "",
            "PIP_RETRIES": os.environ.get("PIP_RETRIES", "2"),
            # A killed pip cannot clear up after itself.
            "TMPDIR": str(self.scratch),
        }
        if self.source.proxy:
            variables["PIP_PROXY"] = self.source.proxy
        log = self.scratch / "pip.log"
        try:
            pip.run(
                [*command, "--log", log.name, *arguments], self.scratch, variables, self.progress
            )
        except pip.CommandFailed as failure:
            # Only its log says why pip found nothing at an index.
            details = log.read_text("utf-8", "replace") if log.exists() else ""
            reasons = re.findall(r"Could not fetch URL.*", details)
            raise pip.CommandFailed("\n".join([*reasons, str(failure)])) from None


def _move(staged: Path, folder: Path) -> None:
    for entry in sorted(staged.iterdir()):
        target = folder / entry.name
        if target.is_dir():
            shutil.copytree(entry, target, dirs_exist_ok=True)
        else:
            entry.replace(target)


def _advice(output: str, wanted: list[Package]) -> str:
    """Why pip failed, and what to do."""
    if "No module named pip" in output:
        return tr(
            "QGIS's Python has no pip. Install python3-pip with your system's package manager "
            "or the OSGeo4W installer, then try again."
        )
    if "ResolutionImpossible" in output:
        return tr(
            "No version of {packages} fits the packages that QGIS already has, and Ridershed "
            "does not change those. Update QGIS, then try again.",
            packages=packages.names(wanted),
        )
    if re.search(r"CERTIFICATE_VERIFY_FAILED|ProxyError|HTTP error 40[137]|40[137] Client", output):
        cause = tr(
            "A proxy or the package index refused the download. Check Settings > Options > "
            "Network, or ask your administrator."
        )
    elif re.search(r"(?i)connection ?(error|broken|aborted)|timed out", output):
        cause = tr(
            "The package index could not be reached. Check your connection, and the proxy in "
            "Settings > Options > Network."
        )
    else:
        last = output.strip().rpartition("ERROR: ")[2].splitlines() or [""]
        cause = tr("pip failed: {cause}", cause=last[0] if "ERROR: " in output else last[-1])
    requirements = " ".join(f'"{package.requirement}"' for package in wanted)
    offline = tr(
        "To install without a connection, run the command below on a connected computer with the "
        "same operating system. Copy its 'wheels' folder here, and choose it as the folder "
        "of wheels."
    )
    download = f"pip download --only-binary=:all: --python-version {pip.VERSION} -d wheels"
    held = packages.installed_versions()
    same = " ".join(f"{name}=={held[name]}" for name in ("numpy", "scipy") if name in held)
    return f"{cause}\n\n{offline}\n\n{download} {requirements} {same}"

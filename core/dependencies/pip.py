"""Run pip in the Python that QGIS embeds."""

import os
import queue
import subprocess  # nosec B404  # pip has no interface but its command line
import sys
import sysconfig
import threading
from collections.abc import Iterable, Mapping
from pathlib import Path

from ..errors import RidershedError
from ..language import tr
from ..progress import Progress

VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"
POLL_SECONDS = 0.1


class CommandFailed(Exception):
    """Its text is all that the command printed."""


def find_python(progress: Progress) -> Path:
    """An interpreter of this very Python. `sys.executable` may be QGIS itself."""
    own, prefix = Path(sys.executable or ""), Path(sys.prefix)
    folders = [prefix / "bin", prefix, own.parent, own.parent / "bin", prefix / "tools" / "python3"]
    folders.append(Path(sysconfig.get_config_var("BINDIR") or prefix))
    names = [f"python{VERSION}", "python3", "python", "python.exe", "python3.exe"]
    for candidate in [own, *(folder / name for folder in folders for name in names)]:
        if candidate.is_absolute() and candidate.name.startswith("python") and candidate.is_file():
            probe = [str(candidate), "-c", "import sys; print(sys.version_info[:2])"]
            try:
                if str(sys.version_info[:2]) in run(
                    probe, prefix, {}, Progress(is_cancelled=progress.is_cancelled)
                ):
                    return candidate
            except (CommandFailed, OSError):
                continue
    raise RidershedError(
        tr(
            "The program of QGIS's Python {version} was not found under {folder}. "
            "Install the missing packages with the installer that QGIS came from.",
            version=VERSION,
            folder=prefix,
        )
    )


def run(command: list[str], folder: Path, variables: Mapping[str, str], progress: Progress) -> str:
    """Run a command that sees the packages that QGIS sees. Its output is logged and returned."""
    search_path = os.pathsep.join(os.path.abspath(entry) for entry in sys.path if entry)
    defaults = {"PYTHONPATH": search_path, "PYTHONIOENCODING": "utf-8", "PYTHONUNBUFFERED": "1"}
    # No stream is inherited, since the desktop on Windows has none.
    with subprocess.Popen(  # nosec B603  # a list of arguments, and no shell
        command,
        cwd=folder,
        env={**os.environ, **defaults, **variables},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    ) as process:
        try:
            output = _follow(process.stdout or [], progress)
        except BaseException:
            process.kill()
            raise
    if process.returncode:
        raise CommandFailed(output)
    return output


def _follow(stream: Iterable[str], progress: Progress) -> str:
    """Read in another thread, so that a silent download can still be cancelled."""
    arrived: queue.SimpleQueue[str] = queue.SimpleQueue()

    def read() -> None:
        for line in stream:
            arrived.put(line.rstrip())

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    lines = []
    while reader.is_alive() or not arrived.empty():
        progress.check()
        reader.join(POLL_SECONDS)
        while not arrived.empty():
            lines.append(arrived.get())
            if lines[-1] and not lines[-1].startswith("Requirement already satisfied"):
                progress.info(lines[-1])
    return "\n".join(lines)

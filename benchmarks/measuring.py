"""Time and memory of a call or a command. A benchmark's `run()` returns rows of such figures."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

Result = TypeVar("Result")
Row = dict[str, Any]

REFERENCE_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


class Unavailable(Exception):
    """The benchmark needs something that this machine lacks."""


@dataclass(frozen=True)
class Measurement:
    seconds: float
    peak_gb: float
    output: str

    @property
    def results(self) -> dict[str, Any]:
        """The outputs that `qgis_process` printed."""
        return json.loads(self.output)["results"]


def reference_file(relative: str) -> Path:
    if not (REFERENCE_DATA / relative).exists():
        raise Unavailable(f"the reference data has no {relative}")
    return REFERENCE_DATA / relative


def timed(work: Callable[[], Result], repeats: int = 1) -> tuple[float, Result]:
    """The best time of some calls, in seconds, and the last call's result."""
    best = float("inf")
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        best = min(best, time.perf_counter() - start)
    return best, result


def measure_command(*command: str | Path, stdin: str = "") -> Measurement:
    with tempfile.NamedTemporaryFile("r") as figures:
        # A child starts with its parent's peak memory, so a small parent must launch it.
        launcher = [sys.executable, __file__, figures.name, *map(str, command)]
        done = subprocess.run(launcher, input=stdin, capture_output=True, text=True, check=False)
        if done.returncode:
            raise RuntimeError(f"{command} failed:\n{done.stdout[-2000:]}\n{done.stderr[-2000:]}")
        seconds, peak_gb = json.load(figures)
    return Measurement(seconds, peak_gb, done.stdout)


def measure_algorithm(algorithm: str, **parameters: Any) -> Measurement:
    """One run through `qgis_process`, its start-up included."""
    inputs = json.dumps({"inputs": parameters}, default=str)
    return measure_command("qgis_process", "run", algorithm, "-", stdin=inputs)


def start_up_seconds() -> float:
    """What `qgis_process` takes to run an algorithm that does nothing."""
    runs = [measure_algorithm("native:raisemessage", MESSAGE="ready") for _ in range(3)]
    return min(run.seconds for run in runs)


def _launch(figures: str, command: list[str]) -> int:
    start = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    Path(figures).write_text(json.dumps([time.perf_counter() - start, peak_bytes / 1e9]))
    return os.waitstatus_to_exitcode(status)


if __name__ == "__main__":
    sys.exit(_launch(sys.argv[1], sys.argv[2:]))

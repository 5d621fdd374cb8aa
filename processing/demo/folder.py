"""The demo folder's files, which replace nothing but their own unchanged selves."""

import hashlib
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ...core.demo import planted
from ...core.demo.city import fare_files, map_layers
from ...core.demo.tables import outline_city
from ...core.errors import RidershedError, listing
from ...core.language import tr
from ...core.progress import Progress
from .geopackage import write_geopackage
from .project import write_project

GEOPACKAGE = "demo_city.gpkg"
PROJECT = "demo_city.qgz"
TRIPS = "trips.csv"
TAPS = "taps.csv"
README = "README.txt"
FINGERPRINTS = ".ridershed-demo"
SQLITE_HEADER_BYTES = 100


def demo_files(folder: Path, seed: int, progress: Progress) -> dict[str, bytes]:
    """The files to write into the folder, by name."""
    _require_nothing_to_lose(folder)
    outline = outline_city(seed)
    with ThreadPoolExecutor(1) as pool, tempfile.TemporaryDirectory() as scratch_name:
        fares = pool.submit(fare_files, outline, progress)
        scratch = Path(scratch_name).resolve()
        layers = map_layers(outline, progress.part(0, 0.45))
        write_geopackage(scratch / GEOPACKAGE, layers, progress.part(0.45, 0.85))
        files = {GEOPACKAGE: (scratch / GEOPACKAGE).read_bytes()}
        write_project(scratch / GEOPACKAGE, scratch / PROJECT)
        files |= {PROJECT: (scratch / PROJECT).read_bytes(), README: _readme(seed).encode()}
        files |= fares.result()
    fingerprints = "\n".join(_fingerprint(name, content) for name, content in files.items())
    return {FINGERPRINTS: fingerprints.encode(), **files}


def _require_nothing_to_lose(folder: Path) -> None:
    record = folder / FINGERPRINTS
    own = record.read_bytes() if record.is_file() else b""

    def is_own(path: Path) -> bool:
        return path.is_file() and _fingerprint(path.name, path.read_bytes()).encode() in own

    paths = [folder / name for name in (GEOPACKAGE, PROJECT, TRIPS, TAPS, README)]
    if foreign := [path.name for path in paths if path.exists() and not is_own(path)]:
        raise RidershedError(
            tr(
                "{folder} holds files that the demo did not make, or that were changed since: "
                "{files}. Choose another folder, or move them away.",
                folder=folder,
                files=listing(foreign),
            )
        )
    # Recent edits wait in this journal, and have not changed the GeoPackage yet.
    journal = folder / f"{GEOPACKAGE}-wal"
    if journal.is_file() and journal.stat().st_size:
        raise RidershedError(
            tr("{path} is being edited. Choose another folder.", path=folder / GEOPACKAGE)
        )


def _fingerprint(name: str, content: bytes) -> str:
    # Merely opening a GeoPackage can change the counters in its header.
    start = SQLITE_HEADER_BYTES if name == GEOPACKAGE else 0
    return f"{hashlib.sha256(memoryview(content)[start:]).hexdigest()} {name}"


def _readme(seed: int) -> str:
    return tr(
        "Ridershed demo city (seed {seed})\n\n"
        "Everything here is synthetic: no real place, person or trip.\n\n"
        "demo_city.qgz   Open this in QGIS.\n"
        "demo_city.gpkg  The map layers. Those named plan_* are a plan to forecast:\n"
        "                an extension, an infill station and a rezoning.\n"
        "trips.csv       Two weeks of fare records, one row a trip, faults included.\n"
        "taps.csv        The first Monday again, one row a tap.\n\n"
        "A study with {radius} m circles should find these planted effects:\n"
        "- Flows are {multiplier} times as large above {threshold} commercial POIs per km².\n"
        "- Mornings run from residents to offices, and evenings back.\n"
        "- Bike docks have no effect.\n"
        "- Distance, transfers and overlapping catchments reduce flows.\n",
        seed=seed,
        radius=f"{planted.RADIUS:g}",
        multiplier=f"{planted.THRESHOLD_MULTIPLIER:g}",
        threshold=f"{planted.THRESHOLD:g}",
    )

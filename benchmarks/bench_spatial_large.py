"""MGWR at 2,000 stations against the mgwr package, which takes several minutes."""

from .bench_spatial import SEED
from .measuring import Row
from .spatial_cases import peak_gb, race


def run() -> list[Row]:
    return [race(2000, "mgwr", SEED) | {"peak GB": peak_gb(2000, "mgwr")}]

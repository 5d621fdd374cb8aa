"""GWR and MGWR with search and inference, 8 variables, against the mgwr package."""

from .measuring import Row
from .spatial_cases import race

SEED = 100


def run() -> list[Row]:
    cases = [(166, "gwr"), (500, "gwr"), (2000, "gwr"), (166, "mgwr"), (500, "mgwr")]
    return [race(count, method, SEED) for count, method in cases]

"""The choices that define a regression."""

import re
from dataclasses import dataclass

from ..errors import RidershedError
from ..language import tr


@dataclass(frozen=True)
class Settings:
    method: str = "mgwr"
    """`ols`, `gwr` or `mgwr`."""
    kernel: str = "bisquare"
    """`bisquare` or `gaussian`."""
    adaptive: bool = True
    """Whether a bandwidth is a number of stations, rather than a distance."""
    bandwidths: tuple[float, ...] = ()
    """Empty to search; one for all terms; or, for MGWR, one a term with the intercept first."""
    standardize: bool = True
    criterion: str = "aicc"
    """`aicc` or `cv`."""
    search: str = "scan"
    """`scan`, `golden` or `all`."""
    min_bandwidth: float | None = None
    convergence: str = "soc_f"
    """`soc_f` or `soc_rss`."""
    tolerance: float = 1e-5
    max_iterations: int = 200
    start: str = "gwr"
    """The fit from which MGWR starts: `gwr`, `ols` or a first `mgwr`."""
    alpha: float = 0.05


def parse_bandwidths(text: str) -> tuple[float, ...]:
    parts = [part for part in re.split(r"[;,\s]+", text) if part]
    if not all(re.fullmatch(r"\d+\.?\d*([eE]\+?\d)?", part) and float(part) for part in parts):
        raise RidershedError(
            tr(
                "The bandwidth '{text}' cannot be read. Give a positive number with no unit, "
                "such as 60, or for MGWR one for each term, such as 60;120;45.",
                text=text,
            )
        )
    return tuple(map(float, parts))

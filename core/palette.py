"""Colours shared by charts and maps, all distinct for colour-blind readers."""

from collections.abc import Sequence

INK = "#1f2933"
MUTED = "#7b8794"
GRID = "#e4e7eb"
FAINT = "#c3cad2"

# Okabe and Ito's qualitative set.
BLUE = "#0072b2"
VERMILION = "#d55e00"
GREEN = "#009e73"
ORANGE = "#e69f00"
PINK = "#cc79a7"
SKY = "#56b4e9"
SERIES = (BLUE, VERMILION, GREEN, ORANGE, PINK, SKY, INK)

# ColorBrewer's RdBu, reversed: blue is less, red is more.
DIVERGING = ("#2166ac", "#67a9cf", "#d1e5f0", "#f7f7f7", "#fddbc7", "#ef8a62", "#b2182b")
# ColorBrewer's YlGnBu.
SEQUENTIAL = ("#c7e9b4", "#7fcdbb", "#41b6c4", "#2c7fb8", "#253494")

SIDES = {"origin": BLUE, "destination": VERMILION, "pair": GREEN, "station": BLUE}
_USUAL_PERIODS = {"am": ORANGE, "midday": SKY, "pm": PINK, "all_day": MUTED}


def period_colour(period: str, periods: Sequence[str]) -> str:
    """A period's colour: fixed for the usual names, by position for the user's own."""
    own = [name for name in periods if name not in _USUAL_PERIODS]
    spare = ("#332288", "#999933", "#882255", "#44aa99", "#117733", "#661100")
    return _USUAL_PERIODS.get(period) or spare[own.index(period) % len(spare)]

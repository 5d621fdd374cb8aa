"""The settings of one fit, and the recipes that say which settings to try."""

from dataclasses import dataclass, replace

from .trees import MOST_LEAVES


@dataclass(frozen=True)
class Settings:
    link: str
    """`log` for the Poisson loss, `identity` for squared error."""
    trees: int
    depth: int
    rate: float
    leaves: int
    smallest_leaf: int = 1
    column_share: float = 1.0
    bins: int = 255
    ridge: float | None = None
    """The penalty on the linear term that the trees start from; None for no such term."""
    log_shift: float = 0.1
    """Added before that term takes logs, as a share of the variable's mean. More is straighter."""


@dataclass(frozen=True)
class Recipe:
    name: str
    candidates: tuple[Settings, ...]
    """The first is used where nothing can be tuned."""
    tree_counts: tuple[int, ...]
    """One fit scores them all."""
    resamples: int
    repeats: int = 1
    smallest_flow: float = 0.0
    follows_paper: bool = False
    """If not, it adds spacing and travel variables, bends, and a correction for new stations."""

    @property
    def link(self) -> str:
        return self.candidates[0].link


def full_trees(trees: int, depth: int, rate: float) -> Settings:
    """Squared error and trees grown to their whole depth, as in both papers."""
    return Settings("identity", trees, depth, rate, leaves=min(2**depth, MOST_LEAVES))


SUZHOU = Recipe(
    "suzhou",
    tuple(full_trees(1000, depth, rate) for rate in (0.02, 0.01) for depth in (6, 4, 5, 7, 8)),
    tree_counts=tuple(range(200, 1001, 20)),
    resamples=20,
    smallest_flow=3.0,
    follows_paper=True,
)

SHENZHEN = Recipe(
    "shenzhen",
    tuple(full_trees(300, depth, rate) for rate in (0.01, 0.05, 0.1) for depth in (1, 2, 3)),
    tree_counts=(100, 200, 300),
    resamples=40,
    follows_paper=True,
)

_PAIR_TREES = Settings(
    "log",
    200,
    6,
    0.1,
    leaves=31,
    smallest_leaf=120,
    column_share=0.3,
    bins=63,
    ridge=1.0,
    log_shift=0.4,
)
RECOMMENDED_FOR_PAIRS = Recipe(
    "recommended",
    (_PAIR_TREES, replace(_PAIR_TREES, depth=3, leaves=8, ridge=0.05, log_shift=0.1)),
    tree_counts=(50, 100, 150, 200),
    resamples=30,
)

_STATION_TREES = Settings(
    "log", 200, 2, 0.04, leaves=4, smallest_leaf=5, column_share=0.5, bins=63, ridge=0.3
)
RECOMMENDED_FOR_STATIONS = Recipe(
    "recommended",
    (_STATION_TREES, replace(_STATION_TREES, depth=1, leaves=2, rate=0.08, ridge=3.0)),
    tree_counts=(25, 50, 100, 200),
    resamples=40,
    repeats=3,
)


def with_squared_error(recipe: Recipe) -> Recipe:
    """The recipe for a target that is not a count."""
    candidates = tuple(replace(settings, link="identity") for settings in recipe.candidates)
    return replace(recipe, candidates=candidates)

"""Which variables a regression can tell apart, and which of them cluster in space."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..errors import RidershedError
from ..language import tr
from ..progress import Progress
from .collinearity import EXACT_VIF, HIGH_VIF, variance_inflation
from .moran import Moran, Weighting, morans_i
from .sample import MOST_MISSING, Sites, complete_rows, require_stations, sparse_variables

FEWEST_EXCEPTIONS = 3
"""A variable that is the same at all but one or two stations only fits those stations."""
PEOPLE = re.compile(r"population|^pop(_|$)|residents|employ|jobs|人口|就业|岗位", re.IGNORECASE)
"""People make the trips. Bike docks that follow them must not take their place in a model."""


@dataclass(frozen=True)
class Rules:
    max_correlation: float = 0.8
    max_vif: float = HIGH_VIF
    max_missing: float = MOST_MISSING
    preferred: tuple[str, ...] = ()
    """Variables that win against their correlates; by default, those that count people."""

    def prefers(self, variable: str) -> bool:
        return variable in self.preferred if self.preferred else bool(PEOPLE.search(variable))


@dataclass(frozen=True)
class Screening:
    table: pd.DataFrame
    """One row a variable: the algorithm's output."""
    correlations: pd.DataFrame
    rules: Rules
    weights: str
    station_count: int

    @property
    def kept(self) -> list[str]:
        return list(self.table.variable[self.table.kept == 1])


def screen(
    sites: Sites,
    requested: Sequence[str],
    targets: Sequence[str],
    rules: Rules,
    weighting: Weighting,
    progress: Progress,
) -> Screening:
    variables = sites.variables(requested, [sites.field(name) for name in targets], progress)
    located = complete_rows(sites, variables[[]], progress)
    variables, places = variables[located], sites.places.take(located)
    require_stations(len(variables), 1, sites.name)
    rules = replace(rules, preferred=tuple(map(sites.field, rules.preferred)))
    dropped = variables_to_drop(variables, rules)
    for name, reason in dropped.items():
        progress.info(tr("Dropped '{variable}'. {reason}", variable=name, reason=reason))
    kept = variables.drop(columns=list(dropped))
    if kept.empty:
        raise RidershedError(
            tr("No variable of {layer} passes the screen. Choose others.", layer=sites.name)
        )
    progress.info(tr("Kept: {fields}.", fields=", ".join(kept.columns)))

    tests = []
    for name, _ in progress.each(list(variables.columns)):
        known = variables[name].notna().to_numpy()
        values = variables[name].to_numpy()[known]
        enough = len(values) > 3
        tests.append(morans_i(values, weighting.matrix(places.take(known))) if enough else Moran())

    correlations = variables.corr(min_periods=3)
    filled = variables.drop(columns=sparse_variables(variables, rules.max_missing))
    table = pd.DataFrame(
        {
            "variable": variables.columns,
            "kept": variables.columns.isin(kept.columns).astype(int),
            "reason": pd.Series(dropped, dtype=object),
            "missing": variables.isna().sum(),
            **_closest(correlations),
            "vif": variance_inflation(filled.dropna()).where(lambda vif: vif < EXACT_VIF),
            "vif_kept": variance_inflation(kept.dropna()),
            "moran_i": [test.i for test in tests],
            "moran_z": [test.z for test in tests],
            "moran_p": [test.p for test in tests],
        },
        index=variables.columns,
    ).reset_index(drop=True)
    return Screening(table, correlations, rules, weighting.description(places), len(variables))


def variables_to_drop(variables: pd.DataFrame, rules: Rules) -> dict[str, str]:
    """Each variable that fails a rule, with the reason. No rule looks at ridership."""
    dropped: dict[str, str] = {}
    for rule in (_too_empty, _nearly_constant, _correlated, _inflated):
        dropped |= rule(variables.drop(columns=list(dropped)), rules)
    return dropped


def _too_empty(variables: pd.DataFrame, rules: Rules) -> dict[str, str]:
    return {
        name: tr(
            "It is empty at {count} stations, which the regression would lose.",
            count=int(variables[name].isna().sum()),
        )
        for name in sparse_variables(variables, rules.max_missing)
    }


def _nearly_constant(variables: pd.DataFrame, _: Rules) -> dict[str, str]:
    return {
        name: tr("It is the same at nearly every station.")
        for name, values in variables.items()
        if values.value_counts().iloc[1:].sum() < FEWEST_EXCEPTIONS
    }


def _correlated(variables: pd.DataFrame, rules: Rules) -> dict[str, str]:
    """Of two correlated variables, keep a preferred one, or that with less in common with all."""
    correlations = variables.corr().fillna(0)
    kept: list[str] = []
    # Rounded, so that of two twins it is always the first that stays.
    shared = correlations.abs().mean().round(3)
    for name in sorted(variables.columns, key=lambda name: (not rules.prefers(name), shared[name])):
        if not (correlations.loc[kept, name].abs() > rules.max_correlation).any():
            kept.append(name)
    partners = correlations.loc[kept].drop(columns=kept)
    return {
        name: tr(
            "It is correlated with '{other}' (r = {r}), which then stands for both.",
            other=r.abs().idxmax(),
            r=f"{r[r.abs().idxmax()]:.2f}",
        )
        for name, r in partners.items()
    }


def _inflated(variables: pd.DataFrame, rules: Rules) -> dict[str, str]:
    dropped = {}
    while variables.shape[1] > 1 and len(complete := variables.dropna()):
        factors = variance_inflation(complete).fillna(EXACT_VIF).clip(upper=EXACT_VIF)
        if factors.max() <= rules.max_vif:
            break
        excessive = factors.index[factors > rules.max_vif][::-1]
        worst = max(excessive, key=lambda name: (not rules.prefers(name), factors[name]))
        dropped[worst] = tr(
            "The other variables together explain {share} of it (VIF over {limit}).",
            share=f"{1 - 1 / factors[worst]:.0%}",
            limit=f"{rules.max_vif:g}",
        )
        variables = variables.drop(columns=worst)
    return dropped


def _closest(correlations: pd.DataFrame) -> dict[str, pd.Series]:
    """Each variable's strongest correlation, and with what."""
    others = correlations.mask(np.eye(len(correlations), dtype=bool)).dropna(how="all")
    partners = {name: row.abs().idxmax() for name, row in others.iterrows()}
    strongest = {name: others.loc[name, other] for name, other in partners.items()}
    return {
        "closest": pd.Series(partners, dtype=object),
        "closest_r": pd.Series(strongest, dtype=float),
    }

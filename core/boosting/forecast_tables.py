"""A forecast's numbers: by pair, by station and for the whole project."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from .forecast import Case, Forecast
from .intervals import LEVELS, interval, log_errors, narrowing_of_sum, neighbour_correlation
from .observed_flows import WHOLE_DAY
from .station_training import trip_targets

DAY, YEAR = "day", "year"


@dataclass(frozen=True)
class ForecastTables:
    forecast: Forecast
    daily_factor: float | None
    """Trips a day over the sum of the modelled periods; None for the model's own."""
    annual_factor: float

    @cached_property
    def day(self) -> dict[str, float]:
        """The weight of each target in a day's trips; empty if the day is unknown."""
        model = self.forecast.model
        names = list(model.targets) if model.of_pairs else trip_targets(list(model.targets))
        if whole := [name for name in names if name in (WHOLE_DAY, f"{WHOLE_DAY}_total")]:
            return dict.fromkeys(whole, 1.0)
        factor = self.daily_factor or model.daily_factor
        return dict.fromkeys(names, factor) if factor else {}

    @property
    def headline(self) -> dict[str, float]:
        """The weights of the figure that a report leads with: the day, or the first target."""
        return self.day or {next(iter(self.forecast.model.targets)): 1.0}

    def trips_a_day(self, figure: str) -> float | None:
        """One figure of the summary, if the day is known."""
        return float(self.summary.set_index("period").loc[DAY, figure]) if self.day else None

    def flows(self) -> pd.DataFrame:
        """The plan's flows, laid out as an importer's."""
        build = self.forecast.build
        table = build.design.pair_names().assign(**build.ridership)
        return table.assign(**{WHOLE_DAY: _weighted(build, self.day)}) if self.day else table

    def pair_changes(self) -> pd.DataFrame:
        """Every pair of either case. A pair that a case lacks has no trips in it."""
        build, no_build = self.forecast.build, self.forecast.no_build
        lost = self._lost
        names = [build.design.pair_names(), no_build.design.pair_names().iloc[lost]]
        table = pd.concat(names, ignore_index=True)
        periods = {name: {name: 1.0} for name in build.ridership}
        for name, weights in (periods | {WHOLE_DAY: self.day} if self.day else periods).items():
            before = np.append(_weighted(no_build, weights), 0)[np.append(build.earlier_row, lost)]
            after = np.append(_weighted(build, weights), np.zeros(len(lost)))
            table = table.assign(**{name: after, f"{name}_no_build": before})
            table[f"{name}_change"] = after - before
        return table

    def pair_ends(self) -> np.ndarray:
        """Where the two stations of each row of `pair_changes` are."""
        build, no_build = self.forecast.build.design, self.forecast.no_build.design
        return np.concatenate(
            [build.lonlat[build.ends], no_build.lonlat[no_build.ends[self._lost]]]
        )

    @cached_property
    def _lost(self) -> np.ndarray:
        """The rows of the no-build case that the plan lacks."""
        kept = self.forecast.build.earlier_row
        return np.delete(np.arange(len(self.forecast.no_build.design)), kept[kept >= 0])

    @cached_property
    def stations(self) -> pd.DataFrame:
        """Each station's forecast, its change and, if it is new, its intervals."""
        build = self.forecast.build
        columns = {
            "is_new": build.is_new,
            "outside_training": [
                ", ".join(names) or None for names in self.forecast.outside_training
            ],
        }
        for target in build.ridership:
            if self.forecast.model.of_pairs:
                columns |= self._station_columns(f"{target}_in", {target: 1.0}, [0])
                columns |= self._station_columns(f"{target}_out", {target: 1.0}, [1])
            columns |= self._station_columns(self.total_column({target: 1.0}), {target: 1.0})
        if self.day:
            columns |= self._station_columns(self.total_column(self.day), self.day)
        return pd.DataFrame(columns)

    def total_column(self, weights: dict[str, float]) -> str:
        target = WHOLE_DAY if weights is self.day else next(iter(weights))
        return f"{target}_total" if weights is self.day or self.forecast.model.of_pairs else target

    @cached_property
    def summary(self) -> pd.DataFrame:
        """Gross, diverted and net trips for each target, a day and a year."""
        periods = {name: {name: 1.0} for name in self.forecast.build.ridership}
        rows = {name: self._project(weights) for name, weights in periods.items()}
        if self.day:
            rows[DAY] = self._project(self.day)
            rows[YEAR] = {name: value * self.annual_factor for name, value in rows[DAY].items()}
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("period").reset_index()

    def held_out(self, weights: dict[str, float], sides: Sequence[int] = (0, 1)) -> pd.DataFrame:
        """Held-out stations' `observed` and `predicted` totals, for each draw and station."""
        parts = []
        for name, weight in weights.items():
            totals = self.forecast.model.targets[name].held_out_totals
            totals = totals.assign(draw=totals.groupby(["side", "station"]).cumcount())
            own = totals[totals["side"].isin(sides)].groupby(["draw", "station"]).sum()
            parts.append(own[["observed", "predicted"]] * weight)
        return sum(parts[1:], parts[0]).dropna()

    def _errors(self, weights: dict[str, float], sides: Sequence[int] = (0, 1)) -> pd.Series:
        totals = self.held_out(weights, sides)
        return pd.Series(log_errors(*totals.to_numpy().T), totals.index)

    def _station_columns(
        self, name: str, weights: dict[str, float], sides: Sequence[int] = (0, 1)
    ) -> dict[str, np.ndarray]:
        build = self.forecast.build
        after = _station_totals(build, weights, sides)
        before = np.append(_station_totals(self.forecast.no_build, weights, sides), 0)
        before = before[build.earlier_station]
        columns = {name: after, f"{name}_no_build": before, f"{name}_change": after - before}
        errors = self._errors(weights, sides).to_numpy()
        for level in LEVELS:
            low, high = np.where(build.is_new, interval(after, errors, level), np.nan)
            columns |= {f"{name}_low{level}": low, f"{name}_high{level}": high}
        return columns

    def _project(self, weights: dict[str, float]) -> dict[str, float]:
        build, no_build = self.forecast.build, self.forecast.no_build
        after, before = _weighted(build, weights), _weighted(no_build, weights)
        is_shared = build.earlier_row >= 0
        gross = after[~is_shared].sum()
        diverted = sum(build.diverted[name] * weight for name, weight in weights.items())
        earlier = before[build.earlier_row[is_shared]]
        lost = before[self._lost].sum()
        net = gross + (after[is_shared] - earlier).sum() - lost
        other = round(net - gross + diverted, 6) + 0.0
        row = {"gross": gross, "diverted": diverted, "other_change": other, "net": net}
        row["gross_passenger_km"] = row["net_passenger_km"] = np.nan
        if build.km is not None:
            row["gross_passenger_km"] = np.nansum((after * build.km)[~is_shared])
            if no_build.km is not None:
                travelled = np.nansum(after * build.km) - np.nansum(before * no_build.km)
                row["net_passenger_km"] = round(travelled, 4) + 0.0

        errors = self._errors(weights)
        first_draw = errors.loc[0]
        lonlat = self.forecast.model.design.lonlat[first_draw.index]
        correlation = neighbour_correlation(first_draw.to_numpy(), lonlat)
        narrowing = narrowing_of_sum(_station_totals(build, weights)[build.is_new], correlation)
        for level in LEVELS:
            bounds = interval(np.array(gross), errors.to_numpy(), level, narrowing)
            row[f"gross_low{level}"], row[f"gross_high{level}"] = bounds if gross else (np.nan,) * 2
        return row


def _weighted(case: Case, weights: dict[str, float]) -> np.ndarray:
    return np.sum([case.ridership[name] * weight for name, weight in weights.items()], axis=0)


def _station_totals(
    case: Case, weights: dict[str, float], sides: Sequence[int] = (0, 1)
) -> np.ndarray:
    totals = case.design.totals(_weighted(case, weights))
    return totals[np.isin(np.arange(len(totals)), sides)].sum(axis=0)

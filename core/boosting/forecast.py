"""Forecasts that pivot on observed ridership: from today to the no-build case, then to the plan."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..errors import RidershedError, listing
from ..language import tr
from ..progress import Progress
from .design import Design
from .diversion import Overlap
from .drift import without_drift
from .fit import Fit
from .model import Model
from .plans import Plan, same_rows, same_stations, trained_plan
from .spacing import catchment_radius

SMALLEST_LINEAR_FLOW = 1.0
"""Squared error can predict nothing or less, which gives no ratio."""


@dataclass(frozen=True)
class Case:
    """A network with its ridership, and how it differs from the case that it grew from."""

    design: Design
    km: np.ndarray | None
    ridership: dict[str, np.ndarray]
    earlier_station: np.ndarray
    earlier_row: np.ndarray
    """Positions in the earlier case, or -1 for what is new."""
    diverted: dict[str, float]

    @property
    def is_new(self) -> np.ndarray:
        return self.earlier_station < 0


@dataclass(frozen=True)
class Forecast:
    model: Model
    no_build: Case
    build: Case
    outside_training: list[list[str]]
    """For each station of the plan, the variables that the model has seen nothing like."""


def forecast(model: Model, build: Plan, no_build: Plan | None, progress: Progress) -> Forecast:
    """Compare the plan with the no-build case, which by default is the network of the training."""
    before = _today(model)
    if no_build is not None:
        before = _advance(model, before, no_build, progress.part(0, 0.5))
    after = _advance(model, before, build, progress.part(0.5, 1))
    if after.is_new.all():
        progress.warn(tr("The plan shares no station with the no-build case, so all count as new."))
        before = _nothing(before)
    elif len(
        closed := np.delete(before.design.stations.index, after.earlier_station[~after.is_new])
    ):
        progress.warn(
            tr(
                "These stations are missing from the plan, so their trips count as lost: "
                "{stations}.",
                stations=listing(closed),
            )
        )
    return Forecast(model, before, after, _outside_training(model, after.design, progress))


def _today(model: Model) -> Case:
    ridership = {}
    for name, trained in model.targets.items():
        unknown = np.isnan(trained.observed)
        ridership[name] = trained.observed.copy()
        ridership[name][unknown] = _unseen(trained.final, model.design.matrix[unknown])
    stations, rows = np.arange(len(model.design.stations)), np.arange(len(model.design))
    return Case(model.design, trained_plan(model).km, ridership, stations, rows, {})


def _nothing(case: Case) -> Case:
    none = np.empty(0, dtype=int)
    pairs = None if case.design.pairs is None else case.design.pairs[:0]
    design = Design(case.design.stations[:0], case.design.lonlat[:0], pairs)
    return Case(design, np.empty(0), dict.fromkeys(case.ridership, np.empty(0)), none, none, {})


def _advance(model: Model, earlier: Case, plan: Plan, progress: Progress) -> Case:
    stations = same_stations(plan.design, earlier.design)
    rows = same_rows(plan.design, earlier.design, stations)
    _require_connected(plan.design, stations < 0)
    overlap = Overlap.of(plan.design.lonlat, stations < 0, catchment_radius(model.preparation))
    design = without_drift(plan.design, earlier.design, stations, overlap, model.preparation)

    shared = np.flatnonzero(rows >= 0)
    was, now = earlier.design.matrix[rows[shared]], design.matrix[shared]
    changed = ~np.isclose(was, now, rtol=1e-8, atol=1e-12, equal_nan=True).all(axis=1)
    ridership, diverted = {}, {}
    for name, _ in progress.each(list(model.targets)):
        fit, values = model.targets[name].final, np.empty(len(design))
        values[rows < 0] = _unseen(fit, design.matrix[rows < 0])
        values[shared] = earlier.ridership[name][rows[shared]]
        values[shared[changed]] *= _positive(fit, now[changed]) / _positive(fit, was[changed])
        ridership[name], diverted[name] = overlap.divert(design, values)
    return Case(design, plan.km, ridership, stations, rows, diverted)


def _unseen(fit: Fit, matrix: np.ndarray) -> np.ndarray:
    return np.maximum(fit.predict(matrix) * fit.uplift, 0)


def _positive(fit: Fit, matrix: np.ndarray) -> np.ndarray:
    predicted = fit.predict(matrix)
    return predicted if fit.settings.link == "log" else np.maximum(predicted, SMALLEST_LINEAR_FLOW)


def _require_connected(design: Design, is_new: np.ndarray) -> None:
    if design.pairs is None or "minutes" not in design.pairs:
        return
    useful = design.pairs["minutes"].notna().to_numpy() & (design.touching(~is_new) | is_new.all())
    stranded = is_new & (design.totals(useful.astype(float)).sum(axis=0) == 0)
    if stranded.any():
        raise RidershedError(
            tr(
                "No route joins these new stations to the network: {stations}. Add their links, "
                "and measure the rail network again.",
                stations=listing(design.stations.index[stranded]),
            )
        )


def _outside_training(model: Model, design: Design, progress: Progress) -> list[list[str]]:
    seen, values = model.design.stations, design.stations
    margin = (seen.max() - seen.min()) * 1e-9
    outside = (values < seen.min() - margin) | (values > seen.max() + margin)
    outside |= values.isna() & seen.notna().all()
    flagged = [list(values.columns[row]) for row in outside.to_numpy()]
    if outside.any(axis=None):
        cases = [
            f"{id_} ({', '.join(names)})"
            for id_, names in zip(values.index, flagged, strict=True)
            if names
        ]
        progress.warn(
            tr(
                "These values are missing or outside the range seen in training, so the model "
                "treats them as the nearest that it knows, or as typical: {cases}.",
                cases=listing(cases),
            )
        )
    if design.pairs is not None and model.design.pairs is not None:
        longer = (design.pairs > model.design.pairs.max() * (1 + 1e-9)).any(axis=1).sum()
        if longer:
            progress.warn(
                tr("{count} journeys are longer or less direct than any in training.", count=longer)
            )
    return flagged

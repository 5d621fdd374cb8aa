"""The report of a forecast, for a board."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pandas as pd

from .. import labels
from ..boosting.forecast_tables import DAY, YEAR, ForecastTables
from ..boosting.scores import station_errors
from ..errors import listing
from ..explain.new_stations import JOURNEYS, contributions, similar_stations
from ..language import tr
from ..progress import Progress
from .document import Report
from .effect_charts import contributions_chart
from .forecast_charts import change_map, new_stations_chart
from .model_sections import model_settings
from .wording import percent, rough, target_unit

MOST_EXPLAINED = 12


def forecast_report(tables: ForecastTables, progress: Progress) -> Report:
    model, build = tables.forecast.model, tables.forecast.build
    ids = build.design.stations.index
    stations, column = tables.stations.set_axis(ids), tables.total_column(tables.headline)
    subtitle = tr("No new station")
    if build.is_new.any():
        subtitle = tr("New stations: {stations}", stations=listing(ids[build.is_new]))
    report = Report(tr("Ridership forecast"), subtitle)
    report.heading(tr("Findings"))
    report.findings(_findings(tables))
    report.cautions(progress.warnings)
    report.table(_summary(tables), tr("The plan against the no-build case"))
    if build.is_new.any():
        caption = tr("The intervals come from the errors made on stations hidden from the model.")
        report.figure(new_stations_chart(stations, column), caption)
    if not build.is_new.all():
        _add_existing_stations(report, stations, column, build.design.lonlat)
    if build.is_new.any():
        _add_reasons(report, tables, progress)
    _add_limits(report)
    settings = model_settings(model) | {tr("Days a year"): tables.annual_factor}
    if tables.day:
        settings[tr("Daily trips over the sum of the periods")] = next(iter(tables.day.values()))
    report.settings(settings, model.versions)
    return report


def _findings(tables: ForecastTables) -> Iterator[str]:
    summary, target = tables.summary.set_index("period"), next(iter(tables.headline))
    lead = summary.loc[DAY if tables.day else target].dropna().map(rough)
    unit = tr("trips a day") if tables.day else f"{target_unit(target)} ({labels.title(target)})"
    if tables.forecast.build.is_new.any():
        errors = station_errors(*tables.held_out(tables.headline).to_numpy().T)
        if errors:
            yield tr(
                "Tested on existing stations that it had not seen, the model was typically "
                "{typical} off in a station's total, and one time in ten more than {worst}.",
                typical=percent(errors["station_error"]),
                worst=percent(errors["station_error_p90"]),
            )
        yield tr(
            "The new stations would carry {gross} {unit} (80% interval {gross_low80} to "
            "{gross_high80}; 95% interval {gross_low95} to {gross_high95}). Of these, {diverted} "
            "would come from neighbouring stations.",
            unit=unit,
            **lead,
        )
    if lead["other_change"] != "0":
        yield tr(
            "Changes in land use and journey times alter existing trips by {other_change} {unit}.",
            unit=unit,
            **lead,
        )
    yield tr("The net change for the network is {net} {unit}.", net=lead["net"], unit=unit)
    if not tables.day:
        yield tr("The model knows no daily totals. Give a daily factor for daily and yearly trips.")
        return
    year = summary.loc[YEAR]
    yield tr(
        "Over {days} days a year, that is {trips} trips.",
        days=rough(tables.annual_factor),
        trips=rough(year["net"]),
    )
    if np.isfinite(year["net_passenger_km"]):
        yield tr("Passenger-km change by {km} a year.", km=rough(year["net_passenger_km"]))


def _summary(tables: ForecastTables) -> pd.DataFrame:
    names = {DAY: tr("A day"), YEAR: tr("A year")}
    headers = {
        "gross": tr("At new stations"),
        "diverted": tr("Diverted"),
        "other_change": tr("Other change"),
        "net": tr("Net change"),
        "net_passenger_km": tr("Net passenger-km"),
    }
    table = _rounded(tables.summary[list(headers)]).dropna(axis=1).rename(columns=headers)
    table.insert(
        0, tr("Period"), [names.get(p) or labels.label(p) for p in tables.summary["period"]]
    )
    return table


def _rounded(numbers: pd.DataFrame) -> pd.DataFrame:
    return numbers.apply(lambda column: column.map(lambda value: float(f"{value:.3g}")).round())


def _add_existing_stations(
    report: Report, stations: pd.DataFrame, column: str, lonlat: np.ndarray
) -> None:
    existing = stations[~stations["is_new"]]
    moved = existing.loc[existing[f"{column}_change"].abs().nlargest(10).index]
    moved = moved[moved[f"{column}_change"].abs() >= 0.5]
    if not len(moved):
        return
    report.heading(tr("What changes at existing stations"))
    caption = tr("Stations gain the trips to and from new ones, and lose those diverted to them.")
    report.figure(change_map(stations, column, lonlat), caption)
    headers = {
        f"{column}_no_build": tr("No build"),
        column: tr("Plan"),
        f"{column}_change": tr("Change"),
    }
    table = _rounded(moved[list(headers)]).rename(columns=headers)
    report.table(table.rename_axis(tr("Station")).reset_index(), labels.label(column))


def _add_reasons(report: Report, tables: ForecastTables, progress: Progress) -> None:
    model, build = tables.forecast.model, tables.forecast.build
    target = next(iter(tables.headline))
    totals = tables.stations[tables.total_column(tables.headline)]
    new = totals[build.is_new].nlargest(MOST_EXPLAINED).index.to_numpy()
    observed = tables.held_out(tables.headline).loc[0, "observed"]
    reasons = contributions(model, target, build.design, new, progress.part(0, 0.3))
    alike = similar_stations(model, target, build.design.stations.iloc[new])
    report.heading(tr("Why each new station gets its forecast"))
    for index, _ in progress.part(0.3, 1).each(range(len(new))):
        values = build.design.stations.iloc[new[index]]
        report.subheading(values.name)
        peers = [
            f"{model.design.stations.index[peer]} ({rough(observed[peer])})"
            for peer in alike[index]
            if peer in observed
        ]
        report.paragraph(
            tr(
                "Forecast: {total}. The existing stations most like it, with their real "
                "ridership: {stations}.",
                total=f"{rough(totals[new[index]])} {target_unit(totals.name)}",
                stations=", ".join(peers),
            )
        )
        named = {JOURNEYS: tr("Distance to other stations")}
        effects = {side: own.rename(named) for side, own in reasons[index].items()}
        caption = tr("{target}: against a typical station.", target=labels.title(target))
        report.figure(contributions_chart(model, target, effects, values), caption)


def _add_limits(report: Report) -> None:
    report.heading(tr("What is not modelled"))
    report.findings(
        [
            tr("Fares, train frequency and crowding are taken to stay as they are."),
            tr("The figures are for a settled service. Ramp-up after an opening can take years."),
            tr(
                "Diversion is counted from the ground that catchments share, not learnt from "
                "data. Passengers who switch from a feeder bus, or choose another destination, "
                "count as new."
            ),
            tr("The intervals cover the model's error, not errors in the plan's own land use."),
        ]
    )

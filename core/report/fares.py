"""The report of a fare import: where every row went, and when people travel."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib import dates as mdates
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MultipleLocator

from .. import labels, palette
from ..errors import listing
from ..flows.checks import summary
from ..flows.days import Calendar, date_text
from ..flows.importing import Imported
from ..flows.periods import ALL_DAY, DAY_MINUTES, Period, clock_text
from ..flows.records import Reason
from ..flows.settings import Settings
from ..language import tr
from .document import Report, number
from .theme import chart, new_figure

PROFILE_MINUTES = 15
MOST_UNMATCHED = 50
CHARTED_DAYS_BEYOND = 14
DAY_COLOURS = {
    Reason.KEPT: palette.BLUE,
    Reason.OTHER_DAY: palette.FAINT,
    Reason.EXCLUDED_DATE: palette.ORANGE,
    Reason.STRAY_DAY: palette.VERMILION,
}


def fare_report(
    title: str, imported: Imported, settings: Settings, warnings: Sequence[str]
) -> Report:
    report = Report(title, settings.path.replace("\\", "/").rstrip("/").rpartition("/")[2])
    report.findings(_findings(imported))
    report.cautions(warnings)
    report.heading(tr("Where every row went"))
    report.table(_account(imported))
    if imported.records.dated:
        report.heading(tr("Days"))
        report.figure(daily_totals(imported.calendar), tr("Trips in each service day."))
        report.table(_days(imported.calendar), tr("Days used and left out"), folded=True)
    report.heading(tr("Periods"))
    if imported.records.timed:
        start = settings.days.start_minute
        figure = time_of_day(_profile(imported, start), imported.periods, start)
        caption = tr("Entries on a mean day, before stations are matched. Periods are shaded.")
        report.figure(figure, caption)
    report.table(_periods(imported))
    report.paragraph(
        tr("Entry time places flows and entries in a period; exit time places exits.")
        if imported.records.has_exit_times
        else tr("The records have no exit time, so exits are placed by the time of entry.")
    )
    if len(imported.unmatched):
        report.heading(tr("Unmatched names"))
        headers = {"code": tr("Name"), "trips": tr("Trips"), "candidates": tr("Closest stations")}
        report.table(imported.unmatched[list(headers)].head(MOST_UNMATCHED).rename(columns=headers))
    report.settings(_settings(imported, settings))
    return report


@chart
def daily_totals(calendar: Calendar) -> Figure:
    figure = new_figure(2.9)
    axes = figure.subplots()
    # A mis-dated record years away would squeeze the real days into one line.
    real = calendar.days.index[calendar.days["trips"] >= 0.1 * calendar.days["trips"].max()]
    days = calendar.days.loc[real.min() - CHARTED_DAYS_BEYOND : real.max() + CHARTED_DAYS_BEYOND]
    for reason, colour in DAY_COLOURS.items():
        trips = days.loc[days["reason"] == reason, "trips"]
        if len(trips):
            dates = trips.index.to_numpy(int).astype("datetime64[D]")
            axes.bar(dates, trips, 0.8, color=colour, label=reason.title)
            if reason == Reason.STRAY_DAY:
                axes.plot(dates, trips, "v", color=colour, markersize=5, clip_on=False)
    first, last = days.index.min() - 1, days.index.max() + 1
    axes.set_xlim(*mdates.date2num(np.array([first, last]).astype("datetime64[D]")))
    axes.xaxis.set_major_locator(mdates.DayLocator(interval=int(last - first) // 8 + 1))
    axes.xaxis.set_major_formatter(mdates.DateFormatter("%Y-%m-%d"))
    axes.yaxis.set_major_formatter(FuncFormatter(_tick))
    axes.set_ylabel(tr("Trips"))
    axes.grid(axis="y")
    figure.legend(loc="outside upper left", ncols=len(DAY_COLOURS))
    return figure


@chart
def time_of_day(profile: pd.DataFrame, periods: Sequence[Period], day_start: int) -> Figure:
    """Trips an hour in bins that have a `start` and a `length` in minutes, through a day."""
    figure = new_figure(2.9)
    axes = figure.subplots()
    names = [period.name for period in periods]
    for period in periods:
        start = (period.start - day_start) % DAY_MINUTES + day_start
        colour = palette.period_colour(period.name, names)
        for shift in (0, DAY_MINUTES):
            span = np.array([start, start + period.length]) - shift
            axes.axvspan(*span, color=colour, alpha=0.25, linewidth=0, zorder=0)
        axes.annotate(
            labels.period_title(period.name),
            (start + period.length / 2, 1.02),
            xycoords=("data", "axes fraction"),
            ha="center",
            va="bottom",
            rotation=90 * (len(periods) > 6),
        )
    bars = profile["start"], profile["rate"], profile["length"]
    axes.bar(*bars, align="edge", color=palette.BLUE, edgecolor="white", linewidth=0.4)
    axes.margins(y=0.15)
    axes.set_xlim(day_start, day_start + DAY_MINUTES)
    axes.xaxis.set_major_locator(MultipleLocator(120))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda minute, _: clock_text(int(minute))))
    axes.yaxis.set_major_formatter(FuncFormatter(_tick))
    axes.set_ylabel(labels.flow_unit(""))
    axes.grid(axis="y")
    return figure


def _tick(value: float, _: object) -> str:
    return f"{value:,.10g}"


def _profile(imported: Imported, day_start: int) -> pd.DataFrame:
    activity, days = imported.activity.dropna(), imported.calendar.days
    if len(days):
        activity = activity[activity["day"].isin(days.index[days["reason"] == Reason.KEPT])]
    lengths = dict(imported.bins)
    starts = activity["minute"].astype(int)
    if not lengths or max(lengths.values()) < PROFILE_MINUTES:
        starts, lengths = starts // PROFILE_MINUTES * PROFILE_MINUTES, {}
    trips = activity["trips"].groupby(starts).sum() / imported.calendar.divisors[ALL_DAY]
    minutes = np.array([lengths.get(start, PROFILE_MINUTES) for start in trips.index])
    start = (trips.index - day_start) % DAY_MINUTES + day_start
    return pd.DataFrame({"start": start, "length": minutes, "rate": 60 * trips.values / minutes})


def _findings(imported: Imported) -> list[str]:
    flows = imported.flows
    busiest = flows.loc[flows[ALL_DAY].idxmax()]
    return [
        summary(imported),
        tr(
            "A mean day has {trips} trips between {stations} stations, over {pairs} pairs.",
            trips=number(flows[ALL_DAY].sum()),
            stations=f"{len({*flows['origin'], *flows['destination']}):,}",
            pairs=f"{len(flows):,}",
        ),
        tr(
            "The largest flow is from {origin} to {destination}: {trips} passengers a day.",
            origin=busiest["origin"],
            destination=busiest["destination"],
            trips=number(busiest[ALL_DAY]),
        ),
    ]


def _account(imported: Imported) -> pd.DataFrame:
    account = imported.account.loc[[Reason.KEPT, *imported.account.index.drop(Reason.KEPT)]]
    rows = [*account["rows"], account["rows"].sum()]
    trips = account["trips"].round().where(account.index >= Reason.BAD_TIME)
    return pd.DataFrame(
        {
            tr("Outcome"): [*(Reason(reason).title for reason in account.index), tr("All read")],
            tr("Cells") if imported.records.file_rows else tr("Rows"): rows,
            tr("Trips"): [*trips, round(imported.trips_found)],
        }
    )


def _days(calendar: Calendar) -> pd.DataFrame:
    days = calendar.days
    return pd.DataFrame(
        {
            tr("Date"): [date_text(day) for day in days.index],
            tr("Trips"): days["trips"].round().to_numpy(),
            tr("Outcome"): [Reason(reason).title for reason in days["reason"]],
            tr("Counts in"): [", ".join(row.index[row]) for _, row in calendar.ran.iterrows()],
        }
    )


def _periods(imported: Imported) -> pd.DataFrame:
    spans = {period.name: period.span for period in imported.periods} | {ALL_DAY: ""}
    return pd.DataFrame(
        {
            tr("Period"): [labels.period_title(name) for name in spans],
            tr("Time"): list(spans.values()),
            tr("Number of days"): [imported.calendar.divisors[name] for name in spans],
            tr("Pairs with a trip"): [(imported.flows[name] > 0).sum() for name in spans],
            tr("Sum of flows"): [imported.flows[name].sum(min_count=1) for name in spans],
            tr("Unit"): [labels.flow_unit(name) for name in spans],
        }
    )


def _settings(imported: Imported, settings: Settings) -> dict[str, object]:
    rules = settings.cleaning
    switches = {
        Reason.INCOMPLETE: rules.no_exit_time,
        Reason.REVERSED: rules.reversed,
        Reason.TWO_DATES: rules.two_dates,
        Reason.SAME_STATION: rules.same_station,
    }
    chosen = {
        tr("Keep only rows where"): settings.filter,
        tr("Day type"): settings.days.kind,
        tr("Dates to leave out"): listing(map(date_text, sorted(settings.days.excluded)), 60),
        tr("Start of the service day"): clock_text(settings.days.start_minute),
        tr("Least share of a typical day"): imported.records.dated and settings.days.least_share,
        tr("Cleaning"): "; ".join(reason.title for reason, on in switches.items() if on),
        tr("Longest trip (minutes)"): imported.records.has_exit_times and rules.longest_minutes,
        tr("Earliest time"): rules.earliest_minute and clock_text(rules.earliest_minute),
        tr("Time format"): settings.time_format,
        tr("Time zone"): settings.time_zone,
    }
    return {name: value for name, value in chosen.items() if value}

"""The parameters that the three importers share."""

from __future__ import annotations

from collections.abc import Sequence

from qgis.core import QgsProcessingOutputNumber

from ..core.language import tr
from . import parameters
from .algorithm import Definition
from .parameters import advanced

DEFAULT_PERIODS = "am=07:00-09:00, midday=11:00-13:00, pm=17:00-19:00"
DEFAULT_DAY_START = "03:00"
DEFAULT_WEEKEND = "sat, sun"


def column(name: str, label: str, help: str) -> Definition:
    how = tr("Give the column's name, or its number from 1. If blank, a usual header is sought.")
    return parameters.text(name, label, f"{help} {how}")


def pair_columns() -> list[Definition]:
    return [
        column("ORIGIN", tr("Origin column"), tr("The station of entry.")),
        column("DESTINATION", tr("Destination column"), tr("The station of exit.")),
    ]


def date_column() -> Definition:
    return column("DATE", tr("Date column"), tr("The date, if the times have none."))


def averaging_manual() -> str:
    return tr(
        "Each period's trips are divided by its hours and by the days on which the system ran in "
        "it; all_day is trips a day. Entry time places a trip in a period, and exit time places "
        "a station's exits where it is recorded. The log and the report account for every row."
    )


def definitions(own: Sequence[Definition], exit_times: bool = True) -> list[Definition]:
    """An importer's own parameters, among those that all have."""
    source = parameters.file(
        "INPUT",
        tr("Fare files"),
        tr(
            "A CSV, TSV, Parquet or xlsx file, a folder, or a wildcard such as trips_*.csv. "
            "Text may be packed as gz, bz2, xz or zip."
        ),
        # QGIS's own filter, *.*, would refuse a folder.
        tr("All files (*)"),
    )
    rare = [*_reading_options(), *_day_options(), *_rules(exit_times)]
    return [source, *own, *_choices(), *_stations(), *map(advanced, rare), *_outputs()]


def _choices() -> list[Definition]:
    return [
        parameters.text(
            "FILTER",
            tr("Keep only rows where"),
            tr("Conditions that must all hold, as in DAY_TYPE=WEEKDAY; mode=metro|tram; fare!=0."),
        ),
        parameters.text(
            "PERIODS",
            tr("Periods"),
            tr("Each period's name, start and end. It holds its start but not its end."),
            DEFAULT_PERIODS,
        ),
        parameters.choice(
            "DAYS",
            tr("Day type"),
            tr("The type of day to average."),
            ["weekdays", "weekends", "all"],
        ),
        parameters.text(
            "EXCLUDE_DATES",
            tr("Dates to leave out"),
            tr("Holidays and disruptions, as in 2020-01-01, 2020-01-24..2020-01-27."),
        ),
        parameters.number(
            "DAY_COUNT",
            tr("Days in a file without dates"),
            tr("The number of days that the counts add up; 1 if they are daily averages."),
            None,
            minimum=0.01,
            maximum=100_000,
        ),
        parameters.choice(
            "CLEANING",
            tr("Cleaning"),
            tr(
                "'recommended' drops trips that are incomplete, reversed, over 3.5 hours or at "
                "one station. 'shenzhen' also drops those before 06:00 or on two dates. 'none' "
                "keeps every trip that has two stations and an entry time."
            ),
            ["recommended", "shenzhen", "none"],
        ),
    ]


def _stations() -> list[Definition]:
    return [
        parameters.layer(
            "STATIONS",
            tr("Stations"),
            tr("The stations to match the names to. If blank, the file's own names are used."),
            optional=True,
        ),
        parameters.station_id("STATIONS"),
        parameters.layer(
            "ALIASES",
            tr("Aliases"),
            tr(
                "A table whose first two fields are a code or name in the fare files and its "
                "station. The station '-' marks a code as no station."
            ),
            optional=True,
        ),
        advanced(
            parameters.number(
                "MAX_UNMATCHED",
                tr("Largest share of unmatched trips"),
                tr("The import stops if more than this share, from 0 to 1, matches no station."),
                0.02,
                maximum=1,
            )
        ),
    ]


def _reading_options() -> list[Definition]:
    return [
        parameters.text(
            "TIME_FORMAT",
            tr("Time format"),
            tr(
                "Needed only where the file is ambiguous: dmy, mdy or ymd for the order of a "
                "date; minutes, seconds, hhmm or hhmmss for a time written as a number; or a "
                "pattern such as %d/%m/%Y %H:%M."
            ),
        ),
        parameters.text(
            "TIME_ZONE",
            tr("Time zone"),
            tr("The city's zone, such as Asia/Shanghai or +08:00, for epoch and UTC times."),
        ),
        parameters.text(
            "ENCODING", tr("Encoding"), tr("Such as utf-8, gbk or cp949. If blank, it is detected.")
        ),
        parameters.text(
            "SHEET", tr("Sheet"), tr("A workbook's sheet, by name or number. If blank, the first.")
        ),
    ]


def _day_options() -> list[Definition]:
    return [
        parameters.text(
            "DAY_START",
            tr("Start of the service day"),
            tr("Trips before this time belong to the day before."),
            DEFAULT_DAY_START,
        ),
        parameters.text(
            "WEEKEND", tr("Weekend"), tr("The days of the weekend, in English."), DEFAULT_WEEKEND
        ),
        parameters.number(
            "MIN_DAY_SHARE",
            tr("Least share of a typical day"),
            tr(
                "A day with less than this share of a typical day's records is left out, and "
                "likewise in each period. 0 counts every day that has a record."
            ),
            0.1,
            maximum=1,
        ),
    ]


def _rules(exit_times: bool) -> list[Definition]:
    def switch(name: str, label: str) -> Definition:
        help = tr("Whether to drop or keep such trips; 'preset' follows the choice of cleaning.")
        return parameters.choice(name, label, help, ["preset", "drop", "keep"])

    always = [
        switch("SAME_STATION", tr("One station at both ends")),
        parameters.text(
            "EARLIEST",
            tr("Earliest time"),
            tr("Earlier trips are dropped; 00:00 keeps all. If blank, as the cleaning has it."),
        ),
    ]
    with_exits = [
        switch("NO_EXIT_TIME", tr("No exit time")),
        switch("REVERSED", tr("Exit before entry")),
        switch("TWO_DATES", tr("Entry and exit on two dates")),
        parameters.number(
            "MAX_MINUTES",
            tr("Longest trip (minutes)"),
            tr("Longer trips are dropped; 0 keeps all. If blank, as the cleaning has it."),
            None,
            maximum=1e6,
        ),
    ]
    return always + with_exits * exit_times


def _outputs() -> list[Definition]:
    return [
        parameters.sink(
            "OUTPUT",
            tr("Flows"),
            tr("For each pair with a trip: passengers an hour in each period, and a day."),
        ),
        parameters.sink(
            "RIDERSHIP",
            tr("Ridership"),
            tr("The stations with their entries, exits and total in each period."),
            optional=True,
        ),
        parameters.sink(
            "UNMATCHED",
            tr("Unmatched names"),
            tr(
                "Names that match no station, with their trips and closest candidates. Fill in "
                "'station' and give the table as the aliases. It is written even if they stop "
                "the import."
            ),
            optional=True,
        ),
        parameters.report(),
        QgsProcessingOutputNumber("ROWS_READ", tr("Rows read")),
        QgsProcessingOutputNumber("TRIPS_FOUND", tr("Trips found")),
        QgsProcessingOutputNumber("TRIPS_KEPT", tr("Trips kept")),
    ]

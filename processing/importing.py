"""An importer's run, from its parameters to its outputs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ..core.flows.checks import TooManyUnmatched
from ..core.flows.files import find_files
from ..core.flows.headers import ROLES
from ..core.flows.importing import Reader, import_fares
from ..core.flows.periods import parse_clock, parse_periods
from ..core.flows.settings import PRESETS, Cleaning, DayChoice, Settings, parse_dates, parse_weekend
from .algorithm import Algorithm
from .importers import DEFAULT_DAY_START, DEFAULT_WEEKEND
from .job import Job
from .styles.flows import ridership_style

if TYPE_CHECKING:
    from ..core.report.document import Report


def run_import(job: Job, read: Reader, importer: Algorithm) -> None:
    settings = _settings(job, ROLES[importer.name()])
    for file in find_files(settings.path):
        job.outputs.protect(str(file.path))
    layer = job.optional_layer("STATIONS")
    if layer is not None:
        settings = replace(settings, station_ids=list(job.stations(layer, located=False).ids))
    try:
        imported = import_fares(read, settings, job.progress.part(0, 0.95))
    except TooManyUnmatched as error:
        # The table is the way out of this error, so it alone is written.
        job.outputs.layer("UNMATCHED", error.table)
        job.outputs.commit()
        raise

    def report() -> Report:
        from ..core.report.fares import fare_report

        return fare_report(importer.displayName(), imported, settings, job.progress.warnings)

    counts = imported.ridership
    ridership = counts.reset_index() if layer is None else layer.with_columns(counts)
    job.outputs.layer("OUTPUT", imported.flows)
    job.outputs.layer("RIDERSHIP", ridership, ridership_style(counts))
    job.outputs.layer("UNMATCHED", imported.unmatched)
    job.outputs.report(report)
    job.outputs.value("ROWS_READ", imported.rows_read)
    for name, trips in [("TRIPS_FOUND", imported.trips_found), ("TRIPS_KEPT", imported.trips_kept)]:
        job.outputs.value(name, int(trips) if trips.is_integer() else trips)


def _settings(job: Job, roles: Sequence[str]) -> Settings:
    days = DayChoice(
        kind=job.choice("DAYS"),
        excluded=parse_dates(job.text("EXCLUDE_DATES")),
        count=job.optional_number("DAY_COUNT"),
        start_minute=parse_clock(job.text("DAY_START") or DEFAULT_DAY_START, "DAY_START"),
        weekend=parse_weekend(job.text("WEEKEND") or DEFAULT_WEEKEND),
        least_share=job.number("MIN_DAY_SHARE"),
    )
    return Settings(
        path=job.text("INPUT"),
        columns={role: job.text(role) for role in roles},
        encoding=job.text("ENCODING"),
        sheet=job.text("SHEET"),
        filter=job.text("FILTER"),
        time_format=job.text("TIME_FORMAT"),
        time_zone=job.text("TIME_ZONE"),
        periods=parse_periods(job.text("PERIODS")),
        days=days,
        cleaning=_cleaning(job, exit_times="COUNT" not in roles),
        aliases=job.optional_layer("ALIASES", geometry=False),
        most_unmatched=job.number("MAX_UNMATCHED"),
    )


def _cleaning(job: Job, exit_times: bool) -> Cleaning:
    """The preset, with each rule that the user has set."""
    switches = ["SAME_STATION", *["NO_EXIT_TIME", "REVERSED", "TWO_DATES"] * exit_times]
    rules: dict[str, Any] = {
        name.lower(): job.choice(name) == "drop"
        for name in switches
        if job.choice(name) != "preset"
    }
    if exit_times and job.given("MAX_MINUTES"):
        rules["longest_minutes"] = job.number("MAX_MINUTES")
    if job.text("EARLIEST"):
        rules["earliest_minute"] = parse_clock(job.text("EARLIEST"), "EARLIEST")
    return replace(PRESETS[job.choice("CLEANING")], **rules)

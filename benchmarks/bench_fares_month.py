"""Singapore's month as 74 million trips, and as their taps, must give back its flows exactly."""

import tempfile
from pathlib import Path

import duckdb
import pandas as pd

from .measuring import Row, measure_algorithm, reference_file

# The file's hour 0 is the end of the service day. Each card makes one trip on each of many days.
EXPAND = """
CREATE VIEW trips AS
SELECT (first + n) // len(days) * 2 + is_weekday::INT + 100000000 AS card_id, origin, destination,
    days[1 + (first + n) % len(days)] + to_hours(hour + 24 * (hour < 3)::INT)
        + to_seconds((hash(first + n) % 3600)::INT) AS entry_time,
    entry_time + to_seconds((120 + hash(first, n) % 3000)::INT) AS exit_time
FROM (SELECT *, unnest(range(trips)) AS n FROM counts)
JOIN (SELECT is_weekday, list(day ORDER BY day) AS days FROM calendar GROUP BY 1) USING (is_weekday)
"""
TO_TAPS = """
CREATE VIEW taps AS
SELECT card_id, destination AS station, exit_time AS time, 'out' AS direction FROM trips
UNION ALL SELECT card_id, origin, entry_time, 'in' FROM trips
"""
HOLIDAYS = ["2020-01-01", "2020-01-27"]


def run() -> list[Row]:
    month = reference_file("singapore/origin_destination_train_202001.csv.xz")
    layers = reference_file("singapore/singapore.gpkg")
    stations = {
        "STATIONS": f"{layers}|layername=stations",
        "ALIASES": f"{layers}|layername=station_codes",
    }
    rows = []
    with tempfile.TemporaryDirectory() as name, duckdb.connect() as maker:
        counted, expanded = Path(name) / "counted.csv", Path(name) / "expanded.csv"
        choice = {"FILTER": "DAY_TYPE=WEEKDAY", "DAY_COUNT": 21}
        measure_algorithm(
            "ridershed:importflows", INPUT=month, OUTPUT=counted, **choice, **stations
        )
        _define_views(maker, month)
        for kind in ("trips", "taps"):
            source = Path(name) / f"{kind}.csv"
            maker.table(kind).write_csv(str(source))
            done = measure_algorithm(
                f"ridershed:import{kind}",
                INPUT=source,
                OUTPUT=expanded,
                EXCLUDE_DATES=", ".join(HOLIDAYS),
                **stations,
            )
            rows.append(
                {
                    "input": kind,
                    "rows": done.results["ROWS_READ"],
                    "trips found": done.results["TRIPS_FOUND"],
                    "seconds": done.seconds,
                    "GB": done.peak_gb,
                    "same flows": expanded.read_bytes() == counted.read_bytes(),
                }
            )
            source.unlink()
    return rows


def _define_views(maker: duckdb.DuckDBPyConnection, month: Path) -> None:
    names = ["month", "day_type", "hour", "mode", "origin", "destination", "trips"]
    counts = pd.read_csv(month, header=0, names=names)
    counts["is_weekday"] = counts["day_type"] == "WEEKDAY"
    counts["first"] = counts.groupby("is_weekday")["trips"].cumsum() - counts["trips"]
    days = pd.date_range("2020-01-01", "2020-01-31")
    is_weekday = (days.dayofweek < 5) & ~days.isin(pd.to_datetime(HOLIDAYS))
    maker.register("counts", counts)
    maker.register("calendar", pd.DataFrame({"day": days, "is_weekday": is_weekday}))
    maker.execute("SET enable_progress_bar = false")
    maker.execute(EXPAND)
    maker.execute(TO_TAPS)

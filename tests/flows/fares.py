"""A small set of trips with known flows, to be written in many ways."""

import csv
import io
from datetime import datetime, timedelta

import pandas as pd

from ridershed.tests.support import Log, frame, run

HEADER = ["origin", "destination", "entry_time", "exit_time"]
# Wednesday and Thursday. Each day: two morning trips, one at noon, one in the evening, and one
# after midnight that belongs to the day before.
PATTERN = [("A", "B", 7.5), ("A", "B", 8.75), ("B", "C", 12.25), ("B", "A", 17), ("C", "A", 24.05)]
TRIPS = [
    (origin, destination, entry, entry + timedelta(minutes=20))
    for day in (15, 16)
    for origin, destination, hours in PATTERN
    for entry in [datetime(2020, 7, day) + timedelta(hours=hours)]
]
FLOWS = {
    ("A", "B"): [1, 0, 0, 2],
    ("B", "A"): [0, 0, 0.5, 1],
    ("B", "C"): [0, 0.5, 0, 1],
    ("C", "A"): [0, 0, 0, 1],
}


def text_of(rows, delimiter=",", ending="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=ending).writerows(rows)
    return text.getvalue()


def write(folder, rows, name="fares.csv", delimiter=",", encoding="utf-8"):
    path = folder / name
    path.write_bytes((rows if isinstance(rows, str) else text_of(rows, delimiter)).encode(encoding))
    return path


class Run:
    """An importer's outputs in forms that are easy to compare."""

    def __init__(self, algorithm, path, **parameters):
        log = Log()
        self.results = run(algorithm, log, INPUT=path, **parameters)
        self.log = log.text
        self.table = frame(self.results["OUTPUT"]).drop(columns="fid", errors="ignore")
        self.counts = [self.results[name] for name in ("ROWS_READ", "TRIPS_FOUND", "TRIPS_KEPT")]

    @property
    def flows(self):
        return {
            (origin, destination): [None if pd.isna(value) else value for value in values]
            for origin, destination, *values in self.table.itertuples(index=False)
        }

    @property
    def ridership(self):
        table = frame(self.results["RIDERSHIP"])
        return table.set_index("station" if "station" in table else "name")

"""Import 10 million trips, and pair their 20 million taps, against pandas with the same rules."""

import sys
import tempfile
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd

from .measuring import Row, measure_algorithm, measure_command, start_up_seconds

TRIPS = 10_000_000
RIVAL = Path(__file__).with_name("fares_in_pandas.py")

# Four weeks at 200 stations, with peaks, and one trip in fifty unfinished, reversed or too long.
# The taps of a card lie far apart in the file.
MAKE_TRIPS = """
CREATE VIEW trips AS
SELECT 3000000000 + i // 14 AS card_id,
    'Station ' || floor(200 * (hash(i, 1) % 10000 / 10000) ** 1.5)::INT AS origin,
    CASE WHEN dirt > 0 THEN 'Station ' || hash(i, 2) % 200 ELSE '-' END AS destination,
    TIMESTAMP '2020-07-06' + to_days((i % 14 * 2 + hash(i, 3) % 2)::INT) + to_seconds(
        [21600 + hash(i, 4) % 66000, 25200 + hash(i, 4) % 7200, 61200 + hash(i, 4) % 7200]
        [1 + (hash(i, 5) % 3)::INT]::INT) AS entry_time,
    entry_time + to_seconds(
        CASE dirt WHEN 1 THEN -300 WHEN 2 THEN 14000 ELSE 180 + hash(i, 6) % 3600 END::INT
    ) AS exit_time
FROM (SELECT n * 7368787 % {trips} AS i, hash(n) % 150 AS dirt FROM range({trips}) numbers(n))
"""
MAKE_TAPS = """
CREATE VIEW taps AS
SELECT card_id, origin AS station, entry_time AS time, 'in' AS direction FROM trips
UNION ALL SELECT card_id, destination, exit_time, 'out' FROM trips WHERE destination <> '-'
"""


def run(trips: int = TRIPS) -> list[Row]:
    start_up = start_up_seconds()
    rows = []
    with tempfile.TemporaryDirectory() as name, duckdb.connect() as maker:
        maker.execute("SET enable_progress_bar = false")
        maker.execute(MAKE_TRIPS.format(trips=trips))
        maker.execute(MAKE_TAPS)
        for kind in ("trips", "taps"):
            source, ours, theirs = (Path(name) / f"{stem}.csv" for stem in (kind, "ours", "theirs"))
            maker.table(kind).write_csv(str(source))
            own = measure_algorithm(
                f"ridershed:import{kind}",
                INPUT=source,
                OUTPUT=ours,
                RIDERSHIP=ours.with_suffix(".ridership.csv"),
            )
            rival = measure_command(sys.executable, "-P", RIVAL, kind, source, theirs)
            rows.append(
                {
                    "input": kind,
                    "rows": own.results["ROWS_READ"],
                    "seconds": own.seconds - start_up,
                    "pandas seconds": rival.seconds,
                    "times faster": rival.seconds / (own.seconds - start_up),
                    "GB": own.peak_gb,
                    "pandas GB": rival.peak_gb,
                    "same results": all(
                        _agree(ours.with_suffix(suffix), theirs.with_suffix(suffix))
                        for suffix in (".csv", ".ridership.csv")
                    ),
                }
            )
            source.unlink()
    return rows


def _agree(ours: Path, theirs: Path) -> bool:
    expected = pd.read_csv(theirs)
    keys = list(expected.select_dtypes(exclude="number"))
    expected = expected.set_index(keys).sort_index()
    found = pd.read_csv(ours).set_index(keys).sort_index()[expected.columns]
    return found.index.equals(expected.index) and np.allclose(found, expected, rtol=1e-12)

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from ...core.language import tr
from .. import importers, parameters
from ..algorithm import Algorithm, Definition

if TYPE_CHECKING:
    from ..job import Job


class ImportFlows(Algorithm):
    group_id = "flows"

    def displayName(self) -> str:
        return tr("Import counted flows")

    def manual(self) -> list[str]:
        return [
            tr(
                "Turns a table of trips that are already counted by origin and destination into "
                "mean flows between stations and each station's ridership."
            ),
            importers.averaging_manual(),
            tr(
                "A period may not cut through one of the file's time bins. A file with no time "
                "of day gives only all_day, and one without dates needs its number of days."
            ),
        ]

    def definitions(self) -> list[Definition]:
        layout = parameters.choice(
            "LAYOUT",
            tr("Layout"),
            tr(
                "'long' has one count in each row, 'wide' a column for each hour or period, and "
                "'matrix' a row and a column for each station."
            ),
            ["long", "wide", "matrix"],
        )
        matrix_rows = parameters.choice(
            "MATRIX_ROWS",
            tr("A matrix's rows are"),
            tr("'auto' takes them for origins, unless the label above them says they are exits."),
            ["origins", "destinations", "auto"],
        )
        matrix_rows.setDefaultValue("auto")
        decimal_mark = parameters.choice(
            "DECIMAL_MARK",
            tr("Decimal mark"),
            tr("Needed only where a count such as 1.427 could be read in two ways."),
            ["auto", "point", "comma"],
        )
        own = [
            layout,
            *importers.pair_columns(),
            importers.column("COUNT", tr("Count column"), tr("The trips, in the long layout.")),
            importers.column(
                "HOUR", tr("Hour column"), tr("The time bin, such as 7, 07:15 or 07:00-08:00.")
            ),
            importers.date_column(),
            matrix_rows,
            parameters.advanced(decimal_mark),
        ]
        return importers.definitions(own, exit_times=False)

    def execute(self, job: Job) -> None:
        from ...core.flows.counts import read_long
        from ...core.flows.matrix import read_matrix
        from ...core.flows.wide import read_wide
        from ..importing import run_import

        mark = job.choice("DECIMAL_MARK")
        read = {
            "long": partial(read_long, mark=mark),
            "wide": partial(read_wide, mark=mark),
            "matrix": partial(read_matrix, mark=mark, rows_are=job.choice("MATRIX_ROWS")),
        }[job.choice("LAYOUT")]
        run_import(job, read, self)

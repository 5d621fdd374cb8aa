from __future__ import annotations

from typing import TYPE_CHECKING

from ...core.language import tr
from .. import importers, parameters
from ..algorithm import Algorithm, Definition

if TYPE_CHECKING:
    from ..job import Job


class ImportTrips(Algorithm):
    group_id = "flows"

    def displayName(self) -> str:
        return tr("Import trips")

    def manual(self) -> list[str]:
        return [
            tr(
                "Turns fare records with one row for each trip into mean flows between stations "
                "and each station's ridership."
            ),
            importers.averaging_manual(),
        ]

    def definitions(self) -> list[Definition]:
        exit_date = importers.column(
            "EXIT_DATE", tr("Exit date column"), tr("The date of exit, if it has its own column.")
        )
        return importers.definitions(
            [
                *importers.pair_columns(),
                importers.column("ENTRY_TIME", tr("Entry time column"), tr("When the trip began.")),
                importers.column(
                    "EXIT_TIME", tr("Exit time column"), tr("When the trip ended, if recorded.")
                ),
                importers.date_column(),
                parameters.advanced(exit_date),
            ]
        )

    def execute(self, job: Job) -> None:
        from ...core.flows.trips import read_trips
        from ..importing import run_import

        run_import(job, read_trips, self)

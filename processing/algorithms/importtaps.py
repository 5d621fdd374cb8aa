from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from ...core.language import tr
from .. import importers, parameters
from ..algorithm import Algorithm, Definition

if TYPE_CHECKING:
    from ..job import Job


class ImportTaps(Algorithm):
    group_id = "flows"

    def displayName(self) -> str:
        return tr("Import taps")

    def manual(self) -> list[str]:
        return [
            tr(
                "Turns fare records with one row for each tap at a gate into mean flows between "
                "stations and each station's ridership."
            ),
            tr(
                "A trip is an entry directly followed by the same card's exit. Taps may come in "
                "any order and in many files. Duplicates and taps with no partner are counted "
                "and left out. Card ids reach no output."
            ),
            importers.averaging_manual(),
        ]

    def definitions(self) -> list[Definition]:
        values_help = tr(
            "The values of the direction column, separated by commas. If only entries or only "
            "exits are given, any other value is the opposite. If neither is, usual words such "
            "as 'in' and 'out' are sought."
        )
        return importers.definitions(
            [
                importers.column("CARD", tr("Card column"), tr("The card or ticket.")),
                importers.column("STATION", tr("Station column"), tr("Where the tap was made.")),
                importers.column("TIME", tr("Time column"), tr("When the tap was made.")),
                importers.date_column(),
                importers.column(
                    "DIRECTION", tr("Direction column"), tr("What tells an entry from an exit.")
                ),
                parameters.text("ENTRY_VALUES", tr("Values that mark an entry"), values_help),
                parameters.text("EXIT_VALUES", tr("Values that mark an exit"), values_help),
            ]
        )

    def execute(self, job: Job) -> None:
        from ...core.flows.taps import read_taps
        from ..importing import run_import

        read = partial(
            read_taps, entry_values=job.text("ENTRY_VALUES"), exit_values=job.text("EXIT_VALUES")
        )
        run_import(job, read, self)

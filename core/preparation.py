"""The `prepared_with` column: how the stations' variables were measured.

It holds one JSON object, the same in every row. `catchment` describes the areas, and `variables`
maps each measured column to the settings that give it its meaning:

    {"catchment": {"radius": 800, "method": "circle", "exclusive": false},
     "variables": {"poi_office": {"scheme": "osm_shenzhen", "unit": "per km²",
                                  "statistic": "count", "kind": "density"}}}

A variable's `kind` is `total` if it adds up over an area, `density` if it is such a total divided
by `area_km2`, and otherwise `other`. Nothing here is translated, and nothing names a file or layer.

A model stores it, and refuses a layer whose settings differ for a variable that it uses.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from .errors import RidershedError
from .language import tr
from .tables import Table

COLUMN = "prepared_with"


@dataclass(frozen=True)
class Preparation:
    catchment: dict[str, Any] = field(default_factory=dict)
    variables: dict[str, dict[str, Any]] = field(default_factory=dict)

    @classmethod
    def of(cls, table: Table) -> Preparation:
        """What the table records; nothing, if the user prepared it by other means."""
        texts = set(table.texts(COLUMN)) - {None} if table.find(COLUMN) else set()
        if len(texts) > 1:
            raise RidershedError(
                tr(
                    "The stations of {layer} were prepared with different settings (see field "
                    "'prepared_with'). Prepare them all in one run.",
                    layer=table.name,
                )
            )
        try:
            return cls.parse(texts.pop()) if texts else cls()
        except (ValueError, TypeError, KeyError) as error:
            raise RidershedError(
                tr(
                    "Field 'prepared_with' of {layer} was edited or cut short. "
                    "Delete the field and prepare the layer again.",
                    layer=table.name,
                )
            ) from error

    @classmethod
    def parse(cls, text: str) -> Preparation:
        stored = json.loads(text)
        variables = {name: dict(settings) for name, settings in dict(stored["variables"]).items()}
        return cls(dict(stored["catchment"]), variables)

    def with_variables(self, variables: Mapping[str, dict[str, Any]]) -> Preparation:
        return replace(self, variables={**self.variables, **variables})

    def without(self, columns: Iterable[str]) -> Preparation:
        gone = {name.casefold() for name in columns}
        kept = {name: how for name, how in self.variables.items() if name.casefold() not in gone}
        return replace(self, variables=kept)

    def require_same_in(self, table: Table, columns: Iterable[str]) -> None:
        """Refuse a table whose record shows that these columns mean something else in it."""
        other = Preparation.of(table)
        compared = [("catchment", self.catchment, other.catchment)]
        compared += [(c, self.variables.get(c, {}), other.variables.get(c, {})) for c in columns]
        for subject, expected, found in compared:
            if expected and found and expected != found:
                # A setting that both have says more than one that follows from it.
                keys = [*sorted(expected.keys() & found.keys()), *expected, *found]
                key = next(key for key in keys if expected.get(key) != found.get(key))
                raise RidershedError(
                    tr(
                        "{layer} was prepared differently from the model: for '{subject}', "
                        "{setting} is {found}, but the model's is {expected}. Prepare it with the "
                        "model's settings.",
                        layer=table.name,
                        subject=subject,
                        setting=key,
                        found=found.get(key),
                        expected=expected.get(key),
                    )
                )

    def text(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False, sort_keys=True, separators=(",", ":"))

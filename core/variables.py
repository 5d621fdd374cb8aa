"""Which fields of a station layer may explain its ridership."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from .errors import RidershedError, listing
from .language import tr
from .progress import Progress
from .tables import Table

MOST_VARIABLES = 200
POI_SHARE = "exclusive_share_of_pois"
"""The share of a catchment's POIs that no other station is nearer to. Only the recommended
recipe adds it by itself."""

ID_OR_COORDINATE = re.compile(
    r"(.*_)?(id|fid|gid|oid|uid|objectid|code|key|lon|lng|long|longitude?|lat|latitude|x|y"
    r"|easting|northing)|[xy]_?coord.*|longitud|areakey|shape_(area|leng.*)|z|编号|经度|纬度"
)
RIDERSHIP = re.compile(
    r".+_(in|out)|(am|pm|midday|all_day)_total|(.*_)?(ridership|boardings|alightings|entries)"
)
MODEL_OUTPUT = re.compile(
    r"(b|se|t|sig|vif|effect|local)_.+"
    r"|(.*_)?(predicted|fitted|held_out|residual|gravity|fold|influence|cooks_d|typical)"
    rf"|{POI_SHARE}|is_new|.+_(change|no_build|low80|high80|low95|high95)"
)


def is_ridership(name: str, fields: Iterable[str]) -> bool:
    """Whether a field counts passengers. `jobs_total` does not; `late_total` by `late_in` does."""
    name = name.casefold()
    period = name.removesuffix("_total")
    siblings = {f"{period}_in", f"{period}_out"} & {field.casefold() for field in fields}
    return bool(RIDERSHIP.fullmatch(name) or (period != name and siblings))


def choose_variables(
    table: Table,
    requested: Sequence[str],
    progress: Progress,
    targets: Sequence[str] = (),
    id_field: str = "",
) -> pd.DataFrame:
    """The explanatory variables as floats: those requested, or else all that cannot leak."""
    target_fields = {table.find(target) for target in targets}
    names = list(dict.fromkeys(table.field(name) for name in requested))
    if own := target_fields.intersection(names):
        raise RidershedError(
            tr(
                "'{field}' is a target, so it cannot also explain one. "
                "Remove it from the variables.",
                field=own.pop(),
            )
        )
    if not requested:
        names = _safe_fields(table, {id_field, *target_fields}, progress)
    values = pd.DataFrame({name: table.numbers(name) for name in names}, index=table.rows.index)

    flat = [name for name in names if not _varies(values[name].to_numpy())]
    if flat and requested:
        raise RidershedError(
            tr(
                "These variables of {layer} are empty or constant, so they can explain nothing: "
                "{fields}. Fill them in or remove them from the variables.",
                layer=table.name,
                fields=listing(flat),
            )
        )
    if flat:
        # Equal circles always have equal areas, which is no fault of the data.
        say = progress.info if flat == ["area_km2"] else progress.warn
        say(tr("Left out as empty or constant: {fields}.", fields=listing(flat, 30)))
    values = values.drop(columns=flat)
    _require_sensible_count(values.shape[1], table.name)
    progress.info(tr("Variables: {fields}.", fields=", ".join(values.columns)))
    return values


def _safe_fields(table: Table, taken: set[str | None], progress: Progress) -> list[str]:
    fields = list(table.rows.columns)
    numeric = [name for name in fields if pd.api.types.is_numeric_dtype(table.rows[name])]
    # A CSV file has text fields only.
    numeric = numeric or [name for name in fields if _holds_numbers(table, name)]
    unsafe = [
        name
        for name in numeric
        if name in taken
        or is_ridership(name, fields)
        or ID_OR_COORDINATE.fullmatch(name.casefold())
        or MODEL_OUTPUT.fullmatch(name.casefold())
    ]
    if unsafe:
        progress.info(
            tr(
                "Not used, being ids, coordinates, ridership or model outputs: {fields}.",
                fields=listing(unsafe, 40),
            )
        )
    return [name for name in numeric if name not in unsafe]


def _holds_numbers(table: Table, field: str) -> bool:
    texts = [text for text in table.texts(field) if text]
    return sum(bool(re.fullmatch(r"[-+]?\d[\d\s.,eE+-]*", text)) for text in texts) > len(texts) / 2


def _varies(values: np.ndarray) -> bool:
    known = values[~np.isnan(values)]
    # Equal circles differ in area by rounding alone.
    return len(known) > 0 and np.ptp(known) > 1e-6 * np.abs(known).max()


def _require_sensible_count(count: int, layer: str) -> None:
    if not count:
        raise RidershedError(
            tr(
                "{layer} has no numeric field that could explain ridership. "
                "Measure the built environment first, or choose the variables.",
                layer=layer,
            )
        )
    if count > MOST_VARIABLES:
        raise RidershedError(
            tr(
                "{count} variables are more than the limit of {limit}. Choose fewer, or group "
                "the POI categories with a class scheme.",
                count=count,
                limit=MOST_VARIABLES,
            )
        )

"""Sort POIs into classes: by their own categories, a ready-made scheme or the user's table."""

from __future__ import annotations

import hashlib
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..errors import RidershedError, listing
from ..language import tr
from ..progress import Progress
from ..tables import Table, as_texts
from ..variables import MOST_VARIABLES
from . import fields, schemes

NO_CATEGORY = ("", "[]", "null", "nan", "n/a", "#n/a", "-")


@dataclass(frozen=True)
class Classification:
    classes: list[str]
    codes: np.ndarray
    """The position of each POI's class, or -1."""
    settings: dict[str, Any]
    unclassified: pd.DataFrame
    """Each `category` that has no class, with its `count`, the commonest first."""


def classify(
    pois: Table, field: str, scheme: str, own_table: Table | None, progress: Progress
) -> Classification:
    if (scheme == "table") != (own_table is not None) and scheme != "values":
        raise RidershedError(
            tr("Your own POI classes need both POI_SCHEME 'table' and a table in POI_TABLE.")
        )
    codes, categories = _categories(pois, field, scheme, progress)
    settings = {"scheme": scheme}
    class_of: Callable[[str], str | None]
    if own_table is not None:
        rules = _own_rules(own_table, categories)
        classes = sorted(set(rules.values()))
        digest = hashlib.sha256(json.dumps(sorted(rules.items())).encode()).hexdigest()
        settings = {"scheme": "table", "table_checksum": digest[:8]}
        class_of = schemes.by_rules(rules)
    elif scheme == "values":
        names = _column_names([category for category in categories if category])
        classes, class_of = sorted(set(names.values())), names.get
    else:
        classes, class_of = schemes.ready_made(scheme)
    _require_few(classes, pois.name)

    position = {name: at for at, name in enumerate(classes)}
    found = [class_of(category) if category else None for category in categories]
    positions = np.array([position.get(name or "", -1) for name in found], dtype=int)
    counts = pd.Series(np.bincount(codes, minlength=len(categories)), categories)
    left = counts[(positions < 0) & (counts > 0)].groupby(level=0).sum()
    left = left.sort_values(ascending=False, kind="stable")
    _report_unclassified(pois, left, progress)
    unclassified = left.rename_axis("category").reset_index(name="count")
    return Classification(classes, positions[codes], settings, unclassified)


def _categories(
    pois: Table, field: str, scheme: str, progress: Progress
) -> tuple[np.ndarray, list[str]]:
    """The distinct categories, with "" for none, and the position of each POI's among them."""
    is_osm = scheme.startswith("osm_")
    keys = [key for key in fields.OSM_KEYS if pois.find(key)] if is_osm and not field else []
    if keys and not (pois.find("fclass") or pois.find("category")):
        progress.info(tr("{layer}: using field '{field}'.", layer=pois.name, field=", ".join(keys)))
        column = schemes.osm_tags({key: pois.texts(key) for key in keys})
    else:
        field = fields.require(pois, field, fields.CATEGORY, "POI_CATEGORY", progress)
        column = pois.rows[field]
        if is_osm and field.casefold() in fields.OSM_KEYS:
            column = schemes.osm_tags({field.casefold(): pois.texts(field)})
    codes, distinct = pd.factorize(column)
    texts = [text or "" for text in as_texts(pd.Series(distinct))]
    _require_readable(texts, pois.name)
    return codes + 1, ["", *("" if text.casefold() in NO_CATEGORY else text for text in texts)]


def _column_names(values: Sequence[str]) -> dict[str, str]:
    """A field name for each value. Spellings that differ only in case or spacing share one."""
    spelling = {
        value: re.sub(r"[\s_]+", "_", unicodedata.normalize("NFKC", value).casefold())
        for value in values
    }
    names: dict[str, str] = {}
    taken: Counter[str] = Counter()
    for spelt in sorted(set(spelling.values()), key=lambda text: (len(text), text)):
        kept = (letter if unicodedata.category(letter)[0] in "LMN" else " " for letter in spelt)
        name = "_".join("".join(kept).split()) or "other"
        taken[name] += 1
        names[spelt] = name if taken[name] == 1 else f"{name}__{taken[name]}"
    return {value: names[spelt] for value, spelt in spelling.items()}


def _table_rows(table: Table, categories: list[str]) -> list[tuple[str, str]]:
    """Category and class from the first two fields in use, whatever stands in the first row."""
    used = [name for name in table.rows if name.casefold() != "fid" and table.texts(name).any()]
    if table.find("category") and table.find("class"):
        used = [table.field("category"), table.field("class")]
    if len(used) < 2:
        return []
    pairs = zip(*map(table.texts, used[:2]), strict=True)
    rows = [(schemes.plain(category), name) for category, name in pairs if category and name]
    _require_readable([text for row in rows for text in row], table.name)
    levels = {level for one in categories for level in re.split("[;|]", schemes.plain(one))}
    levels.update(map(schemes.plain, categories))
    if schemes.plain(used[0]) in levels:
        # The table has no header, and its first row was taken for one.
        return [(schemes.plain(used[0]), used[1]), *rows]
    # Below a title, the header arrives as a row.
    return [row for row in rows if row[0] in levels or row[0] not in fields.CATEGORY]


def _require_readable(texts: list[str], layer: str) -> None:
    if any("\N{REPLACEMENT CHARACTER}" in text for text in texts):
        raise RidershedError(
            tr(
                "The text of {layer} is garbled. Set its encoding, such as GBK, under Source in "
                "the layer's properties, or save it as UTF-8.",
                layer=layer,
            )
        )


def _own_rules(table: Table, categories: list[str]) -> dict[str, str]:
    """The class of each category in the user's table."""
    rows = _table_rows(table, categories)
    if not rows:
        raise RidershedError(
            tr(
                "{layer} must have a category in its first field and that category's class in "
                "its second, with no title above the header.",
                layer=table.name,
            )
        )
    names = _column_names([name for _, name in rows])
    rules = {category: names[name] for category, name in rows}
    if torn := {category for category, name in rows if rules[category] != names[name]}:
        raise RidershedError(
            tr(
                "{layer} puts these categories in more than one class: {categories}. "
                "Keep one row for each.",
                layer=table.name,
                categories=listing(sorted(torn)),
            )
        )
    return rules


def _require_few(classes: list[str], layer: str) -> None:
    if len(classes) > MOST_VARIABLES:
        raise RidershedError(
            tr(
                "{layer} would have {count} classes, and the limit is {limit}. Group its "
                "categories with POI_SCHEME, or choose a broader category field.",
                layer=layer,
                count=len(classes),
                limit=MOST_VARIABLES,
            )
        )


def _report_unclassified(pois: Table, counts: pd.Series, progress: Progress) -> None:
    categories = listing(f"{name or 'NULL'} ({count})" for name, count in counts.items())
    if counts.sum() == len(pois):
        raise RidershedError(
            tr(
                "No POI of {layer} has a class in this scheme. Its categories are: {categories}. "
                "Choose the category field and the scheme that fit the layer's source.",
                layer=pois.name,
                categories=categories,
            )
        )
    if len(counts):
        progress.warn(
            tr(
                "{count} of {total} POIs stay unclassified and are not counted: {categories}.",
                count=counts.sum(),
                total=len(pois),
                categories=categories,
            )
        )

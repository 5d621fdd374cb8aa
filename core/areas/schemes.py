"""Ready-made POI classes.

A file in `categories/` gives the land use of each of a map provider's categories, and each paper's
classes are groups of those uses. The use `none` marks what is no activity, such as a gate.
"""

import json
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

CATEGORIES = Path(__file__).with_name("categories")
PAPERS = {
    "suzhou": {
        "residential": ("residential",),
        "commercial": ("commercial", "office"),
        "industrial": ("industrial",),
        "public_service": ("public_service", "government", "scenic"),
    },
    "shenzhen": {
        "commercial": ("commercial",),
        "scenic": ("scenic",),
        "public_service": ("public_service",),
        "office": ("office", "government", "industrial"),
        "residential": ("residential",),
        "transport": ("transport",),
    },
}
OSM_TAG = re.compile(r'([\w:]+)"?\s*(?:=>?|:)\s*"?([\w-]+)')

Classifier = Callable[[str], str | None]


def ready_made(scheme: str) -> tuple[list[str], Classifier]:
    """The classes of a scheme such as `amap_suzhou`, and what gives a category's class."""
    provider, paper = scheme.split("_")
    class_of_use = {use: name for name, uses in PAPERS[paper].items() for use in uses}
    listed = json.loads((CATEGORIES / f"{provider}.json").read_text("utf-8"))
    rules = {
        plain(category): class_of_use.get(use)
        for use, lines in listed.items()
        for line in lines
        for category in line.split(", ")
    }
    return list(PAPERS[paper]), by_rules(rules, _osm_keys if provider == "osm" else _path_keys)


def by_rules(
    rules: Mapping[str, str | None], keys: Callable[[str], Iterator[str]] | None = None
) -> Classifier:
    """Give a category the class of its most specific rule. Of `a|b`, the first with one wins."""

    def class_of(category: str) -> str | None:
        for one in [plain(category)] if plain(category) in rules else plain(category).split("|"):
            if name := next((rules[k] for k in (keys or _path_keys)(one) if k in rules), None):
                return name
        return None

    return class_of


def plain(category: str) -> str:
    """A category in one spelling, with the leading zero that spreadsheets drop from a code."""
    text = unicodedata.normalize("NFKC", category).casefold().strip()
    text = re.sub(r"\s*([;|])\s*", r"\1", text)
    return text.zfill(6) if re.fullmatch(r"\d{5}", text) else text


def osm_tags(columns: Mapping[str, np.ndarray]) -> pd.Series:
    """The tags of each feature as `key=value|key=value`, from one column for each key."""
    prefixes = ["" if key == "other_tags" else f"{key}=" for key in columns]
    tags = [
        "|".join(prefix + value for prefix, value in zip(prefixes, row, strict=True) if value)
        for row in zip(*columns.values(), strict=True)
    ]
    return pd.Series(tags, dtype=object)


def _path_keys(category: str) -> Iterator[str]:
    """`a;b;c` from the most specific level up, or a six-digit code and its two parents."""
    category = plain(category)
    if re.fullmatch(r"\d{6}", category):
        yield from (category, category[:4] + "00", category[:2] + "0000")
    levels = category.split(";")
    for depth in range(len(levels), 0, -1):
        yield ";".join(levels[:depth])
        yield levels[depth - 1]


def _osm_keys(category: str) -> Iterator[str]:
    tags = OSM_TAG.findall(category)
    for key, value in tags:
        yield from (f"{key}={value}", f"{key}=*")
        if key in ("amenity", "tourism", "leisure", "building", "landuse", "railway", "highway"):
            yield value
    if not tags:
        yield from category.replace(" ", "_").split(";")

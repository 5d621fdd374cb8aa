"""Plain sentences made from an explanation's numbers. They follow the held-out evidence."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from .. import labels
from ..boosting.design import Feature
from ..errors import listing
from ..explain.explanation import Explanation
from ..explain.interactions import shown_range
from ..language import tr
from .wording import effect_text, feature_title, percent, quantity, short

DRIVERS_A_TARGET = 2
MOST_THRESHOLDS = 5
CLEAR_LEAD = 1.25
STEADY_SHARE = 0.25
"""A low and a high value sum up a curve only if they span this share of its height."""


def leading_thresholds(explanation: Explanation) -> list[Any]:
    """The thresholds of the most important features, one for each variable and side."""
    ranked = explanation.thresholds.merge(explanation.importance, on=["target", "variable", "side"])
    ranked = ranked.sort_values("permutation", ascending=False, kind="stable")
    return list(ranked.drop_duplicates(["variable", "side"]).head(MOST_THRESHOLDS).itertuples())


def named_drivers(explanation: Explanation, target: str) -> list[Feature]:
    """The drivers that the findings name: the strongest, or for flows that of each end."""
    drivers = explanation.drivers(target)
    if not explanation.model.of_pairs:
        return drivers[:DRIVERS_A_TARGET]
    strongest = {feature.side: feature for feature in reversed(drivers)}
    return sorted(strongest.values(), key=drivers.index)


def driver_findings(explanation: Explanation, target: str) -> Iterator[str]:
    drivers = named_drivers(explanation, target)
    if not drivers:
        yield tr("No station variable has an effect that unseen stations confirm.")
    for feature in drivers:
        yield _contrast(explanation, target, feature)
    if explanation.model.of_pairs and drivers:
        yield _sides(explanation, target)


def _contrast(explanation: Explanation, target: str, feature: Feature) -> str:
    evidence, curve = explanation.evidence(target, feature), explanation.curve(target, feature)
    values = np.quantile(evidence, [0.1, 0.9], method="inverted_cdf")
    if values[0] == values[1]:
        values = np.array(shown_range(evidence))
    low, high = np.interp(values, curve["value"], curve["effect"])
    multiplicative = explanation.model.is_multiplicative(target)
    charted = curve.loc[curve["value"] <= shown_range(evidence)[1], "dependence"]
    rise = np.diff(np.interp(values, curve["value"], curve["dependence"]))[0]
    if abs(rise) <= STEADY_SHARE * np.ptp(charted):
        return tr(
            "{variable}: it matters, but not steadily. Its curve turns, or moves at unusual values "
            "only.",
            variable=feature_title(feature),
        )
    return tr(
        "{variable}: a rise from {low} to {high} goes with {effect}.",
        variable=feature_title(feature),
        effect=effect_text(high / low if multiplicative else high - low, multiplicative, target),
        high=quantity(values[1], feature.variable),
        low=short(values[0]),
    )


def _sides(explanation: Explanation, target: str) -> str:
    own = explanation.importance[explanation.importance["target"] == target]
    shares = own.groupby("side")["permutation"].sum() / 100
    if shares["origin"] > CLEAR_LEAD * shares["destination"]:
        text = tr("The origin matters more: {origin} of the importance, against {destination}.")
    elif shares["destination"] > CLEAR_LEAD * shares["origin"]:
        text = tr(
            "The destination matters more: {destination} of the importance, against {origin}."
        )
    else:
        text = tr("Both ends matter about equally: origin {origin}, destination {destination}.")
    return text.format(origin=percent(shares["origin"]), destination=percent(shares["destination"]))


def thresholds_with_sentences(explanation: Explanation) -> pd.DataFrame:
    sentences = [threshold_sentence(row) for row in explanation.thresholds.itertuples()]
    return explanation.thresholds.assign(sentence=pd.Series(sentences, dtype=object))


def threshold_sentence(found: Any) -> str:
    """A row of the thresholds table, in words."""
    shapes = {
        ("jumps", True): tr("trips step up at about {value}"),
        ("jumps", False): tr("trips step down at about {value}"),
        ("starts", True): tr("trips start to rise at about {value}"),
        ("starts", False): tr("trips start to fall at about {value}"),
        ("saturates", True): tr("trips rise up to about {value}, then level off"),
        ("saturates", False): tr("trips fall up to about {value}, then level off"),
        ("turns", True): tr("trips peak at about {value}"),
        ("turns", False): tr("trips are lowest at about {value}"),
    }
    return tr(
        "{variable} ({target}): {shape} (90% interval {low} to {high}). {below} stations lie "
        "below that and {above} above; being above goes with {effect}.",
        variable=feature_title(Feature(found.variable, found.side)),
        target=labels.title(found.target),
        shape=shapes[found.kind, bool(found.rising)].format(
            value=quantity(found.threshold, found.variable)
        ),
        low=short(found.low),
        high=short(found.high),
        below=found.stations_below,
        above=found.stations_above,
        effect=effect_text(found.difference, found.scale == "multiplier", found.target),
    )


def journey_finding(explanation: Explanation) -> Iterator[str]:
    journeys = explanation.importance[explanation.importance["side"] == "pair"]
    if len(journeys):
        yield tr(
            "The journey itself (its time, distance and transfers) accounts for {share} of the "
            "differences between predicted flows. The findings below are about the two ends.",
            share=percent(journeys.groupby("target")["shap"].sum().mean() / 100),
        )


def unconfirmed_finding(explanation: Explanation) -> Iterator[str]:
    own = explanation.importance[explanation.importance["side"] != "pair"]
    confirmed = own.groupby("variable", sort=False)["confirmed"].any()
    if not confirmed.all():
        yield tr(
            "These showed no clear effect of their own on unseen stations: {variables}.",
            variables=listing(map(labels.title, confirmed.index[~confirmed]), 12),
        )

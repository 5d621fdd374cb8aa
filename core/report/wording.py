"""Names and numbers of a model, as charts and sentences give them."""

import textwrap

from .. import labels
from ..boosting.design import Feature
from ..boosting.model import Model
from ..language import tr
from .document import cell_text, number


def side_title(side: str) -> str:
    return {
        "origin": tr("Origin"),
        "destination": tr("Destination"),
        "pair": tr("Journey"),
        "station": tr("Station"),
    }[side]


def feature_title(feature: Feature, with_unit: bool = False) -> str:
    name = labels.label(feature.variable) if with_unit else labels.title(feature.variable)
    if feature.side == "origin":
        return tr("{variable} at the origin", variable=name)
    if feature.side == "destination":
        return tr("{variable} at the destination", variable=name)
    return name


def model_title(name: str) -> str:
    return {"boosted": tr("Boosted trees"), "gravity": tr("Gravity model")}[name]


def validation_title(name: str) -> str:
    return {
        "fit": tr("Fit to the training data"),
        "random": tr("Random folds of pairs"),
        "new_station": tr("Unseen stations"),
    }[name]


def target_unit(target: str) -> str:
    return labels.unit(target) or tr("passengers")


def effect_label(model: Model, target: str) -> str:
    if model.is_multiplicative(target):
        return tr("Multiplier of typical trips")
    return tr("Effect ({unit})", unit=target_unit(target))


def short(value: float) -> str:
    """Three significant digits, with no trailing zeros."""
    return cell_text(float(f"{value:.3g}"))


def quantity(value: float, variable: str) -> str:
    return f"{short(value)} {labels.unit(variable)}".strip()


def multiplier(value: float) -> str:
    return f"×{value:.2f}".rstrip("0").rstrip(".") if value < 10 else f"×{value:,.0f}"


def effect_text(value: float, multiplicative: bool, target: str) -> str:
    """An effect that is already a multiplier, or a number of passengers."""
    if not multiplicative:
        text = tr("{amount} more {unit}") if value >= 0 else tr("{amount} fewer {unit}")
        return text.format(amount=short(abs(value)), unit=target_unit(target))
    if value >= 2:
        return tr("{factor} times the trips", factor=f"{value:.1f}")
    text = tr("{share} more trips") if value >= 1 else tr("{share} fewer trips")
    return text.format(share=percent(abs(value - 1)))


def signed(value: float) -> str:
    return f"+{number(value)}" if value > 0 else number(value)


def percent(share: float) -> str:
    return f"{share:.0%}".replace("-", "−")


def wrapped(text: str, width: int = 34) -> str:
    return textwrap.fill(text, width, max_lines=3, placeholder="…")


def rough(value: float) -> str:
    """A forecast, to three significant digits: more would claim a precision that it lacks."""
    return (
        number(float(f"{value:.3g}")) if abs(value) >= 100 else f"{round(value)}".replace("-", "−")
    )

"""Charts of how well a boosted model predicts."""

from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from .. import palette
from ..boosting.model import Model
from ..language import tr
from .axes import target_heading
from .theme import PAGE_WIDTH, chart, new_figure
from .wording import model_title, target_unit, validation_title, wrapped

COLUMNS = 3


def _panels(model: Model, height: float, width: float, shared: bool = False) -> tuple[Figure, list]:
    """One panel for each target, in rows of three, or stacked where the figure is narrow."""
    count = len(model.targets)
    columns = min(count, COLUMNS if width > PAGE_WIDTH / 1.5 else 1)
    rows = -(-count // columns)
    figure = new_figure(height * rows + 0.3, min(width, 3.2 * columns + 1.6))
    panels = list(
        figure.subplots(rows, columns, squeeze=False, sharex=shared, sharey=shared).ravel()
    )
    for spare in panels[count:]:
        spare.remove()
    for axes, target in zip(panels, model.targets, strict=False):
        target_heading(axes, model, target)
    return figure, panels[:count]


def headline_measure(model: Model) -> str:
    """D² where every target is a count, and otherwise R²."""
    return "d2" if model.scores["d2"].notna().all() else "r2"


@chart
def scores_chart(model: Model, width: float = PAGE_WIDTH) -> Figure:
    measure = headline_measure(model)
    validations = list(dict.fromkeys(model.scores["validation"]))
    figure, panels = _panels(model, 0.9 + 0.5 * len(validations), width, shared=True)
    for axes, target in zip(panels, model.targets, strict=True):
        own = model.scores[model.scores["target"] == target]
        for offset, name, colour in (
            (-0.19, "boosted", palette.BLUE),
            (0.19, "gravity", palette.FAINT),
        ):
            scores = own[own["model"] == name].set_index("validation")[measure]
            places = [validations.index(validation) + offset for validation in scores.index]
            bars = axes.barh(
                places, scores.clip(lower=0), 0.36, color=colour, label=model_title(name)
            )
            texts = [f"{score:.2f}".replace("-", "−") for score in scores]
            axes.bar_label(bars, texts, padding=3, fontsize=8)
        names = [wrapped(validation_title(validation), 16) for validation in validations]
        axes.set_yticks(range(len(validations)), names)
        axes.set(xlim=(0, 1.15), xticks=[0, 0.5, 1], ylim=(len(validations) - 0.5, -0.5))
        axes.set_xlabel(tr("Deviance explained (D²)") if measure == "d2" else "R²")
        axes.tick_params(axis="y", length=0)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


@chart
def held_out_chart(model: Model, width: float = PAGE_WIDTH) -> Figure:
    """Each station's total as predicted while it was held out, against what was observed."""
    figure, panels = _panels(model, 3.0, width)
    names = {"origin": tr("Entries"), "destination": tr("Exits"), "station": tr("Station")}
    for axes, (target, trained) in zip(panels, model.targets.items(), strict=True):
        totals = trained.held_out_totals.drop_duplicates(["side", "station"])
        values = totals[["observed", "predicted"]].to_numpy()
        for index, side in enumerate(model.design.sides):
            own = values[totals["side"] == index]
            axes.scatter(*own.T, 11, palette.SIDES[side], alpha=0.6, lw=0, label=names[side])
        low, high = values.min(), values.max()
        if low > 0:
            axes.set(xscale="log", yscale="log")
            low, high = max(low, high / 1e4) / 1.3, high * 1.3
            for axis in (axes.xaxis, axes.yaxis):
                axis.set_major_formatter("{x:,.10g}")
                axis.set_minor_locator(NullLocator())
                if high / low < 100:
                    axis.get_major_locator().set_params(subs=(1, 2, 5))  # type: ignore[call-arg]
        axes.plot([low, high], [low, high], color=palette.MUTED, lw=0.8, zorder=0)
        axes.set(xlim=(low, high), ylim=(low, high), box_aspect=1)
        axes.set_xlabel(tr("Observed ({unit})", unit=target_unit(target)))
        axes.set_ylabel(tr("Predicted while unseen"))
    if model.of_pairs:
        panels[0].legend(loc="upper left", handletextpad=0, borderaxespad=0)
    return figure

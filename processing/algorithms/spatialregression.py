from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from qgis.core import QgsProcessingOutputNumber

from ...core.language import tr
from .. import parameters, spatial_inputs
from ..algorithm import Algorithm, Definition

if TYPE_CHECKING:
    import pandas as pd

    from ...core.spatial.settings import Settings
    from ..job import Job
    from ..layers.layer import Layer


class SpatialRegression(Algorithm):
    group_id = "spatial"

    def displayName(self) -> str:
        return tr("Spatial regression (OLS, GWR, MGWR)")

    def manual(self) -> list[str]:
        return [
            tr(
                "Maps how the link between each variable and ridership changes across the city, "
                "and predicts ridership at new stations."
            ),
            tr(
                "OLS fits one coefficient for each variable. Geographically weighted regression "
                "(GWR) fits one at every station, from the stations within a bandwidth. "
                "Multiscale GWR (MGWR) gives each variable its own bandwidth: a small one means "
                "a local effect, and one that spans the network a city-wide effect."
            ),
            tr(
                "Each variable gets a coefficient (b_), standard error (se_), t-value (t_), local "
                "VIF (vif_), and sig_, which is 1 where the t-value is significant after "
                "correction for multiple testing. To switch between the maps, right-click the "
                "layer and open Styles. Stations with an empty value are named and left out."
            ),
        ]

    def definitions(self) -> list[Definition]:
        return [
            parameters.stations(),
            parameters.field(
                "TARGET", tr("Target"), tr("The field to explain, such as am_in."), optional=False
            ),
            parameters.variables(),
            parameters.choice(
                "METHOD",
                tr("Method"),
                tr("mgwr has a bandwidth for each variable, gwr one for all, and ols none."),
                ["mgwr", "gwr", "ols"],
            ),
            *spatial_inputs.kernel_definitions(),
            parameters.layer(
                "PREDICT_AT",
                tr("Predict at"),
                tr("New stations that have the same variables, measured in the same way."),
                (parameters.POINTS, parameters.POLYGONS),
                optional=True,
            ),
            *map(parameters.advanced, _fitting_options()),
            *map(parameters.advanced, _backfitting_options()),
            *map(parameters.advanced, _checking_options()),
            *spatial_inputs.weighting_definitions(),
            spatial_inputs.distance_definition(),
            parameters.advanced(parameters.station_id()),
            parameters.seed(),
            *_outputs(),
        ]

    def execute(self, job: Job) -> None:
        from ...core.preparation import Preparation
        from ...core.report.regression import regression_report
        from ...core.spatial.analysis import Checks, analyse
        from ...core.spatial.results import predictions
        from ..styles.coefficients import regression_styles
        from ..styles.symbols import sequential

        layer, new = job.layer("INPUT"), job.optional_layer("PREDICT_AT")
        sites = spatial_inputs.read_sites(job, layer, job.choice("DISTANCE"))
        checks = Checks(
            spatial_inputs.read_weighting(job),
            job.integer("PERMUTATIONS"),
            job.integer("SEED"),
            job.flag("SENSITIVITY"),
        )
        analysis = analyse(
            sites, job.text("TARGET"), job.names("VARIABLES"), _settings(job), checks, job.progress
        )
        styles = regression_styles(analysis)
        job.outputs.layer("OUTPUT", _with_results(layer, analysis.columns), styles)
        job.outputs.layer("SUMMARY", analysis.summary)
        if new is not None:
            Preparation.of(layer).require_same_in(new, analysis.regression.sample.variables)
            new_sites = spatial_inputs.read_sites(job, new, job.choice("DISTANCE"), fitted_on=layer)
            table = predictions(analysis.regression, new_sites, job.progress.without_bar())
            style = sequential("predicted", table["predicted"].to_numpy())
            job.outputs.layer("PREDICTIONS", _with_results(new, table), style)
        job.outputs.value("R2", analysis.regression.fit.r2)
        job.outputs.value("AICC", analysis.regression.fit.aicc)
        job.outputs.value("MORAN_I", analysis.moran.i)
        job.outputs.value("MORAN_P", analysis.moran.p)
        job.outputs.report(lambda: regression_report(analysis, job.progress.warnings))


def _settings(job: Job) -> Settings:
    from ...core.spatial.settings import Settings, parse_bandwidths

    return Settings(
        method=job.choice("METHOD"),
        kernel=job.choice("KERNEL"),
        adaptive=job.flag("ADAPTIVE"),
        bandwidths=parse_bandwidths(job.text("BANDWIDTH")),
        standardize=job.flag("STANDARDIZE"),
        criterion=job.choice("CRITERION"),
        search=job.choice("SEARCH"),
        min_bandwidth=job.optional_number("MIN_BANDWIDTH"),
        convergence=job.choice("CONVERGENCE"),
        tolerance=job.number("TOLERANCE"),
        max_iterations=job.integer("MAX_ITERATIONS"),
        start=job.choice("START"),
        alpha=job.number("ALPHA"),
    )


def _with_results(layer: Layer, columns: pd.DataFrame) -> Layer:
    from ...core.spatial.results import earlier_columns

    rows = layer.rows.drop(columns=earlier_columns(layer.rows.columns))
    return replace(layer, rows=rows).with_columns(columns)


def _fitting_options() -> list[Definition]:
    return [
        parameters.text(
            "BANDWIDTH",
            tr("Bandwidth"),
            tr(
                "If blank, it is searched. A number of stations if adaptive, or else a distance. "
                "MGWR also takes one for each term, the intercept first: 60;120;45."
            ),
        ),
        parameters.flag(
            "STANDARDIZE",
            tr("Standardise"),
            tr(
                "Scale the target and variables to mean 0 and standard deviation 1, so that "
                "coefficients and bandwidths can be compared. AICc is then on that scale too. "
                "Predictions and residuals are always in the target's own unit."
            ),
            True,
        ),
        parameters.choice(
            "CRITERION",
            tr("Criterion"),
            tr("What the bandwidth minimises: AICc, or the leave-one-out error (cv)."),
            ["aicc", "cv"],
        ),
        parameters.choice(
            "SEARCH",
            tr("Bandwidth search"),
            tr(
                "golden is the golden section of other GWR programs, which can stop in a local "
                "minimum. scan also looks across the whole range. all tries every number of "
                "stations, or distances 1% apart."
            ),
            ["scan", "golden", "all"],
        ),
        parameters.number(
            "MIN_BANDWIDTH",
            tr("Smallest bandwidth"),
            tr(
                "Where the search starts. If blank and adaptive, 40 stations plus two for each "
                "term fitted together, or half of a small network."
            ),
            None,
        ),
    ]


def _backfitting_options() -> list[Definition]:
    return [
        parameters.choice(
            "CONVERGENCE",
            tr("Score of change"),
            tr(
                "How MGWR measures an iteration's change: in the fitted terms (soc_f, the "
                "stricter) or in the residual sum of squares (soc_rss)."
            ),
            ["soc_f", "soc_rss"],
        ),
        parameters.number(
            "TOLERANCE",
            tr("Tolerance"),
            tr("MGWR's search ends when the score of change falls below this."),
            1e-5,
            minimum=1e-12,
            maximum=1,
        ),
        parameters.integer(
            "MAX_ITERATIONS",
            tr("Most iterations"),
            tr("If MGWR's search needs more, a warning names the variables."),
            200,
            1,
            10_000,
        ),
        parameters.choice(
            "START",
            tr("Starting values"),
            tr("The fit from which MGWR's search starts."),
            ["gwr", "ols", "mgwr"],
        ),
    ]


def _checking_options() -> list[Definition]:
    return [
        parameters.number(
            "ALPHA",
            tr("Significance level"),
            tr("Before the correction for multiple testing."),
            0.05,
            minimum=1e-6,
            maximum=0.5,
        ),
        parameters.integer(
            "PERMUTATIONS",
            tr("Monte Carlo shuffles"),
            tr(
                "Tests whether each coefficient varies in space more than by chance. 0 skips the "
                "test; 199 or 999 is usual. Each shuffle is one more fit."
            ),
            0,
            maximum=9999,
        ),
        parameters.flag(
            "SENSITIVITY",
            tr("Sensitivity table"),
            tr(
                "Add to the report the fit with another criterion, kernel, search, tolerance, "
                "start and set of variables, one at a time."
            ),
        ),
    ]


def _outputs() -> list[Definition]:
    return [
        parameters.sink(
            "OUTPUT",
            tr("Local coefficients"),
            tr("The stations with their coefficients, residuals and diagnostics."),
            parameters.ANY_GEOMETRY,
        ),
        parameters.sink(
            "SUMMARY",
            tr("Coefficient summary"),
            tr("One row a term: its coefficient's mean, spread and range, and its bandwidth."),
            optional=True,
        ),
        parameters.sink(
            "PREDICTIONS",
            tr("Predictions"),
            tr("The stations of 'Predict at' with their predicted target and coefficients."),
            parameters.ANY_GEOMETRY,
            optional=True,
        ),
        parameters.report(),
        QgsProcessingOutputNumber("R2", "R²"),
        QgsProcessingOutputNumber("AICC", "AICc"),
        QgsProcessingOutputNumber("MORAN_I", tr("Moran's I of the residuals")),
        QgsProcessingOutputNumber("MORAN_P", tr("p of the residuals' Moran's I")),
    ]

"""Every figure that has a name, and those that were kept, worked out from their settings."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from mlstudio.analyses import clustering_steps, data, ranking_steps, survival_steps
from mlstudio.analyses import evaluation_steps as steps
from mlstudio.analyses.step import Ask
from mlstudio.core.evaluation.verdict import spoilt
from mlstudio.core.messages import InputError, prose
from mlstudio.core.settings import check_among
from mlstudio.figures import survival
from mlstudio.figures.clustering.evidence import stability_bars
from mlstudio.figures.evaluation import curves
from mlstudio.figures.evaluation.panel import size_curve
from mlstudio.figures.marks import Axis, Figure, ReferenceLine, Span
from mlstudio.figures.printable import for_print, packed, unpacked
from mlstudio.figures.ranking import error_path
from mlstudio.figures.retouching import recoloured, retouched
from mlstudio.figures.views import exploring, judging
from mlstudio.project.figures import FigureSettings
from mlstudio.project.project import KeptFigure, Project, Snapshot

View = Callable[[Project, Ask], Figure]


def _of_model(parts: Callable[[Project, Ask], judging.Parts], project: Project, ask: Ask) -> Figure:
    """On paper, its caption has the words beside it, and any reason not to believe it."""
    figure, *beside = parts(project, ask)
    if not isinstance(figure, Figure):
        raise InputError("This view needs an outcome with classes.")
    caption = prose(figure.caption, *(part for part in beside if isinstance(part, str)))
    doubt = spoilt(ask(steps.assessment(project)).notices)
    return replace(figure, caption=caption if doubt in caption else prose(caption, doubt))


def _check(name: str, project: Project, ask: Ask) -> Figure:
    if name not in (found := exploring.sample_checks(project, ask)):
        raise InputError(f"The check of these samples has no figure of {name}.")
    return found[name]


_AT_THRESHOLD = (curves.ROC, curves.PRECISION_RECALL, curves.TRADE_OFF, curves.THRESHOLD)
OF_MODEL: dict[str, Callable[[Project, Ask], judging.Parts]] = {
    **{kind: partial(judging.at_threshold, kind) for kind in _AT_THRESHOLD},
    "scores": judging.scores,
    "tree": judging.tree,
    "predictions": judging.predictions,
    "residuals": judging.residuals,
    "each class": judging.each_class,
    "matrix": judging.matrix,
    "calibration": judging.calibration,
    "permutations": judging.permutations,
    "grid": judging.grid,
    "sample size": judging.sample_size,
    "coefficients": judging.coefficients,
    "importance": judging.importance,
    "chosen": judging.chosen,
    "pls": judging.latent,
    "folds": judging.folds,
    "odds ratios": judging.odds_ratios,
    "added value": judging.added_value,
    "comparison": judging.compared,
    "risk groups": judging.risk_groups,
    "panel in use": judging.panel_in_use,
}
VIEWS: dict[str, View] = {
    "pca": exploring.pca,
    "scree": exploring.scree,
    "loadings": exploring.loadings,
    "t-sne": exploring.tsne,
    "two features": exploring.two_features,
    "three features": exploring.three_features,
    "by group": exploring.by_group,
    "correlations": exploring.feature_correlations,
    **{name: partial(_check, name) for name in exploring.CHECKS},
    "survival": lambda project, ask: survival.groups_figure(survival_steps.compared(project, ask)),
    "volcano": exploring.volcano,
    "panel": lambda own, ask: size_curve(ask(steps.panel(own, own.ranking.search.count))),
    "search": lambda project, ask: error_path(ask(ranking_steps.search(project))),
    "heat map": exploring.heat_map,
    "clusters": exploring.clusters,
    "dendrogram": exploring.cluster_tree,
    "silhouettes": exploring.silhouettes,
    "stability": lambda project, ask: stability_bars(ask(clustering_steps.stability(project))),
    "boundary": judging.regions,
    **{name: partial(_of_model, parts) for name, parts in OF_MODEL.items()},
}


def drawn(kept: KeptFigure, project: Project, ask: Ask) -> Figure:
    """For paper. Of later changes it takes the colours, and labels and units that it lacked."""
    if not kept.view:
        return recoloured(unpacked(kept.marks), project.figures)
    check_among("figure", kept.view, VIEWS)
    own, later = kept.settings.within(project), project.figures.changes
    changes = (
        *(each for each in later if each.part == "colour"),
        *own.figures.changes,
        *(each for each in later if each.part in ("label", "unit")),
    )
    figure, classes = VIEWS[kept.view](own, ask), ask(data.roles(own.data)).classes
    return for_print(retouched(figure, FigureSettings(changes), classes), kept.zoom)


def kept_figures(project: Project, ask: Ask) -> tuple[Figure, ...]:
    """One that cannot be drawn keeps its place, and says why."""

    def one(kept: KeptFigure) -> Figure:
        try:
            return drawn(kept, project, ask)
        except InputError as error:
            blank = Axis(hidden=True)
            return Figure((), blank, blank, title="Not drawn", caption=str(error))

    return tuple(map(one, project.kept))


def recognised(
    shown: Figure, zoom: tuple[Span, Span] | None, project: Project, at_hand: Ask
) -> KeptFigure:
    """The view that gives these very marks. A moment of a replay has none, and is stored as it is.

    `at_hand` refuses the steps whose results it does not have.
    """
    settings = Snapshot.of(project)
    for view in VIEWS:
        with suppress(InputError):
            figure = drawn(kept := KeptFigure(settings, view, zoom), project, at_hand)
            is_like = figure.y.label == shown.y.label
            if is_like and _content(shown, figure) == _content(figure, figure):
                return kept
    return KeptFigure(settings, marks=packed(shown))


def _content(figure: Figure, like: Figure) -> bytes:
    """But for what the screen adds: a frame round the selection, a line where the hand left it."""
    marks = (m for m in figure.marks[: len(like.marks)] if not isinstance(m, ReferenceLine))
    return packed(Figure(tuple(marks), Axis(), Axis()))

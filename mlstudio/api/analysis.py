"""An analysis in a script: the window's project and steps, behind a few methods."""

import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, TypeVar

import numpy as np

from mlstudio.analyses import (
    clustering_steps,
    data,
    explore,
    group_steps,
    prediction_steps,
    ranking_steps,
    sample_steps,
    survival_steps,
    tried,
    use_steps,
)
from mlstudio.analyses import evaluation_steps as steps
from mlstudio.analyses.naive import naive_assessments
from mlstudio.analyses.questions import under_each_answer
from mlstudio.analyses.shown import parts_of, with_shown
from mlstudio.analyses.step import Ask, Step, compute
from mlstudio.api.inputs import OUTCOME, Data, Inputs
from mlstudio.api.results import (
    ClusterLabels,
    Prediction,
    PrincipalComponents,
    RankedColumns,
    SuspectSample,
    as_columns,
)
from mlstudio.core.evaluation.schemes import Scheme
from mlstudio.core.learners.catalogue import choice_of
from mlstudio.core.messages import InputError, Notice, counted
from mlstudio.core.notices import NoticeKind
from mlstudio.core.outcome import SURVIVAL
from mlstudio.core.statistics.filters import filter_called
from mlstudio.core.work import is_working, working
from mlstudio.export.results import Comparison, EquationResult, Scores, group_scores
from mlstudio.export.table_file import prepared_columns
from mlstudio.figures.explore.groups import characteristics_table
from mlstudio.project.files import refuse_overwriting
from mlstudio.project.options import options_of, with_options, with_plain_settings, with_value
from mlstudio.project.plain import from_plain, to_plain
from mlstudio.project.prediction import PredictionSettings
from mlstudio.project.project import Attempt, KeptFigure, Project, Snapshot
from mlstudio.readers.source import Source
from mlstudio.storage.seen import Seen
from mlstudio.storage.stored import save_project
from mlstudio.study.description import Description
from mlstudio.study.editing.applying import in_words
from mlstudio.study.new_samples import names_of, typed_sample

Result = TypeVar("Result")


class Workspace:
    """The files and results that analyses of the same data share."""

    def __init__(self) -> None:
        self.inputs = Inputs()
        self.seen = Seen()
        # Of a saved project: what is compared with the file once its evaluation has been redone.
        self.checks: dict[Step[Any], Callable[[Ask], list[Notice]]] = {}
        self.tried: dict[Attempt, None] = {}  # All that has been scored, in order.
        self.asked: set[object] = set()  # The functions of the steps behind what was returned.
        self._results: dict[Step[Any], Any] = {}

    def ask(self, step: Step[Result]) -> Result:
        with nullcontext() if is_working() else working(lambda progress: None):
            return compute(step, self._results)


def warn_of(notices: Iterable[Notice]) -> None:
    for notice in notices:
        if notice.kind is not NoticeKind.RANKING_CORRECTED:
            warnings.warn(notice.text, stacklevel=3)


class Analysis:
    """Data with all that was chosen about them. It never changes: `with_model` gives another."""

    def __init__(self, project: Project, workspace: Workspace) -> None:
        self.project, self._workspace = project, workspace

    def ask(self, step: Step[Result]) -> Result:
        self._workspace.asked.add(step.function)
        return self._workspace.ask(step)

    def __repr__(self) -> str:
        dataset = self.ask(data.dataset(self.project.data))
        size = f"{counted(len(dataset.rows), 'sample')}, {counted(len(self.features), 'feature')}"
        outcome = f"outcome “{self.outcome}”" if self.outcome else "no outcome"
        return "\n".join([f"{size}, {outcome}", *(f"Note: {n.text}" for n in self.notices)])

    @property
    def samples(self) -> list[str]:
        own = self.project.data
        names = self.ask(Step(names_of, data.table(own), data.table(own), data.roles(own)))
        return [names[row] for row in self.ask(data.dataset(own)).rows.tolist()]

    @property
    def features(self) -> list[str]:
        return list(self.ask(data.dataset(self.project.data)).features.names)

    @property
    def outcome(self) -> str | None:
        outcome = self.ask(data.dataset(self.project.data)).outcome
        return outcome.name if outcome else None

    @property
    def study(self) -> Description:
        """The design as it was understood. It prints as a few sentences."""
        return self.ask(data.described(self.project.data))

    @property
    def notices(self) -> tuple[Notice, ...]:
        """What was done in reading the data, giving the columns their roles and preparing them."""
        own = self.project.data
        loaded, dataset = self.ask(data.table(own)), self.ask(data.dataset(own))
        ruled = (Notice(NoticeKind.RULE, text) for text in in_words(loaded))
        read = self.ask(data.file_notices(own))
        every = *read, *ruled, *dataset.notices, *self.ask(data.brought(own))
        return tuple(dict.fromkeys(every))

    def with_model(
        self,
        learner: str | None = None,
        parameters: Mapping[str, Any] | None = None,
        *,
        marker: str | None = None,
        test: Data = None,
        test_samples: Data = None,
        open_test: bool = False,
        **options: Any,
    ) -> "Analysis":
        """The same data with another model, or judged another way. What is not given stays.

        `options` are `select`, `tune`, `folds`, `threshold` and the rest in docs/api.md.
        """
        project, kind = self.project, self.ask(data.roles(self.project.data)).kind
        if (parameters and not learner) or (learner and marker):
            raise InputError("Name a learner, with or without parameters, or else a marker.")
        if entry := marker or (learner and choice_of(learner, parameters or {}, kind.task)):
            project = steps.with_entry(project, entry, kind)
        if options.get("threshold") is not None and not kind.has_threshold:
            raise InputError(f"A threshold needs an outcome with classes, not “{self.outcome}”.")
        project = with_options(project, "with_model", options)
        if test is not None:
            file = self._source(test, test_samples)
            file = replace(file, samples=file.samples or project.data.source.samples)
            resampling = replace(project.evaluation.resampling, scheme=Scheme.TEST_FILE)
            project = steps.with_settings(project, test_file=file, resampling=resampling)
        self._workspace.asked.add(steps.assessment(project).function)
        if (open_test or test is not None) and project.evaluation.test_set:
            project = steps.with_test_opened(project)
        return self.with_project(project)

    def with_project(self, project: Project) -> "Analysis":
        """Any other settings, sharing the results so far."""
        return Analysis(project, self._workspace)

    def evaluate(self, *, naive: bool = False, explain: bool = False, **options: Any) -> Scores:
        """The model's scores on samples that it has not seen.

        `naive` adds the score without each guard, `explain` the importance of features and the
        coefficients, and `permutations=N` a p value.
        """
        project, ask = with_options(self.project, "evaluate", options), self.ask
        found, settings = ask(steps.assessment(project)), project.evaluation
        if check := self._workspace.checks.pop(steps.assessment(project), None):
            warn_of(check(ask))
        learns = not isinstance(settings.entry, str)
        scores = Scores.of(found, settings, steps.any_point(project, ask))
        if found.kind is SURVIVAL and found.converged:
            scores = scores.with_premise(ask(steps.proportionality(project)))
        scores = scores.with_answers(under_each_answer(project, found, ask))
        if options.get("permutations") is not None and settings.permutations:
            test = ask(steps.permutation_test(project))
            scores = scores.with_chance(test.p, settings.permutations)
        if step := steps.panel_in_use(project):
            scores = scores.with_panel(ask(step))
        if explain and steps.judges_pls(project, found.kind):
            scores = scores.with_latent(ask(steps.latent(project)))
        if naive and learns:
            unguarded = {each.kind: ask(each.step) for each in naive_assessments(project, found)}
            scores = scores.with_naive(found, unguarded)
        if explain and learns:
            scores = scores.with_importance(ask(steps.importance(project)), found.kind)
            if weights := ask(steps.weights(project)):
                scores = scores.with_weights(weights, found.kind)
                with suppress(InputError):
                    scores = scores.with_equation(ask(use_steps.equation(project)))
                with suppress(InputError):
                    scores = scores.with_odds_ratios(ask(use_steps.odds_ratios(project)))
        if settings.beyond:
            scores = scores.with_added_value(ask(use_steps.added(project)))
        self._workspace.tried[tried.attempt_of(project)] = None
        luck = tried.notices(project, self._workspace.tried)
        return replace(scores, notices=self._told(*scores.notices, *luck))

    def tried(self) -> Comparison:
        """All that has been scored on these samples, this model last, and the best one's worth."""
        return Comparison(
            tried.compare(tried.projects_of(self.project, self._workspace.tried), self.ask)
        )

    def returned_to(self, index: int) -> "Analysis":
        """With the settings of one of `tried().models`."""
        attempt = tried.attempt_of(self.tried().tried.projects[index])
        return self.with_project(tried.returned_to(self.project, attempt))

    def equation(self) -> EquationResult:
        """Of a linear model, in the table's own units."""
        return EquationResult(self.ask(use_steps.equation(self.project)))

    def save_calculator(self, path: str | os.PathLike[str], new: Data = None) -> None:
        """Write a workbook that predicts by live formulas, filled in with any `new` samples."""
        from mlstudio.export.calculator import write_calculator  # Most commands do without it.

        project = self.project
        if new is not None:
            project = replace(project, prediction=PredictionSettings(self._source(new, None)))
        refuse_overwriting(project, Path(path))
        found, names = use_steps.calculator(project)
        write_calculator(self.ask(found), self.ask(names) if names else None, Path(path))

    def predict(
        self, new: Data = None, *, samples: Data = None, any_scale: bool = False
    ) -> Prediction:
        """Without `new`, the samples that the project was saved with. An array needs the training
        features in their order; anything else is matched by name, such as one sample's
        values in a dictionary.
        """
        project, ask = self.project, self.ask
        if new is not None:
            file = self._source(new, samples)
            project = replace(project, prediction=PredictionSettings(file, any_scale))
        elif project.prediction.file is None:
            raise InputError("Give the new samples: a file, a data frame or an array.")
        found = ask(prediction_steps.predictions(project, ask))
        if found.other_scale and not (any_scale or project.prediction.any_scale):
            raise InputError(f"{found.other_scale} If they really are so, pass any_scale=True.")
        verified = ask(prediction_steps.verification(project, ask))
        judged = verified.assessment
        scores = Scores.of(judged, project.evaluation) if judged else None
        return Prediction(
            found, verified, scores, lambda lines: ask(use_steps.new_pushes(project, lines))
        )

    def check_samples(self) -> list[SuspectSample]:
        """Those that seem to have failed, to lie far out or to carry another's label."""
        own = self.ask(sample_steps.checked(self.project.data))
        faults = (str(each.fault) for each in own.found.suspects)
        return list(map(SuspectSample, own.suspects, own.rows, faults, own.reasons))

    def without(self, suspects: Iterable[SuspectSample]) -> "Analysis":
        """Excludes them. The report gives the reasons."""
        own = self.project.data.excluding_for({each.row: each.reason for each in suspects})
        return self.with_project(replace(self.project, data=own))

    def prepared_values(self) -> dict[str, Any]:
        """Columns for a data frame: filtered, transformed and normalised, with their gaps."""
        own = self.project.data
        loaded, roles = self.ask(data.table(own)), self.ask(data.roles(own))
        return prepared_columns(self.ask(data.measured(own)), loaded, roles)

    def with_survival(self, by: str | None = None, cut: float | str | None = None) -> "Analysis":
        table = self.ask(data.table(self.project.data)).table
        given = {"by": by and table.names[table.position(by)], "cut": cut}
        return self.with_project(with_options(self.project, "survival", given))

    def survival(self, by: str | None = None, cut: float | str | None = None) -> Scores:
        """Kaplan–Meier medians of the groups in a column, and the log-rank test.

        A column of numbers is cut at its "median", at the "best" place, or at a number.
        """
        found = survival_steps.compared(self.with_survival(by, cut).project, self.ask)
        return group_scores(found, self.notices)

    def pca(self) -> PrincipalComponents:
        own = self.project.data
        found, prepared = self.ask(explore.components(own)), self.ask(data.pictured(own))
        arrays = found.variances**0.5, found.scores.copy(), found.loadings.copy()
        told = self._told(*prepared.notices)
        return PrincipalComponents(found.variance_ratio, *arrays, prepared.names, told)

    def with_clusters(self, method: str | None = None, **parameters: Any) -> "Analysis":
        options = {name: parameters.pop(name, None) for name in options_of("cluster")}
        settings = self.project.clustering
        if method or parameters:
            settings = settings.with_method(method or settings.method_key, parameters)
        project = replace(self.project, clustering=settings)
        return self.with_project(with_options(project, "cluster", options))

    def cluster(self, method: str | None = None, **parameters: Any) -> ClusterLabels:
        project = self.with_clusters(method, **parameters).project
        found = self.ask(clustering_steps.result(project))
        labels = ClusterLabels((found.labels + 1).tolist())
        labels.notices = self._told(*self.ask(data.prepared(project.data)).notices, *found.notices)
        return labels

    def with_ranking(
        self, score: str | None = None, *, against: str | None = None, **options: Any
    ) -> "Analysis":
        project = ranking_steps.with_against(self.project, against, self.ask)
        if score:
            project = replace(project, ranking=replace(project.ranking, score=filter_called(score)))
        return self.with_project(with_options(project, "rank", options))

    def rank(self, score: str | None = None, **options: Any) -> RankedColumns:
        """The features, best first. The positive class may be set `against` one, or "rest"."""
        project = self.with_ranking(score, **options).project
        found = self.ask(ranking_steps.ranking(project))
        columns = RankedColumns.of(found, project.ranking)
        # A guard's own words for a ranking take the place of those about folds.
        kinds = {notice.kind for notice in found.notices}
        columns.notices = *(each for each in self.notices if each.kind not in kinds), *found.notices
        return columns

    def describe(self, by: str | None = None) -> dict[str, Any]:
        """A “Table 1” of the classes, or of the groups in another column."""
        project = self.project
        if by is not None:
            table = self.ask(data.table(project.data)).table
            project = with_value(project, ("explore", "group"), table.names[table.position(by)])
        return as_columns(characteristics_table(self.ask(group_steps.characteristics(project))))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a project file, which the window and `mlstudio predict` open."""
        save_project(self._recorded(), Path(path), self._workspace.ask, self._workspace.seen)

    def keep(
        self,
        figure: str = "",
        *,
        zoom: Any = None,
        settings: Mapping[str, Any] | None = None,
        stored: str = "",
    ) -> "Analysis":
        """With one more figure for the report and for `save_figure`, such as "volcano".

        `settings` hold for this figure alone. `zoom` is `[[left, right], [bottom, top]]`.
        """
        from mlstudio.figures.views.catalogue import drawn  # Most commands do without it.

        own = Snapshot.of(with_plain_settings(self.project, settings or {}))
        given = {"view": figure, "zoom": zoom and np.array(zoom).tolist(), "marks": stored}
        kept = replace(from_plain(KeptFigure, {"settings": to_plain(own), **given}), settings=own)
        drawn(kept, self.project, self.ask)
        return self.with_project(self.project.keeping(kept))

    def save_figure(
        self, path: str | os.PathLike[str], *, columns: int | None = None, **paper: Any
    ) -> None:
        """Write the kept figures as one PDF, SVG or PNG, with letters if there are several.

        `paper` takes `width` and `height` in mm, `text_size` in points, and `dpi`.
        """
        from mlstudio.export.figure_file import write_kept

        refuse_overwriting(self.project, Path(path))
        project = with_plain_settings(
            self.project, {"figures": {"columns": columns} if columns else {}}
        )
        write_kept(project, self._workspace.ask, paper, Path(path))

    def report(self, path: str | os.PathLike[str]) -> None:
        """Write a web page on what has been asked for so far, or else on every analysis."""
        from mlstudio.export.report.findings import gather  # Most commands do without these.
        from mlstudio.export.report.page import write_report

        refuse_overwriting(self.project, Path(path))
        write_report(gather(self._recorded(), self._workspace.ask), Path(path))

    def _recorded(self) -> Project:
        project = tried.with_tried(self.project, self._workspace.tried)
        return with_shown(project, parts_of(project, self._workspace.asked))

    def _source(self, more: Data, samples: Data) -> Source:
        if isinstance(more, Mapping) and not any(map(np.ndim, more.values())):
            features = self.ask(data.dataset(self.project.data)).features
            return typed_sample(more, features, Path(mkdtemp(dir=self._workspace.inputs.folder)))
        return self._workspace.inputs.source(more, samples, self.features, self.outcome or OUTCOME)

    def _told(self, *notices: Notice) -> tuple[Notice, ...]:
        return tuple(dict.fromkeys([*self.notices, *notices]))

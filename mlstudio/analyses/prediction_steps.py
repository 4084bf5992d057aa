"""The steps that predict new samples. The window, the command line and the API all run these."""

from contextlib import suppress
from dataclasses import replace

from mlstudio.analyses import data
from mlstudio.analyses import evaluation_steps as steps
from mlstudio.analyses.source import loaded, loaded_like
from mlstudio.analyses.step import Ask, Step, compute
from mlstudio.core.evaluation import prediction
from mlstudio.core.evaluation.folds import Folds, make_folds
from mlstudio.core.evaluation.prediction import NewSamples, Scored
from mlstudio.core.evaluation.recipe import Recipe
from mlstudio.core.evaluation.schemes import Rule, Threshold
from mlstudio.core.messages import InputError
from mlstudio.core.table import Texts
from mlstudio.project.project import Project
from mlstudio.readers.layout.parts import Corrections
from mlstudio.readers.loaded import Loaded
from mlstudio.readers.source import Source
from mlstudio.study.new_samples import are_other_samples, matched, names_of, with_training_names
from mlstudio.study.predictions import Predictions, Verification, decided, verified


def read_new(file: Source, training: Source, first: Loaded) -> Loaded:
    """The training file's corrections and sample sheet are used where they help."""

    def read(source: Source) -> Loaded:
        return with_training_names(
            compute(loaded_like(source, training), {loaded(training): first}), first
        )

    sources = [file]
    if training.corrections != Corrections():
        sources.append(replace(file, corrections=file.corrections.over(training.corrections)))
    attempts, failures = {}, []
    for source in sources:
        try:
            attempts[source] = read(source)
        except InputError as failure:
            failures.append(failure)
    if not attempts:
        raise failures[0]
    file = max(attempts, key=lambda s: sum(n in first.table for n in attempts[s].table.names))
    if not file.samples and first.join and first.join.unused:
        with suppress(InputError):
            described = read(replace(file, samples=training.samples, aliases=training.aliases))
            if are_other_samples(described, first):
                return described
    return attempts[file]


def new_table(project: Project) -> Step[Loaded]:
    assert project.prediction.file is not None
    source = project.data.source
    read = Step(read_new, project.prediction.file, source, loaded(source))
    return data.alike(read, project.data, only_marks=True)


def new_names(project: Project) -> Step[Texts]:
    return Step(names_of, new_table(project), data.table(project.data), data.roles(project.data))


def new_samples(project: Project) -> Step[NewSamples]:
    own, marker = project.data, project.evaluation.marker
    return Step(matched, data.dataset(own), data.table(own), new_table(project), marker)


def folds(project: Project) -> Step[Folds]:
    """Of the training table alone, whatever test file there is."""
    dataset, settings = data.dataset(project.data), project.evaluation
    return Step(make_folds, dataset, settings.resampling, settings.test_is_open, project.seed)


def scores(project: Project, new: Step[NewSamples]) -> Step[Scored]:
    """A threshold set by hand is no argument of the fit."""
    settings, samples = project.evaluation, (data.dataset(project.data), folds(project), new)
    if settings.marker:
        return Step(prediction.score_by_marker, *samples, project.data.preparation.undetected)
    threshold = settings.threshold
    inner = settings.calibrate, threshold.is_preset, threshold.start is Rule.BALANCED
    return Step(prediction.score_new, *samples, steps.recipe(project), *inner)


def predictions(project: Project, ask: Ask) -> Step[Predictions]:
    own, settings, new = project.data, project.evaluation, new_samples(project)
    scored, threshold = scores(project, new), settings.threshold
    if ask(data.roles(own)).outcome is None and project.model.screens:
        recipe = Recipe(project.model.classifier, own.preparation, seed=project.seed)
        scored, threshold = Step(prediction.screen_new, new, recipe), Threshold(Rule.OWN)
    samples = data.dataset(own), new_table(project), new_names(project)
    return Step(decided, *samples, scored, threshold, settings.beta, settings.horizon)


def verification(project: Project, ask: Ask) -> Step[Verification]:
    own, file = project.data, project.prediction.file
    is_test_file = file is not None and file.label == project.evaluation.test_set
    return Step(
        verified,
        predictions(project, ask),
        *(data.dataset(own), data.table(own), data.roles(own), new_table(project), own.roles),
        steps.marks(project) if is_test_file else (),
    )

"""The methods' sentences on the model and how it was judged."""

from collections.abc import Iterator

from mlstudio.core.evaluation.folds import outcome_of
from mlstudio.core.evaluation.operating_point import OperatingPoint
from mlstudio.core.evaluation.recipe import MOST_TUNED_ON
from mlstudio.core.evaluation.schemes import Rule, Scheme
from mlstudio.core.evaluation.selection import PANEL, PICKED, searcher
from mlstudio.core.evaluation.wrappers import WRAPPERS
from mlstudio.core.learners.catalogue import LEARNERS, tunable
from mlstudio.core.messages import counted, joined, listed
from mlstudio.core.notices import NoticeKind
from mlstudio.core.table import Role
from mlstudio.export.report import declared
from mlstudio.export.report.data_methods import class_counts
from mlstudio.export.report.declared import within_sentence
from mlstudio.export.report.findings import Judged
from mlstudio.figures.evaluation.wording import reading, settled_on
from mlstudio.project.evaluation import EvaluationSettings

_PRESETS = {
    Rule.YOUDEN: "to maximise Youden’s index",
    Rule.BEST_F: "to maximise F{beta:g}",
    Rule.SENSITIVITY: "to reach a sensitivity of {value:.2f}",
    Rule.SPECIFICITY: "to reach a specificity of {value:.2f}",
}


def uses_features(judged: Judged) -> bool:
    """A marker is taken as it stands, and some learners read only the sequences."""
    return bool(judged.recipe and not any(each.reads_sequences for each in judged.recipe.learners))


def model(judged: Judged) -> str:
    outcome, recipe = outcome_of(judged.dataset), judged.recipe
    if recipe is None:
        marker = f"“{judged.found.title}” was judged as it stands{reading(judged.found)}"
        return f"{marker}, with its direction chosen within each training set."
    task = "Samples were classified" if outcome.classes else "The outcome was predicted"
    tuned, automatic, count = judged.found.tuned, judged.found.automatic, len(outcome.classes)
    learners = [
        declared.learner_words(choice, tuned=tuned, class_count=count, automatic=automatic)
        for choice in recipe.contenders(outcome)
    ]
    letters = ", which read the sequences themselves" if not uses_features(judged) else ""
    text = f"{task} with {'the best of ' if recipe.is_auto else ''}{joined(learners)}{letters}."
    text += "".join(f" {each.method}" for each in recipe.learners if each.method)
    if any(notice.kind is NoticeKind.SEPARATION for notice in judged.found.notices):
        text += " Where separation left the likelihood without a maximum, Firth’s method was used."
    return text


def selection(judged: Judged) -> str:
    if not (uses_features(judged) and (rule := judged.recipe and judged.recipe.selection)):
        return ""
    if rule.method == PICKED:
        return f"The model was given {rule.title}."
    search = ""
    if rule.method == PANEL:
        search = ", those with the largest weights in an elastic net"
    if rule.method in WRAPPERS:
        choice = searcher(rule.learner, len(outcome_of(judged.dataset).classes))
        search = f" with {within_sentence(LEARNERS[choice.key].title)}"
    return f"The model was given {rule.title}{search}, worked out from the training samples only."


def tuning(judged: Judged) -> str:
    if (recipe := judged.recipe) is None:
        return ""
    outcome, grids = outcome_of(judged.dataset), []
    for choice in recipe.contenders(outcome) if judged.found.tuned else ():
        if words := [declared.grid_words(p) for p in tunable(choice)]:
            whose = f" for {within_sentence(LEARNERS[choice.key].title)}" if recipe.is_auto else ""
            grids.append(joined(words) + whose)
    if not (grids or recipe.is_auto):
        fixed = dict(recipe.learner.fixed)
        given = [within_sentence(p.title) for p in recipe.learners[0].parameters if p.name in fixed]
        by_hand = f"; {joined(given)} {'were' if given[1:] else 'was'} set by hand"
        return f"No grid search was run{by_hand if given else ''}."
    merit = f"the lowest {outcome.kind.loss_title.lower()}"
    if outcome.classes:
        merit = "the highest " + (
            "AUC" if judged.folds.batches.within else "sum of AUC and balanced accuracy"
        )
    some = f" on at most {MOST_TUNED_ON:,} samples" if len(outcome.values) > MOST_TUNED_ON else ""
    return (
        f"{'The algorithm and its parameters' if recipe.is_auto else 'Parameters'} were chosen for "
        f"{merit} by an inner cross-validation (up to 5 folds{some}) within each training set"
        + (f", over {'; '.join(grids)}" if grids else "")
        + f". The commonest choice was {settled_on(judged.found)}."
    )


def splits(judged: Judged, settings: EvaluationSettings) -> Iterator[str]:
    folds, found, outcome = judged.folds, judged.found, outcome_of(judged.dataset)
    held_out = counted(len(found.rows), "sample")
    if outcome.classes:
        held_out += f" ({class_counts(outcome.classes, found.observed)})"
    stratified = "stratified " if outcome.strata.any() else ""
    if folds.scheme is Scheme.TEST_FILE:
        yield f"Performance was measured on a separate test set of {held_out}."
    elif folds.scheme is Scheme.SPLIT:
        yield f"A {stratified}random split (60:20:20) made training, validation and test sets."
        if folds.is_test:
            yield f"The model was fitted on the first two and judged on the test set of {held_out}."
        else:
            yield f"Performance was measured on the validation set of {held_out}."
    elif judged.recipe is None:
        yield f"Its AUC is that of {held_out}; its threshold was judged by {folds.description}."
    else:
        stratified = stratified if folds.scheme is Scheme.FOLDS else ""
        yield f"Performance was estimated by {stratified}{folds.description}."
    if settings.test_set and not settings.test_is_open:
        yield "A test set was set aside and has not been used."


def independence(judged: Judged, settings: EvaluationSettings) -> Iterator[str]:
    dataset, batches = judged.dataset, judged.folds.batches
    if dataset.subjects:
        yield "Samples of one subject or unit were never split between training and evaluation."
    names = [name for notice in batches.notices for name in notice.columns]
    if names := names or [term.name for term in dataset.adjusted if term.role is Role.BATCH]:
        batch, of_classes = f"batch ({listed(names)})", judged.point is not None
        if batches.inseparable:
            yield f"Each {batch} held a single class, so outcome and batch cannot be told apart."
        elif batches.kept_whole:
            yield f"Each {batch} held a single class, so whole batches were held out."
        elif batches.within and of_classes:
            yield (
                f"The outcome was confounded with {batch}, so the AUC was taken within batches, "
                "and counts were weighted so that all classes had the same mix of batches."
            )
        elif batches.within and judged.found.kind.is_share:
            yield f"The outcome differed with {batch}, so samples were compared within batches."
        elif batches.within:
            yield f"The outcome differed with {batch}, so the baseline was each batch’s own mean."
        else:
            yield f"The {batch} was not a feature, and was checked for confounding."
    if uses_features(judged):
        afresh = ", afresh in each fold" if judged.folds.count > 1 else ""
        yield f"All preprocessing was fitted on the training samples alone{afresh}."
    if settings.calibrate and judged.recipe and judged.point:
        yield "Scores were calibrated by Platt scaling, in inner folds of the training samples."


def threshold(point: OperatingPoint | None, settings: EvaluationSettings) -> str:
    if point is None:
        return ""
    if point.rule is Rule.BY_HAND:
        when = (
            "after seeing the held-out scores"
            if point.optimistic
            else "before the test set was opened"
        )
        return f"The decision threshold ({point.threshold:.3g}) was set by hand, {when}."
    if point.preset or point.found.is_marker:
        rule = point.rule if point.preset else Rule.YOUDEN
        aim = _PRESETS[rule].format(beta=settings.beta, value=settings.threshold.value)
        aim += f" (median {point.threshold:.3g})"
        return f"The decision threshold was chosen within each training set {aim}."
    if point.rule is Rule.BALANCED:
        learner = LEARNERS.get(point.found.choices[0].key) if point.found.choices else None
        centred = "centred between the classes in inner folds"
        by = f"their scores, {centred} if class sizes differed by over 20%"
        if point.found.reliability:
            by = "the highest ratio of probability to prior"
            if learner and not (learner.keeps_shares or settings.calibrate):
                by += f", or on wide data with unequal classes by log odds {centred}"
        at = f" (median threshold {point.threshold:.3g})" if len(point.found.classes) == 2 else ""
        return f"So that all classes counted alike, samples were called by {by}{at}."
    if len(point.found.classes) > 2:
        return "Each sample was given the class with the highest score."
    scale = "a probability" if point.found.reliability else "a score"
    return f"Samples were called positive at {scale} above {point.threshold:g}."


def measures(judged: Judged) -> Iterator[str]:
    if (point := judged.point) is None:
        yield f"The main measure was {judged.found.kind.measure_words}."
        return
    folds, found = judged.folds, point.found
    parts = ["The main measure was the area under the ROC curve (AUC)"]
    if len(found.headline.by_class) > 1 and len(found.classes) > 2:
        parts.append("averaged over each class against the rest")
    if judged.recipe and folds.count > 1 and not folds.one_at_a_time:
        parts.append("comparing samples only within their fold")
    yield ", ".join(parts) + "."
    if judged.recipe and folds.one_at_a_time:
        yield "For the AUC, each fit also left out one of every other class, to avoid bias."
    if len(folds.assignment) > 1:
        yield "The AUC is the mean of the repeats; curves and rates are those of the first."


def intervals(judged: Judged) -> str:
    crossed = judged.folds.count > 1 and judged.recipe is not None
    by_subject = ", counting subjects rather than samples" if judged.dataset.subjects else ""
    widened = ", widened for the overlap of the training sets" if crossed else ""
    if judged.point is None:
        how = judged.found.kind.interval_words
        return f"Its 95% confidence interval {how}{by_subject}{widened}."
    return (
        f"Its 95% confidence interval rests on DeLong’s variance{by_subject}{widened}; "
        f"rates have Jeffreys intervals{', widened likewise' if by_subject or widened else ''}."
    )


def baselines(judged: Judged) -> Iterator[str]:
    within = judged.folds.batches.within
    if judged.point:
        yield "The baselines were chance (AUC 0.5) and always guessing the commonest class."
    else:
        guess = judged.found.kind.baseline_words.format(" of the batch" if within else "")
        yield f"The baseline was {guess}."
    if judged.rivals:
        names = joined([f"“{rival.title}”" for rival in judged.rivals])
        yield f"Paired tests on the same held-out samples compared the result with {names}."
    if judged.chance:
        rounds = counted(len(judged.chance.shuffled), "permutation")
        yield f"A p value was found by repeating the whole analysis on {rounds} of the outcome."


def further(judged: Judged) -> Iterator[str]:
    if added := judged.added:
        yield (
            f"Added value was assessed on the same folds, by comparing a model of "
            f"{listed(added.names)} with one that also had the score, pre-validated in inner folds "
            "where it was learnt (Tibshirani and Efron, 2002), and tested by the covariance of "
            "held-out residuals."
        )
    if judged.tried and judged.tried.picked:
        yield (
            f"In all, {len(judged.tried.found):,} settings were scored on these samples, and the "
            "best score was corrected for that choice by the normal limit of the bootstrap bias "
            "correction (Tsamardinos and others, 2018)."
        )

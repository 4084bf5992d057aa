"""The methods' sentences on the data, their preparation, exploration and the software."""

from collections.abc import Iterator

import numpy as np

from mlstudio.core.arrays import Floats
from mlstudio.core.clustering.restarts import SAMPLE
from mlstudio.core.learners.catalogue import values_of
from mlstudio.core.messages import Notice, counted, joined, listed
from mlstudio.core.notices import NoticeKind
from mlstudio.core.outcome import Outcome
from mlstudio.core.preparation.unbatching import removable
from mlstudio.core.sequences.choices import SequenceChoices
from mlstudio.core.sequences.folding import CREDIT
from mlstudio.core.table import Role
from mlstudio.export.report.declared import learner_words, settings_words, within_sentence
from mlstudio.export.report.findings import Clustered, Findings
from mlstudio.storage.archive import libraries
from mlstudio.study.editing.applying import in_words
from mlstudio.study.editing.keeping import among_kept
from mlstudio.study.roles import controls_in_words

_SPELLINGS = {"python": "Python", "numpy": "NumPy", "scipy": "SciPy", "polars": "Polars"}
_TERMS = {
    Role.BLOCK: "blocks",
    Role.BATCH: "batches",
    Role.ORDER: "run order",
    Role.COVARIATE: "a covariate",
}
_MOST_CLASSES_NAMED = 12


def class_counts(classes: tuple[str, ...], y: Floats) -> str:
    sizes = np.bincount(y[~np.isnan(y)].astype(int), minlength=len(classes))
    if np.count_nonzero(sizes) > _MOST_CLASSES_NAMED:
        present = sizes[sizes > 0]
        span = " to ".join(f"{size:,}" for size in sorted({present.min(), present.max()}))
        return f"{len(present):,} classes of {span} samples"
    return "; ".join(f"{name}, n = {n:,}" for name, n in zip(classes, sizes, strict=True) if n)


def samples(findings: Findings) -> Iterator[str]:
    dataset = findings.dataset
    features, outcome = dataset.features, dataset.outcome
    categorical = f" ({len(features.levels):,} categorical)" if features.levels else ""
    size = f"{counted(len(dataset.rows), 'sample')} and {counted(len(features.names), 'feature')}"
    yield f"The data comprised {size}{categorical}{_exclusions(findings)}."
    yield from in_words(findings.loaded)
    if findings.loaded.sequences:
        yield from _sequence_features(findings.project.data.source.sequences)
    if shared := len(findings.roles.contradictory):
        yield f"{shared:,} samples whose sequence occurred in more than one class were left out."
    if outcome and outcome.classes:
        counts = class_counts(outcome.classes, outcome.values)
        positive = f"“{outcome.classes[outcome.positive]}” as the positive class"
        yield f"The outcome was “{outcome.name}” ({counts}), with {positive}."
    elif outcome and outcome.time:
        yield f"The outcome was {follow_up(outcome, findings.roles.positive)}."
    elif outcome:
        yield f"The outcome was the quantity “{outcome.name}”."
    if outcome and (unknown := int(np.isnan(outcome.values).sum())):
        yield f"{counted(unknown, 'sample')} had no outcome, and could not be scored."
    if dataset.subjects:
        paired = ", in a paired design" if dataset.paired else ""
        inner = [f"“{each.name}”" for each in findings.roles.study.units]
        nested = f", within which {joined(inner)} were nested" if inner else ""
        yield f"The samples came from {subjects(findings)}{nested}{paired}."
    study = findings.roles.study
    if controls := controls_in_words(len(study.qc), len(study.blanks)):
        yield f"The table’s {controls} were not counted as samples."
    if dataset.adjusted:
        terms = [f"“{term.name}” ({_TERMS[term.role]})" for term in dataset.adjusted]
        yield f"The design included {joined(terms)}."
    if findings.project.data.roles.chosen_in_advance:
        yield "The features had been chosen before these samples’ outcomes were seen."
    for notice in findings.roles.notices:
        if notice.about.left_out and notice.columns:
            verb, why = "were" if notice.columns[1:] else "was", notice.about.left_out
            yield f"{listed(notice.columns)} {verb} left out of the features {why}."


def _exclusions(findings: Findings) -> str:
    """The end of the sentence on the size of the data."""
    own, dataset, table = findings.project.data, findings.dataset, findings.loaded.table
    if not (count := len(among_kept(findings.loaded, own.excluded))):
        return ""
    after = f", after {counted(count, 'sample')} had been excluded"
    if checked := len(own.reasons):
        which = "" if checked == count else f", {checked:,} of them"
        return f"{after}{which} as failed, outlying or mislabelled"
    if dataset.outcome and dataset.outcome.classes:
        codes, levels = table.categories(table.position(dataset.outcome.name))
        if gone := np.setdiff1d(codes[codes >= 0], codes[dataset.rows]).tolist():
            rest = count - int(np.isin(codes, gone).sum())
            others = f" and {counted(rest, 'other sample')} by hand" if rest > 0 else ""
            return f", leaving out all of {listed([levels[at] for at in gone])}{others}"
    return f"{after} by hand"


def follow_up(outcome: Outcome, event: str | None) -> str:
    y = outcome.values
    counts = f"{counted(int((y > 0).sum()), 'event')}, {(y < 0).sum():,} censored"
    return f"the time (“{outcome.time}”) until “{outcome.name}” was {event} ({counts})"


def subjects(findings: Findings) -> str:
    if (found := findings.dataset.subjects) is None:
        return ""
    if found.name in findings.loaded.table:
        return f"{counted(found.count, 'subject')} (identified by “{found.name}”)"
    return f"{counted(found.count, 'independent unit')} ({found.name} counting as one)"


def _sequence_features(choices: SequenceChoices) -> Iterator[str]:
    words = [f"words of {joined([str(n) for n in choices.words])} letters"] if choices.words else []
    if choices.motifs:
        words += [f"the motifs {joined(choices.motifs)}"]
    made = [f"the {choices.measure} of {joined(words)}"] if words else []
    if choices.folding:
        made += ["measures of their predicted secondary structure"]
    yield f"Sequences were described by {joined(['their length', 'GC share', *made])}."
    if choices.folding:
        yield CREDIT


def exploration(findings: Findings) -> Iterator[str]:
    if findings.outliers:
        choice = findings.project.model.classifier
        words = learner_words(choice, tuned=False, class_count=0)
        yield f"The {values_of(choice)['share']:.0%} most unusual samples were flagged by {words}."
    if findings.panel and not findings.judged:
        yield "A panel was chosen by an elastic net, afresh in each fold of a cross-validation."
    if findings.components:
        yield "Principal components were computed from all samples so prepared."
    if findings.project.data.without_batches and (terms := removable(findings.dataset)):
        yield (
            f"For the principal components and the heat map alone, the effects of "
            f"{listed([term.name for term in terms])} were removed by least squares."
        )
    if ranking := findings.ranking:
        level = f"the false discovery rate controlled at {100 * findings.project.ranking.fdr:g}%"
        fdr = "" if ranking.fdr is None else f", with {level} by the Benjamini–Hochberg procedure"
        text = f"Features were ranked on all samples compared ({ranking.test}), before filling in"
        yield f"{text} or scaling{fdr}."
        yield from ranking.methods
        if ranking.contrast:
            effect = f"{ranking.effect_title}, {ranking.contrast}"
            yield f"Each score and its effect ({effect}) came from the same comparison."
        yield from (
            each.text
            for each in ranking.notices
            if each.kind in (NoticeKind.SUBJECTS, NoticeKind.BATCH)
        )
    if findings.clustered:
        yield _clustering(findings, findings.clustered)
    if findings.mapped:
        yield f"The heat map shows {findings.mapped.caption}"


def _clustering(findings: Findings, found: Clustered) -> str:
    settings = findings.project.clustering
    method, values = settings.method, settings.values | {"restarts": found.starts}
    unsaid = {"k"} if found.starts else {"k", "restarts", "start"}
    said = [p for p in method.parameters if p.name in settings.values.keys() - unsaid]
    start = ""
    if found.clusters.history and not found.starts:
        start = ", from centres that were placed by hand"
    elif found.starts and settings.restart is not None:
        start = ", following a start that was chosen by hand"
    elif found.starts and len(found.clusters.labels) > SAMPLE:
        start = f", with the starts compared on a random {SAMPLE:,} of them"
    return (
        f"{found.survey.noun.capitalize()}s were divided into {counted(settings.k, 'cluster')} "
        f"by {within_sentence(method.title)} clustering{settings_words(said, values)}{start}."
    )


def software(findings: Findings) -> str:
    versions = dict(libraries())
    if findings.loaded.sequences:
        versions |= dict(libraries(("ViennaRNA", "hmmlearn")))
    own = f"ML Studio {versions.pop('mlstudio', '')}".strip()
    others = [f"{_SPELLINGS.get(name, name)} {version}" for name, version in versions.items()]
    return (
        f"Analyses were run in {own} ({joined(others)}) with random seed {findings.project.seed}."
    )


def cautions(findings: Findings) -> list[Notice]:
    judged = findings.judged
    marked = (*findings.dataset.notices, *(judged.found.notices if judged else ()))
    found = [Notice(n.kind, n.about.admission) for n in marked if n.spoils]
    for notice in findings.overruled if findings.dataset.outcome else ():
        text = notice.about.overruled.format(listed(notice.columns) or "the data")
        found.append(Notice(NoticeKind.GUARD_OFF, text))
    if judged and judged.point and judged.point.optimistic:
        text = "The threshold was set by hand on the samples that it is judged on, so the rates at "
        found.append(Notice(NoticeKind.THRESHOLD, text + "it are optimistic."))
    threshold = findings.project.evaluation.threshold
    if judged and judged.found.is_test and threshold.is_preset and threshold.on_test:
        text = "The rule for the threshold was picked after the test set had been seen, so the "
        found.append(Notice(NoticeKind.THRESHOLD, text + "rates at it are no independent test."))
    return list(dict.fromkeys(found))

"""The report's sections, in order."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from mlstudio.core.evaluation import calls
from mlstudio.core.messages import Notice, counted, listed, prose
from mlstudio.core.notices import NoticeKind
from mlstudio.core.table import Role
from mlstudio.export.report import data_methods, model_methods, new_samples, results, survival
from mlstudio.export.report.blocks import (
    Block,
    Facts,
    Items,
    Paragraph,
    Picture,
    Section,
    TableBlock,
)
from mlstudio.export.report.data_methods import cautions
from mlstudio.export.report.dome import dome
from mlstudio.export.report.findings import Findings, Judged
from mlstudio.figures.evaluation import tables, use, wording
from mlstudio.figures.evaluation.tables import either_way
from mlstudio.figures.explore.groups import characteristics_table
from mlstudio.figures.ranking import Volcano
from mlstudio.figures.retouching import figure_name, retouched
from mlstudio.project.reasons import decisions
from mlstudio.readers.layout.parts import AS_WRITTEN
from mlstudio.readers.source import Source
from mlstudio.study.editing.keeping import among_kept
from mlstudio.study.editing.suspects import suspects
from mlstudio.study.roles import sample_name

_MOST_NAMED = 12
_ASIDE = {
    Role.BLOCK: "Blocks",
    Role.BATCH: "Batches",
    Role.ORDER: "Run order",
    Role.COVARIATE: "Covariates",
    Role.ID: "IDs",
    Role.ANNOTATION: "Annotations",
    Role.IGNORED: "Ignored",
}


def file_name(source: Source) -> str:
    return "a table given in Python" if source.corrections == AS_WRITTEN else source.name


def sections(findings: Findings, opening: Sequence[Notice]) -> list[Section]:
    parts: list[tuple[str, Iterable[Block]]] = [
        ("Summary", _summary(findings, opening)),
        ("Methods", (Paragraph(text, "methods") for text in methods(findings))),
        ("Data", _data(findings)),
    ]
    if judged := findings.judged:
        scores = chain(results.evaluation(findings, judged), results.for_the_bench(judged))
        parts += [("Guards", _guards(findings, judged)), ("Evaluation", scores)]
    for title, tell, found in (
        ("New samples", new_samples.section, findings.predicted),
        ("Survival curves", survival.groups, findings.curves),
        ("Unusual samples", results.outliers, findings.outliers),
        ("Principal components", results.views, findings.components),
        ("Ranking", results.ranking, findings.ranking),
        ("Panel", results.panel, findings.panel),
        ("Clusters", results.clusters, findings.clustered),
        ("Heat map", results.heat_map, findings.mapped),
        ("Kept figures", results.kept, findings.kept),
    ):
        if found:
            parts.append((title, tell(findings, found)))  # type: ignore[arg-type]
    if judged:
        parts.append(("Reporting checklist", dome(findings, judged)))
    changes, named = findings.project.figures, set[str]()

    def finished(block: Block) -> Block:
        if not isinstance(block, Picture):
            return block
        figure = retouched(block.figure, changes, findings.roles.classes)
        if (name := figure_name(block.figure)) in named:  # A later ROC curve is of other samples.
            figure = replace(figure, title=block.figure.title, caption=block.figure.caption)
        named.add(name)
        return (block if block.is_kept else replace(block, figure=figure)).fitted()

    return [Section(title, list(map(finished, blocks))) for title, blocks in parts]


def methods(findings: Findings) -> list[str]:
    """A paragraph on the model and one on exploration, since a paper may use only the first."""
    project, judged = findings.project, findings.judged
    settings, explored = project.evaluation, list(data_methods.exploration(findings))
    first = list(data_methods.samples(findings))
    prepared = list(findings.prepared.methods)
    if judged is None or model_methods.uses_features(judged):
        first += prepared
    elif explored:
        explored = prepared + explored
    if judged:
        first += [
            model_methods.selection(judged),
            model_methods.model(judged),
            model_methods.tuning(judged),
            *model_methods.splits(judged, settings),
            *model_methods.independence(judged, settings),
            model_methods.threshold(judged.point, settings),
            *model_methods.measures(judged),
            model_methods.intervals(judged),
            *model_methods.baselines(judged),
            *model_methods.further(judged),
        ]
    else:
        first, explored = first + explored, []
    first += survival.methods(findings)
    if findings.predicted:
        first += new_samples.methods(findings.predicted)
    first += [*(notice.text for notice in cautions(findings)), data_methods.software(findings)]
    return [prose(*sentences) for sentences in (first, explored) if sentences]


def _summary(findings: Findings, opening: Sequence[Notice]) -> Iterator[Block]:
    if judged := findings.judged:
        found = judged.found
        yield Paragraph(wording.scored(found), "headline")
        yield Paragraph(calls.verdict(found, judged.point), "verdict")
        rates = f" {_at_the_threshold(findings, judged)}".rstrip()
        yield Paragraph(f"Predicting “{found.outcome}”: {wording.provenance(found)}.{rates}")
        if judged.added:
            yield Paragraph(use.gain_text(judged.added))
    elif findings.dataset.outcome is None:
        samples = next(data_methods.samples(findings))
        yield Paragraph(f"{samples} There is no outcome, so no model was scored.")
    if (ranking := findings.ranking) and ranking.fdr is not None:
        hits = Volcano(ranking).figure(np.empty(0, int), findings.project.ranking).caption
        yield Paragraph(hits, "" if judged else "headline")
    yield Paragraph(f"The study: {findings.study}")
    asked = [notice.text for notice in findings.dataset.notices if notice.answers]
    either = either_way(judged.supposed).splitlines() if judged else []
    yield Items("Open questions", [*asked, *either], "caution")
    if findings.predicted:
        yield Paragraph(new_samples.summary(findings.predicted))
    yield Items("Read with care", [n.text for n in (*opening, *cautions(findings))], "caution")
    yield Items("Not in this report", [f"{part}: {why}" for part, why in findings.left_out])


def _at_the_threshold(findings: Findings, judged: Judged) -> str:
    if not ((point := judged.point) and point.found.evidence.stands):
        return ""
    found, settings = point.found, findings.project.evaluation
    estimates = tables.rate_estimates(point, settings.beta, settings.prevalence)
    rates = (
        f"{name} {wording.number(estimates[name].value)} ({wording.interval(estimates[name])})"
        for name in ("sensitivity", "specificity")
    )
    return f"For “{found.classes[found.positive]}”: {', '.join(rates)}."


def _data(findings: Findings) -> Iterator[Block]:
    settings, dataset, table = findings.project.data, findings.dataset, findings.loaded.table
    source, roles, evaluation = settings.source, findings.roles, findings.project.evaluation
    missing = int(np.isnan(dataset.features.values).sum())
    reasons, in_file = dict(settings.reasons), findings.loaded.work.in_file
    excluded = {
        row: sample_name(findings.loaded, roles, row)
        for row in among_kept(findings.loaded, settings.excluded).rows.tolist()
        if row < table.row_count
    }
    why = {row: reasons[in_file(row)] for row in excluded if in_file(row) in reasons}
    test_file, names = "", dataset.features.names
    if evaluation.test_file and evaluation.test_set not in ("", "split"):
        test_file = evaluation.test_file.name + ("" if evaluation.test_is_open else " (locked)")
    facts = [
        ("File", ", ".join(map(file_name, (source, *source.others)))),
        ("Sample sheet", file_name(source.samples) if source.samples else ""),
        ("Test file", test_file),
        ("New samples", new.name if (new := findings.project.prediction.file) else ""),
        ("Samples", f"{len(dataset.rows):,}"),
        ("Excluded by hand", listed([excluded[row] for row in excluded if row not in why], 100)),
        ("Features", f"{len(names):,}: {listed(names, _MOST_NAMED)}"),
        ("Missing cells", f"{missing:,} of {dataset.features.values.size:,}"),
        ("Outcome", _outcome(findings)),
        ("Subjects", data_methods.subjects(findings)),
    ]
    for role, title in _ASIDE.items():
        facts.append((title, listed([table.names[c] for c in roles.columns(role)], _MOST_NAMED)))
    yield Facts(facts)
    notices = [*findings.loaded.notices, *([] if findings.judged else roles.notices)]
    yield Items("At import", [_reading(findings), *(notice.text for notice in notices)])
    made = decisions(settings, findings.loaded, roles)
    yield Items("Work on the table", [str(each) for each in made if each.rule or each.reason])
    odd = suspects(findings.loaded, roles)[:_MOST_NAMED]
    yield Items("Suspect values that were left as they are", [each.notice.text for each in odd])
    yield Items("Excluded on checking", [f"“{excluded[row]}” {why[row]}." for row in why])
    yield Items("In preparation", [notice.text for notice in findings.prepared.notices])
    if findings.characteristics:
        described = characteristics_table(findings.characteristics)
        yield TableBlock("The samples’ characteristics.", described, most=60)


def _outcome(findings: Findings) -> str:
    if (outcome := findings.dataset.outcome) is None:
        return "None"
    if outcome.classes:
        return f"“{outcome.name}”: {data_methods.class_counts(outcome.classes, outcome.values)}"
    if outcome.time:
        return data_methods.follow_up(outcome, findings.roles.positive)
    if not len(known := outcome.values[~np.isnan(outcome.values)]):
        return f"“{outcome.name}”, which is empty"
    low, middle, high = np.quantile(known, (0, 0.5, 1))
    return f"“{outcome.name}”: median {middle:.4g}, from {low:.4g} to {high:.4g}"


def _reading(findings: Findings) -> str:
    loaded, corrections = findings.loaded, findings.project.data.source.corrections
    made = sum(name not in inputs for name, inputs in loaded.work.made_from.items())
    columns = len(loaded.table.names) - len(loaded.added) - made
    rows = loaded.work.rows_read or loaded.table.row_count
    text = f"Read as {counted(rows, 'sample')} and {counted(columns, 'column')}."
    given = [
        f"{part.replace('_', ' ')} “{value}”"
        for part, value in vars(corrections).items()
        if value is not None and corrections != AS_WRITTEN
    ]
    return text + (f" Set by hand: {', '.join(given)}." if given else "")


def _guards(findings: Findings, judged: Judged) -> Iterator[Block]:
    yield Paragraph(wording.GUARDS_HELP, "muted")
    acted = [notice.text for notice in judged.found.notices if not notice.spoils]
    acted += [notice.text for notice in cautions(findings) if notice.kind == NoticeKind.GUARD_OFF]
    yield Items("", acted) if acted else Paragraph(wording.NO_GUARD)
    if judged.naive:
        titles, models = zip(("With every guard", judged.found), *judged.naive, strict=True)
        caption = "The score with each guard switched off. Only the first line can be reported."
        yield TableBlock(caption, tables.comparison(models, titles))

import re
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest

import mlstudio
from mlstudio.analyses import data
from mlstudio.analyses.evaluation_steps import with_settings, with_test_opened
from mlstudio.analyses.step import compute
from mlstudio.core.clustering.methods import METHODS
from mlstudio.core.evaluation.schemes import Resampling, Rule, Scheme, Threshold
from mlstudio.core.evaluation.selection import PICKED, Selection
from mlstudio.core.learners.catalogue import LEARNERS
from mlstudio.core.learners.learner import LearnerChoice
from mlstudio.core.measurement import UNDETECTED
from mlstudio.core.parameters import Choice
from mlstudio.core.preparation import steps as preparation
from mlstudio.core.preparation.overview import prepare_all
from mlstudio.core.preparation.steps import Preparation
from mlstudio.export.report.data_methods import cautions
from mlstudio.export.report.declared import learner_words
from mlstudio.export.report.findings import gather
from mlstudio.export.report.page import write_report
from mlstudio.export.report.sections import methods
from mlstudio.project.prediction import PredictionSettings
from mlstudio.project.project import Project
from mlstudio.project.ranking import RankingSettings
from mlstudio.readers.source import Source
from mlstudio.study.added import AddedColumn
from tests.export.awkward import NAMES, awkward_data
from tests.export.reports import Report
from tests.made_up import noise, saved, two_classes
from tests.stored_projects import make


def findings_of(project):
    return gather(project, partial(compute, cache={}))


def report_of(project, folder):
    write_report(findings_of(project), folder / "report.html")
    return Report(folder / "report.html")


def methods_of(project):
    return " ".join(methods(findings_of(project)))


@pytest.fixture
def project(tmp_path):
    columns = {"group": two_classes(40), **noise(40)}
    columns["m0"] += np.repeat([0, 3], 20)
    return Project(saved(tmp_path, columns))


def test_run_reports_the_numbers_that_evaluate_gave_after_the_data_are_gone(command, tmp_path):
    visits = {"patient": [f"P{n // 2}" for n in range(40)], "group": two_classes(40), **noise(40)}
    path, kept, out = (
        saved(tmp_path, visits).source.path,
        tmp_path / "p.mlstudio",
        tmp_path / "r.html",
    )
    (model,) = command("evaluate", path, "--permutations", 20, "--save", kept)["models"]
    (tmp_path / "simulated.csv").unlink()
    answer = command("run", kept, "--report", out)
    assert answer["models"] == [{key: value for key, value in model.items() if key != "p_value"}]
    report, (low, high) = Report(out), model["auc_interval"]
    headline = f"AUC {model['auc']:.2f} (95% interval {low:.2f} to {high:.2f}, baseline 0.50)"
    assert headline in report.sections["Summary"]
    counts = (" ".join(map(str, row)) for row in model["confusion"]["counts"])
    assert "control {} tumour {}".format(*counts) in report.sections["Evaluation"]
    assert any(f"p = {model['p_value']:.2g}" in figure for figure in report.figures)
    assert answer["methods"].split("\n\n")[0] in report.sections["Methods"]
    assert "The samples came from 20 subjects" in report.sections["Methods"]
    assert not report.sections.keys() & {"Principal components", "Ranking", "Clusters", "Heat map"}
    assert "20 subjects" in report.sections["Guards"]
    assert "Subjects ignored" in report.sections["Guards"]
    for fact in ("Splits", "Independence", "Tuning", "Baselines", "Intervals", "1 32 16 8 4"):
        assert fact in report.sections["Reporting checklist"]
    assert all(link.startswith(("#", "data:")) for link in report.links)
    assert str(tmp_path) not in report.text
    assert "would replace" in command.refusal("run", kept, "--report", kept)
    assert "cannot be written" in command.refusal("run", kept, "--report", tmp_path / "no/r.html")


def test_a_project_of_the_release_still_reports_its_model(command):
    answer = command("run", Path(make.__file__).with_name("format-1-quantity.mlstudio"))
    assert answer["models"]
    assert "The outcome was predicted with" in answer["methods"]


def test_the_api_reports_what_was_asked_for_with_a_panel_whole(tmp_path):
    columns = {"group": two_classes(60), **noise(60, 40)}
    for number in range(30):
        columns[f"m{number}"] += np.repeat([0, 2], 30)
    analysis = mlstudio.load(saved(tmp_path, columns).source.path)
    analysis.rank(fdr=0.01)
    analysis.with_ranking(fdr=0.01).report(tmp_path / "a.html")
    report = Report(tmp_path / "a.html")
    assert list(report.sections)[1:] == ["Summary", "Methods", "Data", "Ranking"]
    assert "false discovery rate controlled at 1% by" in report.sections["Methods"]
    model = analysis.with_model(select="panel:25")
    panel = model.evaluate().panel
    model.report(tmp_path / "b.html")
    assert len(panel) > 20
    assert set(panel) <= set(Report(tmp_path / "b.html").sections["Panel"].split())


def test_groups_that_were_dropped_are_named(tmp_path):
    own = saved(tmp_path, {"group": list("abcd") * 10, **noise(40)}, outcome="group")
    own = own.excluding([0, *(row for row in range(40) if row % 4 > 1)])
    text = methods_of(Project(own, shown=("data",)))
    assert "19 samples and 6 features, leaving out all of “c” and “d” and 1 other sample" in text


def test_awkward_names_stay_text_in_the_page_and_in_its_figures(tmp_path):
    report = report_of(Project(awkward_data(tmp_path).excluding([0])), tmp_path)
    assert not report.tags & {"b", "script"}
    assert "Excluded by hand “<b>x</b>”" in report.sections["Data"]
    for name in NAMES:
        # In the matrix, the equation, the ranking and the cross-table; and perhaps as a hit.
        assert report.pieces.count(name) in (4, 5)
        assert f"{name}, n = " in report.sections["Methods"]
        # In the heat map, as a class, a feature and a sample.
        assert report.figures[-1].count(name) == 3 - (name == NAMES[0])


def test_a_number_is_reported_by_its_error_beside_that_of_the_mean(tmp_path):
    columns = noise(40)
    columns["dose"] = columns["m0"] * 2 + columns.pop("m1")
    project = Project(saved(tmp_path, columns, outcome="dose"))
    error, report = (
        findings_of(project).judged.found.headline.estimate,
        report_of(project, tmp_path),
    )
    assert f"Root mean squared error {error.value**0.5:.3g}" in report.sections["Evaluation"]
    assert f"baseline {error.baseline:.3g}" in report.sections["Summary"]
    assert "ridge regression" in report.sections["Methods"]
    assert "AUC" not in report.text
    assert "stratified" not in report.text


def test_without_an_outcome_it_explores_and_claims_no_score(tmp_path):
    project = Project(saved(tmp_path, noise(20)))
    project = replace(project, clustering=replace(project.clustering, method_key="hierarchical"))
    report = report_of(project, tmp_path)
    assert list(report.sections)[1:] == [
        *("Summary", "Methods", "Data", "Principal components", "Clusters", "Heat map")
    ]
    assert "3 clusters by hierarchical clustering (linkage: Ward)" in report.sections["Methods"]
    assert not any("Drag" in text for figure in report.figures for text in figure)


def test_a_part_that_cannot_be_done_is_left_out_with_its_reason(tmp_path):
    columns = {"group": ["a"] * 9 + ["b"], **noise(10)}
    report = report_of(Project(saved(tmp_path, columns, outcome="group")), tmp_path)
    assert "Evaluation: “b” has only one sample" in report.sections["Summary"]
    assert "cross-validation" not in report.sections["Methods"]
    assert "Heat map" in report.sections


def test_a_fit_that_did_not_converge_gets_no_curves_or_counts(tmp_path):
    columns = {"group": two_classes(20), **noise(20, 30)}
    choice = LearnerChoice("mlp", (("epochs", 3),))
    project = with_settings(Project(saved(tmp_path, columns)), entry=choice, permutations=5)
    report = report_of(project, tmp_path)
    assert "Permutation test: There is no score" in report.sections["Summary"]
    assert "permutation" not in report.sections["Methods"]
    assert (
        report.sections["Evaluation"].strip() == "Evaluation No result: the fit did not converge."
    )
    assert "did not converge" in report.sections["Methods"]


def test_a_legend_too_long_for_any_page_does_not_stop_the_report(tmp_path):
    groups = [f"a class with a name that {'goes on and ' * 6}ends in {n // 2}" for n in range(140)]
    project = Project(saved(tmp_path, {"group": groups, **noise(140, 2)}, outcome="group"))
    report = report_of(with_settings(project, entry=LearnerChoice("knn")), tmp_path)
    assert "Its legend is too long to print." in report.sections["Evaluation"]
    assert "(70 classes of 2 samples)" in report.sections["Methods"]


def test_a_locked_test_file_is_never_read(project, tmp_path):
    absent = Source(str(tmp_path / "absent.csv"))
    locked = with_settings(project, resampling=Resampling(Scheme.TEST_FILE), test_file=absent)
    findings = findings_of(locked)
    assert not findings.left_out
    assert "A test set was set aside and has not been used." in methods(findings)[0]


def test_nothing_in_the_report_depends_on_the_values_of_a_locked_split(tmp_path):
    def written(columns):
        project = with_settings(
            Project(saved(tmp_path, columns)), resampling=Resampling(Scheme.SPLIT)
        )
        write_report(findings := findings_of(project), tmp_path / "r.html")
        return findings.judged.folds.assignment[0] == -2, (tmp_path / "r.html").read_bytes()

    columns = {"group": two_classes(40), **noise(40)}
    locked, before = written(columns)
    columns["m0"][locked] += 5
    assert locked.sum() == 8
    assert written(columns)[1] == before


def seen(project):
    opened = with_test_opened(with_settings(project, resampling=Resampling(Scheme.SPLIT)))
    return with_settings(opened, entry=LearnerChoice("knn"))


def circular(project):
    kept = AddedColumn.of("Kept", np.arange(40), np.arange(40) % 2, ["C1", "C2"])
    return replace(project, data=project.data.with_column(kept).with_roles(outcome="Kept"))


def picked(project):
    return replace(project, ranking=RankingSettings(selection=Selection(PICKED, names=("m0",))))


def by_hand(project):
    return with_settings(project, threshold=Threshold(Rule.BY_HAND, 0.3))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (seen, "after the test set had been seen"),
        (circular, "are circular"),
        (picked, "picked after seeing the outcomes"),
        (by_hand, "threshold was set by hand"),
    ],
)
def test_a_mark_is_among_the_cautions_and_in_the_methods(project, change, words):
    assert not cautions(findings_of(project))
    findings = findings_of(change(project))
    assert any(words in caution.text for caution in cautions(findings))
    assert words in methods(findings)[0]


def test_a_guard_that_was_switched_off_is_admitted_at_the_top(tmp_path):
    visits = {"patient": [f"P{n // 2}" for n in range(40)], "group": two_classes(40), **noise(40)}
    report = report_of(Project(saved(tmp_path, visits, subject="")), tmp_path)
    for section in ("Summary", "Guards"):
        assert "treated as independent, although “patient”" in report.sections[section]
    assert "No guard had to act" not in report.text


def with_new_samples(project, folder, columns):
    (folder / "new").mkdir(exist_ok=True)
    return replace(project, prediction=PredictionSettings(saved(folder / "new", columns).source))


def test_new_samples_with_a_known_number_are_scored_by_their_error(tmp_path):
    own, new = noise(40), noise(12, seed=1)
    for columns in (own, new):
        columns["dose"] = columns["m0"] * 2 + columns.pop("m1")
    project = with_new_samples(Project(saved(tmp_path, own, outcome="dose")), tmp_path, new)
    error = np.mean((findings_of(project).predicted.found.answers.predicted - new["dose"]) ** 2)
    assert f"Mean squared error {error:.3g}" in report_of(project, tmp_path).sections["New samples"]


def test_new_samples_on_another_scale_are_withheld_as_in_the_window(project, tmp_path):
    scaled = {name: 1000 * values for name, values in noise(12, seed=1).items()}
    findings = findings_of(with_new_samples(project, tmp_path, scaled))
    assert (findings.predicted, findings.left_out[0][0]) == (None, "New samples")
    assert "new samples" not in methods(findings)[0]


def test_new_samples_that_repeat_the_training_samples_are_no_test(project):
    repeated = replace(project, prediction=PredictionSettings(project.data.source))
    assert "No independent test" in methods_of(repeated)


def test_the_methods_tell_what_ran_and_nothing_else(project):
    plain = methods_of(project)
    for words in ("stratified 5-fold", "No grid search", f"scikit-learn {version('scikit-learn')}"):
        assert words in plain
    for words in ("Missing", "log2(", "Platt", "subject", "permutation", "was given"):
        assert words not in plain
    changed = replace(
        project,
        data=replace(project.data, preparation=Preparation(transform="log2", scale="none")),
        ranking=RankingSettings(selection=Selection("anova", 3)),
        seed=7,
    )
    choice = LearnerChoice("svm", (("kernel", "linear"),))
    settings = {"resampling": Resampling(folds=4), "threshold": Threshold(Rule.YOUDEN)}
    told = methods_of(with_settings(changed, entry=choice, tune=True, calibrate=True, **settings))
    for words in (
        *("to log2(x).", "not scaled", "top 3 by ANOVA", "(kernel: linear)", "4-fold"),
        *("over cost (C) (1, 0.1, 10).", "Platt", "Youden", "random seed 7"),
    ):
        assert words in told


def test_the_methods_say_what_values_left_on_auto_came_to(tmp_path):
    wide = Project(saved(tmp_path, {"group": two_classes(20), **noise(20, 200)}))
    assert "(kernel: linear; cost [C]: 1)" in methods_of(
        with_settings(wide, entry=LearnerChoice("svm"))
    )
    narrow = Project(saved(tmp_path, {"group": two_classes(20), **noise(20, 4)}))
    told = methods_of(with_settings(narrow, entry=LearnerChoice("svm")))
    # Each of 4 features has a variance of 1, or of 15/16 if that is taken over n.
    assert re.search(r"kernel: radial.*gamma: 0\.2(5|67), from the rule “1 / the total", told)


def test_a_marker_is_not_said_to_have_been_scaled_or_fitted(project):
    told = methods(findings_of(with_settings(project, entry="m0")))[0]
    assert "“m0” was judged as it stands" in told
    assert "z-scores" not in told
    assert "overlap" not in told


def test_the_methods_credit_the_folding_of_sequences(tmp_path):
    letters = np.random.default_rng(0).choice(list("ACGU"), (12, 40))
    (path := tmp_path / "s.fa").write_text(
        "".join(f">s{n}\n{''.join(s)}\n" for n, s in enumerate(letters))
    )
    told = methods_of(Project(data.DataSettings(Source.of(path))))
    assert "words of 1, 2 and 3 letters" in told
    assert f"ViennaRNA {version('viennarna')}" in told
    assert "Ronny Lorenz" in told


def test_every_declared_option_has_its_words(project):
    for declared in (*LEARNERS.values(), *METHODS.values()):
        for parameter in declared.parameters:
            is_auto = parameter.default in (None, "auto") and parameter.name != "restarts"
            assert parameter.automatic or not is_auto, (declared.key, parameter.name)
    for key in LEARNERS:
        assert "None" not in learner_words(LearnerChoice(key), tuned=False, class_count=3)
    dataset = compute(data.dataset(project.data))
    dataset.features.values[:2, 0] = np.nan, UNDETECTED
    for parameter in (each for each in preparation.PARAMETERS if isinstance(each, Choice)):
        keys = [key for key, _ in parameter.options if key != "auto"]
        settings = (Preparation(**{parameter.name: key}) for key in keys)
        told = {prepare_all(each, dataset).methods for each in settings}
        assert len(told) == len(keys)

"""Each way to fool oneself, beside a twin with real signal that must still be found."""

import csv

import numpy as np
import pytest

SEEDS = range(4)


@pytest.fixture
def evaluate(command, tmp_path):
    def run(x, y, *options, **columns):
        columns |= {"diagnosis": np.where(y, "disease", "healthy")}
        columns |= {f"gene{n}": values.round(4) for n, values in enumerate(x.T)}
        with (path := tmp_path / "table.csv").open("w", newline="") as file:
            csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
        found = command("evaluate", path, *options)
        return found["models"][0] | {
            "kinds": {notice["kind"] for notice in found["notices"]},
            "baseline": found["baseline"],
        }

    return run


def table(seed, samples, features, signal=0.0, share=0.5):
    random = np.random.default_rng(seed)
    y, x = np.arange(samples) < samples * share, random.normal(size=(samples, features))
    x[y, :5] += signal
    return x, y


def assert_chance(models, naive_above):
    assert np.mean([model["auc"] for model in models]) == pytest.approx(0.5, abs=0.12)
    assert sum(model["auc_interval"][0] < 0.5 for model in models) >= len(models) - 1
    assert np.mean([model["naive"][0]["auc"] for model in models]) > naive_above


def assert_found(model):
    assert model["auc"] > 0.8
    assert model["verdict"].startswith("Better than chance")


def test_features_ranked_on_noise_do_not_raise_the_score(evaluate):
    options = "--select", "anova:20"
    assert_chance([evaluate(*table(seed, 60, 5000), *options, "--naive") for seed in SEEDS], 0.95)
    twin = evaluate(*table(0, 60, 5000, signal=1.8), *options)
    assert_found(twin)
    assert [twin["selected"][f"gene{n}"] for n in range(5)] == [1] * 5


def replicated(seed, signal=0.0):
    x, y = table(seed, 30, 30, signal)
    noise = np.random.default_rng([seed, 1]).normal(size=(120, 30))
    return x.repeat(4, axis=0) + 0.4 * noise, y.repeat(4)


@pytest.mark.parametrize(
    "names",
    [
        {"patient": [f"P{n // 4}" for n in range(120)]},
        {"name": [f"urine_S{n // 4:02}_{n % 4 + 1}" for n in range(120)]},
    ],
    ids=["a column", "the stem of the names"],
)
def test_replicates_of_a_patient_do_not_raise_the_score(evaluate, names):
    models = [evaluate(*replicated(seed), "--naive", **names) for seed in SEEDS]
    assert_chance(models, 0.9)
    assert "subjects" in models[0]["kinds"]
    assert_found(evaluate(*replicated(0, signal=1.8), **names))


def test_a_numeric_id_in_a_sorted_file_does_not_raise_the_score(evaluate):
    numbers = 5000 + np.arange(100)
    models = [evaluate(*table(seed, 100, 5), "--naive", id=numbers) for seed in SEEDS]
    assert_chance(models, 0.97)
    assert "identifier" in models[0]["kinds"]
    assert_found(evaluate(*table(0, 100, 5, signal=1), id=numbers))


def batched(seed, agreement, signal=0.0):
    x, y = table(seed, 160, 30, signal)
    first = y != (np.arange(160) % 80 >= 80 * agreement)
    x[first] += np.random.default_rng([seed, 1]).normal(size=30)
    return (x, y), {"batch": np.where(first, "A", "B")}


def test_a_batch_that_goes_with_the_class_does_not_raise_the_score(evaluate):
    tables = [batched(seed, 0.9) for seed in SEEDS]
    models = [evaluate(*values, "--naive", **batch) for values, batch in tables]
    assert_chance(models, 0.82)
    assert "batch" in models[0]["kinds"]
    assert models[0]["baseline"]["accuracy"] == 0.5
    assert np.mean([model["accuracy"] for model in models]) == pytest.approx(0.5, abs=0.07)
    assert np.sum(models[0]["confusion"]["counts"], axis=1).tolist() == [80, 80]
    for threshold in ("0.5", "youden"):
        model = evaluate(*tables[0][0], "--threshold", threshold, **tables[0][1])
        assert model["mcc_interval"][0] < 0 < model["mcc_interval"][1]
    values, batch = batched(0, 0.9, signal=1.5)
    assert_found(twin := evaluate(*values, **batch))
    assert twin["accuracy"] > 0.75
    assert_found(evaluate(*values, "--folds", "batch", **batch))


def test_a_batch_that_is_the_class_gets_no_score(evaluate):
    values, batch = batched(0, 1.0)
    model = evaluate(*values, **batch)
    assert model["auc"] is model["accuracy"] is model["confusion"] is None
    assert "cannot be separated" in model["verdict"]


def test_a_preset_threshold_is_not_chosen_on_the_samples_that_judge_it(evaluate):
    honest, picked = [], []
    for seed in range(10):
        x, y = table(seed, 40, 1)
        honest.append(evaluate(x, y, "--score", "gene0", "--threshold", "youden")["accuracy"])
        picked.append(max(np.mean((x[:, 0] >= threshold) == y) for threshold in x[:, 0]))
    assert np.mean(honest) < 0.55 < np.mean(picked)
    twin = evaluate(*table(0, 200, 5, signal=1, share=0.2), "--threshold", "sensitivity:0.9")
    assert twin["sensitivity"] == pytest.approx(0.9, abs=0.08)
    assert twin["specificity"] > 0.6


def test_rare_positives_do_not_make_noise_look_good(evaluate):
    model = evaluate(*table(0, 400, 10, share=0.05))
    assert model["accuracy"] <= model["baseline"]["accuracy"] == 0.95
    assert model["mcc"] == pytest.approx(0, abs=0.05)
    assert model["balanced_accuracy"] == pytest.approx(0.5, abs=0.02)
    assert model["verdict"].startswith("No better than chance")
    assert "imbalance" in model["kinds"]
    twin = evaluate(*table(0, 400, 10, signal=1.5, share=0.05))
    assert_found(twin)
    assert twin["mcc"] > 0.5


def test_a_fit_that_was_stopped_early_is_no_result(evaluate):
    x, y = table(0, 100, 5, signal=0.5)
    options = "--learner", "svm", "--set", "svm.kernel=linear"
    stopped = evaluate(x * 1000, y, *options, "--scale", "none")
    assert "not-converged" in stopped["kinds"]
    assert stopped["verdict"].startswith("No result")
    assert stopped["auc"] is stopped["accuracy"] is stopped["confusion"] is None
    twin = evaluate(x * 1000, y, *options)
    assert twin["converged"]
    assert twin["auc"] > 0.65


def test_a_column_that_gives_the_outcome_away_is_left_out(evaluate):
    x, y = table(0, 80, 5)
    model = evaluate(x, y, "--target", "diagnosis", "--naive", ward=np.where(y, "north", "south"))
    assert "outcome-leak" in model["kinds"]
    assert model["auc_interval"][0] < 0.5
    assert model["naive"][0]["auc"] == 1


@pytest.mark.parametrize("learner", ["logistic", "svm"])
def test_leaving_one_out_of_noise_does_not_fall_below_chance(evaluate, learner):
    options = "--learner", learner, "--folds", "loo"
    scores = [evaluate(*table(seed, 20, 300), *options)["auc"] for seed in range(10)]
    assert np.mean(scores) == pytest.approx(0.5, abs=0.12)


def test_a_nearly_perfect_marker_on_few_samples_keeps_a_wide_interval(evaluate):
    y, marker = np.arange(20) >= 10, np.r_[0:9, 10, 9, 11:20] * 0.37
    model = evaluate(marker[:, None], y, "--score", "gene0")
    assert model["auc"] == 0.99
    assert model["auc_interval"][0] < 0.85  # DeLong's starts at 0.96.


@pytest.mark.parametrize("learner", ["qda", "mixture"])
def test_rare_answers_do_not_mislead_gaussian_classes(evaluate, learner):
    x, y = table(0, 600, 2, signal=2, share=0.1)
    answers = np.random.default_rng(1).choice(["no", "yes"], (15, 600), p=[0.98, 0.02])
    model = evaluate(x, y, "--learner", learner, **{f"q{n}": a for n, a in enumerate(answers)})
    assert model["accuracy"] > model["baseline"]["accuracy"] + 0.03

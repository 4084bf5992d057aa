def test_every_learner_is_listed_with_its_task_and_parameters(command):
    listed = {learner["key"]: learner for learner in command("learners")["learners"]}
    promised = "svm logistic lda qda naive-bayes knn tree forest boosting"
    assert {listed[key]["task"] for key in promised.split()} == {"classification"}
    assert listed["polynomial"]["task"] == "regression"
    svm = {parameter["name"]: parameter for parameter in listed["svm"]["parameters"]}
    assert {"kernel", "cost", "gamma"} < set(svm)
    assert (svm["multiclass"]["default"], svm["multiclass"]["options"]) == ("ovr", ["ovr", "ovo"])
    assert "knn: Nearest neighbours" in command.text("learners")


def test_outliers_are_named_without_an_outcome(command, tmp_path):
    lines = [f"s{at},{at % 7}.5,{at % 5}.25" for at in range(30)]
    lines[11] = "odd,3.5,40.25"
    (path := tmp_path / "plate.csv").write_text("\n".join(["sample,a,b", *lines]))
    found = command("outliers", path, "--set", "one-class-gaussian.share=0.02")["outliers"]
    assert [(one["sample"], one["row"]) for one in found] == [("odd", 12)]

def test_every_learner_is_listed_with_its_task_and_parameters(command):
    listed = {learner["key"]: learner for learner in command("learners")["learners"]}
    promised = "svm logistic lda qda naive-bayes knn tree forest boosting"
    assert {listed[key]["task"] for key in promised.split()} == {"classification"}
    assert listed["polynomial"]["task"] == "regression"
    svm = {parameter["name"]: parameter for parameter in listed["svm"]["parameters"]}
    assert {"kernel", "cost", "gamma"} < set(svm)
    assert (svm["multiclass"]["default"], svm["multiclass"]["options"]) == ("ovr", ["ovr", "ovo"])
    assert "knn: Nearest neighbours" in command.text("learners")

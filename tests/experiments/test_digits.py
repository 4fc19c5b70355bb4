import mtcontrol as mt


def test_the_omniscient_teacher_is_ahead_on_the_digits(tmp_path):
    report = mt.experiments.run("digits", steps=60, runs=2)
    _, rows = report.tables["curves"]
    last = {(quantity, teacher): mean for quantity, teacher, step, mean, _ in rows if step == 60}
    assert last["error", "omniscient"] < last["error", "random"]
    assert last["test_accuracy_percent", "omniscient"] > last["test_accuracy_percent", "random"]
    assert {"learning.png", "lesson.png"} < {path.name for path in report.write(tmp_path)}

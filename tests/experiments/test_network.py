import mtcontrol as mt


def test_the_omniscient_teacher_leads_the_networks_curves():
    report = mt.experiments.run("network", steps=12, runs=1)
    curves = report.tables["curves"][1]
    last = {row[1]: row[3] for row in curves if row[0] == "loss" and row[2] == 12}
    assert min(last, key=last.get) == "omniscient"
    assert len(last) == 6
    assert report.figures["learning"].axes[1].get_xlabel() == "batches of 8"

import contextlib
import multiprocessing
import threading
import warnings

import pytest
from numpy.testing import assert_array_equal
from threadpoolctl import threadpool_info, threadpool_limits

from mtcontrol.sweeps.cluster import Cluster
from tests.support.studies import STUDY, assert_equal_sweeps, study

distributed = pytest.importorskip("distributed")
DEADLY = STUDY.replace('os.environ.get("DIE_AT")', '"0.01 1"')
# Each of the user's cells warns under a category that no other cell has.
WARNING = DEADLY.replace(
    "        return context.space",
    "        kind = {(0.01, 0): FutureWarning, (0.5, 0): BytesWarning, (0.5, 1): SyntaxWarning}\n"
    "        warnings.warn('mind', kind.get((context.noise_variance, context.seed)))\n"
    "        return context.space",
).replace("import os", "import os, warnings")


@contextlib.contextmanager
def cluster_of(folder, **options):
    where = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": folder}
    options = {"threads_per_worker": 1, "processes": False, "protocol": "tcp://"} | options
    with (
        distributed.LocalCluster(**options, **where) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield cluster, client


@pytest.mark.thorough
def test_one_worker_process_that_is_still_starting_runs_every_cell(tmp_path, monkeypatch):
    monkeypatch.setattr("mtcontrol.sweeps.cluster.PATIENCE_SECONDS", 0.5)
    with cluster_of(tmp_path, n_workers=0, processes=True) as (cluster, client):
        threading.Timer(1, cluster.scale, [1]).start()
        on_cluster = study(client=client, folder=tmp_path / "cells")
        (count,) = client.run(lambda dask_worker: dask_worker.state.executed_count).values()
    assert count == len(list(tmp_path.glob("cells/*.npz"))) == 8
    assert_equal_sweeps(on_cluster, study())


@pytest.mark.thorough
def test_cells_on_the_threads_of_one_worker_harm_neither_each_other_nor_the_caller(tmp_path):
    """The worker is in this process, so a cell that killed it would end the tests."""
    expected, others = study(), set(multiprocessing.active_children())
    with cluster_of(tmp_path, n_workers=1, threads_per_worker=2) as (_, client):
        with threadpool_limits(2), warnings.catch_warnings(record=True, action="always") as caught:
            before, done = threadpool_info(), study(WARNING, client=client)
            assert threadpool_info() == before
        assert set(multiprocessing.active_children()) <= others
    warned = {each.category: str(each.message) for each in caught}
    assert warned[FutureWarning] == "own, noise=0.01, seed 0: mind"
    assert warned[BytesWarning] == "own, noise=0.5, seed 0: mind"
    assert warned[SyntaxWarning] == "own, noise=0.5, seed 1: mind"
    (failure,) = done.failures
    assert (failure.teacher, failure.seed) == ("own", 1) and "exit code 9" in failure.error
    assert_array_equal(done.cells[2].result.states, expected.cells[2].result.states)


def test_a_cluster_that_has_lost_all_workers_is_not_waited_for(tmp_path, monkeypatch):
    monkeypatch.setattr("mtcontrol.sweeps.cluster.PATIENCE_SECONDS", 0.5)
    with cluster_of(tmp_path, n_workers=1) as (cluster, client):
        workers = Cluster(client)
        cluster.scale(0)
        monkeypatch.setattr("mtcontrol.sweeps.driver.Cluster", lambda *_: workers)
        cluster.sync(cluster._correct_state)
        with pytest.warns(UserWarning, match="8 of 8 cells failed.*lost all its workers"):
            study(client=client)

import contextlib
import threading

import pytest
from numpy.testing import assert_array_equal

from mtcontrol.sweeps.cluster import Cluster
from tests.support.studies import STUDY, assert_equal_sweeps, study

dask, distributed = pytest.importorskip("dask"), pytest.importorskip("distributed")
DEADLY = STUDY.replace('os.environ.get("DIE_AT")', '"0.01 1"')


@contextlib.contextmanager
def cluster_of(folder, **options):
    where = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": folder}
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        distributed.LocalCluster(**{"threads_per_worker": 1} | options, **where) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield cluster, client


@pytest.mark.thorough
def test_one_thread_that_is_still_starting_runs_every_cell(tmp_path, monkeypatch):
    monkeypatch.setattr("mtcontrol.sweeps.cluster.PATIENCE_SECONDS", 2.0)
    with cluster_of(tmp_path, n_workers=0) as (cluster, client):
        threading.Timer(3, cluster.scale, [1]).start()
        with distributed.get_task_stream(client) as stream:
            on_cluster = study(client=client, folder=tmp_path / "cells")
    assert len(stream.data) == len(list(tmp_path.glob("cells/*.npz"))) == 8
    assert_equal_sweeps(on_cluster, study())


@pytest.mark.thorough
def test_a_task_that_kills_its_worker_loses_only_its_cell(tmp_path):
    with (
        cluster_of(tmp_path, n_workers=1, threads_per_worker=2) as (_, client),
        pytest.warns(UserWarning, match="1 of 8 cells failed.*KilledWorker"),
    ):
        crashed = study(DEADLY, client=client)
    assert [(cell.teacher, cell.seed) for cell in crashed.failures] == [("own", 1)]
    assert_array_equal(crashed.cells[2].result.states, study().cells[2].result.states)


def test_a_cluster_that_has_lost_all_workers_is_not_waited_for(tmp_path, monkeypatch):
    monkeypatch.setattr("mtcontrol.sweeps.cluster.PATIENCE_SECONDS", 0.5)
    with cluster_of(tmp_path, n_workers=1, processes=False, protocol="tcp://") as (cluster, client):
        workers = Cluster(client)
        cluster.scale(0)
        monkeypatch.setattr("mtcontrol.sweeps.driver.Cluster", lambda *_: workers)
        cluster.sync(cluster._correct_state)
        with pytest.warns(UserWarning, match="8 of 8 cells failed.*lost all its workers"):
            study(client=client)

"""One run that goes through every dependency. `make lowest` runs this with their lowest allowed versions."""

import json

import pytest

import arena as api
from support import arena


@pytest.mark.filterwarnings("ignore")
def test_a_run_on_a_cluster_is_graded_rated_and_reported(tmp_path):
    from distributed import LocalCluster

    (tmp_path / "run.toml").write_text('games = 4\nnodes = 200\nseed = 1\nopenings = "random:16"\n')
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, threads_per_worker=1, local_directory=tmp_path, **loopback) as cluster:
        options = ["--cluster", cluster.scheduler_address, "--grade", "--out", "run"]
        table = arena("run", "-c", "run.toml", "alphabeta", "mcts", "random", *options, cwd=tmp_path).stdout
    assert "12 games" in table
    assert (tmp_path / "run/charts/ratings.png").stat().st_size > 1000
    assert "alphabeta" in (tmp_path / "run/report.html").read_text()
    run = api.load(tmp_path / "run")
    assert len(run.games) == 12
    assert set(run.moves["nodes"].dropna()) >= {200}
    assert "random" in arena("rate", tmp_path / "run").stdout
    assert arena("solve", "4455").stdout == "4455 18\n"


def test_a_notebook_is_read(tmp_path):
    source = "!ls\n%time LAST = 6\ndef agent(obs, config):\n    return LAST"
    cells = [{"cell_type": "code", "source": source}]
    (tmp_path / "bot.ipynb").write_text(json.dumps({"cells": cells}))
    assert "X bot  g" in arena("ask", "bot.ipynb", cwd=tmp_path).stdout

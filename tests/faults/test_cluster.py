"""`--cluster`, against a real `dask scheduler` and `dask worker` processes on loopback."""

import json
import shutil
import signal
import socket
import sys
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import psutil
import pytest

from arena.store.reader import RunReader
from support import ROOT, exported, program, started, wait_until

DASK = [sys.executable, "-m", "dask"]
LOOPBACK = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]
SEEDED = ["a=random", "greedy", "--depth", 1, "--seed", 5, "--games", 12, "--no-report"]
WHERE = """
import pathlib
from arena.sdk import serve
from helper import column

serve(lambda state: column(state) if pathlib.Path("data.txt").read_text() == "mine" else "no data")
"""


class Cluster:
    def __init__(self, bench, folder):
        self._bench = bench
        self._folder = folder
        self._processes = []
        self.file = folder / "scheduler.json"
        self.scheduler = self._start([*DASK, "scheduler", "--port", "0", "--scheduler-file", self.file])
        wait_until(lambda: self.file.exists() and self.file.read_text().endswith("}"))
        self.address = json.loads(self.file.read_text())["address"]

    def add_worker(self, *wrapper, **environment):
        """Each has a cache of its own, as on a machine of its own."""
        cache = self._folder / f"cache{len(self._processes)}"
        options = ["--nthreads", "1", "--no-nanny", "--local-directory", self._folder]
        return self._start(
            [*wrapper, *DASK, "worker", self.address, *options], XDG_CACHE_HOME=str(cache), **environment
        )

    def close(self):
        for process in self._processes:
            process.kill()
            process.wait()

    def _start(self, command, **environment):
        environment = self._bench.environment | environment
        with open(self._folder / f"log{len(self._processes)}", "w") as log:
            process = started(
                [*command, *LOOPBACK], cwd=self._folder, env=environment, stdout=log, stderr=log
            )
        self._processes.append(process)
        return process


@pytest.fixture
def cluster(bench, tmp_path_factory):
    cluster = Cluster(bench, tmp_path_factory.mktemp("cluster"))
    yield cluster
    cluster.close()


def story(folder):
    return [(game["id"], game["players"], game["moves"], game["versions"]) for game in exported(folder)]


def start_slow_run(bench, cluster, games):
    arguments = bench.arguments("exact", "--movetime", 100, "--margin", 60_000, "--games", games, "--jobs", 9)
    return bench.start(*arguments, "--cluster", cluster.address)


def test_a_local_cluster_plays_the_same_games_in_private_and_leaves_nothing(bench):
    bench.arena("run", *SEEDED, "--out", "here")
    bench.arena("run", *SEEDED, "--out", "run", "--cluster", "local")
    assert story(bench.out) == story(bench.folder / "here")
    with RunReader(bench.out) as reader:
        assert {record.host for record in reader.games()} == {socket.gethostname()}

    process = bench.start("resume", "run", "--games", 10**7, "--cluster", "local", "--no-report")
    wait_until(lambda: bench.stored() > 12)
    listening = [each for each in psutil.Process(process.pid).net_connections() if each.status == "LISTEN"]
    assert {each.laddr.ip for each in listening} == {"127.0.0.1"}
    # Dask's own protocol would take code from any user of the machine, and its pages would show the run.
    for each in listening:
        with closing(HTTPConnection(*each.laddr, timeout=30)) as connection:
            connection.request("GET", "/health")
            assert connection.getresponse().status == 404
    process.send_signal(signal.SIGINT)
    assert "arena resume run --cluster local" in process.communicate()[1]
    assert process.returncode == 130


def test_bots_reach_a_worker_that_shares_no_disk_once(bench, cluster):
    program("cc")
    cluster.add_worker(program("bwrap"), "--dev-bind", "/", "/", "--tmpfs", bench.folder, "--die-with-parent")
    team = bench.folder / "team"
    team.mkdir()
    (team / "main.py").write_text(WHERE)
    (team / "helper.py").write_text("def column(state):\n    return state.legal_moves()[-1]\n")
    (team / "data.txt").write_text("mine")
    shutil.copy(ROOT / "tests/programs/first_fit.c", bench.folder)
    engines = ["team=team", "first_fit.c", bench.engine("crash")]
    bench.arena(
        "run", *engines, "--games", 2, "--depth", 1, "--no-report", "--out", "run", "--cluster", cluster.file
    )
    bench.arena("resume", "run", "--games", 4, "--no-report", "--cluster", cluster.address)
    games = bench.games()
    assert len(games) == 12
    assert {game["players"][game["culprit"] - 1] for game in games if game["culprit"]} == {"faulty"}
    assert bench.log().count("sending the files") == 3
    assert "faulty forfeits (crash)" in bench.log()


def test_workers_may_join_and_die_and_each_game_is_stored_once(bench, cluster):
    process = start_slow_run(bench, cluster, 60)
    assert any("Waiting for one to join" in line for line in process.stderr)
    first = cluster.add_worker()
    wait_until(bench.stored)
    first.kill()
    wait_until(lambda: not bench.processes("guard.py"))
    cluster.add_worker()
    assert "Going on without the worker" in process.communicate()[1]
    assert process.returncode == 0
    assert [(game["id"], game["end"]) for game in bench.games()] == [(n, "win") for n in range(1, 61)]
    assert " is void: the worker" in bench.log()


def test_a_killed_arena_leaves_no_engine_and_a_lost_scheduler_leaves_a_run_to_resume(bench, cluster):
    cluster.add_worker()
    process = start_slow_run(bench, cluster, 10**6)
    wait_until(bench.stored)
    process.kill()
    wait_until(lambda: not bench.processes("guard.py") + bench.processes("referee_process"))

    before = bench.stored()
    process = bench.start("resume", "run", "--cluster", cluster.address, "--no-report")
    wait_until(lambda: bench.stored() > before)
    cluster.scheduler.kill()
    stderr = process.communicate()[1]
    assert process.returncode == 1
    assert f"the Dask scheduler at {cluster.address} was lost" in stderr
    assert "To go on: arena resume run" in stderr
    assert "Traceback" not in stderr
    wait_until(lambda: not bench.processes("guard.py"))
    assert len(bench.games()) > before


def test_the_sandbox_is_refused_by_a_worker_without_it_and_honoured_by_one_with_it(bench, cluster):
    program("bwrap")
    (bench.folder / "bot.py").write_text(
        "import os\nfrom arena.sdk import serve\n"
        f"serve(lambda state: 'free' if os.path.exists({str(cluster.file)!r}) else state.legal_moves()[0])\n"
    )
    cluster.add_worker(PATH=str(Path(sys.executable).parent))
    where = ["--cluster", cluster.address, "--no-report"]
    done = bench.arena(
        "run",
        "bot.py",
        "random",
        "--games",
        2,
        "--margin",
        60_000,
        "--sandbox",
        "--out",
        "run",
        *where,
        status=1,
    )
    assert "cannot play this run: the sandbox needs" in done.stderr
    assert bench.games() == []

    cluster.add_worker()
    wait_until(lambda: "Registered to" in (cluster.file.parent / "log2").read_text())
    bench.arena("resume", "run", *where)
    assert [game["culprit"] for game in bench.games()] == [None, None]


def test_a_scheduler_that_does_not_answer_and_a_bad_address_get_one_message(bench):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        stderr = bench.run("sound", "--cluster", address, status=1).stderr
    assert stderr.endswith(f"no Dask scheduler answered at {address} within 5 s.\n")
    assert bench.run("sound", "--cluster", "tcp://127.0.0.1:port", status=2).stderr.endswith(":port'.\n")


def test_a_suite_gets_the_same_answers_from_a_worker_with_its_own_disk(bench, cluster):
    cluster.add_worker()
    shutil.copy(ROOT / "tests/programs/skilled.py", bench.folder)
    command = ["test", "skilled.py:Skill=50", "greedy", "--depth", 1, "--json", "--no-report"]
    there = bench.arena(*command, "--out", "run", "--cluster", cluster.address)
    assert there.stdout == bench.arena(*command, "--out", "here").stdout
    assert f"{socket.gethostname()}: started skilled" in bench.log()

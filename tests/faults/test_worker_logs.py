"""The workers' lines reach arena.log, however a worker was started and however it ends."""

import re
import subprocess
import sys
import threading

import psutil
import pytest

from arena.backends.worker_log import WorkerLog
from support import wait_until

KILLED_IN_MID_LINE = """
import logging, multiprocessing, os, signal, threading, time
from arena.backends.worker_log import SECONDS_TO_DRAIN, WorkerLog

class Stuck(logging.Handler):
    def handle(self, record):
        if record.msg == "stop reading":
            killed.wait()
        else:
            print(record.getMessage()[:20])

def work(handler, *lines):
    for line in lines:
        handler.handle(logging.makeLogRecord({"msg": line, "levelno": logging.INFO}))
    if len(lines) > 1:
        time.sleep(0.5)  # The long line has filled the pipe, so the queue's lock is held.
        os.kill(os.getpid(), signal.SIGKILL)

killed = threading.Event()
logging.getLogger("arena").addHandler(Stuck())
for name, lines in ("first", ["stop reading", "x" * 10**6]), ("second", ["all is well"]):
    log = WorkerLog(name)
    worker = multiprocessing.get_context("fork").Process(target=work, args=(log.handler, *lines))
    worker.start()
    worker.join()
    killed.set()
    log.close(ended_cleanly=worker.exitcode == 0)
    log.wait_until_closed(time.monotonic() + (SECONDS_TO_DRAIN if worker.exitcode else 30))
"""
WITH_A_START_METHOD = """
import multiprocessing, sys, arena
multiprocessing.set_start_method(sys.argv[1])
arena.run(["random", "greedy"], games=2, depth=1, jobs=1, out="run", quiet=True, no_report=True)
assert multiprocessing.get_start_method() == sys.argv[1]
"""


def test_a_worker_killed_in_the_middle_of_a_line_hangs_nobody():
    done = subprocess.run(
        [sys.executable, "-W", "ignore", "-c", KILLED_IN_MID_LINE], capture_output=True, text=True, timeout=60
    )
    assert (done.returncode, done.stdout.splitlines()[:1], done.stderr) == (0, ["all is well"], "")


def test_nothing_is_written_to_a_log_that_closes_quickly(monkeypatch, capsys):
    log, start = WorkerLog("worker"), threading.Thread.start

    def start_and_finish_closing(thread):
        start(thread)
        if thread is log._closing:
            thread.join()

    monkeypatch.setattr(threading.Thread, "start", start_and_finish_closing)
    log.close(ended_cleanly=True)
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_a_worker_logs_under_its_name_whatever_the_callers_start_method(tmp_path, method):
    subprocess.run([sys.executable, "-c", WITH_A_START_METHOD, method], cwd=tmp_path, check=True)
    log = (tmp_path / "run/arena.log").read_text()
    assert sorted(re.findall(r"INFO worker-1: started (\w+)", log)) == ["greedy", "random"]


def test_the_worker_that_replaces_a_killed_one_logs_too(bench):
    process = bench.start(*bench.arguments("sound", "--games", 10**7, "--log-lines"))
    wait_until(bench.stored)
    worker = bench.worker()
    assert worker in psutil.Process(process.pid).children()
    worker.kill()
    wait_until(lambda: "worker-2: sound < bestmove" in bench.log())
    process.terminate()
    assert "Traceback" not in process.communicate()[1]
    assert "worker-1: sound < bestmove" in bench.log()

"""Writing bots into the current folder, and having them admitted and played without the command line."""

import shlex
import sys
from pathlib import Path
from textwrap import dedent

from arena.model import Conditions, Job, Setup, Void
from arena.plan.finding.entrants import enter
from arena.plan.finding.fingerprint import changed_files
from arena.play.referee import Referee
from arena.runner.admission import admit
from support import ROOT

FIRST_FIT_C = (ROOT / "tests/bots/first_fit.c").read_text()
SHELL_BOT = """\
#!/bin/sh
while read -r command first rest; do
  case $command in
    ugi) echo "option name Assist type check default true"; echo ugiok ;;
    isready) echo readyok ;;
    legal) move=$first ;;
    go) echo "bestmove $move" ;;
    quit) exit ;;
  esac
done
"""
KAGGLE_AGENT = "def agent(obs, config):\n    return obs.board.index(0)\n"
PATIENT = {"margin": 60_000, "startup": 90.0}
"""No test of these may depend on the machine's speed."""


def write(name, text="", mode=0o644):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(dedent(text).encode() if "\r" not in text else text.encode())
    Path(name).chmod(mode)
    return name


def stand_in(*words):
    return shlex.join([sys.executable, "-S", str(ROOT / "tests/bots/stand_in.py"), *words])


def admitted(*entries, limit=None, **conditions):
    conditions = Conditions(**PATIENT | conditions)
    return admit(enter(entries, conditions, limit), conditions)


def reasons(entrants):
    return {bot.name: bot.reason for bot in entrants.unranked}


def played(*entries, limit=None, opening=(), **conditions):
    """The records of two games between two entries, one from each seat."""
    engines = admitted(*entries, limit=limit, **conditions).engines
    return games_of(engines, opening, **conditions)


def games_of(engines, opening=(), games=2, **conditions):
    jobs = [Job(n + 1, n // 2 + 1, (n % 2, 1 - n % 2), opening) for n in range(games)]
    referee = Referee(Setup(engines, Conditions(**PATIENT | conditions)), print, changed_files)
    try:
        records = list(referee.play_block(jobs))
    finally:
        referee.close()
    assert not [record.reason for record in records if isinstance(record, Void)]
    return records


def forfeits(records):
    return [(record.end, record.detail, record.evidence.stderr) for record in records if record.culprit]

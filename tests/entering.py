"""Writing bots into the current folder, and having them admitted and played without the command line."""

import shlex
import sys
from pathlib import Path
from textwrap import dedent

from arena.bots.build.command import prepare_launch
from arena.bots.find.finding import find_bots
from arena.bots.readying import ready
from arena.bots.trial.engines import engine_of
from arena.bots.versions.fingerprints import changed_files
from arena.model import Conditions, Job, Void
from arena.model.game import Order
from arena.people.enrolling import take_in
from arena.referee import Referee
from arena.settings.options import merge_settings, read_file, read_given
from arena.settings.values import limit_values
from support import ROOT

FIRST_FIT_C = (ROOT / "tests/programs/first_fit.c").read_text()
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
    return shlex.join([sys.executable, "-S", str(ROOT / "tests/programs/stand_in.py"), *words])


def load_settings(config, given):
    return merge_settings(read_file(config) if config else {}, read_given(given))


def settings_of(entries, limit=None, **options):
    return load_settings(None, {"engines": list(entries), **limit_values(limit), **options})


def found(entries, limit=None, taken=(), **options):
    return find_bots(take_in(settings_of(entries, limit, **options)).settings, taken)


def admitted(*entries, limit=None, **conditions):
    return ready(settings_of(entries, limit, **{"game": "connect4"} | PATIENT | conditions))


def as_engine(bot):
    """With no trial, as a UGI engine."""
    return engine_of(bot, bot.protocol or "ugi", "", prepare_launch(bot, "", Conditions()))


def reasons(entrants):
    return {bot.name: bot.reason for bot in entrants.unranked}


def played(*entries, limit=None, opening=(), **conditions):
    """The records of two games between two entries, one from each seat."""
    engines = admitted(*entries, limit=limit, **conditions).engines
    return games_of(engines, opening, **conditions)


def games_of(engines, opening=(), games=2, **conditions):
    jobs = [Job(n + 1, n // 2 + 1, (n % 2, 1 - n % 2), opening) for n in range(games)]
    referee = Referee(Conditions(**PATIENT | conditions), print, changed_files)
    try:
        records = list(referee.play_block(Order(jobs, dict(enumerate(engines)))))
    finally:
        referee.close()
    assert not [record.reason for record in records if isinstance(record, Void)]
    return records


def forfeits(records):
    return [(record.end, record.detail, record.evidence.stderr) for record in records if record.culprit]

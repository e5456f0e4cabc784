"""This program replays some games in a new process, which has nothing of the user's but the game's own text.

So it shows whether the rules rest on chance, a variable or another file. Bots would then see other rules than
the referee, and a change to that file would not change the game's version.
"""

import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from traceback import walk_stack

from msgspec import msgpack

from arena.errors import ArenaError
from arena.games import Game, IllegalMoveError
from arena.games.faults import RulesError, blaming_rules, is_in_rules
from arena.games.files import RulesFile
from arena.games.specs import game_from
from arena.games.watch import stop_stuck_calls
from arena.rules.positions import Appearance, appearance_of
from arena.text import printable

_VARIABLES_KEPT = ("PATH", "HOME", "LD_LIBRARY_PATH", "PYTHONPATH", "PYTHONHOME", "PYTHONUSERBASE")
"""A sandbox or a cluster's worker lacks the user's variables, so the rules get only what Python needs."""
_Request = tuple[RulesFile, str, list[list[str]]]
_Reply = list[list[Appearance]] | str


def appearances_elsewhere(game: Game, lines: Sequence[Sequence[str]]) -> list[list[Appearance]]:
    """Return what each position of these games shows in a new process. Raises `RulesError` if that fails."""
    assert game.file
    # Another seed for hashes gives sets another order.
    environment = {name: os.environ[name] for name in _VARIABLES_KEPT if name in os.environ} | {
        "PYTHONHASHSEED": "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    }
    done = subprocess.run(
        [sys.executable, "-P", "-m", __name__],
        input=msgpack.encode((game.file, game.spec.partition(":")[2], lines)),
        env=environment,
        capture_output=True,
    )
    if done.returncode:
        cause = printable(done.stderr.decode(errors="replace").strip().rpartition("\n")[2], 300)
        raise RulesError(f"{game.file.name}: a process that ran these rules ended abruptly. {cause}".strip())
    reply = msgpack.Decoder(_Reply).decode(done.stdout)
    if isinstance(reply, str):
        raise RulesError(reply)
    return list(reply)


class ReadsAnotherFileError(Exception):
    """The rules have tried to open a file."""


def _refuse_files(event: str, arguments: tuple[object, ...]) -> None:
    """Refuse, as an audit hook, any file that the rules open other than by importing a module."""
    if event != "open":
        return
    for frame, _ in walk_stack(sys._getframe()):
        if "importlib" in frame.f_code.co_filename:
            return
        if is_in_rules(frame):
            raise ReadsAnotherFileError(f"a game is one file, so put what {arguments[0]} holds into it")


def _replay(request: _Request) -> list[list[Appearance]]:
    file, options, lines = request
    game, seen = game_from(file, options), []
    for line in lines:
        state = game.start()
        seen.append(shown := [appearance_of(state)])
        with suppress(IllegalMoveError):  # The position before it shows the difference.
            for move in line:
                state.play(move)
                shown.append(appearance_of(state))
    return seen


def _main() -> None:
    request = msgpack.Decoder(_Request).decode(sys.stdin.buffer.read())
    output, sys.stdout = sys.stdout.buffer, sys.stderr
    stop_stuck_calls()
    sys.addaudithook(_refuse_files)
    try:
        with blaming_rules():
            reply: _Reply = _replay(request)
    except ArenaError as error:
        reply = str(error)
    output.write(msgpack.encode(reply))


if __name__ == "__main__":
    _main()

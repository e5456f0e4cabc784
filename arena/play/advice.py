"""What to mend in a bot that has failed a step of its check."""

from collections.abc import Iterator, Sequence
from contextlib import closing

from msgspec import structs

from arena.games import Connect4, Game, load_game
from arena.model import Conditions, Engine
from arena.play.hints import hints_for
from arena.play.player import Failure
from arena.play.sparring import Sparring
from arena.protocols import NOTATIONS, RefusalError
from arena.protocols.positions import forced_positions

_PATIENCE = 5.0
"""Seconds for each try with other settings."""
_ANSWERS = {
    "ugi": "Answer `ugi` with `ugiok`, `isready` with `readyok`, and `go` with `bestmove` and a legal move.",
    "uci": "Answer `uci` with `uciok`, `isready` with `readyok`, and `go` as in `bestmove P@d1`.",
    "kaggle": "Return an int: a column, from 0, that is not full.",
    "codingame": "Answer each turn with one line that starts with a listed action, and debug on stderr.",
    "theaigames": "Answer `action move` with `place_disc` and a column, from 0, that is not full.",
    "riddles": "Answer `action move` with `place_disc`, a column from 0 that is not full, and nothing more.",
    "pons": "Answer each line of moves with that line and its score.",
}


def advice_on(engine: Engine, failure: Failure, conditions: Conditions, hidden: Sequence[str]) -> str:
    has_moved = any(line.startswith("> go") for line in failure.evidence.lines)
    if engine.protocol == "ugi" and has_moved and (keys := _better_settings(engine, conditions, hidden)):
        return f"It follows the game with other settings. Write this after its program: {keys}"
    answer = _ANSWERS[engine.protocol]
    advice = {
        "crash": "Its stderr shows where it stopped."
        if failure.evidence.stderr.strip()
        else "It must keep running.",
        "memory": "Use less memory, or raise --memory.",
        "time": "Return sooner."
        if engine.protocol == "kaggle"
        else f"{answer} Flush the output after each line.",
    }.get(failure.end, answer)
    return " ".join([advice, *hints_for(engine, failure, conditions)])


def _better_settings(engine: Engine, conditions: Conditions, hidden: Sequence[str]) -> str:
    """The `notation` and `fen`, if others are needed, with which it finds the only legal move."""
    game = load_game(conditions.game)
    if not (positions := forced_positions(game, 3)):
        return ""
    brief = structs.replace(conditions, startup=min(conditions.startup, _PATIENCE), hang=_PATIENCE)
    for change in _changes(engine, game):
        variant = structs.replace(engine, settings=engine.settings | change)
        with closing(Sparring(variant, brief, hidden)) as sparring:
            sparring.patient = True
            try:
                for state in [game.start(), *positions]:
                    sparring.ask(state)
            except Failure as failure:
                if failure.end == "time" and not change:
                    return ""  # Waiting for every other spelling would take minutes, and seldom help.
                continue
            except RefusalError:
                return ""
        pairs = [f"{key}={value}" for key, value in variant.settings.items()]
        keys = ":" + ",".join(pairs)
        return (f"'{keys}'" if " " in keys else keys) if change else ""
    return ""


def _changes(engine: Engine, game: Game) -> Iterator[dict[str, str]]:
    """No change, then the smallest ones first."""
    starts: list[dict[str, str]] = [{}]
    if isinstance(game, Connect4):
        rows = "/".join([str(game.width)] * game.height)
        starts += [{"fen": f"{rows} {side}"} for side in ("1", "r 1")]
    own = engine.settings.get("notation", "letters")
    notations = [{}, *({"notation": name} for name in NOTATIONS if name != own)]
    return (notation | start for start in starts for notation in notations)

"""This module reads a stored game for the board. Nothing that the run names is started."""

from pathlib import Path

from arena.errors import InputError
from arena.games import Game, IllegalMoveError, replay
from arena.model.grade import deciding_move
from arena.store.reader import RunReader
from arena.text import printable
from arena.web.board.engines import log_text


def stored_game(folder: Path, game: Game, game_id: int) -> dict[str, object]:
    """Return a game's moves, players and result, with the time, evaluation and log of each move."""
    with RunReader(folder, check=False) as run:
        record, grades, engines = run.game(game_id), run.grades(game_id), run.tournament.engines
    try:
        replay(game, record.moves)
    except IllegalMoveError as error:
        raise InputError(f"game {game_id} is damaged: {error}") from None
    names = [printable(engines[index].name) for index in record.job.players]
    if record.culprit:
        result = f"{names[record.culprit - 1]} forfeited: {printable(record.detail or record.end, 300)}"
    else:
        result = f"{names[record.scores.index(1)]} won" if 1 in record.scores else "Drawn"
    logs = {log.ply: log for log in record.logs}
    times, evals = iter(record.times_ms), iter(record.evals or ())
    notes = [
        {"time": next(times, None), "said": next(evals, None), "log": log_text(logs.get(ply))}
        for ply in range(1, len(record.moves) + 1)
    ]
    mistake = deciding_move(record, grades)
    return {
        "id": game_id,
        "moves": record.moves,
        "names": names,
        "result": result,
        "notes": notes,
        "opening": len(record.job.opening),
        "deciding": mistake.ply if mistake else 0,
    }

"""A stored game, move by move."""

from pathlib import Path

from arena.cli.board import Screen, draw, legend
from arena.cli.narration import Narrator, search_summary, time_taken
from arena.errors import InputError
from arena.games import Game, IllegalMoveError, load_game, replay
from arena.model import Record
from arena.store.reader import Grade, Grades, RunReader
from arena.text import printable

_VALUES = {1: "a win", 0: "a draw", -1: "a loss"}


def show_game(folder: Path, game_id: int, *, every_board: bool) -> None:
    with RunReader(folder) as run:
        record, grades, tournament = run.game(game_id), run.grades(game_id), run.tournament
    game = load_game(tournament.conditions.game)
    try:
        replay(game, record.moves)
    except IllegalMoveError as error:
        raise InputError(f"{folder}: game {game_id} is damaged: {error}") from None
    screen, narrator = Screen(), Narrator([tournament.engines[index].name for index in record.job.players])
    host = f", played on {printable(record.host)}" if record.host else ""
    screen.print((f"Game {game_id}", "bold"), f" of {game.spec}, round {record.job.round}{host}")
    screen.print(narrator.seating())
    screen.print((legend(game), "dim"), "\n")
    _show_moves(screen, narrator, game, record, grades or [], every_board)
    if record.culprit:
        screen.print(narrator.forfeit(record.culprit, record.end, record.detail, record.evidence))
    else:
        screen.print(narrator.result(record.scores, len(record.moves)))


def _show_moves(
    screen: Screen, narrator: Narrator, game: Game, record: Record, grades: Grades, every_board: bool
) -> None:
    state, opening = game.start(), len(record.job.opening)
    times, evals, judged = iter(record.times_ms), iter(record.evals or ()), iter(grades)
    for ply, move in enumerate(record.moves, 1):
        remarks = [time_taken(next(times, None)), search_summary(next(evals, None))]
        remarks += ["opening" if ply <= opening else "", _verdict(next(judged, None))]
        screen.print(narrator.move(ply, state.to_move, move, *remarks))
        for talk in record.talk:
            if talk.ply == ply:
                screen.print(narrator.talk(state.to_move, talk.text))
        state.play(move)
        if every_board and opening <= ply < len(record.moves):
            screen.print("\n", draw(state), "\n")
    screen.print("\n", draw(state), "\n")


def _verdict(grade: Grade | None) -> str:
    if grade is None:
        return ""
    if grade.after < grade.before:
        return f"?? turns {_VALUES[grade.before]} into {_VALUES[grade.after]}"
    return f"({_VALUES[grade.after]} with perfect play)"

"""A stored game, move by move."""

from pathlib import Path

from arena.analysis.accuracy import VALUE_NAMES, deciding_move
from arena.cli.board import Screen, draw, legend
from arena.cli.narration import Narrator, search_summary, time_taken
from arena.errors import InputError
from arena.games import Game, IllegalMoveError, load_game, replay
from arena.model import Record, Tournament
from arena.plan.repeat import ask_command
from arena.play.lineup import game_seed
from arena.store.reader import Grade, Grades, RunReader
from arena.text import listed, printable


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
    if grades:
        _show_deciding_move(screen, narrator, tournament, record, grades)


def _show_deciding_move(
    screen: Screen, narrator: Narrator, tournament: Tournament, record: Record, grades: Grades
) -> None:
    mistake = deciding_move(record, grades)
    if mistake is None:
        if all(grade and grade.after == grade.before for grade in grades[len(record.job.opening) :]):
            screen.print("No move after the opening gave away a win or a draw.")
        return
    held = f"; {listed([*mistake.held])} would have held" if mistake.held else ""
    move = f": {printable(mistake.move)} {mistake.cost}{held}."
    screen.print(
        "\n", (f"The deciding move is {mistake.ply}", "bold"), ", by ", narrator.seat(mistake.seat), move
    )
    engines = [tournament.engines[index] for index in record.job.players]
    seed = game_seed(
        tournament.conditions.seed, record.job, [engine.name for engine in engines], mistake.seat
    )
    command = ask_command(tournament, engines[mistake.seat - 1], record.moves[: mistake.ply - 1], seed)
    screen.print(f"To set it that position again:\n  {printable(command)}")


def _show_moves(
    screen: Screen, narrator: Narrator, game: Game, record: Record, grades: Grades, every_board: bool
) -> None:
    state, opening = game.start(), len(record.job.opening)
    times, evals, judged = iter(record.times_ms), iter(record.evals or ()), iter(grades)
    for ply, move in enumerate(record.moves, 1):
        remarks = [time_taken(next(times, None)), search_summary(next(evals, None))]
        grade = next(judged, None)
        # Nobody chose an opening move, so none is marked as a mistake.
        remarks += (
            [_verdict(grade)] if ply > opening else ["opening", _value(grade) if ply == opening else ""]
        )
        screen.print(narrator.move(ply, state.to_move, move, *remarks))
        for talk in record.talk:
            if talk.ply == ply:
                screen.print(narrator.talk(state.to_move, talk.text))
        state.play(move)
        if every_board and opening <= ply < len(record.moves):
            screen.print("\n", draw(state), "\n")
    screen.print("\n", draw(state), "\n")


def _verdict(grade: Grade | None) -> str:
    if grade and grade.after < grade.before:
        return f"?? turns {VALUE_NAMES[grade.before]} into {VALUE_NAMES[grade.after]}"
    return _value(grade)


def _value(grade: Grade | None) -> str:
    return f"({VALUE_NAMES[grade.after]} with perfect play)" if grade else ""
